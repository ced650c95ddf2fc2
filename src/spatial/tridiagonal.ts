/** A symmetric tridiagonal matrix. `beside[i]` joins rows i and i + 1, and its last entry is 0. */
export interface Tridiagonal {
  diagonal: Float64Array;
  beside: Float64Array;
}

/**
 * A tridiagonal matrix with the eigenvalues of a dense symmetric one, by Householder reflections.
 * Reads and overwrites the lower triangle of `a` (row-major), and yields after each row.
 */
export function* tridiagonalize(a: Float64Array, size: number): Generator<void, Tridiagonal> {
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
 * The eigenvalues of a tridiagonal matrix, in no order, and the first component of each one's unit
 * eigenvector, by the QR algorithm with Wilkinson's shift. Overwrites the matrix.
 */
export function eigenTridiagonal({ diagonal: d, beside: e }: Tridiagonal): {
  values: Float64Array;
  firstComponents: Float64Array;
} {
  const first = new Float64Array(d.length);
  first[0] = 1;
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
      const upper = first[i];
      first[i] = cos * upper + sin * first[i + 1];
      first[i + 1] = cos * first[i + 1] - sin * upper;
    }
  }
  return { values: d, firstComponents: first };
}
