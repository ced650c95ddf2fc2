import { medianOf } from "../../../numeric/median";
import type { EivFit } from "../types";
import type { FittedPoint, PointErrors } from "./fitted-points";
import { GroupDraws } from "./group-draws";

/** A point's distance in y from a line, the sd of that, and the point's estimated true value. */
export interface Residual {
  level: number;
  residual: number;
  sd: number;
}

/** Medians need few draws. */
const MAX_DRAWS = 400;
const CANDIDATES = 41;

/** A group's median line, with the noise of a typical draw near it, to measure points against. */
export class TypicalLine {
  private readonly draws: GroupDraws;
  private readonly draw: number;
  private readonly slope: number;

  constructor(fit: EivFit, g: number) {
    const draws = (this.draws = new GroupDraws(fit, g, MAX_DRAWS));
    const slope = medianOf(draws.slope);
    const distance = (i: number): number => Math.abs(draws.slope[i] - slope);
    const variance = (i: number): number => draws.lineVariance(i, draws.errorsAt(i, 1));
    const near = Array.from(draws.slope.keys())
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, CANDIDATES)
      .sort((a, b) => variance(a) - variance(b));
    this.draw = near[near.length >> 1];
    this.slope = slope;
  }

  /** The sd of the residual of a point with these errors, at a true value. */
  sdAt(level: number, errors?: PointErrors): number {
    const { draws, draw } = this;
    const factor = draws.factorAt(draw, (level - draws.centre.x) / draws.unitX);
    return draws.unitY * Math.sqrt(draws.lineVariance(draw, draws.errorsAt(draw, factor, errors)));
  }

  /**
   * The level is where the point's errors most likely moved it from, so it is unrelated to the
   * residual. A wild point has a slip on one side, and is placed by the side nearer the centre.
   */
  residualOf({ x, y, errors }: FittedPoint, isWild = false): Residual {
    const { draws, draw, slope } = this;
    const { centre, unitX, unitY } = draws;
    const residual = (y - centre.y) / unitY - (slope * (x - centre.x)) / unitX;
    const own = draws.errorsAt(draw, 1, errors);
    const reach = (slope * own.xx - own.xy) / draws.lineVariance(draw, own) || 0;
    const byY = x + (unitX * residual) / slope;
    const nearer = Math.abs(byY - centre.x) < Math.abs(x - centre.x) ? byY : x;
    const level = isWild ? nearer : x + unitX * reach * residual;
    return { level, residual: unitY * residual, sd: this.sdAt(level, errors) };
  }
}
