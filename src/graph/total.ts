import { overDistinct } from "./distinct";
import type { GraphBuilder } from "./graph";
import { reduceLeastSquares } from "./least-squares";
import type { NodeId } from "./node";

/** With no more than this share of its elements distinct, a term is quicker weighted by counts than fused. */
const REPEATING_SHARE = 0.25;

/**
 * A node for the sum of all the elements of `terms`, arranged to be quick. The sum is pushed down
 * through whatever is linear, so that what is the same for all elements (a normal's log sd) is worked
 * out once, and what is left is summed by a fused operation.
 */
export function total(graph: GraphBuilder, terms: readonly NodeId[]): NodeId {
  /** The weight of the sum of each node's elements: of those still to visit, and of those kept. */
  const pending = new Map<NodeId, number>();
  const kept = new Map<NodeId, number>();
  let constant = 0;
  const keep = (id: NodeId, weight: number): void => {
    const values = graph.valuesOf(id);
    if (values) constant += weight * values.reduce((sum, value) => sum + value, 0);
    else kept.set(id, (kept.get(id) ?? 0) + weight);
  };
  const visitLater = (id: NodeId, weight: number): void => {
    pending.set(id, (pending.get(id) ?? 0) + weight);
  };
  for (const id of terms) visitLater(id, 1);

  for (let id = graph.nodes.length - 1; id >= 0; id--) {
    const weight = pending.get(id);
    if (weight === undefined) continue;
    const { op, inputs } = graph.nodes[id];
    const [a, b] = inputs;
    // A broadcast scalar counts once for each element.
    const spread = (input: NodeId, factor: number): void =>
      visitLater(input, weight * factor * (graph.sizeOf(id) / graph.sizeOf(input)));
    const [first, second] = inputs.slice(0, 2).map((input) => graph.numberOf(input));
    if (op === "add" || op === "sub") {
      spread(a, 1);
      spread(b, op === "add" ? 1 : -1);
    } else if (op === "mul" && first !== undefined) spread(b, first);
    else if (op === "mul" && second !== undefined) spread(a, second);
    else if (op === "div" && second !== undefined) spread(a, 1 / second);
    else if (op === "weightedSum") {
      graph.valuesOf(a)!.forEach((factor, k) => visitLater(inputs[k + 1], weight * factor));
    } else if (op === "concat" || op === "rowSums" || onlyRearranges(graph, id)) {
      for (const input of inputs) visitLater(input, weight);
    } else if (op === "normalExponent") {
      spread(inputs[3], 1);
      const [x, mean, sd] = inputs;
      const reduced = reduceLeastSquares(graph, x, mean, sd);
      keep(reduced ?? graph.apply("normalSum", [x, mean, sd], []), weight);
    } else keep(hoistScalar(graph, id) ?? fuse(graph, id), weight);
  }
  return graph.weightedSum([graph.number(constant), ...kept.keys()], [1, ...kept.values()]);
}

/** Whether a node has each element of its input once, in any order or shape. */
function onlyRearranges(graph: GraphBuilder, id: NodeId): boolean {
  const node = graph.nodes[id];
  if (node.op !== "gather" && node.op !== "view") return false;
  const size = graph.sizeOf(node.inputs[0]);
  if (graph.sizeOf(id) !== size) return false;
  return (
    node.op === "view" ||
    node.attributes.indices
      .slice()
      .sort()
      .every((at, i) => at === i)
  );
}

/** The sum of a node that is a scalar times a vector, as that scalar times one sum. */
function hoistScalar(graph: GraphBuilder, id: NodeId): NodeId | undefined {
  const { op, inputs, shape } = graph.nodes[id];
  if (shape.length === 0 || !["mul", "weigh", "div", "xLogY"].includes(op)) return undefined;
  const [a, b] = inputs;
  const product = op as "mul" | "weigh" | "div" | "xLogY";
  const sum = (input: NodeId): NodeId => graph.weightedSum([fuse(graph, input)]);
  if (graph.shapeOf(b).length === 0) return graph.map(product, sum(a), b);
  const isLinear = op === "mul" || op === "weigh";
  return isLinear && graph.shapeOf(a).length === 0 ? graph.map(product, a, sum(b)) : undefined;
}

/** A node whose elements have the same sum as those of `id`: a fused one, if there is one. */
function fuse(graph: GraphBuilder, id: NodeId): NodeId {
  const node = graph.nodes[id];
  const { op, inputs } = node;
  const size = graph.sizeOf(id);
  if (size === 1) return id;
  const picked = overDistinct(graph, id, REPEATING_SHARE);
  if (picked !== undefined) return fuse(graph, picked);
  if (op === "logAddExp") return graph.apply("logAddExpSum", inputs, []);
  if (op === "log") return graph.apply("logSum", inputs, []);
  if (op === "logitOutcome" && graph.sizeOf(inputs[2]) === 1)
    return graph.apply("logitOutcomeSum", inputs, []);
  if (op === "logMassFromLogOdds") return fuseOrdinal(graph, inputs) ?? id;
  if (node.op === "gather" && graph.sizeOf(inputs[0]) < size) {
    const counts = new Float64Array(graph.sizeOf(inputs[0]));
    for (const index of node.attributes.indices) counts[index]++;
    return graph.apply("weighSum", [graph.constant(counts), inputs[0]], []);
  }
  const isDot =
    (op === "mul" || op === "weigh") && inputs.every((input) => graph.sizeOf(input) === size);
  return isDot ? graph.apply(op === "mul" ? "dot" : "weighSum", inputs, []) : id;
}

/** The sum of the logistic masses between two ends, if they are shared cutpoints less a predictor. */
function fuseOrdinal(graph: GraphBuilder, [from]: readonly NodeId[]): NodeId | undefined {
  const end = graph.nodes[from];
  if (end.op !== "toCutpoint" || graph.shapeOf(end.inputs[1]).length > 1) return undefined;
  return graph.apply("orderedLogisticSum", end.inputs, [], { outcomes: end.attributes.outcomes });
}
