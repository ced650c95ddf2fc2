import { sliceStep } from "../../../samplers/slice-step";
import { groupLogLikelihood } from "../likelihood";
import type { ScaleSpec } from "../model";
import { scaleOf } from "../state";
import { MIN_VARIANCE, type SamplerParts } from "./group-moves";

/** Slice updates of a group's scales, one at a time. They are slow, but suit any priors and data. */
export class ScaleSlices {
  /** The group and the scale that `ofLogScale` is about. */
  private g = 0;
  private k = 0;

  constructor(
    private readonly parts: SamplerParts,
    private readonly scales: readonly ScaleSpec[],
  ) {}

  update(g: number): void {
    const { groups, state, rng } = this.parts;
    const width = 1 + 3 / Math.sqrt(groups[g].n);
    this.g = g;
    for (this.k = 0; this.k < this.scales.length; this.k++) {
      const scale = this.scales[this.k];
      const start = Math.log(scaleOf(scale, state, g));
      const variance = Math.exp(2 * sliceStep(this.ofLogScale, start, width, rng));
      if (scale.inTrue) state.varTrue[g] = variance;
      if (scale.inX) state.varX[g] = scale.inX * variance;
      if (scale.inY) state.varY[g] = scale.inY * variance;
    }
  }

  private readonly ofLogScale = (logScale: number): number => {
    const { g, k } = this;
    const { groups, state, priors } = this.parts;
    const { inTrue, inX, inY } = this.scales[k];
    const scale = Math.exp(logScale);
    const variance = scale * scale;
    if (!(variance > MIN_VARIANCE)) return -Infinity;
    const varTrue = inTrue ? variance : state.varTrue[g];
    const varX = inX ? inX * variance : state.varX[g];
    const varY = inY ? inY * variance : state.varY[g];
    const likelihood = groupLogLikelihood(groups[g], state.groupSlope[g], varTrue, varX, varY);
    return likelihood + priors[k].logDensity(scale) + logScale;
  };
}
