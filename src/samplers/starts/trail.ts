import { LOG_ROOT_TWO_PI } from "../../numeric/constants";

/** Running moments of some steps of a chain. Plain data. */
export interface Trail {
  count: number;
  meanLogDensity: number;
  means: Float64Array;
  /** Each coordinate's sum of squares about its mean. */
  squares: Float64Array;
}

export function emptyTrail(dimension: number): Trail {
  const [means, squares] = [new Float64Array(dimension), new Float64Array(dimension)];
  return { count: 0, meanLogDensity: 0, means, squares };
}

export function extendTrail(trail: Trail, position: Float64Array, logDensity: number): void {
  const { means, squares } = trail;
  const count = ++trail.count;
  trail.meanLogDensity += (logDensity - trail.meanLogDensity) / count;
  for (let i = 0; i < position.length; i++) {
    const offset = position[i] - means[i];
    means[i] += offset / count;
    squares[i] += offset * (position[i] - means[i]);
  }
}

/**
 * The most that the log mass can be of the region that a trail samples. Draws there have density
 * p / mass, so the log mass is their mean log p plus their entropy, and nothing with their variances
 * has more entropy than independent normals.
 */
export function logMassBound({ count, meanLogDensity, squares }: Trail): number {
  return squares.reduce(
    (sum, square) => sum + LOG_ROOT_TWO_PI + (1 + Math.log(square / (count - 1))) / 2,
    meanLogDensity,
  );
}
