import type { NodeId, Shape } from "./node";
import type { GraphNode, OperationName, PlainOperationName } from "./operations/table";

/** What the rules need of the graph that applies them. */
interface Rewritable {
  readonly nodes: readonly GraphNode[];
  map(op: PlainOperationName, ...inputs: NodeId[]): NodeId;
  negate(id: NodeId): NodeId;
  number(value: number): NodeId;
  numberOf(id: NodeId): number | undefined;
  valuesOf(id: NodeId): Float64Array | undefined;
  shapeOf(id: NodeId): Shape;
}

/** A node that equals this one, and is quicker or more accurate, if a rule gives one. */
export function simplify(graph: Rewritable, { op, inputs }: GraphNode): NodeId | undefined {
  const [a, b] = inputs;
  const is = (id: NodeId, value: number): boolean => graph.numberOf(id) === value;
  const inner = (id: NodeId, outer: OperationName): NodeId | undefined =>
    graph.nodes[id].op === outer ? graph.nodes[id].inputs[0] : undefined;
  switch (op) {
    case "add":
      if (is(a, 0) || is(b, 0)) return is(a, 0) ? b : a;
      return absorbOffset(graph, a, b) ?? absorbOffset(graph, b, a);
    case "sub": {
      const logit = is(a, 1) ? inner(b, "logistic") : undefined;
      if (logit !== undefined) return graph.map("logistic", graph.negate(logit));
      return is(b, 0) ? a : undefined;
    }
    case "mul":
      return is(a, 1) ? b : is(b, 1) ? a : undefined;
    case "div":
      return is(b, 1) ? a : undefined;
    case "pow":
      return is(b, 2) ? graph.map("square", a) : undefined;
    case "log": {
      const [square, logit] = [inner(a, "sqrt"), inner(a, "logistic")];
      if (square !== undefined)
        return graph.map("mul", graph.number(0.5), graph.map("log", square));
      if (logit === undefined) return inner(a, "exp");
      return graph.negate(graph.map("logAddExp", graph.negate(logit), graph.number(0)));
    }
    case "xLogY": {
      const isPositive = (inner(b, "exp") ?? inner(b, "logistic")) !== undefined;
      const isSafe = isPositive || graph.valuesOf(a)?.includes(0) === false;
      return isSafe ? graph.map("mul", a, graph.map("log", b)) : undefined;
    }
    default:
      return undefined;
  }
}

/** Moves a scalar, such as a mixture's log weight, into the offset of a normal exponent. */
function absorbOffset(graph: Rewritable, exponent: NodeId, scalar: NodeId): NodeId | undefined {
  const { op, inputs, shape } = graph.nodes[exponent];
  if (op !== "normalExponent" || shape.length === 0 || graph.shapeOf(scalar).length > 0)
    return undefined;
  const [x, mean, sd, offset] = inputs;
  return graph.map(op, x, mean, sd, graph.map("add", offset, scalar));
}
