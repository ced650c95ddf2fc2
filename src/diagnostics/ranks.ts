import { argsort } from "../numeric/argsort";
import { normalQuantile } from "../numeric/normal";
import { allFinite } from "./moments";
import type { Halves, Split } from "./split";

/** Values in ascending order, and the index that each came from. */
interface Sorted {
  sorted: Float64Array;
  order: Int32Array;
}

/** Split chains with their one sort, which every diagnostic on ranks or quantiles shares. */
export interface Ranked extends Split, Sorted {}

/** Sorts split chains. Undefined if there are no draws, or one is not finite. */
export function rank(draws: Split): Ranked | undefined {
  const { count, length, values } = draws;
  if (values.length === 0 || !allFinite(values)) return undefined;
  const order = argsort(values);
  const sorted = new Float64Array(values.length);
  for (let i = 0; i < sorted.length; i++) sorted[i] = values[order[i]];
  return { count, length, values, sorted, order };
}

/** Blom's normal score of a rank from 1 to `size`. */
function normalScore(rank: number, size: number): number {
  return normalQuantile((rank - 3 / 8) / (size + 1 / 4));
}

/** The normal scores of the whole ranks of the draws in the halves, in order. */
export function scoreTable({ count, length }: Halves): Float64Array {
  const size = count * length;
  const table = new Float64Array(size);
  for (let i = 0; i < size / 2; i++) {
    table[i] = normalScore(i + 1, size);
    table[size - 1 - i] = -table[i];
  }
  return table;
}

/** Rank normalisation: the score of each draw in the halves. Ties share their mean rank. */
export function normalScores({ sorted, order }: Sorted, table: Float64Array): Float64Array {
  const size = table.length;
  const scores = new Float64Array(sorted.length);
  for (let start = 0, end = 0, below = 0; start < sorted.length; start = end) {
    let ties = 0;
    do if (order[end++] < size) ties++;
    while (end < sorted.length && sorted[end] === sorted[start]);
    const score =
      ties % 2 === 1 ? table[below + (ties >> 1)] : normalScore(below + (ties + 1) / 2, size);
    for (let i = start; i < end; i++) scores[order[i]] = score;
    below += ties;
  }
  return scores.subarray(0, size);
}

/** The distances from the median, in which chains of unequal spread differ. */
export function fold({ sorted, order }: Sorted): Sorted {
  const n = sorted.length;
  const median = sorted[(n - 1) >> 1] / 2 + sorted[n >> 1] / 2;
  const folded = { sorted: new Float64Array(n), order: new Int32Array(n) };
  // The distances fall from both ends of the sorted draws, so a merge sorts them.
  for (let i = n - 1, low = 0, high = n - 1; i >= 0; i--) {
    const from = median - sorted[low] > sorted[high] - median ? low++ : high--;
    folded.sorted[i] = Math.abs(sorted[from] - median);
    folded.order[i] = order[from];
  }
  return folded;
}
