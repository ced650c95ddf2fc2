import { checkKeys, checkNumber } from "../input/check";
import { normalCdf, normalLogCdf, normalLogPdf, normalQuantile } from "../numeric/normal";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The normal distribution.
 *
 * @example
 * normal({ mean: 100, sd: 15 }).sf(130); // 0.0228
 */
export function normal(parameters: {
  mean: number;
  sd: number;
}): Distribution<{ mean: number; sd: number }> {
  checkKeys("normal's argument", parameters, ["mean", "sd"]);
  const mean = checkNumber("normal's mean", parameters.mean);
  const sd = checkNumber("normal's sd", parameters.sd, { above: 0 });
  const logSd = Math.log(sd);
  return defineDistribution({
    family: "normal",
    parameters: { mean, sd },
    support: [-Infinity, Infinity],
    mean,
    sd,
    logpdf: (x) => normalLogPdf((x - mean) / sd) - logSd,
    tails: {
      cdf: (x) => normalCdf((x - mean) / sd),
      logcdf: (x) => normalLogCdf((x - mean) / sd),
      sf: (x) => normalCdf((mean - x) / sd),
      logsf: (x) => normalLogCdf((mean - x) / sd),
    },
    quantile: (p) => mean + sd * normalQuantile(p),
    sample: (rng) => mean + sd * rng.normal(),
  });
}
