import { checkKeys, checkNumber } from "../input/check";
import { logQuotient } from "../numeric/log-scale";
import {
  normalCdf,
  normalCentralMass,
  normalCentralQuantile,
  normalLogCdf,
  normalLogPdf,
} from "../numeric/normal";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The distribution of |X| for a normal X with mean 0. The parameter `sd` is that of X.
 *
 * @example
 * halfNormal({ sd: 2 }).quantile(0.95); // 3.92
 */
export function halfNormal(parameters: { sd: number }): Distribution<{ sd: number }> {
  checkKeys("halfNormal's argument", parameters, ["sd"]);
  const sd = checkNumber("halfNormal's sd", parameters.sd, { above: 0 });
  const logFactor = Math.LN2 - Math.log(sd);
  const cdf = (x: number): number => normalCentralMass(x / sd);
  const sf = (x: number): number => 2 * normalCdf(-x / sd);
  return defineDistribution({
    family: "halfNormal",
    parameters: { sd },
    support: [0, Infinity],
    mean: sd * Math.sqrt(2 / Math.PI),
    sd: sd * Math.sqrt(1 - 2 / Math.PI),
    logpdf: (x) => normalLogPdf(x / sd) + logFactor,
    tails: {
      cdf,
      sf,
      logcdf: (x) => {
        if (x / sd < 1e-100) return logQuotient(x, sd) + Math.LN2 + normalLogPdf(0);
        return x < sd ? Math.log(cdf(x)) : Math.log1p(0 - sf(x));
      },
      logsf: (x) => (x < sd ? Math.log1p(-cdf(x)) : Math.LN2 + normalLogCdf(-x / sd)),
    },
    quantile: (p) => sd * normalCentralQuantile(p),
    sample: (rng) => sd * Math.abs(rng.normal()),
  });
}
