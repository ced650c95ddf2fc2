import { Fft } from "../numeric/fft";
import type { Halves } from "./split";

// A lagged sum is the sum of x[i] x[i + lag] within each of `count` series that lie end to end,
// added over the series. The ways to them differ only in cost.

/** The lagged sums at every lag below `length`, in O(n log n). */
export function laggedSumsByFft(series: Float64Array, { count, length }: Halves): Float64Array {
  // Padding to twice the length keeps the circular products from wrapping round.
  const fft = new Fft(2 ** Math.ceil(Math.log2(2 * length)));
  const { size, places } = fft;
  const signal = new Float64Array(2 * size);
  const power = new Float64Array(size);
  // Two series at a time: the real part of the lagged products of x + iy is the sum of their own.
  for (let first = 0; first < count; first += 2) {
    signal.fill(0);
    for (let part = 0; part < Math.min(2, count - first); part++) {
      const start = (first + part) * length;
      for (let i = 0; i < length; i++) signal[2 * i + part] = series[start + i];
    }
    fft.transform(signal);
    for (let k = 0; k < size; k++) {
      const re = signal[2 * k];
      const im = signal[2 * k + 1];
      power[k] += re * re + im * im;
    }
  }
  // The power is real, so its transform and its inverse transform have the same real part.
  signal.fill(0);
  for (let k = 0; k < size; k++) signal[2 * k] = power[places[k] >> 1];
  fft.transform(signal);
  for (let lag = 0; lag < length; lag++) power[lag] = signal[places[lag]] / size;
  return power.subarray(0, length);
}

/**
 * The same for series that seldom change, such as whether a sticky chain is in its tail, in time
 * that grows with the square of their jumps. Undefined as soon as an FFT promises to be quicker.
 */
export function laggedSumsByJumps(series: Float64Array, halves: Halves): Float64Array | undefined {
  const { count, length } = halves;
  const most = Math.ceil(Math.sqrt(4 * length * Math.log2(length)));
  const times = new Int32Array(most + 1);
  const jumps = new Float64Array(most + 1);
  const sums = new Float64Array(length + 1);
  for (let start = 0; start < count * length; start += length) {
    // Each series rises from 0 and returns to it.
    let found = 0;
    let level = 0;
    for (let i = 0; i < length; i++) {
      const value = series[start + i];
      if (value === level) continue;
      if (found === most) return undefined;
      times[found] = i;
      jumps[found++] = value - level;
      level = value;
    }
    times[found] = length;
    jumps[found] = -level;
    for (let later = 1; later <= found; later++) {
      const time = times[later];
      const jump = jumps[later];
      for (let j = 0; j < later; j++) sums[time - times[j]] -= jump * jumps[j];
    }
  }
  // These are the second differences of the lagged sums, which are 0 from lag `length` on.
  for (let lag = length, slope = 0, sum = 0; lag >= 0; lag--) {
    slope += sums[lag];
    sums[lag] = sum;
    sum += slope;
  }
  return sums;
}

/** The lagged sum at one lag. */
export function laggedSum(series: Float64Array, { count, length }: Halves, lag: number): number {
  let sum = 0;
  for (let start = 0; start < count * length; start += length) {
    for (let i = start + lag; i < start + length; i++) sum += series[i] * series[i - lag];
  }
  return sum;
}

/**
 * Four totals of two neighbouring lagged sums in one pass: at `lag` and `lag + 1`, and so on up to
 * `lag + 7`. A total takes one product a draw, as x[i] (x[i + lag] + x[i + lag + 1]).
 */
export function fourLaggedPairs(series: Float64Array, halves: Halves, lag: number): number[] {
  const { count, length } = halves;
  let sum0 = 0;
  let sum2 = 0;
  let sum4 = 0;
  let sum6 = 0;
  for (let end = length; end <= count * length; end += length) {
    // The even draws, then the odd, so that those 2, 4 and 6 back are the last three seen.
    for (let parity = 0; parity < 2; parity++) {
      let back2 = 0;
      let back4 = 0;
      let back6 = 0;
      for (let i = end - length + lag + parity; i < end; i += 2) {
        const back0 = series[i - lag];
        const ahead = i + 1 < end ? series[i] + series[i + 1] : series[i];
        sum0 += ahead * back0;
        sum2 += ahead * back2;
        sum4 += ahead * back4;
        sum6 += ahead * back6;
        back6 = back4;
        back4 = back2;
        back2 = back0;
      }
    }
  }
  return [sum0, sum2, sum4, sum6];
}
