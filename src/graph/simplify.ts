import type { OperationName } from "./operations/table";
import type { Graph } from "./graph";
import type { NodeId } from "./node";

/** A node that equals `op` of the inputs, and is quicker or more accurate, if a rule gives one. */
export function simplify(graph: Graph, op: OperationName, inputs: NodeId[]): NodeId | undefined {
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

/** Moves a scalar, such as a mixture's log weight, into the offset of a normal kernel. */
function absorbOffset(graph: Graph, kernel: NodeId, scalar: NodeId): NodeId | undefined {
  const { op, inputs, shape } = graph.nodes[kernel];
  if (op !== "normalKernel" || shape.length === 0 || graph.shapeOf(scalar).length > 0)
    return undefined;
  const [x, mean, sd, offset] = inputs;
  return graph.map(op, x, mean, sd, graph.map("add", offset, scalar));
}
