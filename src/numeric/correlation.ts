// Matrices here are `size` x `size` and flat, row after row.

/**
 * The Cholesky factor of a correlation matrix, from any size (size - 1) / 2 numbers y. Each row has
 * length 1: its entries in turn take the share tanh(y) of the length that is left, which is their partial
 * correlation, and leave the share 1 / cosh(y). The diagonal has the rest.
 */
export function correlationFactor(free: Float64Array, size: number, out: Float64Array): void {
  for (let i = 0, at = 0; i < size; i++) {
    let rest = 1;
    for (let j = 0; j < i; j++, at++) {
      out[i * size + j] = rest * Math.tanh(free[at]);
      out[j * size + i] = 0;
      rest /= Math.cosh(free[at]);
    }
    out[i * size + i] = rest;
  }
}

/** The inverse of {@link correlationFactor}: sinh(y) is an entry over the length of those after it. */
export function coordinatesOfFactor(factor: Float64Array, size: number): Float64Array {
  const free = new Float64Array((size * (size - 1)) / 2);
  for (let i = size - 1, at = free.length; i > 0; i--) {
    let rest = factor[i * size + i];
    for (let j = i - 1; j >= 0; j--) {
      free[--at] = Math.asinh(factor[i * size + j] / rest);
      rest = Math.hypot(rest, factor[i * size + j]);
    }
  }
  return free;
}

/** L L' for such a factor, with a diagonal of exactly 1. */
export function correlationMatrix(factor: Float64Array, size: number, out: Float64Array): void {
  for (let i = 0; i < size; i++) {
    out[i * size + i] = 1;
    for (let j = 0; j < i; j++) {
      let sum = 0;
      for (let k = 0; k <= j; k++) sum += factor[i * size + k] * factor[j * size + k];
      out[i * size + j] = out[j * size + i] = sum;
    }
  }
}
