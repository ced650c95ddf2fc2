import { cholesky, solveLower, solveLowerTransposed } from "../../numeric/cholesky";
import { defineOperation } from "./operation";

/** Mirror entries of a symmetric matrix may differ by this much, as correlations. */
const ASYMMETRY = 1e-8;

function isSymmetric(matrix: Float64Array, size: number): boolean {
  for (let i = 1; i < size; i++) {
    for (let j = 0; j < i; j++) {
      const gap = matrix[i * size + j] - matrix[j * size + i];
      if (gap === 0) continue;
      const scale = Math.sqrt(matrix[i * size + i]) * Math.sqrt(matrix[j * size + j]);
      if (!(Math.abs(gap) <= ASYMMETRY * scale)) return false;
    }
  }
  return true;
}

/** Whether each pivot is above its rounding error. Those of a singular matrix are positive by chance. */
function isResolved(matrix: Float64Array, factor: Float64Array, size: number): boolean {
  for (let i = 0; i < matrix.length; i += size + 1) {
    if (factor[i] * factor[i] <= 2 * size * Number.EPSILON * matrix[i]) return false;
  }
  return true;
}

function isLowerTriangular(matrix: Float64Array, size: number): boolean {
  for (let i = 0; i < size; i++) {
    for (let j = i + 1; j < size; j++) if (matrix[i * size + j] !== 0) return false;
  }
  return true;
}

/** Matrices are flat, row after row. */
export const MATRIX = {
  /** `inner` is the length of a row of `left`, and of a column of `right`. */
  matmul: defineOperation({
    inputs: ["left", "right"],
    attributes: { inner: "number" },
    cost: ({ inner, out, dleft, dright }) =>
      inner * out * (1 + Math.sign(dleft) + Math.sign(dright)),
    forward({ left, right, inner, out }) {
      const columns = (right.length / inner) | 0;
      for (let row = 0, at = 0; row < left.length; row += inner) {
        for (let j = 0; j < columns; j++) {
          let sum = 0;
          for (let k = 0, kj = j; k < inner; k++, kj += columns) sum += left[row + k] * right[kj];
          out[at++] = sum;
        }
      }
    },
    backward({ left, right, inner, dleft, dright, dout }) {
      const columns = (right.length / inner) | 0;
      for (let row = 0, at = 0; row < left.length; row += inner) {
        for (let j = 0; j < columns; j++) {
          const weight = dout[at++];
          if (weight === 0) continue;
          if (dleft.length > 0) {
            for (let k = 0, kj = j; k < inner; k++, kj += columns)
              dleft[row + k] += weight * right[kj];
          }
          if (dright.length > 0) {
            for (let k = 0, kj = j; k < inner; k++, kj += columns)
              dright[kj] += weight * left[row + k];
          }
        }
      }
    },
  }),
  /** All NaN unless the input is symmetric and positive definite. */
  cholesky: defineOperation({
    inputs: ["matrix"],
    attributes: { side: "number" },
    cost: ({ side }) => side ** 3 / 2 + 8 * side ** 2,
    prepare: ({ out }) => ({ pending: new Float64Array(out.length) }),
    forward({ matrix, side, out }) {
      out.set(matrix);
      if (!isSymmetric(matrix, side) || !cholesky(out, side) || !isResolved(matrix, out, side))
        out.fill(NaN);
    },
    // Undoes L[i][j] = (A[i][j] - sum over k < j of L[i][k] L[j][k]) / L[j][j], last entry first.
    backward({ side, out: factor, dmatrix, dout, pending }) {
      pending.set(dout);
      for (let i = side - 1; i >= 0; i--) {
        const row = i * side;
        for (let j = i; j >= 0; j--) {
          if (pending[row + j] === 0) continue;
          const other = j * side;
          const toSum = ((i === j ? 0.5 : 1) * pending[row + j]) / factor[other + j];
          if (j < i) pending[other + j] -= toSum * factor[row + j];
          dmatrix[row + j] += toSum;
          for (let k = 0; k < j; k++) {
            pending[row + k] -= toSum * factor[other + k];
            pending[other + k] -= toSum * factor[row + k];
          }
        }
      }
    },
  }),
  /** The inverse of `factor` applied to each of `rows`. All NaN unless `factor` is lower triangular. */
  solveLower: defineOperation({
    inputs: ["factor", "rows"],
    attributes: { side: "number" },
    cost: ({ side, out, dfactor }) => (dfactor > 0 ? 2 : 1.5) * side * out + side ** 2 / 2,
    prepare: ({ side }) => ({ vector: new Float64Array(side) }),
    forward({ factor, rows, out, side, vector }) {
      for (let row = 0; row < rows.length; row += side) {
        for (let i = 0; i < side; i++) vector[i] = rows[row + i];
        solveLower(factor, side, vector);
        for (let i = 0; i < side; i++) out[row + i] = vector[i];
      }
      if (!isLowerTriangular(factor, side)) out.fill(NaN);
    },
    // With w = L'^-1 dout, the row's adjoint is w, and L's is the lower triangle of -w out'.
    backward({ factor, out, dfactor, drows, dout, side, vector: w }) {
      for (let row = 0; row < out.length; row += side) {
        let hasEffect = false;
        for (let i = 0; i < side; i++) if ((w[i] = dout[row + i]) !== 0) hasEffect = true;
        if (!hasEffect) continue;
        solveLowerTransposed(factor, side, w);
        for (let i = 0; i < side; i++) {
          if (drows.length > 0) drows[row + i] += w[i];
          if (dfactor.length > 0)
            for (let j = 0; j <= i; j++) dfactor[i * side + j] -= w[i] * out[row + j];
        }
      }
    },
  }),
};
