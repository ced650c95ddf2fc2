import { quickExp } from "../numeric/quick-exp";
import { ShortSort } from "../numeric/short-sort";
import { MIN_TAIL, smoothTail, tailLengthOf } from "./pareto";

/** Within this range of log likelihoods, thirteen terms give their exponentials to the last digit. */
const NARROW = 1;
/** The threshold of the tail is guessed from every so many draws. */
const STRIDE = 16;

/** Pareto-smoothed importance sampling of one observation at a time, with room that is used again. */
export class LeaveOut {
  elpd = NaN;
  pLoo = NaN;
  paretoK = NaN;
  private highest = NaN;
  /** The largest weights, smoothed and as they were. */
  private readonly tail: Float64Array;
  private readonly raw: Float64Array;
  private readonly room: Float64Array;
  private readonly sorted: Float64Array;
  private readonly sorter: ShortSort;

  constructor(private readonly draws: number) {
    this.tail = new Float64Array(tailLengthOf(draws));
    this.raw = this.tail.slice();
    this.room = new Float64Array(draws);
    this.sorted = new Float64Array(draws);
    this.sorter = new ShortSort(draws);
  }

  /** A draw's weight is 1 / likelihood, scaled so that the largest is 1. */
  score(logLik: Float64Array): void {
    const { draws, tail, raw } = this;
    const { length } = tail;
    const smallest = this.smallest(logLik, length + 1);
    const [lowest, range] = [smallest[0], this.highest - smallest[0]];
    for (let i = 0; i < length; i++) raw[i] = tail[i] = quickExp(lowest - smallest[length - 1 - i]);
    const hasTail = length < MIN_TAIL || Math.exp(-range) < 1;
    this.paretoK = hasTail ? smoothTail(tail, quickExp(lowest - smallest[length])) : NaN;

    const sums =
      range < NARROW
        ? sumNarrow(logLik, lowest, range, raw)
        : sumWide(logLik, smallest, range, length);
    // Where a weight is not smoothed, weight times likelihood is exp(lowest).
    let { weights } = sums;
    let products = draws - length;
    for (let i = 0; i < length; i++) {
      weights += tail[i];
      products += Number.isFinite(this.paretoK) ? tail[i] / raw[i] : 1;
    }
    this.elpd = lowest + Math.log(products / weights);
    this.pLoo = this.highest + Math.log(sums.likelihoods / draws) - this.elpd;
  }

  /** At least the `count` smallest values, in order. Only those below a guess at the last of them are sorted. */
  private smallest(values: Float64Array, count: number): Float64Array {
    const { room, draws } = this;
    let found = 0;
    for (let i = 0; i < draws; i += STRIDE) room[found++] = values[i];
    const expected = count / STRIDE;
    const place = Math.ceil(expected + 2 * Math.sqrt(expected));
    const guess = place < found ? select(room, found, place) : Infinity;
    let highest = values[0];
    found = 0;
    for (let i = 0; i < draws; i++) {
      const value = (room[found] = values[i]);
      found += +(value <= guess);
      if (value > highest) highest = value;
    }
    this.highest = highest;
    if (found < count) {
      room.set(values);
      select(room, draws, (found = count) - 1);
    }
    const order = this.sorter.sort(room, found);
    for (let i = 0; i < found; i++) this.sorted[i] = room[order[i]];
    return this.sorted;
  }
}

/** The sums of the weights outside the tail and of all the likelihoods, each scaled so that the largest is 1. */
interface Sums {
  weights: number;
  likelihoods: number;
}

function sumWide(
  logLik: Float64Array,
  smallest: Float64Array,
  range: number,
  tailLength: number,
): Sums {
  const [lowest, cutoff, least] = [smallest[0], smallest[tailLength], Math.exp(-range)];
  let weights = 0,
    likelihoods = 0,
    ties = logLik.length - tailLength;
  for (let i = 0; i < logLik.length; i++) {
    const weight = quickExp(lowest - logLik[i]),
      isAbove = +(logLik[i] > cutoff);
    weights += isAbove * weight;
    ties -= isAbove;
    likelihoods += least > 1e-300 ? least / weight : Math.exp(logLik[i] - lowest - range);
  }
  return { weights: weights + ties * Math.exp(lowest - cutoff), likelihoods };
}

/** The same from the series of cosh and sinh about the middle, which is quicker. It is the usual case in a large data set. */
function sumNarrow(logLik: Float64Array, lowest: number, range: number, tail: Float64Array): Sums {
  const middle = lowest + range / 2;
  let even = 0,
    odd = 0;
  for (let i = 0; i < logLik.length; i++) {
    const x = logLik[i] - middle,
      s = x * x;
    // prettier-ignore
    even += s * (1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320 + s * (1 / 3628800 + s * (1 / 479001600))))));
    // prettier-ignore
    odd += x + x * s * (1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880 + s * (1 / 39916800 + s * (1 / 6227020800))))));
  }
  const cosh = logLik.length + even;
  return {
    weights: (cosh - odd) * Math.exp(lowest - middle) - tail.reduce((sum, weight) => sum + weight),
    likelihoods: (cosh + odd) * Math.exp(middle - lowest - range),
  };
}

/** Hoare's selection: puts the value of some rank in its place, with none greater before it, and returns it. */
function select(values: Float64Array, length: number, rank: number): number {
  for (let low = 0, high = length - 1; low < high;) {
    const pivot = values[rank];
    let i = low,
      j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
  return values[rank];
}
