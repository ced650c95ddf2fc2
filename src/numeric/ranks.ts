import { normalQuantile } from "./normal";
import { ShortSort } from "./short-sort";

/** Ranks one list after another, of up to a given length, in which NaN is a missing value. */
export class Ranks {
  private readonly tables = new Map<number, Float64Array>();
  private readonly sorter: ShortSort;
  /** The values that are not missing, and their places in the list. */
  private readonly kept: Float64Array;
  private readonly places: Int32Array;

  constructor(most: number) {
    this.sorter = new ShortSort(most);
    this.kept = new Float64Array(most);
    this.places = new Int32Array(most);
  }

  /** The share of the pairs of values that are equal. */
  tiedShare(values: Float64Array): number {
    const { kept } = this;
    const n = this.gather(values);
    const order = this.sorter.sort(kept, n);
    let ties = 0;
    for (let i = 1, run = 0; i < n; i++)
      ties += run = kept[order[i]] === kept[order[i - 1]] ? run + 1 : 0;
    return ties && (2 * ties) / (n * (n - 1));
  }

  /** Replaces values by Blom's normal scores. Those that differ only by rounding share their mean. */
  toNormalScores(values: Float64Array): void {
    const { kept, places } = this;
    const n = this.gather(values);
    const [order, table] = [this.sorter.sort(kept, n), this.tableOf(n)];
    const rounding = 1e-10 * (kept[order[n - 1]] - kept[order[0]]);
    for (let start = 0, end = 0; start < n; start = end) {
      let sum = 0;
      do sum += table[end++];
      while (end < n && kept[order[end]] - kept[order[start]] <= rounding);
      for (let at = start; at < end; at++) values[places[order[at]]] = sum / (end - start);
    }
  }

  private gather(values: Float64Array): number {
    const { kept, places } = this;
    let count = 0;
    for (let i = 0; i < values.length; i++) {
      if (values[i] !== values[i]) continue;
      kept[count] = values[i];
      places[count++] = i;
    }
    return count;
  }

  private tableOf(n: number): Float64Array {
    if (!this.tables.has(n)) {
      this.tables.set(
        n,
        new Float64Array(n).map((_, i) => normalQuantile((i + 5 / 8) / (n + 1 / 4))),
      );
    }
    return this.tables.get(n)!;
  }
}
