import { laggedSums } from "./autocorrelation";
import { type ChainsLike, readChains } from "./chains";
import { standardize } from "./moments";
import { quantileOfSorted } from "./quantiles";
import { bulkScores, rank, type Ranked } from "./ranks";
import { centreHalves, type Halves, split } from "./split";

/** Shorter halves leave no pair of lags beyond the first to judge by. */
export const SHORTEST_HALF = 6;
/** Well-mixed chains need few lags. Past this many, one FFT is quicker than a pass for each. */
const DIRECT_LAGS = 24;

/**
 * The effective sample size for the mean of `series`, which it overwrites: the number of draws
 * over the autocorrelation time, by Geyer's initial monotone sequence (Vehtari et al., 2021).
 */
export function essOfSeries(series: Float64Array, halves: Halves): number {
  const { count, length } = halves;
  if (length < SHORTEST_HALF) return NaN;
  const { within, total } = centreHalves(series, halves);
  if (!(total > 0)) return NaN;
  const size = count * length;
  let sums: Float64Array = new Float64Array(DIRECT_LAGS);
  const correlation = (lag: number): number => 1 - (within - sums[lag] / size) / total;

  // Sums of neighbouring correlations are positive and falling, until noise takes over.
  let time = -1;
  for (let lag = 0, smallest = Infinity, direct = true; ; lag += 2) {
    // A pair of correlations that is still large promises many more lags.
    if (direct && (lag === DIRECT_LAGS || (lag === 4 && smallest > 1.2))) {
      sums = laggedSums(series, count, length);
      direct = false;
    }
    if (direct && lag % 4 === 0) addFourLaggedSums(series, halves, lag, sums);
    const even = lag === 0 ? 1 : correlation(lag);
    const pair = even + correlation(lag + 1);
    if (pair <= 0 || lag >= length - 5) {
      // The last even lag counts once, which steadies the estimate for antithetic chains.
      if (even > 0 || pair >= 0) time += even;
      return size / Math.max(time, 1 / Math.log10(size));
    }
    smallest = Math.min(smallest, pair);
    time += 2 * smallest;
  }
}

/** Adds what `laggedSums` would give for `lag` to `lag + 3`, in one pass. */
function addFourLaggedSums(x: Float64Array, halves: Halves, lag: number, sums: Float64Array): void {
  const { count, length } = halves;
  for (let start = 0; start < count * length; start += length) {
    let [sum0, sum1, sum2, sum3] = [0, 0, 0, 0];
    let [back1, back2, back3] = [0, 0, 0];
    for (let i = start, end = start + length - lag; i < end; i++) {
      const back0 = x[i];
      const ahead = x[i + lag];
      sum0 += ahead * back0;
      sum1 += ahead * back1;
      sum2 += ahead * back2;
      sum3 += ahead * back3;
      back3 = back2;
      back2 = back1;
      back1 = back0;
    }
    sums[lag] += sum0;
    sums[lag + 1] += sum1;
    sums[lag + 2] += sum2;
    sums[lag + 3] += sum3;
  }
}

/** The ESS of the indicator that a draw is at most the quantile at `probability`. */
export function essOfQuantile(draws: Ranked, probability: number): number {
  const { sorted, order } = draws;
  const quantile = quantileOfSorted(sorted, probability);
  const below = new Float64Array(sorted.length);
  for (let i = 0; i < sorted.length && sorted[i] <= quantile; i++) below[order[i]] = 1;
  return essOfSeries(below, draws);
}

/** {@link essTail} of draws that are already sorted. */
export function essOfTails(draws: Ranked): number {
  return Math.min(essOfQuantile(draws, 0.05), essOfQuantile(draws, 0.95));
}

/**
 * The bulk effective sample size: how many independent draws would locate the centre of the
 * posterior as well. It works on ranks, so heavy tails do not upset it. Aim for 400 or more.
 * NaN for constant or non-finite draws, and for chains of fewer than 12.
 *
 * @example
 * essBulk(fit.draws.slope);
 */
export function essBulk(chains: ChainsLike): number {
  const draws = rank(split(readChains("chains", chains)));
  return draws ? essOfSeries(bulkScores(draws), draws) : NaN;
}

/**
 * The tail effective sample size: the smaller of those for the 5% and 95% quantiles, which says
 * how well the ends of an interval are known. NaN where {@link essBulk} is, and when the 95%
 * quantile is also the largest draw, as for a quantity with few values.
 */
export function essTail(chains: ChainsLike): number {
  const draws = rank(split(readChains("chains", chains)));
  return draws ? essOfTails(draws) : NaN;
}

/** The effective sample size for the mean, from the draws as they are. It needs a finite variance. */
export function essMean(chains: ChainsLike): number {
  const draws = split(readChains("chains", chains));
  return essOfSeries(standardize(draws.values).deviations, draws);
}
