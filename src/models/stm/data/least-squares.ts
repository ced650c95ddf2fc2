import { cholesky, solveLower, solveLowerTransposed } from "../../../numeric/cholesky";

/** A column with less than this share of its square left, after the earlier ones, adds nothing. */
const SMALLEST_PIVOT = 1e-12;

/** X'X over the subjects whose value is not NaN. */
export function gramOf(design: Float64Array, p: number, values: Float64Array): Float64Array {
  const gram = new Float64Array(p * p);
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    for (let j = 0; j < p; j++) {
      for (let k = 0; k < p; k++) gram[j * p + k] += design[i * p + j] * design[i * p + k];
    }
  }
  return gram;
}

/** Least squares on one design, for one location after another. */
export class LeastSquares {
  /** The Cholesky factor of the current X'X. */
  readonly factor: Float64Array;
  /** The coefficients of the last fit. */
  readonly coefficients: Float64Array;

  constructor(
    private readonly design: Float64Array,
    private readonly p: number,
  ) {
    this.factor = new Float64Array(p * p);
    this.coefficients = new Float64Array(p);
  }

  /** Takes X'X of the subjects who are not missing. Returns whether it has full rank. */
  use(grams: Float64Array, start: number): boolean {
    const { factor, p } = this;
    for (let i = 0; i < p * p; i++) factor[i] = grams[start + i];
    if (!cholesky(factor, p)) return false;
    for (let at = 0; at < p * p; at += p + 1) {
      if (factor[at] ** 2 < SMALLEST_PIVOT * grams[start + at]) return false;
    }
    return true;
  }

  /** Fits the values that are not NaN, and returns the residual sum of squares. */
  fit(values: Float64Array): number {
    const { design, p, factor, coefficients } = this;
    const n = values.length;
    for (let k = 0; k < p; k++) {
      let sum = 0;
      for (let i = 0, at = k; i < n; i++, at += p) {
        const value = values[i];
        if (value === value) sum += design[at] * value;
      }
      coefficients[k] = sum;
    }
    solveLower(factor, p, coefficients);
    solveLowerTransposed(factor, p, coefficients);
    let squares = 0;
    for (let i = 0, at = 0; i < n; i++) {
      let residual = values[i];
      for (let k = 0; k < p; k++) residual -= design[at++] * coefficients[k];
      if (residual === residual) squares += residual * residual;
    }
    return squares;
  }
}
