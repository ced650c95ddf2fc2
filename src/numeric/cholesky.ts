// Matrices here are `size` x `size` and flat, row after row. Nothing allocates.

/**
 * Replaces a symmetric matrix A by the lower triangular L with L L' = A. Reads only the lower
 * triangle, and zeroes the upper. Returns false, with the matrix spoilt, unless A is positive definite.
 */
export function cholesky(matrix: Float64Array, size: number): boolean {
  for (let i = 0; i < size; i++) {
    const row = i * size;
    for (let j = 0; j <= i; j++) {
      const other = j * size;
      let sum = matrix[row + j];
      for (let k = 0; k < j; k++) sum -= matrix[row + k] * matrix[other + k];
      if (j < i) {
        matrix[row + j] = sum / matrix[other + j];
        matrix[other + i] = 0;
      } else if (sum > 0 && sum < Infinity) matrix[row + i] = Math.sqrt(sum);
      else return false;
    }
  }
  return true;
}

/** Replaces `vector` by L^-1 `vector`. */
export function solveLower(factor: Float64Array, size: number, vector: Float64Array): void {
  for (let i = 0; i < size; i++) {
    const row = i * size;
    let sum = vector[i];
    for (let k = 0; k < i; k++) sum -= factor[row + k] * vector[k];
    vector[i] = sum / factor[row + i];
  }
}

/** Replaces `vector` by L'^-1 `vector`. After `solveLower`, that completes A^-1 `vector`. */
export function solveLowerTransposed(
  factor: Float64Array,
  size: number,
  vector: Float64Array,
): void {
  for (let i = size - 1; i >= 0; i--) {
    let sum = vector[i];
    for (let k = i + 1; k < size; k++) sum -= factor[k * size + i] * vector[k];
    vector[i] = sum / factor[i * size + i];
  }
}

/** Writes L `vector` into `out`, which may be `vector` itself. */
export function multiplyLower(
  factor: Float64Array,
  size: number,
  vector: Float64Array,
  out: Float64Array,
): void {
  for (let i = size - 1; i >= 0; i--) {
    const row = i * size;
    let sum = 0;
    for (let k = 0; k <= i; k++) sum += factor[row + k] * vector[k];
    out[i] = sum;
  }
}

/** Writes L' `vector` into `out`, which may be `vector` itself. */
export function multiplyLowerTransposed(
  factor: Float64Array,
  size: number,
  vector: Float64Array,
  out: Float64Array,
): void {
  for (let i = 0; i < size; i++) {
    let sum = 0;
    for (let k = i; k < size; k++) sum += factor[k * size + i] * vector[k];
    out[i] = sum;
  }
}
