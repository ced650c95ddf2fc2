import type { Vector } from "../input/arrays";
import { checkInteger, checkKeys } from "../input/check";
import { Fft } from "../numeric/fft";
import { readChain } from "./chains";
import { standardize } from "./moments";

/**
 * The sum of x[i] x[i + lag] within each of `count` series that lie end to end, added over the
 * series, for every lag below their `length`. By FFT, in O(n log n).
 */
export function laggedSums(series: Float64Array, count: number, length: number): Float64Array {
  // Padding to twice the length keeps the circular products from wrapping round.
  const fft = new Fft(2 ** Math.ceil(Math.log2(2 * length)));
  const signal = new Float64Array(2 * fft.size);
  const power = new Float64Array(2 * fft.size);
  // Two series at a time: the real part of the lagged products of x + iy is the sum of their own.
  for (let first = 0; first < count; first += 2) {
    signal.fill(0);
    for (let part = 0; part < Math.min(2, count - first); part++) {
      const start = (first + part) * length;
      for (let i = 0; i < length; i++) signal[2 * i + part] = series[start + i];
    }
    fft.forward(signal);
    for (let k = 0; k < signal.length; k += 2) {
      power[k] += signal[k] * signal[k] + signal[k + 1] * signal[k + 1];
    }
  }
  fft.inverse(power);
  const sums = new Float64Array(length);
  for (let lag = 0; lag < length; lag++) sums[lag] = power[2 * lag] / fft.size;
  return sums;
}

/**
 * The autocorrelations of one chain, indexed by lag from 0, as R's `acf` defines them (divisor n).
 * They are NaN for a constant chain.
 *
 * @param options `maxLag` is the last lag wanted. By default, and at most, it is the length less 1.
 * @example
 * autocorrelation(fit.draws.slope[0], { maxLag: 20 })[1]; // at lag 1
 */
export function autocorrelation(chain: Vector, options: { maxLag?: number } = {}): Float64Array {
  const draws = readChain("chain", chain);
  checkKeys("options", options, ["maxLag"]);
  const { maxLag = draws.length } = options;
  checkInteger("maxLag", maxLag, { min: 0 });
  if (draws.length === 0) return new Float64Array(0);
  const sums = laggedSums(standardize(draws).deviations, 1, draws.length);
  return sums.subarray(0, maxLag + 1).map((sum) => sum / sums[0]);
}
