import type { Chains } from "../diagnostics/chains";
import { listSome } from "../input/errors";
import type { Warning } from "../run/types";
import { elementAt, elementName, sizeOf } from "../graph/node";
import type { Definition } from "../language/definition";

/** A value is at a limit if it is this near, relative to the limit; or, to a limit of 0, this near. */
const RELATIVE_GAP = 16 * Number.EPSILON;
const MIN_GAP = 1e-300;
const MAX_SHARE = 0.01;

/**
 * A caller's density is never asked for a value that rounds to its limit. That cuts off whatever mass
 * lies nearer still, and makes an improper posterior look proper; so this warns of draws that reach the
 * cut. `column` gives the draws of the parameters' elements in order.
 */
export function checkEdges(
  { parameters, nodes }: Definition,
  column: (index: number) => Chains,
): Warning[] {
  let next = 0;
  const names = parameters.flatMap(({ name, shape, lower, upper }) =>
    Array.from({ length: sizeOf(shape) }, (_, i) => {
      const chains = column(next++);
      const limits = [lower, upper]
        .map((id) => elementAt(nodes[id].values!, i))
        .filter(Number.isFinite);
      return limits.some((limit) => shareAt(limit, chains) > MAX_SHARE)
        ? elementName(name, shape, i)
        : [];
    }).flat(),
  );
  if (names.length === 0) return [];
  const message =
    `Many draws of ${listSome(names)} are as near to a limit as numbers can be, so the posterior may ` +
    "be improper, or have mass that no draw can show. Use a prior with less mass there, or make " +
    "the logarithm of the distance a real() parameter.";
  return [{ code: "at-limit", message }];
}

function shareAt(limit: number, chains: Chains): number {
  const gap = Math.max(RELATIVE_GAP * Math.abs(limit), MIN_GAP);
  let count = 0;
  for (const chain of chains) for (const value of chain) if (Math.abs(value - limit) < gap) count++;
  return count / (chains.length * chains[0].length);
}
