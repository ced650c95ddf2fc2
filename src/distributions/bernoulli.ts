import { checkKeys, checkNumber } from "../input/check";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The distribution that is 1 with the given `probability`, and otherwise 0.
 *
 * @example
 * bernoulli({ probability: 0.3 }).sample(createRng(1)); // 0 or 1
 */
export function bernoulli(parameters: {
  probability: number;
}): Distribution<{ probability: number }> {
  checkKeys("bernoulli's argument", parameters, ["probability"]);
  const probability = checkNumber("bernoulli's probability", parameters.probability, {
    min: 0,
    max: 1,
  });
  const logOne = Math.log(probability);
  const logZero = Math.log1p(0 - probability);
  const variance = probability * (1 - probability);
  return defineDistribution({
    family: "bernoulli",
    parameters: { probability },
    support: [Math.floor(probability), Math.ceil(probability)],
    discrete: true,
    mean: probability,
    sd: Math.sqrt(variance),
    variance,
    logpdf: (k) => (k === 1 ? logOne : logZero),
    pdf: (k) => (k === 1 ? probability : 1 - probability),
    tails: {
      cdf: () => 1 - probability,
      logcdf: () => logZero,
      sf: () => probability,
      logsf: () => logOne,
    },
    quantile: (p) => (p <= 1 - probability ? 0 : 1),
    sample: (rng) => (rng.uniform() < probability ? 1 : 0),
  });
}
