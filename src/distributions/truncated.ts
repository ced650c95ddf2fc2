import { checkChoice, checkFunction, checkKeys, checkNumber } from "../input/check";
import { InputError } from "../input/errors";
import { gaussLegendreMean } from "../numeric/gauss-legendre";
import { log1mExp, logit } from "../numeric/log-scale";
import { defineDistribution, tailsFromLogOdds } from "./define";
import type { Distribution, DistributionDescription } from "./distribution";
import { invertLogOdds } from "./invert";
import { truncatedMoments } from "./truncated-moments";

/** The families that are smooth on the whole line, and symmetric about one peak. */
const FAMILIES = ["normal", "cauchy", "studentT"];

/** Probabilities are differences of logarithms, whose rounding reaches 1e-8 at this log mass. */
const MIN_LOG_MASS = -1e6;

/** With at least this share kept, drawing until a value fits is quicker than a quantile. */
const REJECTION_MASS = 0.02;

/** log P(from < X <= to). */
export function logMassBetween(base: Distribution, from: number, to: number): number {
  if (from === to) return -Infinity;
  const [below, above] = [base.logcdf(to), base.logsf(from)];
  const logTail = Math.min(below, above);
  if (logTail === -Infinity) return logTail;
  const logOutside = (below < above ? base.logcdf(from) : base.logsf(to)) - logTail;
  if (logOutside < -0.01) return logTail + log1mExp(logOutside);
  // The two tails nearly cancel. Unless they are very heavy, the density is then nearly level.
  const level = base.logpdf(from);
  const relative = (x: number): number => Math.exp(base.logpdf(x) - level);
  if ([to, from / 2 + to / 2].some((x) => Math.abs(relative(x) - 1) > 0.1)) {
    return logTail + log1mExp(logOutside);
  }
  return level + Math.log(to - from) + Math.log(gaussLegendreMean(relative, from, to));
}

/**
 * A normal, Cauchy or Student t distribution, kept to the values from `min` to `max` and rescaled.
 * Either limit may be left out.
 *
 * @example
 * // Stan's `sigma ~ cauchy(1, 0.5)` for a `real<lower=0> sigma`:
 * truncated(cauchy({ location: 1, scale: 0.5 }), { min: 0 });
 */
export function truncated(
  distribution: Distribution,
  limits: { min?: number; max?: number },
): Distribution<{ distribution: DistributionDescription; min?: number; max?: number }> {
  checkChoice("the family to truncate", distribution?.family, FAMILIES);
  checkFunction("the logpdf of the distribution to truncate", distribution.logpdf);
  checkKeys("truncated's second argument", limits, ["min", "max"]);
  const { min = -Infinity, max = Infinity } = limits;
  const finite = {
    ...(min !== -Infinity && { min: checkNumber("truncated's min", min) }),
    ...(max !== Infinity && { max: checkNumber("truncated's max", max, { above: min }) }),
  };
  const logMass = logMassBetween(distribution, min, max);
  if (!(logMass > MIN_LOG_MASS)) {
    throw new InputError(
      `truncated's limits ${min} and ${max} keep less than exp(${MIN_LOG_MASS}) of the distribution`,
    );
  }
  const centre = distribution.quantile(0.5);

  const logpdf = (x: number): number => distribution.logpdf(x) - logMass;
  const logOdds = (x: number): number =>
    logMassBetween(distribution, min, x) - logMassBetween(distribution, x, max);
  // The upper tail is mirrored into the lower, where small probabilities keep their accuracy.
  const roughQuantile = (p: number): number => {
    const past = (tail: number, share: number): number =>
      distribution.quantile(Math.min(tail + share * Math.exp(logMass), 1));
    return min > centre
      ? 2 * centre - past(distribution.sf(max), 1 - p)
      : past(distribution.cdf(min), p);
  };
  const quantile = (p: number): number => {
    const target = logit(p);
    // The search runs over |x|, so that a quantile near 0 keeps its relative accuracy.
    if (max > 0 && (min >= 0 || logOdds(0) <= target)) {
      return invertLogOdds({ logOdds, logpdf }, target, roughQuantile(p), Math.max(min, 0), max);
    }
    const mirrored = { logOdds: (x: number) => -logOdds(-x), logpdf: (x: number) => logpdf(-x) };
    return 0 - invertLogOdds(mirrored, -target, -roughQuantile(p), Math.max(-max, 0), -min);
  };

  const { family, parameters } = distribution;
  const result = defineDistribution({
    family: "truncated",
    parameters: { distribution: { family, parameters }, ...finite },
    support: [min, max],
    mean: NaN,
    sd: NaN,
    logpdf,
    tails: tailsFromLogOdds(logOdds),
    quantile,
    sample: (rng) => {
      if (Math.exp(logMass) < REJECTION_MASS) return quantile(rng.uniform());
      for (;;) {
        const x = distribution.sample(rng);
        if (x >= min && x <= max) return x;
      }
    },
  });
  // The moments take quadrature, which a Gibbs step that only wants a draw should not pay for.
  let moments: { mean: number; sd: number } | undefined;
  const getMoments = (): { mean: number; sd: number } =>
    (moments ??= truncatedMoments(distribution, result));
  return {
    ...result,
    get mean() {
      return getMoments().mean;
    },
    get sd() {
      return getMoments().sd;
    },
    get variance() {
      return getMoments().sd ** 2;
    },
  };
}
