import type { NodeId, Shape } from "./node";
import type { GraphNode, OperationName, PlainOperationName } from "./operations/table";

/** What the rules of simplification need of the graph that applies them. */
export interface Rewritable {
  readonly nodes: readonly GraphNode[];
  map(op: PlainOperationName, ...inputs: NodeId[]): NodeId;
  copy(node: GraphNode, inputs: NodeId[]): NodeId;
  negate(id: NodeId): NodeId;
  constant(values: Float64Array, shape: Shape): NodeId;
  number(value: number): NodeId;
  numberOf(id: NodeId): number | undefined;
  valuesOf(id: NodeId): Float64Array | undefined;
  shapeOf(id: NodeId): Shape;
}

/** The x of a node that is op(x). */
export function argumentOf(
  graph: Rewritable,
  op: OperationName,
  id: NodeId | undefined,
): NodeId | undefined {
  return id !== undefined && graph.nodes[id].op === op ? graph.nodes[id].inputs[0] : undefined;
}

/** The x of a node that is -x. */
export function negatedIn(graph: Rewritable, id: NodeId): NodeId | undefined {
  const { op, inputs } = graph.nodes[id];
  const sign = op === "mul" ? inputs.findIndex((input) => graph.numberOf(input) === -1) : -1;
  return sign < 0 ? undefined : inputs[1 - sign];
}

/** The x of a node that is 1 - x, or -x + 1. */
export function subtractedIn(graph: Rewritable, { op, inputs }: GraphNode): NodeId | undefined {
  if (op !== "sub" && op !== "add") return undefined;
  const one = inputs.findIndex((input) => graph.numberOf(input) === 1);
  if (op === "sub") return one === 0 ? inputs[1] : undefined;
  return one < 0 ? undefined : negatedIn(graph, inputs[1 - one]);
}
