/** Values as `mean + unit * deviation`. The deviations sum to 0, and none is much above 1 in size. */
export interface Standardized {
  mean: number;
  unit: number;
  deviations: Float64Array;
}

/** Whether no value is NaN or infinite. */
export function allFinite(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (values[i] - values[i] !== 0) return false;
  return true;
}

/**
 * Takes the origin and the units out of some values, so that their powers neither cancel, overflow
 * nor underflow. Equal values get deviations of exactly 0; a non-finite one makes them all NaN.
 */
export function standardize(values: Float64Array): Standardized {
  const n = values.length;
  const origin = values[0];
  let reach = 0;
  for (let i = 0; i < n; i++) {
    const distance = Math.abs(values[i] - origin);
    if (distance > reach) reach = distance;
  }
  // A power of two divides without rounding.
  const unit = 2 ** Math.min(1000, Math.max(-1000, Math.ceil(Math.log2(reach))));
  const inverse = 1 / unit;
  const deviations = new Float64Array(n);
  for (let i = 0; i < n; i++) deviations[i] = (values[i] - origin) * inverse;
  return { mean: origin + unit * centre(deviations, 0, n), unit, deviations };
}

/** Subtracts their mean from the values in [start, end), and returns it. Equal values become 0. */
export function centre(values: Float64Array, start: number, end: number): number {
  const origin = values[start];
  let sum = 0;
  for (let i = start; i < end; i++) sum += values[i] - origin;
  const mean = origin + sum / (end - start);
  for (let i = start; i < end; i++) values[i] -= mean;
  return mean;
}

/** The sum of the squares of the first `count` values. */
export function sumOfSquares(values: Float64Array, count = values.length): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += values[i] * values[i];
  return sum;
}

/** The standard deviation, with divisor n - 1. */
export function sdOf({ unit, deviations }: Standardized): number {
  const n = deviations.length;
  return n > 1 ? unit * Math.sqrt(sumOfSquares(deviations) / (n - 1)) : NaN;
}
