import { dot, removeComponent } from "../../../numeric/vectors";

/** X = Q R, for a matrix X with p columns. */
export interface Orthonormal {
  /** The number of leading columns that are independent. The rest holds only if this is p. */
  rank: number;
  /** The columns of Q. */
  basis: Float64Array[];
  /**
   * The inverse of R, row-major: column k mixes the columns of X into `basis[k]`. If `rank` is
   * below p, column `rank` mixes them into nothing.
   */
  inverse: Float64Array;
}

/** A column is dependent if less than this share of its length is new. */
const DEPENDENT = 1e-6;

/** Gram-Schmidt on the columns of a row-major matrix, twice over to stay orthogonal. */
export function orthonormalize(matrix: Float64Array, p: number): Orthonormal {
  const n = matrix.length / p;
  const basis: Float64Array[] = [];
  const inverse = new Float64Array(p * p);
  for (let k = 0; k < p; k++) {
    const column = new Float64Array(n);
    for (let i = 0; i < n; i++) column[i] = matrix[i * p + k];
    const before = Math.sqrt(dot(column, column));
    inverse[k * p + k] = 1;
    for (let pass = 0; pass < 2; pass++) {
      for (let j = 0; j < k; j++) {
        const along = removeComponent(column, basis[j]);
        for (let i = 0; i <= j; i++) inverse[i * p + k] -= along * inverse[i * p + j];
      }
    }
    const length = Math.sqrt(dot(column, column));
    if (!(length > DEPENDENT * before)) return { rank: k, basis, inverse };
    for (let i = 0; i < n; i++) column[i] /= length;
    for (let i = 0; i <= k; i++) inverse[i * p + k] /= length;
    basis.push(column);
  }
  return { rank: p, basis, inverse };
}
