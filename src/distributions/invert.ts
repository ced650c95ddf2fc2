import { log1pExp, logistic, logit } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";

/** A distribution function on positive numbers, as log(cdf / sf), with its log density. */
interface PositiveCurve {
  logOdds: (x: number) => number;
  logpdf: (x: number) => number;
}

/**
 * The x from `least` to `most` at which the log odds reach `target`; 0 or Infinity if it lies past
 * the doubles. Log odds are nearly straight in log x, so Newton's method is run on that scale. A step
 * that leaves the bracket, or shrinks too slowly, gives way to bisection.
 */
export function invertLogOdds(
  { logOdds, logpdf }: PositiveCurve,
  target: number,
  guess: number,
  least = 0,
  most = Infinity,
): number {
  let low = Math.max(least, Number.MIN_VALUE);
  let high = Math.min(most, Number.MAX_VALUE);
  let x = guess > low && guess < high ? guess : Math.sqrt(low) * Math.sqrt(high);
  let [lastStep, stepBefore] = [Infinity, Infinity];
  for (;;) {
    const value = logOdds(x);
    const miss = value - target;
    if (miss === 0) return x;
    if (miss < 0) low = x;
    else high = x;

    // d logOdds / d log x = x pdf / (cdf sf).
    const step = -miss / Math.exp(Math.log(x) + logpdf(x) + log1pExp(value) + log1pExp(-value));
    let next = Math.abs(step) < 0.5 ? x + x * Math.expm1(step) : x * Math.exp(step);
    if (Math.abs(miss) < 1e-8 && Math.abs(step) < 1e-9) return Math.min(Math.max(next, low), high);
    // A step below the spacing of doubles tries the neighbour, which closes the bracket.
    if (next === x) next = x - Math.sign(miss) * x * Number.EPSILON;
    if (!(next > low && next < high && Math.abs(step) < stepBefore / 2)) {
      next = high < 2 * low ? low + (high - low) / 2 : Math.sqrt(low) * Math.sqrt(high);
    }
    if (!(next > low && next < high)) {
      if (low === Number.MIN_VALUE) return least;
      return high === Number.MAX_VALUE ? most : high;
    }
    [lastStep, stepBefore] = [Math.abs(Math.log(next / x)), lastStep];
    x = next;
  }
}

/** The least whole number from 0 to `most` whose cdf, given as log odds, is at least `p`. */
export function invertCount(
  logOdds: (k: number) => number,
  p: number,
  { mean, sd, most }: { mean: number; sd: number; most: number },
): number {
  // A cdf that equals p but for rounding counts as reaching it.
  const target = logit(p) - 1e-14 * Math.max(1, Math.abs(logit(p)));
  const reaches = (k: number): boolean => {
    if (k < 0 || k >= most) return k >= most;
    const value = logOdds(k);
    return value >= target || logistic(value) >= p;
  };
  let high = Math.min(Math.max(Math.round(mean + sd * normalQuantile(p)), 0), most);
  let low = high - 1;
  for (let step = 1; !reaches(high); step *= 2) [low, high] = [high, high + step];
  for (let step = 1; reaches(low); step *= 2) [low, high] = [low - step, low];
  while (high - low > 1) {
    const middle = low + Math.floor((high - low) / 2);
    // Past 2^53, neighbouring doubles are more than 1 apart.
    if (middle === low || middle === high) break;
    if (reaches(middle)) high = middle;
    else low = middle;
  }
  return high;
}
