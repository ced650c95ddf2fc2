import type { NeighbourPrior } from "./neighbour-prior";

/**
 * The normal distribution of beta at one location, given lambda, tau and the neighbours. Its prior
 * is N(mu, K^-1) and its likelihood N(b, (tau G)^-1), so its precision is P = tau G + K = L L'.
 * It works with beta - b, which keeps its digits however large beta is.
 */
export class Conditional {
  /** L, with reciprocals on its diagonal. */
  private readonly factor: Float64Array;
  private readonly gap: Float64Array;
  private readonly fromData: Float64Array;
  private tau = 0.5;
  private gramStart = 0;

  constructor(
    private readonly p: number,
    private readonly grams: Float64Array,
    private readonly prior: NeighbourPrior,
  ) {
    this.factor = new Float64Array(p * p);
    this.gap = new Float64Array(p);
    this.fromData = new Float64Array(p);
  }

  /** Forms and factors P in one pass. */
  factorize(gramStart: number, tau: number): void {
    const { p, grams, factor } = this;
    const { precision } = this.prior;
    this.tau = tau;
    this.gramStart = gramStart;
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

  /** log sqrt(det P / det P'), where P' is the other's. */
  logRootRatio(other: Conditional): number {
    let ratio = 1;
    for (let at = 0; at < this.factor.length; at += this.p + 1) {
      ratio *= other.factor[at] / this.factor[at];
    }
    return Math.log(ratio);
  }

  /**
   * Writes L^-1 K e to `centre`, for e = mu - b, and returns e' (K^-1 + (tau G)^-1)^-1 e. That is
   * summed as (L^-1 K e)' (L^-1 tau G e), which cancels nothing whether prior or data dominate.
   */
  conflict(summaries: Float64Array, at: number, centre: Float64Array): number {
    const { p, grams, factor, gap, fromData, tau, gramStart } = this;
    const { mean, precision } = this.prior;
    for (let k = 0; k < p; k++) gap[k] = mean[k] - summaries[at + k];
    let conflict = 0;
    for (let i = 0, row = 0; i < p; i++, row += p) {
      let data = 0;
      for (let k = 0; k < p; k++) data += grams[gramStart + row + k] * gap[k];
      data *= tau;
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

  /** Replaces beta - b by L' (beta - b) - `centre`, which is standard normal. */
  standardize(vector: Float64Array, centre: Float64Array): void {
    const { p, factor } = this;
    for (let i = 0; i < p; i++) {
      let sum = vector[i] / factor[i * p + i] - centre[i];
      for (let k = i + 1; k < p; k++) sum += factor[k * p + i] * vector[k];
      vector[i] = sum;
    }
  }

  /** The inverse of `standardize`. */
  unstandardize(vector: Float64Array, centre: Float64Array): void {
    const { p, factor } = this;
    for (let i = p - 1; i >= 0; i--) {
      let sum = vector[i] + centre[i];
      for (let k = i + 1; k < p; k++) sum -= factor[k * p + i] * vector[k];
      vector[i] = sum * factor[i * p + i];
    }
  }
}
