/** A shorter tail of weights cannot be fitted. */
export const MIN_TAIL = 5;

/** The generalised Pareto distribution, with P(X > x) = (1 + shape x / scale)^(-1 / shape). */
export interface Pareto {
  shape: number;
  scale: number;
}

/**
 * Fits sorted, non-negative values by Zhang and Stephens' (2009) posterior mean of
 * theta = -shape / scale over a grid. The shape is then drawn toward 1/2 as if by ten more values
 * (Vehtari et al., 2024). It is NaN if a quarter of the values are 0.
 */
export function fitPareto(sorted: Float64Array): Pareto {
  const n = sorted.length;
  const points = 30 + Math.floor(Math.sqrt(n));
  const quartile = sorted[Math.floor(n / 4 + 0.5) - 1];
  const grid = Array.from(
    { length: points },
    (_, j) => 1 / sorted[n - 1] + (1 - Math.sqrt(points / (j + 0.5))) / (3 * quartile),
  );
  const profile = grid.map((theta) => {
    const shape = sumOfLogs(sorted, theta) / n;
    return n * (Math.log(-theta / shape) - shape - 1);
  });
  const peak = Math.max(...profile);
  let [weighted, total] = [0, 0];
  grid.forEach((theta, j) => {
    const weight = Math.exp(profile[j] - peak);
    weighted += weight * theta;
    total += weight;
  });
  const theta = weighted / total;
  const shape = sumOfLogs(sorted, theta) / n;
  return { shape: (n * shape + 5) / (n + 10), scale: -shape / theta };
}

/** The sum of log(1 - theta x), from few logarithms: of products, which are kept far from 1 and in range. */
function sumOfLogs(sorted: Float64Array, theta: number): number {
  const n = sorted.length;
  const most = Math.abs(theta * sorted[n - 1]);
  let sum = 0;
  if (!(most > 0.01 && most < 1e25)) {
    for (let i = 0; i < n; i++) sum += Math.log1p(-theta * sorted[i]);
    return sum;
  }
  // Four factors at a time cannot leave the range, and need not wait for each other.
  let product = 1,
    i = 0;
  for (; i + 4 <= n; i += 4) {
    product *=
      (1 - theta * sorted[i]) *
      (1 - theta * sorted[i + 1]) *
      ((1 - theta * sorted[i + 2]) * (1 - theta * sorted[i + 3]));
    if (product > 1e-200 && product < 1e200) continue;
    sum += Math.log(product);
    product = 1;
  }
  for (; i < n; i++) product *= 1 - theta * sorted[i];
  return sum + Math.log(product);
}

/** The x with P(X <= x) = p. */
export function paretoQuantile({ shape, scale }: Pareto, p: number): number {
  return (scale * Math.expm1(-shape * Math.log1p(-p))) / shape;
}

/** How many of the largest importance weights to smooth. */
export function tailLengthOf(draws: number): number {
  return Math.ceil(Math.min(0.2 * draws, 3 * Math.sqrt(draws)));
}

/** The largest shape at which smoothed weights can be trusted. */
export function paretoLimit(draws: number): number {
  return Math.min(0.7, 1 - 1 / Math.log10(draws));
}

/** Replaces the largest weights, ascending, by quantiles of a fitted tail. Returns its shape. */
export function smoothTail(tail: Float64Array, cutoff: number): number {
  if (tail.length < MIN_TAIL) return Infinity;
  if (tail[0] === 1) return Infinity;
  const pareto = fitPareto(tail.map((weight) => weight - cutoff));
  if (!Number.isFinite(pareto.shape) || tail[0] === 0) return Infinity;
  for (let i = 0; i < tail.length; i++) {
    tail[i] = Math.min(1, cutoff + paretoQuantile(pareto, (i + 0.5) / tail.length));
  }
  return pareto.shape;
}
