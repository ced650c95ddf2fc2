import { sliceStep } from "../../../samplers/slice-step";
import type { Prior } from "../prior";
import type { GroupMoves, SamplerParts } from "./group-moves";
import type { SliceMoves } from "./slice-moves";

/** How fast a width follows the steps taken in warm-up. */
const LEARNING_RATE = 0.05;

/**
 * Updates slope and slopeSd twice over (Yu and Meng's interweaving): given the group slopes, which
 * mixes when slopeSd is large, and taking the group slopes along, which mixes when it is small.
 */
export class HierarchyMoves {
  /** Of the moves that take the group slopes along: that of slope, and that of slopeSd. */
  readonly widths: Float64Array;
  /** The groups: first the `carried` whose variances follow their slope, then those that stay. */
  private readonly order: Int32Array;
  private carried = 0;
  /** How far each group's slope goes for a step of 1. */
  private readonly direction: Float64Array;
  /** The mean of the group slopes, and their sum of squares about it. */
  private mean = NaN;
  private squares = NaN;

  constructor(
    private readonly parts: SamplerParts,
    private readonly slopePrior: Prior,
    private readonly sdPrior: Prior,
    private readonly moves: GroupMoves,
    private readonly slices: SliceMoves,
  ) {
    this.order = new Int32Array(parts.groups.length);
    this.direction = new Float64Array(parts.groups.length);
    this.widths = new Float64Array(2).fill(parts.state.slopeSd);
  }

  updateGivenGroups(): void {
    const { state, rng } = this.parts;
    const { groupSlope } = state;
    const count = groupSlope.length;
    let sum = 0;
    for (let g = 0; g < count; g++) sum += groupSlope[g];
    this.mean = sum / count;
    this.squares = 0;
    for (let g = 0; g < count; g++) this.squares += (groupSlope[g] - this.mean) ** 2;
    const width = 4 / Math.sqrt(count);
    state.slope = sliceStep(this.ofSlope, state.slope, width * state.slopeSd, rng);
    state.slopeSd = Math.exp(sliceStep(this.ofLogSd, Math.log(state.slopeSd), width, rng));
  }

  private readonly ofSlope = (slope: number): number => {
    const z = (slope - this.mean) / this.parts.state.slopeSd;
    return this.slopePrior.logDensity(slope) - 0.5 * this.order.length * z * z;
  };

  private readonly ofLogSd = (logSd: number): number => {
    const count = this.order.length;
    const sd = Math.exp(logSd);
    const squares = this.squares + count * (this.parts.state.slope - this.mean) ** 2;
    return this.sdPrior.logDensity(sd) - (count - 1) * logSd - (0.5 * squares) / (sd * sd);
  };

  /** Chooses the groups whose variances stay as they are in the moves below. */
  pin(isPinned: Uint8Array): void {
    const { order } = this;
    this.carried = 0;
    for (let g = 0, last = order.length; g < order.length; g++) {
      order[isPinned[g] ? --last : this.carried++] = g;
    }
  }

  /** Shifts, then stretches, all slopes together: each (groupSlope - slope) / slopeSd is held. */
  updateWithGroups(learning: boolean): void {
    const { direction, widths } = this;
    const { state, rng } = this.parts;
    direction.fill(1);
    const shift = sliceStep(this.ofShift, 0, widths[0], rng);
    this.moveGroups(shift);
    state.slope += shift;

    for (let g = 0; g < direction.length; g++) {
      direction[g] = (state.groupSlope[g] - state.slope) / state.slopeSd;
    }
    const stretch = sliceStep(this.ofStretch, 0, widths[1], rng, -state.slopeSd);
    this.moveGroups(stretch);
    state.slopeSd += stretch;

    if (!learning) return;
    widths[0] += LEARNING_RATE * (5 * Math.abs(shift) - widths[0]);
    widths[1] += LEARNING_RATE * (5 * Math.abs(stretch) - widths[1]);
  }

  /** Proposes the opposite sign for every slope. All groups must be pinned. */
  flipSigns(): void {
    const { state, rng } = this.parts;
    for (let g = 0; g < this.order.length; g++) this.direction[g] = -2 * state.groupSlope[g];
    const flipped = this.ofGroups(1) + this.slopePrior.logDensity(-state.slope);
    const present = this.ofGroups(0) + this.slopePrior.logDensity(state.slope);
    if (!(rng.exponential() > present - flipped)) return;
    this.moveGroups(1);
    state.slope = -state.slope;
  }

  private readonly ofShift = (step: number): number =>
    this.ofGroups(step) + this.slopePrior.logDensity(this.parts.state.slope + step);

  private readonly ofStretch = (step: number): number =>
    this.ofGroups(step) + this.sdPrior.logDensity(this.parts.state.slopeSd + step);

  private ofGroups(step: number): number {
    const { order, carried, direction } = this;
    const { groupSlope } = this.parts.state;
    let sum = this.moves.logDensityCarried(order, carried, direction, step);
    for (let i = carried; i < order.length && sum > -Infinity; i++) {
      const g = order[i];
      sum += this.slices.logLikelihoodAt(g, groupSlope[g] + step * direction[g]);
    }
    return sum;
  }

  private moveGroups(step: number): void {
    const { order, carried, direction } = this;
    for (let i = 0; i < order.length; i++) {
      const g = order[i];
      if (i < carried) this.moves.carry(g, step * direction[g]);
      else this.parts.state.groupSlope[g] += step * direction[g];
    }
  }
}
