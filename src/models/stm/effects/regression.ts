import { boxCoxOfLog } from "../../../distributions/box-cox";
import { removeComponent } from "../../../numeric/vectors";
import { columnsOf, LeastSquares } from "../../../numeric/least-squares";
import { scaleDesign, scaleWeights } from "../design/scaling";
import type { EffectsInput } from "./types";

/** Least squares on the subjects who have a value. Every vector is 0 for the others. */
export interface Projection {
  count: number;
  /** Orthonormal columns that span the design. */
  basis: Float64Array[];
  leverage: Float64Array;
  /**
   * For each effect, the w whose product with the values is its estimate. w / w'w is the effect's
   * covariate, less its regression on the others.
   */
  estimators: Float64Array[];
}

/**
 * The regression of one location at a time, on u = boxCox(y / g, lambda). That keeps its digits in
 * any units, and both forms of the transform are linear in it.
 */
export class LocationRegression {
  /** u, and 0 where a value is missing. */
  readonly transformed: Float64Array;
  readonly residuals: Float64Array;
  /** g. With lambda = 1, values may be negative and any unit serves, so it is their mean size. */
  geometricMean = NaN;
  /** The reported form of the transform is `origin` + `unit` u. */
  unit = NaN;
  origin = NaN;
  /** Whether any location fitted so far has lacked a value. */
  metMissing = false;
  /** With every subject. */
  readonly complete: Projection;

  private readonly matrix: Float64Array;
  private readonly weights: Float64Array[];
  private readonly isPresent: Uint8Array;
  private projection?: Projection;

  /** @param effects For each effect, its weights on the coefficients. */
  constructor(
    private readonly input: EffectsInput,
    effects: readonly number[][],
  ) {
    const n = input.design.rows.length;
    const scaling = scaleDesign(input.design, true);
    this.matrix = scaling.matrix;
    this.weights = effects.map((weights) => scaleWeights(scaling, weights));
    this.transformed = new Float64Array(n);
    this.residuals = new Float64Array(n);
    this.isPresent = new Uint8Array(n).fill(1);
    this.projection = this.complete = this.project()!;
  }

  /** Fits location `usable[row]`. Gives nothing if its subjects cannot tell the effects apart. */
  fit(row: number): Projection | undefined {
    const { transformed, residuals, isPresent } = this;
    this.input.values(row, transformed);
    let [isSame, isComplete] = [true, true];
    for (let i = 0; i < isPresent.length; i++) {
      const present = Number.isNaN(transformed[i]) ? 0 : 1;
      isSame &&= present === isPresent[i];
      isComplete &&= present === 1;
      isPresent[i] = present;
    }
    this.metMissing ||= !isComplete;
    if (!isSame) this.projection = isComplete ? this.complete : this.project();
    if (!this.projection) return undefined;
    this.transform(this.input.usable[row], this.projection.count);
    residuals.set(transformed);
    for (const column of this.projection.basis) removeComponent(residuals, column);
    return this.projection;
  }

  private transform(location: number, count: number): void {
    const { transformed: u, isPresent } = this;
    const lambda = this.input.lambda[location];
    let mean = 0;
    for (let i = 0; i < u.length; i++) {
      if (!isPresent[i]) u[i] = 0;
      else mean += (lambda === 1 ? Math.abs(u[i]) : (u[i] = Math.log(u[i]))) / count;
    }
    for (let i = 0; i < u.length; i++) {
      if (isPresent[i]) u[i] = lambda === 1 ? u[i] / mean - 1 : boxCoxOfLog(u[i] - mean, lambda);
    }
    const g = (this.geometricMean = lambda === 1 ? mean : Math.exp(mean));
    const isRaw = this.input.boxCox === "raw";
    this.unit = isRaw ? g ** lambda : g;
    this.origin = isRaw ? boxCoxOfLog(Math.log(g), lambda) : g - this.input.shift[location];
  }

  private project(): Projection | undefined {
    const { isPresent, weights } = this;
    const p = this.input.design.names.length;
    const fit = new LeastSquares(columnsOf(this.matrix, p), isPresent);
    if (fit.dependent.length > 0) return undefined;
    const [basis, leverage] = [fit.basis, fit.leverage()];
    const estimators = weights.map((own) => fit.estimator(own)!);
    return { count: isPresent.reduce((sum, one) => sum + one, 0), basis, leverage, estimators };
  }
}
