import type { NodeData } from "../../graph/node";

/** Why each of these operations may give NaN. */
export const LOOP_FAILURES = {
  ode:
    "m.ode has no solution where a state or slope is not finite, where its times are out of order, or " +
    "where it needs more than maxSteps, as a stiff system does",
  hmmFilter:
    "m.hmm has no density unless each row of its transition holds probabilities that sum to 1",
};

/** What to add to a message about a model that has no density at some point. */
export function explainLoops(nodes: readonly NodeData[]): string {
  return Object.entries(LOOP_FAILURES)
    .filter(([name]) => nodes.some(({ op }) => op === name))
    .map(([, reason]) => `; ${reason}`)
    .join("");
}
