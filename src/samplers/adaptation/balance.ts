import { cholesky, multiplyLower, multiplyLowerTransposed } from "../../numeric/cholesky";
import type { DrawWindow } from "./draw-window";
import { principalAxes, type Rows, rowsOf, scatterMatrix } from "./rows";

/** Added to a covariance's diagonal, relative to itself, so that rounding cannot spoil its root. */
const RIDGE = 1e-12;

/** Copies of a window's positions or gradients, less their mean. */
export function centred(window: DrawWindow, values: Float64Array): Rows {
  const mean = window.mean(values);
  const rows = rowsOf(values.slice(0, window.count * window.dimension), window.dimension);
  for (const row of rows) for (let i = 0; i < row.length; i++) row[i] -= mean[i];
  return rows;
}

/**
 * Rows whose scatter is the matrix S that solves S Cov(gradients) S = Cov(positions): the matrix form
 * of `DrawWindow.scale`, and the exact covariance of a normal target. With Cov(positions) = L L' and
 * L' Cov(gradients) L = U diag(s^2) U', it is S = L U diag(1 / s) U' L'.
 *
 * Uses up centred rows, more of them than their length. Gives nothing if the draws did not move.
 */
export function balance(positions: Rows, gradients: Rows, reach: number): Rows | undefined {
  const size = positions[0].length;
  const positionRoot = covarianceRoot(positions, 0);
  if (!positionRoot) return undefined;
  for (const row of gradients) multiplyLowerTransposed(positionRoot, size, row, row);
  // The shortest axis of a sample's covariance falls short by this factor (Marchenko and Pastur).
  const shortfall = 1 - Math.sqrt(size / positions.length);
  const least = (shortfall / reach) ** 2;
  const gradientRoot = covarianceRoot(gradients, least ** 2);
  if (!gradientRoot) return undefined;
  return principalAxes(matrixColumns(gradientRoot, size)).map(({ direction, length }) => {
    multiplyLower(positionRoot, size, direction, direction);
    return direction.map((value) => value / Math.sqrt(length));
  });
}

/** Copies of the columns of a square flat matrix M. Their scatter is M M'. */
export function matrixColumns(matrix: Float64Array, size: number): Rows {
  const transpose = matrix.map((_, at) => matrix[(at % size) * size + Math.floor(at / size)]);
  return rowsOf(transpose, size);
}

/** The Cholesky factor of the rows' covariance, with `floor` added to its eigenvalues. */
function covarianceRoot(rows: Rows, floor: number): Float64Array | undefined {
  const size = rows[0].length;
  const covariance = scatterMatrix(rows).map((sum) => sum / (rows.length - 1));
  for (let i = 0; i < size; i++)
    covariance[i * size + i] += RIDGE * covariance[i * size + i] + floor;
  return cholesky(covariance, size) ? covariance : undefined;
}

/**
 * In proportion to the leapfrog steps that cross a normal target with axes of these lengths: the
 * longest sets the distance, and the sum of length^-4 the step size (Langmore and others 2019,
 * "A condition number for Hamiltonian Monte Carlo").
 */
export function difficulty(lengths: readonly number[], moreOfLengthOne = 0): number {
  const stiffness = lengths.reduce((sum, length) => sum + length ** -4, moreOfLengthOne);
  return Math.max(...lengths) * stiffness ** 0.25;
}
