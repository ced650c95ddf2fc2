import type { Rng } from "../../../random/rng";
import type { SlopeLaw } from "./slope-law";
import type { GroupSums } from "../likelihood";
import type { WorkingPrior } from "../prior";
import type { EivState } from "../state";

/** What every part of the sampler works on. */
export interface SamplerParts {
  readonly groups: readonly GroupSums[];
  readonly state: EivState;
  /** In the order of the form's scales. */
  readonly priors: readonly WorkingPrior[];
  readonly law: SlopeLaw;
  readonly rng: Rng;
}

/**
 * The updates that exploit one form of the errors. A group's slope can be *carried*: moved while
 * its variances follow, so as to keep what the data fix best.
 */
export interface GroupMoves {
  /** Updates a group given the hierarchy, with `tries` proposals. Returns how many it accepted. */
  update(g: number, tries: number, thorough: boolean): number;
  /** Notes what is to be held while a group is carried. */
  hold(g: number): void;
  /**
   * The log density, up to a constant, of carrying the first `count` listed groups to `slopes`.
   * With `commit`, they go there.
   */
  carry(listed: Int32Array, count: number, slopes: Float64Array, commit: boolean): number;
}

/** Whether a running product should give up its logarithm before it overflows or underflows. */
export function isExtreme(product: number): boolean {
  return !(product > 1e-60 && product < 1e60);
}
