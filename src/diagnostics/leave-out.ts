import { quickExp } from "../numeric/quick-exp";
import { MIN_TAIL, smoothTail, tailLengthOf } from "./pareto";

/** Within this range of log likelihoods, a likelihood is the inverse of a weight that has not underflowed. */
const MAX_RANGE = 600;
/** The threshold of the tail is guessed from every so many draws. */
const STRIDE = 8;

/** Pareto-smoothed importance sampling of one observation at a time, with room that is used again. */
export class LeaveOut {
  elpd = NaN;
  pLoo = NaN;
  paretoK = NaN;
  private readonly tail: Float64Array;
  private readonly room: Float64Array;

  constructor(private readonly draws: number) {
    this.tail = new Float64Array(tailLengthOf(draws));
    this.room = new Float64Array(draws);
  }

  /** A draw's weight is 1 / likelihood, scaled so that the largest is 1. */
  score(logLik: Float64Array): void {
    const { draws, tail } = this;
    const { length } = tail;
    const smallest = this.smallest(logLik, length + 1);
    const lowest = smallest[0],
      cutoff = smallest[length];
    // Outside the tail, weights and likelihoods are summed as they are. Ties with the cutoff are counted.
    let highest = cutoff,
      weights = 0,
      inverses = 0,
      above = 0;
    for (let i = 0; i < draws; i++) {
      const value = logLik[i];
      if (value <= cutoff) continue;
      const weight = quickExp(lowest - value);
      weights += weight;
      inverses += 1 / weight;
      above++;
      if (value > highest) highest = value;
    }
    const [edge, ties] = [Math.exp(lowest - cutoff), draws - length - above];
    for (let i = 0; i < length; i++) tail[i] = quickExp(lowest - smallest[length - 1 - i]);
    const raw = this.room.subarray(0, length);
    raw.set(tail);
    const hasTail = length < MIN_TAIL || Math.exp(lowest - highest) < 1;
    this.paretoK = hasTail ? smoothTail(tail, edge) : NaN;

    // Where a weight is not smoothed, weight times likelihood is exp(lowest).
    const isSmoothed = Number.isFinite(this.paretoK);
    let products = draws - length;
    for (let i = 0; i < length; i++) {
      weights += tail[i];
      inverses += 1 / raw[i];
      products += isSmoothed ? tail[i] / raw[i] : 1;
    }
    this.elpd = lowest + Math.log(products / (weights + ties * edge));
    const logTotal =
      highest - lowest < MAX_RANGE
        ? lowest + Math.log(inverses + ties / edge)
        : highest + Math.log(logLik.reduce((sum, value) => sum + Math.exp(value - highest), 0));
    this.pLoo = logTotal - Math.log(draws) - this.elpd;
  }

  /** The `count` smallest values, in order. Only those below a guess at the last of them are looked at. */
  private smallest(values: Float64Array, count: number): Float64Array {
    const { room, draws } = this;
    let found = 0;
    for (let i = 0; i < draws; i += STRIDE) room[found++] = values[i];
    const expected = count / STRIDE;
    const place = Math.ceil(expected + 3 * Math.sqrt(expected));
    const guess = place < found ? select(room, found, place) : Infinity;
    found = 0;
    for (let i = 0; i < draws; i++) if (values[i] <= guess) room[found++] = values[i];
    if (found < count) {
      room.set(values);
      found = draws;
    }
    select(room, found, count - 1);
    return room.subarray(0, count).sort();
  }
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
