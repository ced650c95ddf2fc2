// Updates that move several instruments together, along directions in which each alone is held fast
// by the others. Every one shifts some logarithms by a common h, so it is a slice update of h, from
// 0, under the posterior density in those logarithms: the density times each of the values shifted.

import type { Rng } from "../../../random/rng";
import { acceptsLog } from "../../../samplers/metropolis";
import { sliceStep } from "../../../samplers/slice-step";
import { emptyJointState, type JointState } from "./model";
import type { JointPosterior } from "./posterior";

export class SharedMoves {
  /** Where the present move began. */
  private readonly from: JointState;
  /** By group, the rough width of a slice in h, and the same for all groups together. */
  private readonly widths: number[];
  private readonly commonWidth: number;

  constructor(
    private readonly posterior: JointPosterior,
    private readonly state: JointState,
    private readonly rng: Rng,
  ) {
    const counts = posterior.model.groups.map(({ sets }) => sets.reduce((n, set) => n + set.n, 1));
    this.from = emptyJointState(posterior.model);
    this.widths = counts.map((n) => 3 / Math.sqrt(n));
    this.commonWidth = 3 / Math.sqrt(counts.reduce((sum, n) => sum + n));
  }

  sigmaTrue(g: number): void {
    const { posterior, state } = this;
    const start = state.sigmaTrue[g];
    const logDensity = (h: number): number => {
      state.sigmaTrue[g] = start * Math.exp(h);
      return posterior.ofGroup(g, state) + h;
    };
    sliceStep(logDensity, 0, this.widths[g], this.rng);
  }

  /**
   * Multiplies a group's slopes and its sigmaTrue by one factor. The methods' readings keep their
   * law, so only the reference resists, which matters when the methods are the more precise.
   */
  rescaleGroup(g: number): void {
    const { posterior, state } = this;
    const shifted = posterior.model.groups[g].channels.length;
    this.remember(g);
    this.rescale(this.widths[g], shifted, (factor) => {
      this.scaleGroup(g, factor);
      return posterior.ofGroup(g, state);
    });
  }

  /**
   * The same in every group, with each method's slope and slopeSd. The normal density of a group's
   * slope has the term -log slopeSd, which cancels the Jacobian of that slope.
   */
  rescaleAll(): void {
    const { posterior, state, from } = this;
    const { groups } = posterior.model;
    groups.forEach((_, g) => this.remember(g));
    from.slope.set(state.slope);
    from.slopeSd.set(state.slopeSd);
    const shifted = posterior.methods.reduce((sum, { slopeSd }) => sum + (slopeSd ? 2 : 1), 0);
    this.rescale(this.commonWidth, groups.length + shifted, (factor) => {
      let sum = 0;
      for (let m = 0; m < state.slope.length; m++) {
        state.slope[m] = factor * from.slope[m];
        state.slopeSd[m] = Math.abs(factor) * from.slopeSd[m];
        sum += posterior.ofHierarchy(m, state.slope[m], state.slopeSd[m]);
      }
      for (let g = 0; g < groups.length; g++) {
        this.scaleGroup(g, factor);
        sum += posterior.ofGroup(g, state);
      }
      return sum;
    });
  }

  /**
   * Passes noise from one of a group's channels to another. A channel's signal has the sd
   * s = sigmaTrue / |slope|. This takes s to s e^h in `a` and to s e^-h in `b`, and changes their noise
   * so that both variances, and their covariance, stay: only the other channels resist. In the terms
   * log s and s^2 + noise^2, the density has the Jacobian sigmaTrue prod |slope| / prod noise.
   */
  trade(g: number, a: number, b: number): void {
    const { posterior, state, from } = this;
    const { channels } = posterior.model.groups[g];
    this.remember(g);
    const [signalA, signalB] = [a, b].map((c) => (from.sigmaTrue[g] / from.channelSlope[c]) ** 2);
    const [noiseA, noiseB] = [from.noise[a] ** 2, from.noise[b] ** 2];
    const signOf = (channel: number): number => Number(channel === a) - Number(channel === b);
    // The reference's signal is sigmaTrue itself.
    const ofTruth = signOf(channels[0]);
    const shifts = channels.reduce((sum, c) => sum + ofTruth - signOf(c), ofTruth);
    const logDensity = (h: number): number => {
      state.sigmaTrue[g] = from.sigmaTrue[g] * Math.exp(ofTruth * h);
      for (const c of channels) {
        state.channelSlope[c] = from.channelSlope[c] * Math.exp((ofTruth - signOf(c)) * h);
      }
      const sdA = (state.noise[a] = Math.sqrt(noiseA - signalA * Math.expm1(2 * h)));
      const sdB = (state.noise[b] = Math.sqrt(noiseB - signalB * Math.expm1(-2 * h)));
      const priors = posterior.noise[a].logDensity(sdA) + posterior.noise[b].logDensity(sdB);
      return posterior.ofGroup(g, state) + priors + shifts * h - Math.log(sdA * sdB);
    };
    const [lower, upper] = [-Math.log1p(noiseB / signalB) / 2, Math.log1p(noiseA / signalA) / 2];
    sliceStep(logDensity, 0, upper - lower, this.rng, lower, upper);
  }

  /** Tries the factor -1, and then any of the same sign. `moveBy` returns the log density there. */
  private rescale(width: number, shifted: number, moveBy: (factor: number) => number): void {
    const [here, mirrored] = [moveBy(1), moveBy(-1)];
    const sign = acceptsLog(mirrored - here, this.rng) ? -1 : 1;
    const logDensity = (h: number): number => moveBy(sign * Math.exp(h)) + shifted * h;
    sliceStep(logDensity, 0, width, this.rng, -Infinity, Infinity, sign < 0 ? mirrored : here);
  }

  private remember(g: number): void {
    const { state, from } = this;
    from.sigmaTrue[g] = state.sigmaTrue[g];
    for (const c of this.posterior.model.groups[g].channels) {
      from.channelSlope[c] = state.channelSlope[c];
      from.noise[c] = state.noise[c];
    }
  }

  private scaleGroup(g: number, factor: number): void {
    const { state, from } = this;
    const { channels } = this.posterior.model.groups[g];
    state.sigmaTrue[g] = Math.abs(factor) * from.sigmaTrue[g];
    for (let k = 1; k < channels.length; k++) {
      state.channelSlope[channels[k]] = factor * from.channelSlope[channels[k]];
    }
  }
}
