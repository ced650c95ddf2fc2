import { cholesky, solveLower, solveLowerTransposed } from "../../numeric/cholesky";
import { type Operation, prepareScratch } from "./step";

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

function isLowerTriangular(matrix: Float64Array, size: number): boolean {
  for (let i = 0; i < size; i++) {
    for (let j = i + 1; j < size; j++) if (matrix[i * size + j] !== 0) return false;
  }
  return true;
}

/** Matrices are flat, row after row. The step's one integer is the row length of its first input. */
export const MATRIX = {
  matmul: {
    forward({ a, b, integers, out }) {
      const inner = integers[0];
      const columns = (b.length / inner) | 0;
      for (let row = 0, at = 0; row < a.length; row += inner) {
        for (let j = 0; j < columns; j++) {
          let sum = 0;
          for (let k = 0, kj = j; k < inner; k++, kj += columns) sum += a[row + k] * b[kj];
          out[at++] = sum;
        }
      }
    },
    backward({ a, b, integers, da, db, dout }) {
      const inner = integers[0];
      const columns = (b.length / inner) | 0;
      for (let row = 0, at = 0; row < a.length; row += inner) {
        for (let j = 0; j < columns; j++) {
          const weight = dout[at++];
          if (da.length > 0) {
            for (let k = 0, kj = j; k < inner; k++, kj += columns) da[row + k] += weight * b[kj];
          }
          if (db.length > 0) {
            for (let k = 0, kj = j; k < inner; k++, kj += columns) db[kj] += weight * a[row + k];
          }
        }
      }
    },
  },
  /** All NaN unless the input is symmetric and positive definite. */
  cholesky: {
    prepare: prepareScratch,
    forward({ a, integers, out }) {
      out.set(a);
      if (!isSymmetric(a, integers[0]) || !cholesky(out, integers[0])) out.fill(NaN);
    },
    // Undoes L[i][j] = (A[i][j] - sum over k < j of L[i][k] L[j][k]) / L[j][j], last entry first.
    backward({ integers, out: factor, da, dout, scratch: pending }) {
      const size = integers[0];
      pending.set(dout);
      for (let i = size - 1; i >= 0; i--) {
        const row = i * size;
        for (let j = i; j >= 0; j--) {
          const other = j * size;
          const toSum = ((i === j ? 0.5 : 1) * pending[row + j]) / factor[other + j];
          if (j < i) pending[other + j] -= toSum * factor[row + j];
          da[row + j] += toSum;
          for (let k = 0; k < j; k++) {
            pending[row + k] -= toSum * factor[other + k];
            pending[other + k] -= toSum * factor[row + k];
          }
        }
      }
    },
  },
  /** L^-1 applied to each row of the second input. All NaN unless L is lower triangular. */
  solveLower: {
    prepare(step) {
      step.scratch = new Float64Array(step.integers[0]);
    },
    forward({ a: factor, b, out, scratch: vector }) {
      const size = vector.length;
      for (let row = 0; row < b.length; row += size) {
        for (let i = 0; i < size; i++) vector[i] = b[row + i];
        solveLower(factor, size, vector);
        for (let i = 0; i < size; i++) out[row + i] = vector[i];
      }
      if (!isLowerTriangular(factor, size)) out.fill(NaN);
    },
    // With w = L'^-1 dout, the row's adjoint is w, and L's is the lower triangle of -w out'.
    backward({ a: factor, out, da, db, dout, scratch: w }) {
      const size = w.length;
      for (let row = 0; row < out.length; row += size) {
        for (let i = 0; i < size; i++) w[i] = dout[row + i];
        solveLowerTransposed(factor, size, w);
        for (let i = 0; i < size; i++) {
          if (db.length > 0) db[row + i] += w[i];
          if (da.length > 0) for (let j = 0; j <= i; j++) da[i * size + j] -= w[i] * out[row + j];
        }
      }
    },
  },
} satisfies Record<string, Operation>;
