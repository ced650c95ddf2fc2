import { argsort } from "../../../numeric/argsort";
import { normalQuantile } from "../../../numeric/normal";
import { tiedShare } from "../../../numeric/ties";

/**
 * If more than this share of the pairs of values are equal, as with lesions or counts, ranks are not
 * taken: the other covariates alone would order the equal values, and ranks would magnify that.
 */
const MAX_TIED = 0.03;

/** Replaces the residuals of one location after another by the normal scores of their ranks. */
export class NormalScores {
  private readonly tables = new Map<number, Float64Array>();
  private readonly kept: Float64Array;
  private readonly rows: Int32Array;

  constructor(subjects: number) {
    this.kept = new Float64Array(subjects);
    this.rows = new Int32Array(subjects);
  }

  /** Whether values, which are NaN where missing, are too often equal to be ranked. */
  areTied(values: Float64Array): boolean {
    return tiedShare(this.gather(values, values)) > MAX_TIED;
  }

  /** @param values Are NaN where a residual is to be left alone. */
  replace(residuals: Float64Array, values: Float64Array): void {
    const kept = this.gather(residuals, values);
    const [order, table] = [argsort(kept), this.tableOf(kept.length)];
    const rounding = 1e-10 * (kept[order[order.length - 1]] - kept[order[0]]);
    for (let start = 0, end = 0; start < order.length; start = end) {
      let sum = 0;
      do sum += table[end++];
      while (end < order.length && kept[order[end]] - kept[order[start]] <= rounding);
      for (let at = start; at < end; at++) residuals[this.rows[order[at]]] = sum / (end - start);
    }
  }

  private gather(from: Float64Array, values: Float64Array): Float64Array {
    const { kept, rows } = this;
    let count = 0;
    for (let i = 0; i < values.length; i++) {
      if (values[i] !== values[i]) continue;
      kept[count] = from[i];
      rows[count++] = i;
    }
    return kept.subarray(0, count);
  }

  /** Blom's scores. */
  private tableOf(count: number): Float64Array {
    if (!this.tables.has(count)) {
      const score = (_: number, i: number): number => normalQuantile((i + 5 / 8) / (count + 1 / 4));
      this.tables.set(count, new Float64Array(count).map(score));
    }
    return this.tables.get(count)!;
  }
}
