import { checkKeys, checkNumber } from "../input/check";
import { logAngleShare } from "../numeric/angle";
import { log1pSquare } from "../numeric/log-scale";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The Cauchy distribution, whose quartiles are `location` (0 by default) plus and minus `scale`.
 * It has no mean or variance.
 *
 * @example
 * cauchy({ scale: 2.5 }).cdf(2.5); // 0.75
 */
export function cauchy(parameters: {
  location?: number;
  scale: number;
}): Distribution<{ location: number; scale: number }> {
  checkKeys("cauchy's argument", parameters, ["location", "scale"]);
  const { location = 0, scale } = parameters;
  checkNumber("cauchy's location", location);
  checkNumber("cauchy's scale", scale, { above: 0 });
  const logPeak = -Math.log(Math.PI) - Math.log(scale);

  // The mass beyond a signed distance, as an angle: 1/2 - atan(z) / pi would cancel in the tail.
  const beyond = (distance: number): number => Math.atan2(scale, distance) / Math.PI;
  const logBeyond = (distance: number): number =>
    distance > 0 ? logAngleShare(scale, distance, Math.PI) : Math.log1p(0 - beyond(-distance));
  const quantile = (p: number): number => {
    if (p < 0.25) return location - scale / Math.tan(Math.PI * p);
    if (p > 0.75) return location + scale / Math.tan(Math.PI * (1 - p));
    return location + scale * Math.tan(Math.PI * (p - 0.5));
  };
  return defineDistribution({
    family: "cauchy",
    parameters: { location, scale },
    support: [-Infinity, Infinity],
    mean: NaN,
    sd: NaN,
    logpdf: (x) => logPeak - log1pSquare(x - location, scale),
    tails: {
      cdf: (x) => beyond(location - x),
      logcdf: (x) => logBeyond(location - x),
      sf: (x) => beyond(x - location),
      logsf: (x) => logBeyond(x - location),
    },
    quantile,
    sample: (rng) => quantile(rng.uniform()),
  });
}
