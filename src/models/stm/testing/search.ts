import type { Direction } from "./hypotheses";
import type { SplitDesign } from "./split-design";
import type { ImageStack } from "./stack";

/** Some locations at every scale, for flips or shuffles to search. */
export interface SearchInput<Resamples> {
  stacks: ImageStack[];
  units: SplitDesign;
  direction: Direction;
  /** The first is the data as they are. */
  resamples: Resamples;
}

/** What a search finds at each location. All are NaN where there is no test. */
export const FOUND_MAPS = ["evidence", "z", "p", "scale", "firstZ"] as const;

/**
 * `evidence` is the largest statistic over the scales, `scale` the number of the one with the best
 * `z`, and `firstZ` the z of the narrowest.
 */
export type Found = Record<(typeof FOUND_MAPS)[number], Float64Array> & {
  /** For each resample, its largest evidence at any of the locations. */
  largest: Float64Array;
  /** From shuffles: how often each size of evidence came up at a location. */
  histogram?: Float64Array;
};

export function createFound(size: number, resamples: number): Found {
  const maps = FOUND_MAPS.map((name) => [name, new Float64Array(size).fill(NaN)]);
  return { ...Object.fromEntries(maps), largest: new Float64Array(resamples) };
}

/** Keeps the z of a scale if it is the best so far at its location. */
export function offerScale(
  found: Found,
  d: number,
  scale: number,
  z: number,
  direction: Direction,
): void {
  if (scale === 0) found.firstZ[d] = z;
  const gain = direction === 0 ? Math.abs(z) - Math.abs(found.z[d]) : direction * (z - found.z[d]);
  // Where smoothing changes nothing, rounding must not choose it.
  if (gain <= 1e-4) return;
  found.z[d] = z;
  found.scale[d] = scale;
}
