import { InputError } from "../input/errors";
import { Hasher } from "../random/hash";
import { NONE, Step } from "./operations/step";
import { type OperationName, OPERATIONS } from "./operations/table";
import { type GraphNode, isSameShape, type NodeId, type Program, type Shape, sizeOf } from "./node";
import { simplify } from "./simplify";

const MOST_NODES = 1_000_000;
/** With their adjoints, this many numbers take 4 GB. */
const MOST_VALUES = 2.5e8;

/** Refuses a value too large to hold, before anything is allocated for it. */
export function checkSize(size: number): void {
  if (size <= MOST_VALUES) return;
  throw new InputError(
    `a model may hold ${MOST_VALUES} numbers, but this one needs ${size} or more`,
  );
}

/** A graph under construction. It folds constants, and makes each distinct node only once. */
export class Graph {
  readonly nodes: GraphNode[] = [];
  /** Says how each node was asked for. The key of a folded constant is its formula. */
  private readonly byKey = new Map<string, NodeId>();
  private valueCount = 0;

  /** Adds a node as it is. */
  append(node: GraphNode): NodeId {
    if (this.nodes.length === MOST_NODES) {
      throw new InputError(
        `a model may have ${MOST_NODES} operations; work on whole vectors, not element by element`,
      );
    }
    if (node.op !== "view") checkSize((this.valueCount += sizeOf(node.shape)));
    return this.nodes.push(node) - 1;
  }

  /** Takes `values` over: they must not change afterwards. */
  constant(values: Float64Array, shape: Shape = [values.length]): NodeId {
    const content = values.length === 1 ? values[0] : new Hasher().numbers(values).digest();
    return this.once(`constant ${shape} ${content}`, () => ({
      op: "constant",
      inputs: [],
      shape,
      values,
    }));
  }

  number(value: number): NodeId {
    return this.constant(Float64Array.of(value), []);
  }

  /** Part of the graph's argument. */
  input(offset: number, shape: Shape): NodeId {
    const integers = Int32Array.of(offset);
    return this.once(`input ${shape} ${offset}`, () => ({
      op: "input",
      inputs: [],
      shape,
      integers,
    }));
  }

  /** Consecutive elements of a node, which cost nothing to evaluate. */
  view(id: NodeId, offset: number, shape: Shape): NodeId {
    if (isSameShape(shape, this.shapeOf(id))) return id;
    return this.once(`view ${id} ${shape} ${offset}`, () => {
      const values = this.valuesOf(id)?.subarray(offset, offset + sizeOf(shape));
      if (values) return { op: "constant", inputs: [], shape, values };
      return { op: "view", inputs: [id], shape, integers: Int32Array.of(offset) };
    });
  }

  apply(op: OperationName, inputs: NodeId[], shape: Shape, integers?: Int32Array): NodeId {
    const isConstant = inputs.every((id) => this.valuesOf(id));
    const simpler = isConstant ? undefined : simplify(this, op, inputs);
    if (simpler !== undefined) return simpler;
    const digest = integers ? new Hasher().words(integers).digest() : "";
    return this.once(`${op} ${inputs} ${shape} ${digest}`, () => {
      if (!isConstant) return { op, inputs, shape, integers };
      checkSize(sizeOf(shape));
      const values = new Float64Array(sizeOf(shape));
      const buffers = inputs.map((id) => ({ value: this.valuesOf(id)!, adjoint: NONE }));
      const step = new Step(OPERATIONS[op], buffers, { value: values, adjoint: NONE }, integers);
      step.forward(step);
      return { op: "constant", inputs: [], shape, values };
    });
  }

  /** Applies an operation element by element to inputs that are scalars or share a shape. */
  map(op: OperationName, ...inputs: NodeId[]): NodeId {
    const shapes = inputs.map((id) => this.shapeOf(id));
    return this.apply(op, inputs, shapes.find((shape) => shape.length > 0) ?? []);
  }

  /** The sum of all the elements of some nodes, each node with a weight. */
  weightedSum(ids: NodeId[], weights = ids.map(() => 1)): NodeId {
    return this.apply("weightedSum", [this.constant(Float64Array.from(weights)), ...ids], []);
  }

  negate(id: NodeId): NodeId {
    return this.map("mul", this.number(-1), id);
  }

  shapeOf(id: NodeId): Shape {
    return this.nodes[id].shape;
  }

  sizeOf(id: NodeId): number {
    return sizeOf(this.nodes[id].shape);
  }

  /** The node's numbers, if it is a constant. */
  valuesOf(id: NodeId): Float64Array | undefined {
    return this.nodes[id].values;
  }

  /** The node's number, if it is a constant scalar. */
  numberOf(id: NodeId): number | undefined {
    return this.shapeOf(id).length === 0 ? this.valuesOf(id)?.[0] : undefined;
  }

  /** The part of the graph that `roots` need. */
  program(roots: NodeId[], inputSize: number): Program {
    const needed = new Set(roots);
    for (let id = this.nodes.length - 1; id >= 0; id--) {
      if (needed.has(id)) for (const input of this.nodes[id].inputs) needed.add(input);
    }
    const kept = Array.from(Int32Array.from(needed).sort());
    const places = new Map(kept.map((id, place) => [id, place]));
    const renumber = (ids: NodeId[]): NodeId[] => ids.map((id) => places.get(id)!);
    const nodes = kept.map((id) => ({
      ...this.nodes[id],
      inputs: renumber(this.nodes[id].inputs),
    }));
    return { nodes, roots: renumber(roots), inputSize };
  }

  private once(key: string, create: () => GraphNode): NodeId {
    let id = this.byKey.get(key);
    if (id === undefined) this.byKey.set(key, (id = this.append(create())));
    return id;
  }
}

/**
 * Copies traced nodes into a new graph, and says where each went. `replace` may give another node to
 * stand for a parameter. Otherwise its mark is dropped, so that `simplify` sees its transform.
 */
export function rebuild(
  nodes: readonly GraphNode[],
  replace?: (parameter: number, graph: Graph, moved: readonly NodeId[]) => NodeId,
): { graph: Graph; moved: NodeId[] } {
  const graph = new Graph();
  const moved: NodeId[] = [];
  for (const node of nodes) {
    const { op, shape, integers } = node;
    const inputs = node.inputs.map((id) => moved[id]);
    if (op === "parameter") moved.push(replace?.(integers![0], graph, moved) ?? inputs[0]);
    else if (op === "view") moved.push(graph.view(inputs[0], integers![0], shape));
    else if (op === "constant" || op === "input" || op === "draw") {
      moved.push(graph.append({ ...node, inputs }));
    } else moved.push(graph.apply(op, inputs, shape, integers));
  }
  return { graph, moved };
}
