// Small matrices as lists of rows. This runs a few times in warm-up, and may allocate.

import { dot } from "../../numeric/vectors";

export type Rows = Float64Array[];

const MAX_SWEEPS = 30;
const ORTHOGONAL = 1e-10;

/** Adds `weight` times `row` to `sum`. */
export function addScaled(sum: Float64Array, weight: number, row: Float64Array): void {
  for (let i = 0; i < sum.length; i++) sum[i] += weight * row[i];
}

/** Views of the rows of a flat matrix. */
export function rowsOf(matrix: Float64Array, width: number): Rows {
  const rows: Rows = [];
  for (let at = 0; at < matrix.length; at += width) rows.push(matrix.subarray(at, at + width));
  return rows;
}

/** The lower triangle of the sum of each row's outer product with itself, flat. */
export function scatter(rows: Rows): Float64Array {
  const size = rows[0].length;
  const sum = new Float64Array(size * size);
  for (const row of rows) {
    for (let i = 0; i < size; i++) {
      const at = i * size;
      const weight = row[i];
      for (let j = 0; j <= i; j++) sum[at + j] += weight * row[j];
    }
  }
  return sum;
}

/** An axis of an ellipsoid. */
export interface PrincipalAxis {
  direction: Float64Array;
  length: number;
}

/**
 * The eigenvectors of `scatter(rows)`, with the roots of their eigenvalues, longest first. Rotates
 * pairs of rows, in place, until all are orthogonal (one-sided Jacobi), which leaves the scatter
 * as it is and keeps the relative accuracy of the short axes.
 */
export function principalAxes(rows: Rows): PrincipalAxis[] {
  for (let sweep = 0, rotated = true; rotated && sweep < MAX_SWEEPS; sweep++) {
    rotated = false;
    const squares = rows.map((row) => dot(row, row));
    for (let i = 1; i < rows.length; i++) {
      for (let j = 0; j < i; j++) {
        const product = dot(rows[i], rows[j]);
        if (!(Math.abs(product) > ORTHOGONAL * Math.sqrt(squares[i] * squares[j]))) continue;
        rotated = true;
        const cotangent = (squares[j] - squares[i]) / (2 * product);
        const tangent =
          (cotangent < 0 ? -1 : 1) / (Math.abs(cotangent) + Math.sqrt(1 + cotangent ** 2));
        rotate(rows[i], rows[j], tangent);
        squares[i] -= tangent * product;
        squares[j] += tangent * product;
      }
    }
  }
  const axes = rows.map((direction) => {
    const length = Math.sqrt(dot(direction, direction));
    for (let i = 0; i < direction.length; i++) direction[i] /= length;
    return { direction, length };
  });
  return axes.sort((a, b) => b.length - a.length);
}

function rotate(a: Float64Array, b: Float64Array, tangent: number): void {
  const cosine = 1 / Math.sqrt(1 + tangent * tangent);
  const sine = cosine * tangent;
  for (let k = 0; k < a.length; k++) {
    const first = a[k];
    a[k] = cosine * first - sine * b[k];
    b[k] = sine * first + cosine * b[k];
  }
}
