import { sliceStep } from "../../../samplers/slice-step";
import { logLikelihood, squaresOfY } from "../likelihood";
import type { ScaleSpec } from "../model";
import { scaleOf } from "../state";
import type { SamplerParts } from "./group-moves";

/** Updates of one parameter at a time. They are slow, but suit any errors, priors and data. */
export class SliceMoves {
  /** The group and the scale that the densities below are about. */
  private g = 0;
  private k = 0;

  constructor(
    private readonly parts: SamplerParts,
    private readonly scales: readonly ScaleSpec[],
  ) {}

  update(g: number): void {
    this.g = g;
    for (this.k = 0; this.k < this.scales.length; this.k++) this.updateScale();
    this.updateSlope();
  }

  /** A group's log likelihood at another slope, with its variances held. */
  logLikelihoodAt(g: number, slope: number): number {
    const { groups, state } = this.parts;
    return logLikelihood(groups[g], slope, state.varTrue[g], state.varX[g], state.varY[g]);
  }

  private updateScale(): void {
    const { g } = this;
    const { groups, state, rng } = this.parts;
    const { inTrue, inX, inY } = this.scales[this.k];
    const start = Math.log(scaleOf(this.scales[this.k], state, g));
    const width = 1 + 3 / Math.sqrt(groups[g].n);
    const next = Math.exp(2 * sliceStep(this.ofLogScale, start, width, rng));
    if (inTrue) state.varTrue[g] = next;
    if (inX) state.varX[g] = inX * next;
    if (inY) state.varY[g] = inY * next;
  }

  private readonly ofLogScale = (logScale: number): number => {
    const { g, k } = this;
    const { groups, state, priors } = this.parts;
    const { inTrue, inX, inY } = this.scales[k];
    const scale = Math.exp(logScale);
    const variance = scale * scale;
    const varTrue = inTrue ? variance : state.varTrue[g];
    const varX = inX ? inX * variance : state.varX[g];
    const varY = inY ? inY * variance : state.varY[g];
    const likelihood = logLikelihood(groups[g], state.groupSlope[g], varTrue, varX, varY);
    return likelihood + priors[k].logDensity(scale) + logScale;
  };

  private updateSlope(): void {
    const { g } = this;
    const { groups, state, law, rng } = this.parts;
    const sums = groups[g];
    // A rough precision of the slope, which may depend on anything but the slope itself.
    const varTrue = state.varTrue[g];
    const reliability = varTrue / (varTrue + state.varX[g]);
    const errors =
      state.varY[g] + (state.varX[g] * squaresOfY(sums)) / (sums.sxx + sums.n * varTrue);
    const precision = (sums.n * varTrue * reliability) / errors || 0;
    const width = 3 / Math.sqrt(Math.min(precision, 1e30) + 1 / (law.sd * law.sd));
    const slope = sliceStep(this.ofSlope, state.groupSlope[g], width, rng);
    // Data with little correlation can leave a mode at each sign.
    const flips =
      rng.uniform() < 0.5 * Math.exp(Math.min(0, this.ofSlope(-slope) - this.ofSlope(slope)));
    state.groupSlope[g] = flips ? -slope : slope;
  }

  private readonly ofSlope = (slope: number): number =>
    this.logLikelihoodAt(this.g, slope) + this.parts.law.logDensity(slope);
}
