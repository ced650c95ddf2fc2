import { checkKeys, checkNumber } from "../input/check";
import { log1mExp, logProduct } from "../numeric/log-scale";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The exponential distribution, with mean `1 / rate`.
 *
 * @example
 * exponential({ rate: 2 }).sf(1); // exp(-2)
 */
export function exponential(parameters: { rate: number }): Distribution<{ rate: number }> {
  checkKeys("exponential's argument", parameters, ["rate"]);
  const rate = checkNumber("exponential's rate", parameters.rate, { above: 0 });
  const logRate = Math.log(rate);
  return defineDistribution({
    family: "exponential",
    parameters: { rate },
    support: [0, Infinity],
    mean: 1 / rate,
    sd: 1 / rate,
    logpdf: (x) => logRate - rate * x,
    tails: {
      cdf: (x) => -Math.expm1(-rate * x),
      logcdf: (x) => (rate * x < 1e-100 ? logProduct(rate, x) : log1mExp(-rate * x)),
      sf: (x) => Math.exp(-rate * x),
      logsf: (x) => -rate * x,
    },
    quantile: (p) => -Math.log1p(-p) / rate,
    sample: (rng) => rng.exponential() / rate,
  });
}
