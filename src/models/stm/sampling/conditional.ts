import type { StmModel, StmState } from "../model";
import type { NeighbourPrior } from "./neighbour-prior";

/**
 * The normal distribution of beta at one location, given lambda, tau and the neighbours. Its prior
 * is N(mu, K^-1) and its likelihood N(b, (tau G)^-1), so its precision is P = tau G + K = L L'.
 *
 * With e = mu - b and v = beta - b, the exponent is -(tau v'G v + (v - e)' K (v - e)) / 2. Completing
 * the square gives v the mean P^-1 K e, and integrating it out leaves
 * det(P)^(-1 / 2) exp(-conflict / 2), where
 * conflict = e' (K^-1 + (tau G)^-1)^-1 e. That is summed as (L^-1 K e)' (L^-1 tau G e), which
 * cancels nothing whether prior or data dominate.
 *
 * The residual L' (beta - b) - L^-1 K e is standard normal whatever lambda and tau are, so it can
 * be held while they move.
 */
export interface Conditional {
  /** Turns to location d, takes its residual, and returns its conflict. */
  enter(d: number): number;
  /** The conflict at a proposed b and tau, plus the change in log det P. */
  propose(proposal: Float64Array, tau: number): number;
  /**
   * Replaces `noise` by a new beta - b, whose residual is `relaxation` times the old one plus that
   * noise. `accepted` says whether the proposal was.
   */
  leave(accepted: boolean, relaxation: Float64Array, noise: Float64Array): void;
}

/** What a conditional reads, as the sweep changes it. */
export interface ConditionalSources {
  model: StmModel;
  state: StmState;
  prior: NeighbourPrior;
  /** b and R of each location. */
  summaries: Float64Array;
}

/** The conditional of any number of coefficients, in either form of the transform. */
export class GeneralConditional implements Conditional {
  /** L, with reciprocals on its diagonal, and L^-1 K e: as they are, and as proposed. */
  private readonly factor: Float64Array;
  private readonly centre: Float64Array;
  private readonly proposedFactor: Float64Array;
  private readonly proposedCentre: Float64Array;
  private readonly residual: Float64Array;
  private readonly gap: Float64Array;
  private readonly fromData: Float64Array;
  private readonly p: number;
  private gramStart = 0;

  constructor(private readonly sources: ConditionalSources) {
    const p = (this.p = sources.model.p);
    this.factor = new Float64Array(p * p);
    this.proposedFactor = sources.model.tuning.movesTau ? new Float64Array(p * p) : this.factor;
    [this.centre, this.proposedCentre, this.residual, this.gap, this.fromData] = Array.from(
      { length: 5 },
      () => new Float64Array(p),
    );
  }

  enter(d: number): number {
    const { p, factor, centre, residual } = this;
    const { model, state, summaries } = this.sources;
    const at = d * (p + 1);
    this.gramStart = model.gramStart[d];
    this.factorize(state.tau[d], factor);
    const conflict = state.tau[d] * this.conflictOverTau(summaries, at, factor, centre);
    for (let k = 0; k < p; k++) residual[k] = state.beta[d * p + k] - summaries[at + k];
    for (let i = 0; i < p; i++) {
      let sum = residual[i] / factor[i * p + i] - centre[i];
      for (let k = i + 1; k < p; k++) sum += factor[k * p + i] * residual[k];
      residual[i] = sum;
    }
    return conflict;
  }

  propose(proposal: Float64Array, tau: number): number {
    const { p, factor, proposedFactor, proposedCentre } = this;
    let logDeterminants = 0;
    if (proposedFactor !== factor) {
      this.factorize(tau, proposedFactor);
      let ratio = 1;
      for (let at = 0; at < p * p; at += p + 1) ratio *= factor[at] / proposedFactor[at];
      logDeterminants = 2 * Math.log(ratio);
    }
    return (
      logDeterminants + tau * this.conflictOverTau(proposal, 0, proposedFactor, proposedCentre)
    );
  }

  leave(accepted: boolean, relaxation: Float64Array, noise: Float64Array): void {
    const { p, residual } = this;
    const factor = accepted ? this.proposedFactor : this.factor;
    const centre = accepted ? this.proposedCentre : this.centre;
    for (let i = p - 1; i >= 0; i--) {
      let sum = relaxation[i] * residual[i] + noise[i] + centre[i];
      for (let k = i + 1; k < p; k++) sum -= factor[k * p + i] * noise[k];
      noise[i] = sum * factor[i * p + i];
    }
  }

  /** Forms and factors P in one pass. */
  private factorize(tau: number, factor: Float64Array): void {
    const { p, gramStart } = this;
    const { grams } = this.sources.model;
    const { precision } = this.sources.prior;
    for (let i = 0, row = 0; i < p; i++, row += p) {
      let pivot = tau * grams[gramStart + row + i] + precision[i];
      for (let j = 0, other = 0; j < i; j++, other += p) {
        let sum = tau * grams[gramStart + row + j];
        for (let k = 0; k < j; k++) sum -= factor[row + k] * factor[other + k];
        sum *= factor[other + j];
        factor[row + j] = sum;
        pivot -= sum * sum;
      }
      factor[row + i] = 1 / Math.sqrt(pivot);
    }
  }

  /** For the b that starts at `at`. Also writes L^-1 K e to `centre`. */
  private conflictOverTau(
    b: Float64Array,
    at: number,
    factor: Float64Array,
    centre: Float64Array,
  ): number {
    const { p, gap, fromData, gramStart } = this;
    const { grams } = this.sources.model;
    const { mean, precision } = this.sources.prior;
    for (let k = 0; k < p; k++) gap[k] = mean[k] - b[at + k];
    let conflict = 0;
    for (let i = 0, row = 0; i < p; i++, row += p) {
      let data = 0;
      for (let k = 0; k < p; k++) data += grams[gramStart + row + k] * gap[k];
      let prior = precision[i] * gap[i];
      for (let k = 0; k < i; k++) {
        data -= factor[row + k] * fromData[k];
        prior -= factor[row + k] * centre[k];
      }
      fromData[i] = data *= factor[row + i];
      centre[i] = prior *= factor[row + i];
      conflict += data * prior;
    }
    return conflict;
  }
}
