import {
  cholesky,
  multiplyLower,
  multiplyLowerTransposed,
  solveLower,
} from "../../numeric/cholesky";
import { eigenvalueSteps } from "../../numeric/eigen";
import { finish } from "../../numeric/steps";
import { balance, centred, matrixColumns, difficulty } from "./balance";
import type { DrawWindow } from "./draw-window";
import { scatterMatrix } from "./rows";

/**
 * A lower triangular root of the target's covariance, from a window that `spans()`. The work is done
 * in the units of an earlier guess, a root or one scale for each coordinate, so each window adds to
 * the accuracy of the last, and correlations can be closer to 1 than a covariance matrix could show.
 */
export function denseFactor(window: DrawWindow, guess: Float64Array): Float64Array | undefined {
  const size = window.dimension;
  const basis = guess.length === size ? diagonalMatrix(guess) : guess;
  const positions = centred(window, window.positions);
  const gradients = centred(window, window.gradients);
  for (const row of positions) solveLower(basis, size, row);
  for (const row of gradients) multiplyLowerTransposed(basis, size, row, row);
  // A constant gradient says nothing of how far its coordinate reaches.
  const reach = window.sd(window.gradients).includes(0) ? 1 : window.reach;
  const rows = balance(positions, gradients, reach);
  const factor = rows && scatterMatrix(rows);
  if (!factor || !cholesky(factor, size)) return undefined;
  matrixColumns(factor, size).forEach((column, j) => {
    multiplyLower(basis, size, column, column);
    for (let i = j; i < size; i++) factor[i * size + j] = column[i];
  });
  return factor.every(Number.isFinite) ? factor : undefined;
}

/**
 * Whether `factor` makes the target easier than `scale` does by `leastGain` times, beyond what the
 * noise of `count` draws would suggest of a target without correlations.
 */
export function densePays(
  factor: Float64Array,
  scale: Float64Array,
  count: number,
  leastGain: number,
): boolean {
  const size = scale.length;
  const scaled = factor.map((value, at) => value / scale[Math.floor(at / size)]);
  const variances = finish(eigenvalueSteps(scatterMatrix(matrixColumns(scaled, size)), size));
  // An axis that is lost in rounding counts as 0, and is so short that the factor pays in any case.
  const lengths = Array.from(variances, (variance) => Math.sqrt(Math.max(variance, 0)));
  const noise = Math.exp(1.5 * Math.sqrt(size / count));
  return difficulty(lengths) / size ** 0.25 > leastGain * noise;
}

function diagonalMatrix(diagonal: Float64Array): Float64Array {
  const matrix = new Float64Array(diagonal.length ** 2);
  diagonal.forEach((value, i) => (matrix[i * diagonal.length + i] = value));
  return matrix;
}
