import { argsort } from "../numeric/argsort";
import { normalQuantile } from "../numeric/normal";
import { type Chains, pool } from "./chains";
import { allFinite } from "./moments";

/** Rough diagnostics of one scalar, good enough to choose those that deserve the exact ones. */
export interface Screening {
  rhat: number;
  /** The smaller of the bulk and tail ESS. */
  ess: number;
  /** The smaller ESS of the two series behind R-hat, which sets how far chance can move it. */
  rhatEss: number;
  /** The mean normal score of the marked draws: near 0 if they are like any others. */
  markedScore: number;
}

const BINS = 128;
const PROBITS = 512;
/** What a draw's bin stands for: its normal score, folded score, and being in either tail. */
const BULK = 0;
const FOLDED = 1;
const LOW = 2;
const HIGH = 3;
const SERIES = 4;

/**
 * Estimates R-hat and ESS in two passes over the draws, without a sort. Ranks come from a
 * histogram, and autocorrelation times from the variance of batch sums. One screen serves every
 * scalar of a fit, so that its buffers are made once.
 */
export class Screen {
  /** The bin of each draw, chain after chain. */
  private readonly bins: Uint8Array;
  private readonly counts = new Int32Array(BINS);
  private readonly scores = new Float64Array(SERIES * BINS);
  private readonly batchSums: Float64Array;
  /** Where each batch ends among the draws. */
  private readonly ends: Int32Array;
  /** Normal quantiles at even steps. */
  private readonly probits = new Float64Array(PROBITS).map((_, i) =>
    normalQuantile((i + 0.5) / PROBITS),
  );
  private readonly sample = new Float64Array(15);

  /**
   * @param size The draws of all chains together.
   * @param batches How many batches each half of a chain is cut into.
   * @param marked Some draws of interest, counted through the chains.
   */
  constructor(
    private readonly size: number,
    private readonly halves: number,
    private readonly batches: number,
    private readonly marked: readonly number[],
  ) {
    this.bins = new Uint8Array(size);
    this.ends = new Int32Array(halves * batches).map(
      (_, i) => ((i + 1) * size) / (halves * batches),
    );
    this.batchSums = new Float64Array(SERIES * halves * batches);
  }

  /** Undefined if a draw is not finite. */
  measure(chains: Chains): Screening | undefined {
    if (!this.binByValue(chains)) {
      if (!chains.every(allFinite)) return undefined;
      this.binByRank(pool(chains));
    }
    this.scoreBins();
    this.sumBatches();
    const [bulk, folded] = [this.judge(BULK), this.judge(FOLDED)];
    const tailEss = Math.min(this.judge(LOW).ess, this.judge(HIGH).ess);
    const { marked, scores, bins } = this;
    return {
      rhat: Math.max(bulk.rhat, folded.rhat || 0),
      ess: Math.min(bulk.ess, tailEss || Infinity),
      rhatEss: Math.min(bulk.ess, folded.ess || Infinity),
      markedScore: marked.reduce((sum, i) => sum + scores[SERIES * bins[i]], 0) / marked.length,
    };
  }

  /** Bins d / (1 + |d|), for d in interquartile ranges. False if that fails to spread the draws. */
  private binByValue(chains: Chains): boolean {
    const { bins, counts, sample, size } = this;
    const draws = chains[0].length;
    for (let k = 0; k < sample.length; k++) {
      const i = Math.floor(((k + 0.5) * size) / sample.length);
      sample[k] = chains[Math.floor(i / draws)][i % draws];
    }
    sample.sort();
    const median = sample[7];
    const range = sample[11] - sample[3];
    const middleBin = BINS / 2 - 0.01;
    counts.fill(0);
    for (let c = 0; c < chains.length; c++) {
      const chain = chains[c];
      for (let i = 0, at = c * draws; i < draws; i++, at++) {
        const distance = chain[i] - median;
        const place = distance / (range + Math.abs(distance));
        if (Number.isNaN(place)) return false;
        const bin = ((place + 1) * middleBin) | 0;
        bins[at] = bin;
        counts[bin]++;
      }
    }
    const fullest = 0.04 * size + 8;
    for (let bin = 0; bin < BINS; bin++) if (counts[bin] > fullest) return false;
    return true;
  }

  /** The slower way, for ties and for extreme skew. */
  private binByRank(values: Float64Array): void {
    const { bins, counts, size } = this;
    const order = argsort(values);
    counts.fill(0);
    for (let i = 0, bin = 0; i < size; i++) {
      if (i > 0 && values[order[i]] !== values[order[i - 1]]) bin = Math.floor((i * BINS) / size);
      bins[order[i]] = bin;
      counts[bin]++;
    }
  }

  private scoreBins(): void {
    const { counts, scores, probits, size } = this;
    for (let bin = 0, below = 0; bin < BINS; below += counts[bin++]) {
      if (counts[bin] === 0) continue;
      const middle = (below + counts[bin] / 2) / size;
      scores[SERIES * bin + BULK] = probits[(middle * PROBITS) | 0];
      scores[SERIES * bin + FOLDED] = probits[(Math.abs(2 * middle - 1) * PROBITS) | 0];
      scores[SERIES * bin + LOW] = below < 0.05 * size ? 1 : 0;
      scores[SERIES * bin + HIGH] = below < 0.95 * size ? 0 : 1;
    }
  }

  private sumBatches(): void {
    const { bins, scores, ends, batchSums } = this;
    for (let batch = 0, i = 0; batch < ends.length; batch++) {
      let bulk = 0;
      let folded = 0;
      let low = 0;
      let high = 0;
      for (const end = ends[batch]; i < end; i++) {
        const at = SERIES * bins[i];
        bulk += scores[at + BULK];
        folded += scores[at + FOLDED];
        low += scores[at + LOW];
        high += scores[at + HIGH];
      }
      batchSums[SERIES * batch + BULK] = bulk;
      batchSums[SERIES * batch + FOLDED] = folded;
      batchSums[SERIES * batch + LOW] = low;
      batchSums[SERIES * batch + HIGH] = high;
    }
  }

  /** The split R-hat and the ESS of one series. NaN if it is constant. */
  private judge(series: number): { rhat: number; ess: number } {
    const { counts, scores, batchSums, ends, size, halves, batches } = this;
    let sum = 0;
    let squares = 0;
    for (let bin = 0; bin < BINS; bin++) {
      const score = scores[SERIES * bin + series];
      sum += counts[bin] * score;
      squares += counts[bin] * score * score;
    }
    const mean = sum / size;
    const variance = squares / size - mean * mean;
    if (variance < 1e-12) return { rhat: NaN, ess: NaN };

    let batchSquares = 0;
    let halfSquares = 0;
    for (let half = 0, batch = 0, start = 0; half < halves; half++) {
      let halfSum = 0;
      while (batch < (half + 1) * batches) {
        const end = ends[batch];
        const excess = batchSums[SERIES * batch++ + series] - mean * (end - start);
        batchSquares += excess * excess;
        halfSum += excess;
        start = end;
      }
      halfSquares += halfSum * halfSum;
    }
    const length = size / halves;
    const between = halfSquares / length / size;
    const within = Math.max(0, variance - between);
    return {
      rhat: Math.sqrt((1 - 1 / length) * (1 + (between * halves) / (halves - 1) / within)),
      ess: (size * size * variance * (1 - 1 / (halves * batches))) / batchSquares,
    };
  }
}
