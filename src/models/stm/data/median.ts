import { quantileOfSorted } from "../../../diagnostics/quantiles";

/** The median of the values that are not NaN, or NaN if there are none. */
export function medianOf(values: Float64Array): number {
  const sorted = values.toSorted();
  let count = sorted.length;
  while (count > 0 && Number.isNaN(sorted[count - 1])) count--;
  return count === 0 ? NaN : quantileOfSorted(sorted.subarray(0, count), 0.5);
}

/** Replaces each value by its distance from the median, and returns the median and theirs. */
export function deviate(values: Float64Array): { median: number; deviation: number } {
  const median = medianOf(values);
  for (let i = 0; i < values.length; i++) values[i] = Math.abs(values[i] - median);
  return { median, deviation: medianOf(values) };
}

/** At most `most` of the indices below `size`, evenly spread. */
export function evenlySpread(size: number, most: number): Int32Array {
  const count = Math.min(size, most);
  return new Int32Array(count).map((_, i) => Math.floor(((i + 0.5) * size) / count));
}
