import { checkKeys, checkNumber } from "../input/check";
import { incompleteGammaLogOdds } from "../numeric/incomplete-gamma";
import { drawPoisson } from "./count-draws";
import { poissonLogMass } from "./count-mass";
import { defineDistribution, MAX_COUNT, tailsFromLogOdds } from "./define";
import type { Distribution } from "./distribution";
import { invertCount } from "./invert";

/**
 * The Poisson distribution of a count whose mean is `rate`, at most 1e15.
 *
 * @example
 * poisson({ rate: 3 }).pdf(0); // exp(-3)
 */
export function poisson(parameters: { rate: number }): Distribution<{ rate: number }> {
  checkKeys("poisson's argument", parameters, ["rate"]);
  const rate = checkNumber("poisson's rate", parameters.rate, { min: 0, max: MAX_COUNT });
  const sd = Math.sqrt(rate);
  // X > k when arrival k + 1, whose time is gamma, comes before `rate`.
  const logOdds = (k: number): number => -incompleteGammaLogOdds(k + 1, rate);
  return defineDistribution({
    family: "poisson",
    parameters: { rate },
    support: [0, rate > 0 ? Infinity : 0],
    discrete: true,
    mean: rate,
    sd,
    variance: rate,
    logpdf: (k) => poissonLogMass(k, rate),
    tails: tailsFromLogOdds(logOdds),
    quantile: (p) => invertCount(logOdds, p, { mean: rate, sd, most: Infinity }),
    sample: (rng) => drawPoisson(rng, rate),
  });
}
