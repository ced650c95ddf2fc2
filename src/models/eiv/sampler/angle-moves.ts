import { sliceStep } from "../../../samplers/slice-step";
import { squaresAbout } from "../likelihood";
import type { ScaleSpec } from "../model";
import type { Prior } from "../prior";
import { type GroupMoves, isExtreme, type SamplerParts } from "./group-moves";

/**
 * Deming's case: sigmaX = noise cos and sigmaY = noise sin. With x / cos and y / sin as axes the
 * errors are round, so the data split into independent parts across the line and along it. With
 * D = sin^2 + slope^2 cos^2 and signal = sigmaTrue^2 D, their variances are
 *
 *     across: noise^2        along: signal + noise^2 cos^2 sin^2   (in units of cos sin)
 *
 * Given the slope, the likelihood of each is inverse gamma. A slope is carried with both held,
 * which only turns the ellipse.
 */
export class AngleMoves implements GroupMoves {
  private readonly cos2: number;
  private readonly sin2: number;
  private readonly truePrior: Prior;
  private readonly noisePrior: Prior;
  /** The group that `ofChange` is about, as a list. */
  private readonly only = new Int32Array(1);
  private readonly ones: Float64Array;

  constructor(
    private readonly parts: SamplerParts,
    noise: ScaleSpec,
  ) {
    this.cos2 = noise.inX;
    this.sin2 = noise.inY;
    [this.truePrior, this.noisePrior] = parts.priors;
    this.ones = new Float64Array(parts.groups.length).fill(1);
  }

  update(g: number): boolean {
    const { groups, state, law, rng } = this.parts;
    const accepted = this.proposeVariances(g);
    // The width uses only the data and what is held.
    const { n, sxx, fitted } = groups[g];
    const signal = state.varTrue[g] * this.lengthOf(state.groupSlope[g]);
    const noise = state.varX[g] + state.varY[g];
    const precision = (sxx * this.sharpness(signal, noise)) / this.lengthOf(fitted);
    const width = 3.5 / Math.sqrt(precision * (n / (n + 2)) + 1 / (law.sd * law.sd));
    this.only[0] = g;
    this.carry(g, sliceStep(this.ofChange, 0, width, rng));
    return accepted;
  }

  private readonly ofChange = (change: number): number =>
    this.logDensityCarried(this.only, 1, this.ones, change) +
    this.parts.law.logDensity(this.parts.state.groupSlope[this.only[0]] + change);

  /** Draws both variances from the likelihood given the slope, and accepts by their priors. */
  private proposeVariances(g: number): boolean {
    const { cos2, sin2 } = this;
    const { groups, state, rng } = this.parts;
    const sums = groups[g];
    const slope = state.groupSlope[g];
    const length = this.lengthOf(slope);
    const lean = slope * cos2;
    const along = sums.sxx * (sin2 + sums.fitted * lean) ** 2 + sums.rss * lean * lean;
    const noise = squaresAbout(sums, slope) / (2 * length * rng.gamma(sums.n / 2));
    const signal = along / (2 * length * rng.gamma(sums.n / 2)) - noise * cos2 * sin2;
    if (!(signal > 0 && noise > 0)) return false;
    const varTrue = signal / length;
    const was = state.varTrue[g];
    const wasNoise = state.varX[g] + state.varY[g];
    const rest = this.logRest(varTrue, noise) - this.logRest(was, wasNoise);
    const ratio = this.weight(varTrue, noise, length) / this.weight(was, wasNoise, length);
    if (!(rng.uniform() < (rest === 0 ? ratio : ratio * Math.exp(rest)))) return false;
    state.varTrue[g] = varTrue;
    state.varX[g] = noise * cos2;
    state.varY[g] = noise * sin2;
    return true;
  }

  /** Posterior over proposal: both variances, times the priors as a density in those variances. */
  private weight(varTrue: number, noise: number, length: number): number {
    const along = varTrue * length + noise * this.cos2 * this.sin2;
    const divisor = this.truePrior.divisor(varTrue) * this.noisePrior.divisor(noise);
    return (along * Math.sqrt(noise / varTrue)) / divisor;
  }

  private logRest(varTrue: number, noise: number): number {
    return this.truePrior.logRest(varTrue) + this.noisePrior.logRest(noise);
  }

  logDensityCarried(
    listed: Int32Array,
    count: number,
    direction: Float64Array,
    step: number,
  ): number {
    const { groups, state } = this.parts;
    const { groupSlope, varTrue, varX, varY } = state;
    const { truePrior } = this;
    let sum = 0;
    let product = 1;
    for (let i = 0; i < count; i++) {
      const g = listed[i];
      const signal = varTrue[g] * this.lengthOf(groupSlope[g]);
      const slope = groupSlope[g] + step * direction[g];
      const length = this.lengthOf(slope);
      const across = squaresAbout(groups[g], slope) / length;
      const moved = signal / length;
      sum += truePrior.logRest(moved) - 0.5 * across * this.sharpness(signal, varX[g] + varY[g]);
      // d sigmaTrue / d signal is in proportion to 1 / sqrt(D).
      const divisor = truePrior.divisor(moved);
      product *= length * divisor * divisor;
      if (isExtreme(product)) {
        sum -= 0.5 * Math.log(product);
        product = 1;
      }
    }
    return sum - 0.5 * Math.log(product);
  }

  carry(g: number, change: number): void {
    const { groupSlope, varTrue } = this.parts.state;
    varTrue[g] *= this.lengthOf(groupSlope[g]) / this.lengthOf(groupSlope[g] + change);
    groupSlope[g] += change;
  }

  /** D. */
  private lengthOf(slope: number): number {
    return this.sin2 + slope * slope * this.cos2;
  }

  /** The precision across the line less that along it. */
  private sharpness(signal: number, noise: number): number {
    return signal / (noise * (signal + noise * this.cos2 * this.sin2));
  }
}
