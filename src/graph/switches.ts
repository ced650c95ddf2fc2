// A solver learns of an input only where it evaluates it, so it could pass over a brief one. But a pulse
// or a step in a formula lies where some function of time changes sign: t - 50 in exp(-(t - 50)^2).
import type { GraphBuilder } from "./graph";
import type { NodeId } from "./node";
import type { GraphNode } from "./operations/table";

/** The operations that turn, or bend, where their first input meets each of these others. */
const MEETINGS: Partial<Record<GraphNode["op"], number[]>> = {
  max: [1],
  logAddExp: [1],
  logAtMost: [1],
  ifAtMost: [1],
  ifOutside: [1, 2],
  normalExponent: [1],
};
/** Those whose value may change sign where no input does. */
const CROSSING = ["add", "sub", "log", "weightedSum", "dot", "matmul"];
const LINEAR = ["add", "sub", "weightedSum", "rowSums", "view", "gather", "concat"];

/** The functions of time in a slope that show where a solver must stop. */
export interface Switches {
  /** It stops where one of these is 0. */
  levels: NodeId[];
  /** And at each quarter turn of these, which are the arguments of sines and cosines. */
  angles: NodeId[];
}

/** Finds the switching functions of `slope`, among its parts that depend on `time` and not on `state`. */
export function findSwitches(
  graph: GraphBuilder,
  slope: NodeId,
  time: NodeId,
  state: NodeId,
): Switches {
  const [ofTime, ofState] = [new Set([time]), new Set([state])];
  const needed = graph.needs([slope], time);
  for (const id of needed) {
    const { inputs } = graph.nodes[id];
    for (const set of [ofTime, ofState]) if (inputs.some((input) => set.has(input))) set.add(id);
  }
  const isForcing = (...ids: NodeId[]): boolean =>
    ids.some((id) => ofTime.has(id)) && !ids.some((id) => ofState.has(id));

  // A change of sign matters only on the way to something that is not linear in time.
  const bent = new Set([time]);
  const [levels, angles] = [new Set<NodeId>(), new Set<NodeId>()];
  for (const id of needed.reverse()) {
    const { op, inputs } = graph.nodes[id];
    const varying = inputs.filter((input) => ofTime.has(input));
    const isScaled =
      varying.length === 1 && (op === "mul" || (op === "div" && varying[0] === inputs[0]));
    if (bent.has(id) || !(isScaled || LINEAR.includes(op)))
      for (const input of varying) bent.add(input);
    for (const k of MEETINGS[op] ?? [])
      if (isForcing(inputs[0], inputs[k])) levels.add(graph.map("sub", inputs[0], inputs[k]));
    if (!isForcing(id)) continue;
    if (op === "sin" || op === "cos") angles.add(inputs[0]);
    else if (id === time || (bent.has(id) && CROSSING.includes(op))) levels.add(id);
  }
  return { levels: [...levels], angles: [...angles] };
}
