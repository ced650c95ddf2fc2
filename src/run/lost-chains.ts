import type { Chains } from "../diagnostics/chains";
import { listSome } from "../input/errors";

/** A chain is lost if it stays this far below the highest chain's mean, */
const MIN_GAP = 15;
/** and this many times as far as that chain's own lowest draw. */
const MIN_RANGES = 2;
const NAMED = 4;

/** Names the chains whose log density never comes near that of another, if there are any. */
export function describeLostChains(
  logDensity: Chains,
  chainNumbers: readonly number[],
): string | undefined {
  // A chain of an early release has NaN here, and so is neither lost nor the highest.
  const levels = chainNumbers.map((chain, c) => ({ chain, ...levelOf(logDensity[c]) }));
  const top = levels.reduce((a, b) => (b.mean > a.mean || Number.isNaN(a.mean) ? b : a));
  const floor = top.mean - Math.max(MIN_GAP, MIN_RANGES * (top.mean - top.lowest));
  const lost = levels.filter(({ highest }) => highest < floor);
  if (lost.length === 0) return undefined;
  const word = ({ chain, mean }: typeof top): string =>
    `${Math.abs(mean) < 1e9 ? Math.round(mean) : mean.toExponential(2)} in chain ${chain}`;
  return `The mean log density is ${word(top)}, but only ${listSome(lost.map(word), NAMED)}.`;
}

function levelOf(values: Float64Array): { mean: number; lowest: number; highest: number } {
  let [sum, lowest, highest] = [0, Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    sum += values[i];
    lowest = Math.min(lowest, values[i]);
    highest = Math.max(highest, values[i]);
  }
  return { mean: sum / values.length, lowest, highest };
}
