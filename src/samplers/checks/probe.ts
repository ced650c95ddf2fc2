import type { CoordinateLimits } from "../coordinate-limits";

/** A function of a position, such as a log density. */
export type ProbedDensity = (x: Float64Array) => number;

/**
 * The density as the checks see it: NaN beyond the limits, and where it throws. They visit points
 * that no sampler has asked for, which are no reason to end a run.
 */
export function probe(density: ProbedDensity, { lower, upper }: CoordinateLimits): ProbedDensity {
  return (x) => {
    for (let i = 0; i < x.length; i++) if (x[i] < lower[i] || x[i] > upper[i]) return NaN;
    try {
      return density(x);
    } catch {
      return NaN;
    }
  };
}
