import type { Vector } from "../input/arrays";
import { checkInteger, checkKeys } from "../input/check";
import { readChain } from "./chains";
import { laggedSumsByFft } from "./lagged-sums";
import { standardize } from "./moments";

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
  const sums = laggedSumsByFft(standardize(draws).deviations, { count: 1, length: draws.length });
  return sums.subarray(0, maxLag + 1).map((sum) => sum / sums[0]);
}
