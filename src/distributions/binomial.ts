import { checkInteger, checkKeys, checkNumber } from "../input/check";
import { unitPoint } from "../numeric/density-powers";
import { incompleteBetaLogOdds } from "../numeric/incomplete-beta";
import { drawBinomial } from "./count-draws";
import { binomialLogMass } from "./count-mass";
import { defineDistribution, MAX_COUNT, tailsFromLogOdds } from "./define";
import type { Distribution } from "./distribution";
import { invertCount } from "./invert";

/**
 * The number of successes in `trials` independent trials (at most 1e15) of the given `probability`.
 *
 * @example
 * binomial({ trials: 10, probability: 0.5 }).sf(7); // P(8 or more) = 0.0547
 */
export function binomial(parameters: {
  trials: number;
  probability: number;
}): Distribution<{ trials: number; probability: number }> {
  checkKeys("binomial's argument", parameters, ["trials", "probability"]);
  const { trials, probability } = parameters;
  checkInteger("binomial's trials", trials, { min: 0, max: MAX_COUNT });
  checkNumber("binomial's probability", probability, { min: 0, max: 1 });
  const mean = trials * probability;
  const variance = mean * (1 - probability);
  const sd = Math.sqrt(variance);
  // X > k when the uniform of rank k + 1, which is beta, falls below `probability`.
  const logOdds = (k: number): number =>
    -incompleteBetaLogOdds(k + 1, trials - k, unitPoint(probability));
  return defineDistribution({
    family: "binomial",
    parameters: { trials, probability },
    support: [probability === 1 ? trials : 0, probability === 0 ? 0 : trials],
    discrete: true,
    mean,
    sd,
    variance,
    logpdf: (k) => binomialLogMass(k, trials, probability),
    tails: tailsFromLogOdds(logOdds),
    quantile: (p) => invertCount(logOdds, p, { mean, sd, most: trials }),
    sample: (rng) => drawBinomial(rng, trials, probability),
  });
}
