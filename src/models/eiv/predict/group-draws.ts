// Under one draw, a point is (t, slope t) plus normal errors, about the group's centre, and its true
// value t is normal too. Everything asked of new points is then a conditional of one normal law.

import type { Chains } from "../../../diagnostics/chains";
import { noiseFactor } from "../data/noise-factor";
import { type ErrorCovariance, varianceAbout } from "../data/points";
import type { EivFit, EivNoiseProfile } from "../types";
import { centreOf } from "./fitted";
import type { PointErrors } from "./fitted-points";

/** A normal distribution for each draw. */
export interface Normals {
  means: Float64Array;
  sds: Float64Array;
}

/** Stands for a group not yet seen, which only a fit without intercepts can speak of. */
export const NEW_GROUP = -1;

/**
 * One group's parameters, draw by draw through the chains. They are held in units of the data's
 * spreads, since the square of a slope may be past the range of doubles.
 */
export class GroupDraws {
  readonly count: number;
  readonly unitX: number;
  readonly unitY: number;
  readonly centre: { x: number; y: number; share: number };
  /** From the centre. */
  readonly meanTrue: number;
  readonly slope: Float64Array;
  readonly varTrue: Float64Array;
  /** The whole errors of a typical row, and the variances of the scatter within them. */
  private readonly whole: ErrorCovariance<Float64Array>;
  private readonly scatterX: Float64Array;
  private readonly scatterY: Float64Array;
  private readonly profiles: (EivNoiseProfile | undefined)[];
  private readonly errors: ErrorCovariance = { xx: 0, xy: 0, yy: 0 };

  /**
   * A new group's slope is `newSlope`. Scales have no hierarchy, so each of its draws borrows those
   * of one fitted group, in turn.
   *
   * @param most The most draws to keep, evenly spaced.
   * @param among The draws to choose from, counted through the chains. By default, all.
   */
  constructor(fit: EivFit, g: number, most = Infinity, among?: ArrayLike<number>) {
    const { draws, groups, groupSummaries } = fit;
    const length = draws.slope[0].length;
    const total = among?.length ?? draws.slope.length * length;
    const count = (this.count = Math.min(total, most));
    const lender = (i: number): number => {
      if (g !== NEW_GROUP) return g;
      return groups.length > count ? Math.floor((i * groups.length) / count) : i % groups.length;
    };
    const take = (byGroup: Chains[] | undefined, unit: number): Float64Array =>
      new Float64Array(count).map((_, i) => {
        const place = Math.floor((i * total) / count);
        const at = among ? among[place] : place;
        return byGroup ? byGroup[lender(i)][Math.floor(at / length)][at % length] / unit : 0;
      });
    const variances = (byGroup: Chains[] | undefined, unit: number): Float64Array =>
      take(byGroup, unit).map((sd) => sd * sd);
    const first = (byGroup: Chains[]): number => byGroup[lender(0)][0][0];
    this.unitX = Math.hypot(first(draws.sigmaTrue), first(draws.sigmaX));
    this.unitY = Math.hypot(first(draws.groupSlope) * this.unitX, first(draws.sigmaY));
    this.centre = centreOf(fit, lender(0));
    this.meanTrue = fit.intercept ? (groupSummaries[g].meanX - this.centre.x) / this.unitX : 0;
    const slopes = g === NEW_GROUP ? groups.map(() => draws.newSlope) : draws.groupSlope;
    this.slope = take(slopes, this.unitY / this.unitX);
    this.varTrue = variances(draws.sigmaTrue, this.unitX);
    const [xx, yy] = [variances(draws.sigmaX, this.unitX), variances(draws.sigmaY, this.unitY)];
    const xy = take(draws.errorCorrelation, 1).map((rho, i) => rho * Math.sqrt(xx[i] * yy[i]));
    this.whole = { xx, xy, yy };
    this.scatterX = variances(draws.scatterX, this.unitX);
    this.scatterY = variances(draws.scatterY, this.unitY);
    this.profiles = Array.from({ length: count }, (_, i) => groupSummaries[lender(i)].profile);
  }

  /** What multiplies the noise at a true value. Past the data, noise that was growing goes on. */
  factorAt(i: number, t: number): number {
    const profile = this.profiles[i];
    if (!profile) return 1;
    const { levels, factors } = profile;
    const level = this.centre.x + this.unitX * t;
    const place = (level - levels[0]) / (levels[1] - levels[0]);
    return Math.max(noiseFactor(profile, level), factors[0] + (factors[1] - factors[0]) * place);
  }

  /** A point's errors under a draw. The next call overwrites them. */
  errorsAt(i: number, factor: number, own?: PointErrors): ErrorCovariance {
    const { errors, whole, unitX, unitY } = this;
    const square = factor * factor;
    errors.xx = square * whole.xx[i];
    errors.xy = square * whole.xy[i];
    errors.yy = square * whole.yy[i];
    if (!own) return errors;
    const [scatterX, scatterY] = [square * this.scatterX[i], square * this.scatterY[i]];
    errors.xx = scatterX + own.xx * (own.areShares ? errors.xx - scatterX : 1 / unitX / unitX);
    errors.xy = own.xy * (own.areShares ? errors.xy : 1 / unitX / unitY);
    errors.yy = scatterY + own.yy * (own.areShares ? errors.yy - scatterY : 1 / unitY / unitY);
    return errors;
  }

  /** The errors in which an item's rows differ: all but the scatter. Overwritten in the same way. */
  replicateErrors(i: number, factor: number): ErrorCovariance {
    const errors = this.errorsAt(i, factor);
    errors.xx = Math.max(0, errors.xx - factor * factor * this.scatterX[i]);
    errors.yy = Math.max(0, errors.yy - factor * factor * this.scatterY[i]);
    return errors;
  }

  /** The variance of a typical row's y given its x, at the factor 1. */
  typicalResidual(i: number): number {
    return this.residualVariance(i, this.errorsAt(i, 1));
  }

  /**
   * The law of y given x, from the centre and in working units, were the centre exact. The noise is
   * that of the true value as x alone tells it, so that this is a density in y.
   */
  yGivenX(given: number, own: PointErrors | undefined, { means, sds }: Normals): void {
    const { slope, varTrue, meanTrue } = this;
    const x = (given - this.centre.x) / this.unitX;
    for (let i = 0; i < this.count; i++) {
      let errors = this.errorsAt(i, this.factorAt(i, x), own);
      if (this.profiles[i]) {
        const t = meanTrue + (varTrue[i] * (x - meanTrue)) / (varTrue[i] + errors.xx);
        errors = this.errorsAt(i, this.factorAt(i, t), own);
      }
      const flattened = (slope[i] * varTrue[i] + errors.xy) / (varTrue[i] + errors.xx);
      means[i] = slope[i] * meanTrue + flattened * (x - meanTrue);
      sds[i] = Math.sqrt(this.residualVariance(i, errors));
    }
  }

  /** The law of the true value given x and y, from the centre and in working units. */
  truthGiven(givenX: number, givenY: number, own: PointErrors | undefined, out: Normals): void {
    const { slope, varTrue, meanTrue, centre } = this;
    const x = (givenX - centre.x) / this.unitX;
    const y = (givenY - centre.y) / this.unitY;
    for (let i = 0; i < this.count; i++) {
      const typical = this.typicalResidual(i);
      let t = x;
      // The noise depends on the true value, so the first estimate only says which noise to use.
      for (let pass = this.profiles[i] ? 0 : 1; pass < 2; pass++) {
        const errors = this.errorsAt(i, this.factorAt(i, t), own);
        const { xx, xy, yy } = errors;
        const [v, r] = [varTrue[i] + xx, this.residualVariance(i, errors)];
        // Condition on x, and then on what y adds to it.
        const fromX = meanTrue + (varTrue[i] * (x - meanTrue)) / v;
        const gain = r > 0 ? (varTrue[i] * (slope[i] * xx - xy)) / (v * r) : 0;
        t = fromX + gain * (y - slope[i] * fromX - (xy * (x - meanTrue)) / v);
        const left = r > 0 ? (varTrue[i] * Math.max(0, xx * yy - xy * xy)) / (v * r) : 0;
        // The estimate leans on the mean of x by xx / v, and on the line's height by the gain.
        out.sds[i] = Math.sqrt(left + centre.share * ((xx * xx) / v + gain * gain * typical));
      }
      out.means[i] = t;
    }
  }

  /** The variance of y - slope x. */
  lineVariance(i: number, { xx, xy, yy }: ErrorCovariance): number {
    return Math.max(0, varianceAbout(this.slope[i], xx, xy, yy));
  }

  emptyNormals(): Normals {
    return { means: new Float64Array(this.count), sds: new Float64Array(this.count) };
  }

  /** Var(y | x), as a sum of terms that cannot be negative. */
  private residualVariance(i: number, errors: ErrorCovariance): number {
    const { xx, xy, yy } = errors;
    const determinant = Math.max(0, xx * yy - xy * xy);
    return (this.varTrue[i] * this.lineVariance(i, errors) + determinant) / (this.varTrue[i] + xx);
  }
}
