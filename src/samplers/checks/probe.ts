import type { CoordinateLimits } from "../coordinate-limits";

/** A function of a position, such as a log density. */
export type ProbedDensity = (x: Float64Array) => number;

/**
 * The density as checks and climbs see it: NaN beyond the limits, and where it throws. They visit points
 * that no sampler has asked for, which are no reason to end a run.
 */
export function probe<Rest extends unknown[]>(
  density: (x: Float64Array, ...rest: Rest) => number,
  { lower, upper }: CoordinateLimits,
): (x: Float64Array, ...rest: Rest) => number {
  return (x, ...rest) => {
    for (let i = 0; i < x.length; i++) if (x[i] < lower[i] || x[i] > upper[i]) return NaN;
    try {
      return density(x, ...rest);
    } catch {
      return NaN;
    }
  };
}
