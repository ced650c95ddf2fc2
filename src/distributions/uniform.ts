import { checkKeys, checkNumber } from "../input/check";
import { logQuotient } from "../numeric/log-scale";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The uniform distribution from `min` to `max`.
 *
 * @example
 * uniform({ min: -3, max: 3 }).cdf(1.5); // 0.75
 */
export function uniform(parameters: {
  min: number;
  max: number;
}): Distribution<{ min: number; max: number }> {
  checkKeys("uniform's argument", parameters, ["min", "max"]);
  const min = checkNumber("uniform's min", parameters.min);
  const max = checkNumber("uniform's max", parameters.max, { above: min });
  const width = checkNumber("uniform's max - min", max - min);
  const logDensity = 0 - Math.log(width);

  const logShare = (part: number, rest: number): number =>
    part < rest ? logQuotient(part, width) : Math.log1p(-rest / width);
  const quantile = (p: number): number => (p < 0.5 ? min + p * width : max - (1 - p) * width);
  return defineDistribution({
    family: "uniform",
    parameters: { min, max },
    support: [min, max],
    mean: min / 2 + max / 2,
    sd: width / Math.sqrt(12),
    variance: (width * width) / 12,
    logpdf: () => logDensity,
    pdf: () => 1 / width,
    tails: {
      cdf: (x) => (x - min) / width,
      logcdf: (x) => logShare(x - min, max - x),
      sf: (x) => (max - x) / width,
      logsf: (x) => logShare(max - x, x - min),
    },
    quantile,
    sample: (rng) => quantile(rng.uniform()),
  });
}
