import { sliceStep } from "../../../samplers/slice-step";
import { logLikelihood } from "../likelihood";
import type { GroupMoves, SamplerParts } from "./group-moves";

/** With both error sds known, a slope is carried with Cov(x, y) = slope sigmaTrue^2 held. */
export class KnownMoves implements GroupMoves {
  private g = 0;

  constructor(private readonly parts: SamplerParts) {}

  /** This moves in one direction of two, so the slice updates are always needed beside it. */
  update(g: number): boolean {
    const { groups, state, rng } = this.parts;
    this.g = g;
    const logFactor = sliceStep(this.ofLogFactor, 0, 6 / Math.sqrt(groups[g].n), rng);
    this.carry(g, state.groupSlope[g] * Math.expm1(logFactor));
    return false;
  }

  private readonly ofLogFactor = (logFactor: number): number => {
    const { state, law } = this.parts;
    const slope = state.groupSlope[this.g] * Math.exp(logFactor);
    return this.logDensityAt(this.g, slope) + law.logDensity(slope) + logFactor;
  };

  logDensityCarried(
    listed: Int32Array,
    count: number,
    direction: Float64Array,
    step: number,
  ): number {
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const g = listed[i];
      sum += this.logDensityAt(g, this.parts.state.groupSlope[g] + step * direction[g]);
    }
    return sum;
  }

  carry(g: number, change: number): void {
    const { groupSlope, varTrue } = this.parts.state;
    varTrue[g] *= groupSlope[g] / (groupSlope[g] + change);
    groupSlope[g] += change;
  }

  /** d sigmaTrue / d covariance is 1 / (2 slope sigmaTrue), which is in proportion to sigmaTrue. */
  private logDensityAt(g: number, slope: number): number {
    const { groups, state, priors } = this.parts;
    const varTrue = (state.varTrue[g] * state.groupSlope[g]) / slope;
    if (!(varTrue > 0)) return -Infinity;
    const likelihood = logLikelihood(groups[g], slope, varTrue, state.varX[g], state.varY[g]);
    return likelihood + priors[0].logDensity(Math.sqrt(varTrue)) + 0.5 * Math.log(varTrue);
  }
}
