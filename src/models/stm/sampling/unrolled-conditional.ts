import type { Conditional, ConditionalSources } from "./conditional";
import { MAX_UNROLLED } from "./neighbour-prior";

/**
 * `GeneralConditional` with its loops written out, for up to four coefficients and a tau that
 * proposals leave alone. Loops this short cost more than their arithmetic. Coefficients that the
 * model lacks are padding: their rows of G are 0 and their K is 1, so they touch no others.
 */
// prettier-ignore
export class UnrolledConditional implements Conditional {
  /** G below and on its diagonal. */
  private g00 = NaN;
  private g10 = NaN; private g11 = NaN;
  private g20 = NaN; private g21 = NaN; private g22 = NaN;
  private g30 = NaN; private g31 = NaN; private g32 = NaN; private g33 = NaN;
  /** L below its diagonal, and the reciprocals of that. */
  private i0 = NaN;
  private l10 = NaN; private i1 = NaN;
  private l20 = NaN; private l21 = NaN; private i2 = NaN;
  private l30 = NaN; private l31 = NaN; private l32 = NaN; private i3 = NaN;
  /** The residual. */
  private r0 = NaN; private r1 = NaN; private r2 = NaN; private r3 = NaN;
  /** L^-1 K e as it is, and then as proposed. */
  private readonly centres = new Float64Array(2 * MAX_UNROLLED);
  private readonly p: number;
  private gramStart = -1;

  constructor(private readonly sources: ConditionalSources) {
    this.p = sources.model.p;
  }

  enter(d: number): number {
    const { model, state, prior, summaries } = this.sources;
    const { p, centres } = this;
    const { precision } = prior;
    const tau = state.tau[d];
    if (model.gramStart[d] !== this.gramStart) this.loadGram(model.gramStart[d]);

    const i0 = (this.i0 = 1 / Math.sqrt(tau * this.g00 + precision[0]));
    const l10 = (this.l10 = tau * this.g10 * i0);
    const l20 = (this.l20 = tau * this.g20 * i0);
    const l30 = (this.l30 = tau * this.g30 * i0);
    const i1 = (this.i1 = 1 / Math.sqrt(tau * this.g11 + precision[1] - l10 * l10));
    const l21 = (this.l21 = (tau * this.g21 - l20 * l10) * i1);
    const l31 = (this.l31 = (tau * this.g31 - l30 * l10) * i1);
    const i2 = (this.i2 = 1 / Math.sqrt(tau * this.g22 + precision[2] - l20 * l20 - l21 * l21));
    const l32 = (this.l32 = (tau * this.g32 - l30 * l20 - l31 * l21) * i2);
    const last = tau * this.g33 + precision[3] - l30 * l30 - l31 * l31 - l32 * l32;
    const i3 = (this.i3 = 1 / Math.sqrt(last));

    const { beta } = state;
    const row = d * p, at = row + d;
    const conflict = tau * this.conflictOverTau(summaries, at, 0);
    const x0 = beta[row] - summaries[at];
    const x1 = p > 1 ? beta[row + 1] - summaries[at + 1] : 0;
    const x2 = p > 2 ? beta[row + 2] - summaries[at + 2] : 0;
    const x3 = p > 3 ? beta[row + 3] - summaries[at + 3] : 0;
    this.r0 = x0 / i0 - centres[0] + l10 * x1 + l20 * x2 + l30 * x3;
    this.r1 = x1 / i1 - centres[1] + l21 * x2 + l31 * x3;
    this.r2 = x2 / i2 - centres[2] + l32 * x3;
    this.r3 = x3 / i3 - centres[3];
    return conflict;
  }

  propose(proposal: Float64Array, tau: number): number {
    return tau * this.conflictOverTau(proposal, 0, MAX_UNROLLED);
  }

  leave(accepted: boolean, relaxation: Float64Array, noise: Float64Array): void {
    const { p, centres, l10, l20, l30, l21, l31, l32 } = this;
    const from = accepted ? MAX_UNROLLED : 0;
    let x1 = 0, x2 = 0, x3 = 0;
    if (p > 3) noise[3] = x3 = (relaxation[3] * this.r3 + noise[3] + centres[from + 3]) * this.i3;
    if (p > 2) {
      const sum = relaxation[2] * this.r2 + noise[2] + centres[from + 2];
      noise[2] = x2 = (sum - l32 * x3) * this.i2;
    }
    if (p > 1) {
      const sum = relaxation[1] * this.r1 + noise[1] + centres[from + 1];
      noise[1] = x1 = (sum - l21 * x2 - l31 * x3) * this.i1;
    }
    const sum = relaxation[0] * this.r0 + noise[0] + centres[from];
    noise[0] = (sum - l10 * x1 - l20 * x2 - l30 * x3) * this.i0;
  }

  private conflictOverTau(b: Float64Array, at: number, to: number): number {
    const { p, centres, g10, g20, g21, g30, g31, g32 } = this;
    const { i0, i1, i2, i3, l10, l20, l30, l21, l31, l32 } = this;
    const { mean, precision } = this.sources.prior;
    const e0 = mean[0] - b[at];
    const e1 = p > 1 ? mean[1] - b[at + 1] : 0;
    const e2 = p > 2 ? mean[2] - b[at + 2] : 0;
    const e3 = p > 3 ? mean[3] - b[at + 3] : 0;
    const c0 = (centres[to] = precision[0] * e0 * i0);
    const c1 = (centres[to + 1] = (precision[1] * e1 - l10 * c0) * i1);
    const c2 = (centres[to + 2] = (precision[2] * e2 - l20 * c0 - l21 * c1) * i2);
    const c3 = (centres[to + 3] = (precision[3] * e3 - l30 * c0 - l31 * c1 - l32 * c2) * i3);
    const f0 = (this.g00 * e0 + g10 * e1 + g20 * e2 + g30 * e3) * i0;
    const f1 = (g10 * e0 + this.g11 * e1 + g21 * e2 + g31 * e3 - l10 * f0) * i1;
    const f2 = (g20 * e0 + g21 * e1 + this.g22 * e2 + g32 * e3 - l20 * f0 - l21 * f1) * i2;
    const s3 = g30 * e0 + g31 * e1 + g32 * e2 + this.g33 * e3;
    const f3 = (s3 - l30 * f0 - l31 * f1 - l32 * f2) * i3;
    return f0 * c0 + f1 * c1 + f2 * c2 + f3 * c3;
  }

  private loadGram(start: number): void {
    const { p } = this;
    const { grams } = this.sources.model;
    const g = (i: number, j: number): number => (i < p ? grams[start + i * p + j] : 0);
    this.gramStart = start;
    this.g00 = g(0, 0);
    this.g10 = g(1, 0); this.g11 = g(1, 1);
    this.g20 = g(2, 0); this.g21 = g(2, 1); this.g22 = g(2, 2);
    this.g30 = g(3, 0); this.g31 = g(3, 1); this.g32 = g(3, 2); this.g33 = g(3, 3);
  }
}
