import type { Rng } from "../../../random/rng";
import type { SlopeLaw } from "./slope-law";
import type { GroupSums } from "../likelihood";
import type { Prior } from "../prior";
import type { EivState } from "../state";

/** What every part of the sampler works on. */
export interface SamplerParts {
  readonly groups: readonly GroupSums[];
  readonly state: EivState;
  /** In the order of the form's scales. */
  readonly priors: readonly Prior[];
  readonly law: SlopeLaw;
  readonly rng: Rng;
}

/**
 * The updates that exploit one form of the errors. A group's slope can be *carried*: moved while
 * its variances follow, so as to keep what the data fix best.
 */
export interface GroupMoves {
  /** Updates a group given the hierarchy. Returns false if that seems not to be working. */
  update(g: number, thorough: boolean): boolean;
  /** The log density, up to a constant, of carrying each listed group by step * direction[g]. */
  logDensityCarried(
    listed: Int32Array,
    count: number,
    direction: Float64Array,
    step: number,
  ): number;
  /** Carries a group's slope by `change`. */
  carry(g: number, change: number): void;
}

/** Whether a running product should give up its logarithm before it overflows or underflows. */
export function isExtreme(product: number): boolean {
  return !(product > 1e-60 && product < 1e60);
}
