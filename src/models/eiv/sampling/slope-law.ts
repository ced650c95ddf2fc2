import type { WorkingPrior } from "../prior";

/** What a group's slope is drawn from: the hierarchy's normal, or with one group, the prior. */
export class SlopeLaw {
  /** Of the hierarchy; or of a normal much like the prior, to propose from. */
  mean = NaN;
  sd = NaN;

  constructor(readonly prior?: WorkingPrior) {
    if (!prior) return;
    this.mean = prior.quantile(0.5);
    this.sd = prior.quantile(0.84) / 2 - prior.quantile(0.16) / 2;
  }

  /** Up to a constant, which for the hierarchy is -log(sd). */
  logDensity(slope: number): number {
    if (this.prior) return this.prior.logDensity(slope);
    const z = (slope - this.mean) / this.sd;
    return -0.5 * z * z;
  }
}
