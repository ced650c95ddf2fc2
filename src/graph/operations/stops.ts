import type { Evaluator } from "../evaluators/evaluator";

const QUARTER_TURN = Math.PI / 2;
const MAX_REFINEMENTS = 150;
/** Times that differ by less than this share of the largest are one. */
const NEAR = 1e-14;

/** Finds the times at which an ODE's switching functions, from `findSwitches`, call for a stop. */
export class Stops {
  /** What the last `next` found: a level at 0, an angle at a quarter turn, or no stop. */
  found: "level" | "angle" | "nothing" = "nothing";
  /** A stop is known to within this. */
  rounding = 0;
  readonly count: number;
  /** The functions at each end of an interval that holds a stop. */
  private readonly before: Float64Array;
  private readonly after: Float64Array;
  private crossed = -1;

  /** @param functions Its root has the levels, and then `angles` angles. Its argument is the slope's. */
  constructor(
    private readonly functions: Evaluator,
    private readonly argument: Float64Array,
    private readonly angles: number,
  ) {
    this.count = functions.roots[0].value.length;
    [this.before, this.after] = [new Float64Array(this.count), new Float64Array(this.count)];
  }

  begin(start: number, end: number): void {
    this.rounding = this.count > 0 ? NEAR * Math.max(Math.abs(start), Math.abs(end)) : 0;
  }

  /** The first stop after `time`, or `end` if there is none before it. Secants close in on it, and bisection. */
  next(time: number, end: number): number {
    const { before, after, rounding } = this;
    this.found = "nothing";
    if (this.count === 0) return end;
    let low = time + rounding,
      high = end + rounding;
    before.set(this.at(low));
    after.set(this.at(high));
    for (let tries = 0; ; tries++) {
      const share = this.shareToStop(after);
      if (share > 1) return end;
      if (high - low <= rounding || tries === MAX_REFINEMENTS) break;
      const guess = low + (tries % 3 === 2 ? 0.5 : share) * (high - low);
      for (let side = -1; side <= 1; side += 2) {
        const probe = guess + (side * rounding) / 3;
        if (!(probe > low && probe < high)) continue;
        const values = this.at(probe);
        const isPast = this.shareToStop(values) <= 1;
        (isPast ? after : before).set(values);
        if (isPast) high = probe;
        else low = probe;
      }
    }
    this.found = this.crossed < this.count - this.angles ? "level" : "angle";
    const stop = (low + high) / 2;
    return stop > end - rounding ? end : stop;
  }

  /** How far along the way from `before` to these values the first stop is, if all change evenly. */
  private shareToStop(values: Float64Array): number {
    const { before, count, angles } = this;
    let least = Infinity;
    for (let k = 0; k < count; k++) {
      const rise = values[k] - before[k],
        turns = before[k] / QUARTER_TURN;
      const goal =
        k < count - angles
          ? 0
          : QUARTER_TURN * (rise > 0 ? Math.floor(turns) + 1 : Math.ceil(turns) - 1);
      const share = (goal - before[k]) / rise;
      if (!(share > 0 && share < least)) continue;
      least = share;
      this.crossed = k;
    }
    return least;
  }

  private at(time: number): Float64Array {
    this.argument[0] = time;
    this.functions.forward(this.argument);
    return this.functions.roots[0].value;
  }
}
