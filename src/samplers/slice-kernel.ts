import { InputError } from "../input/errors";
import type { CoordinateLimits } from "./coordinate-limits";
import { checkStart, type GuardedContext, nameOf } from "./guard-target";
import type { TunableKernel } from "./kernel";
import { sliceStep } from "./slice-step";

/** The lines that a sweep moves along, one after another. */
export interface SliceTuning {
  /** The width of the first interval on each line. */
  widths: Float64Array;
  /** A lower triangular matrix whose columns are the lines' directions, or null for the axes. */
  directions: Float64Array | null;
}

/** A sweep of slice updates at given widths: one along each axis, or each of as many directions. */
export class SliceKernel implements TunableKernel<SliceTuning> {
  readonly stats = { evaluations: 0, logDensity: NaN };
  /** How far the last sweep moved along each line. */
  readonly jumps: Float64Array;
  private readonly trial: Float64Array;
  private line = 0;
  /** At the point last tried; NaN when the position's is not known. */
  private logDensity = NaN;

  constructor(
    public tuning: SliceTuning,
    private readonly limits: CoordinateLimits,
    private readonly context: GuardedContext,
  ) {
    this.jumps = new Float64Array(context.target.dimension);
    this.trial = new Float64Array(context.target.dimension);
  }

  step(): void {
    const { position, rng } = this.context;
    const { widths, directions } = this.tuning;
    const { alongAxis, alongDirection, jumps, limits } = this;
    if (Number.isNaN(this.logDensity)) this.start();
    this.stats.evaluations = 0;
    for (let i = 0; i < widths.length; i++) {
      const { logDensity } = this;
      this.line = i;
      if (directions) {
        jumps[i] = sliceStep(alongDirection, 0, widths[i], rng, -Infinity, Infinity, logDensity);
        for (let j = i; j < widths.length; j++) position[j] = this.trial[j];
      } else {
        const [from, lower, upper] = [position[i], limits.lower[i], limits.upper[i]];
        jumps[i] = sliceStep(alongAxis, from, widths[i], rng, lower, upper, logDensity) - from;
      }
    }
    this.stats.logDensity = this.logDensity;
  }

  refresh(): void {
    this.logDensity = NaN;
  }

  /** The log density at a distance from the position along a line. The position stays as it is. */
  lookAlong(line: number, distance: number): number {
    const { logDensity } = this;
    this.line = line;
    const found = this.alongDirection(distance);
    this.logDensity = logDensity;
    return found;
  }

  private start(): void {
    const { target, position } = this.context;
    const { lower, upper } = this.limits;
    for (let i = 0; i < position.length; i++) {
      if (position[i] >= lower[i] && position[i] <= upper[i]) continue;
      throw new InputError(
        `${nameOf(target, i)} is ${position[i]}, outside slice's limits of ${lower[i]} and ${upper[i]}`,
      );
    }
    checkStart(target, position, this.evaluate(position));
  }

  private evaluate(x: Float64Array): number {
    this.stats.evaluations++;
    return (this.logDensity = this.context.target.logDensity(x));
  }

  private readonly alongAxis = (value: number): number => {
    const { position } = this.context;
    position[this.line] = value;
    return this.evaluate(position);
  };

  private readonly alongDirection = (distance: number): number => {
    const { trial, line } = this;
    const { directions } = this.tuning;
    const { position } = this.context;
    const { lower, upper } = this.limits;
    const size = trial.length;
    for (let i = 0; i < size; i++) {
      const slope = directions ? directions[i * size + line] : i === line ? 1 : 0;
      trial[i] = position[i] + distance * slope;
      if (trial[i] < lower[i] || trial[i] > upper[i]) return -Infinity;
    }
    return this.evaluate(trial);
  };
}
