// Dense linear algebra by the textbook, as an oracle for the sparse code.

export function denseLaplacian({ size, rowStart, neighbours, weights, diagonal }) {
  return Array.from({ length: size }, (_, d) => {
    const row = new Array(size).fill(0);
    row[d] = diagonal[d];
    for (let at = rowStart[d]; at < rowStart[d + 1]; at++) row[neighbours[at]] -= weights[at];
    return row;
  });
}

/** H from the omega of every pair. */
export function laplacianOfWeights(size, omega) {
  return Array.from({ length: size }, (_, a) => {
    const row = Array.from({ length: size }, (_, b) => (a === b ? 0 : 0 - omega(a, b) ** 2));
    row[a] = 0 - row.reduce((sum, value) => sum + value, 0);
    return row;
  });
}

export const transpose = (a) => a[0].map((_, j) => a.map((row) => row[j]));
export const times = (a, x) => a.map((row) => row.reduce((sum, value, j) => sum + value * x[j], 0));
export const product = (a, b) => a.map((row) => times(transpose(b), row));

/** Gauss-Jordan elimination of a positive definite matrix. */
export function invert(matrix) {
  const n = matrix.length;
  const rows = matrix.map((row, i) => [...row, ...row.map((_, j) => (i === j ? 1 : 0))]);
  let logDeterminant = 0;
  for (let i = 0; i < n; i++) {
    const pivot = rows[i][i];
    logDeterminant += Math.log(pivot);
    rows[i] = rows[i].map((value) => value / pivot);
    for (let r = 0; r < n; r++) {
      const factor = rows[r][i];
      if (r !== i) rows[r] = rows[r].map((value, j) => value - factor * rows[i][j]);
    }
  }
  return { inverse: rows.map((row) => row.slice(n)), logDeterminant };
}

/** The largest difference between two lists or matrices; NaN if any entry is. */
export function largestGap(a, b) {
  const [left, right] = [a, b].map((values) => Array.from(values).flat());
  if (left.length !== right.length) return Infinity;
  return left.reduce((most, value, i) => Math.max(most, Math.abs(value - right[i])), 0);
}
