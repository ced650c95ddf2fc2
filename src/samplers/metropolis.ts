import type { Rng } from "../random/rng";

/**
 * The Metropolis-Hastings test: true with probability min(1, ratio), where the ratio is of target
 * times reverse proposal, at the proposed point over the present one. NaN is a rejection.
 */
export function accepts(ratio: number, rng: Rng): boolean {
  return ratio >= 1 || rng.uniform() < ratio;
}

/** {@link accepts}, given the logarithm of the ratio. */
export function acceptsLog(logRatio: number, rng: Rng): boolean {
  return logRatio >= 0 || rng.uniform() < Math.exp(logRatio);
}
