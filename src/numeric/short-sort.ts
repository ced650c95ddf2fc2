import { argsort } from "./argsort";

/** A bucket fuller than this would make insertion slow. */
const CROWDED = 32;

/**
 * `argsort` for many short lists in turn, several times quicker and with no new memory. Values are dealt
 * into buckets by their distance from the mean, and then put right by insertion.
 */
export class ShortSort {
  private readonly order: Int32Array;
  private readonly buckets: Int32Array;
  private readonly starts: Int32Array;

  constructor(most: number) {
    [this.order, this.buckets] = [new Int32Array(most), new Int32Array(most)];
    this.starts = new Int32Array(2 * most + 2);
  }

  /** The indices of the first `n` values, which are finite, from the smallest. The next call overwrites them. */
  sort(values: Float64Array, n: number): Int32Array {
    const { order, buckets, starts } = this;
    // prettier-ignore
    let mean = 0, spread = Number.MIN_VALUE;
    for (let i = 0; i < n; i++) mean += values[i];
    mean /= n;
    for (let i = 0; i < n; i++) spread += Math.abs(values[i] - mean);
    spread /= n;
    starts.fill(0, 0, 2 * n + 2);
    for (let i = 0; i < n; i++) {
      const away = values[i] - mean;
      buckets[i] = n + (n * away) / (Math.abs(away) + spread);
      if (++starts[buckets[i] + 1] > CROWDED) return argsort(values.subarray(0, n));
    }
    for (let bucket = 1; bucket <= 2 * n; bucket++) starts[bucket] += starts[bucket - 1];
    for (let i = 0; i < n; i++) order[starts[buckets[i]]++] = i;
    for (let i = 1; i < n; i++) {
      const index = order[i];
      let at = i;
      for (; at > 0 && values[order[at - 1]] > values[index]; at--) order[at] = order[at - 1];
      order[at] = index;
    }
    return order;
  }
}
