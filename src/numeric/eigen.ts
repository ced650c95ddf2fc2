// The eigensolver: reflections make a symmetric matrix tridiagonal, and rotations make that diagonal.
// Matrices are `size` x `size` and flat, row after row. Only the lower triangle is read, and it is
// overwritten. Each eigenvalue is right to within rounding of the largest.

import { finish } from "./steps";
import { dot } from "./vectors";

/** The eigenvalues of a symmetric matrix, largest first, and a unit eigenvector for each. */
export function symmetricEigen(
  matrix: Float64Array,
  size: number,
): { value: number; vector: Float64Array }[] {
  const vectors = new Float64Array(size * size);
  for (let i = 0; i < size; i++) vectors[i * size + i] = 1;
  const values = diagonalize(finish(tridiagonalize(matrix, size)), vectors);
  const pairs = Array.from(values, (value, i) => ({
    value,
    vector: vectors.subarray(i * size, (i + 1) * size),
  }));
  // Those are the tridiagonal matrix's vectors. Undo the reflections, the last one first.
  for (let row = 1; row < size; row++) {
    const v = matrix.subarray(row * size, row * size + row);
    const half = dot(v, v) / 2;
    if (half === 0) continue;
    for (const { vector } of pairs) {
      const along = dot(v, vector) / half;
      for (let i = 0; i < row; i++) vector[i] -= along * v[i];
    }
  }
  return pairs.sort((a, b) => b.value - a.value);
}

/** The eigenvalues alone, in no order, for a fraction of the work. Yields after each row. */
export function* eigenvalueSteps(
  matrix: Float64Array,
  size: number,
): Generator<void, Float64Array> {
  return diagonalize(yield* tridiagonalize(matrix, size), new Float64Array(0));
}

/** A symmetric tridiagonal matrix. `beside[i]` joins rows i and i + 1, and its last entry is 0. */
export interface Tridiagonal {
  diagonal: Float64Array;
  beside: Float64Array;
}

/**
 * A tridiagonal matrix with the eigenvalues of a dense symmetric one, by Householder reflections.
 * Leaves the vector of each reflection in the row that it cleared.
 */
function* tridiagonalize(a: Float64Array, size: number): Generator<void, Tridiagonal> {
  const beside = new Float64Array(size);
  const w = new Float64Array(size);
  for (let row = size - 1; row > 0; row--) {
    beside[row - 1] = reflect(a, size, row, w);
    yield;
  }
  return { diagonal: w.map((_, i) => a[i * size + i]), beside };
}

/** Clears a row to the left of its subdiagonal entry, which it returns. `w` is scratch space. */
function reflect(a: Float64Array, size: number, row: number, w: Float64Array): number {
  const v = a.subarray(row * size, row * size + row);
  const largest = v.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (largest === 0) return 0;
  let squares = 0;
  for (let i = 0; i < row; i++) squares += (v[i] /= largest) ** 2;
  const entry = v[row - 1] > 0 ? -Math.sqrt(squares) : Math.sqrt(squares);
  const half = squares - entry * v[row - 1];
  v[row - 1] -= entry;

  // With P = I - v v' / half, P A P = A - v w' - w v' for w = (A v - (v'A v / 2 half) v) / half.
  w.fill(0);
  for (let i = 0; i < row; i++) {
    const vi = v[i];
    let sum = a[i * size + i] * vi;
    for (let j = 0, at = i * size; j < i; j++, at++) {
      sum += a[at] * v[j];
      w[j] += a[at] * vi;
    }
    w[i] += sum;
  }
  let form = 0;
  for (let i = 0; i < row; i++) form += v[i] * w[i];
  for (let i = 0; i < row; i++) w[i] = (w[i] - (form / (2 * half)) * v[i]) / half;
  for (let i = 0; i < row; i++) {
    const [vi, wi] = [v[i], w[i]];
    for (let j = 0, at = i * size; j <= i; j++, at++) a[at] -= vi * w[j] + wi * v[j];
  }
  return entry * largest;
}

/**
 * The eigenvalues of a tridiagonal matrix, in no order, by the QR algorithm with Wilkinson's shift.
 * Overwrites the matrix.
 *
 * @param components Starts as the first few columns of the identity, and ends with as many
 *   components of a unit eigenvector in each row. Work is spent only on those asked for.
 */
export function diagonalize(
  { diagonal: d, beside: e }: Tridiagonal,
  components: Float64Array,
): Float64Array {
  const width = components.length / d.length;
  const norm = d.reduce((most, value, i) => Math.max(most, Math.abs(value) + Math.abs(e[i])), 0);
  for (let last = d.length - 1; last > 0;) {
    let top = last;
    while (top > 0 && Math.abs(e[top - 1]) > Number.EPSILON * norm) top--;
    if (top === last) {
      last--;
      continue;
    }
    const gap = (d[last - 1] - d[last]) / (2 * e[last - 1]);
    const shift = d[last] - e[last - 1] / (gap + (gap < 0 ? -1 : 1) * Math.hypot(gap, 1));
    // Each rotation clears the entry `bulge` outside the band, and makes one a row further down.
    let pivot = d[top] - shift;
    let bulge = e[top];
    for (let i = top; i < last; i++) {
      const length = Math.hypot(pivot, bulge);
      const cos = length > 0 ? pivot / length : 1;
      const sin = length > 0 ? bulge / length : 0;
      if (i > top) e[i - 1] = length;
      const mixed = sin * (d[i + 1] - d[i]) + 2 * cos * e[i];
      d[i] += sin * mixed;
      d[i + 1] -= sin * mixed;
      pivot = e[i] = cos * mixed - e[i];
      if (i + 1 < last) {
        bulge = sin * e[i + 1];
        e[i + 1] *= cos;
      }
      for (let at = i * width, end = at + width; at < end; at++) {
        const upper = components[at];
        const lower = components[at + width];
        components[at] = cos * upper + sin * lower;
        components[at + width] = cos * lower - sin * upper;
      }
    }
  }
  return d;
}
