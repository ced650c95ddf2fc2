import { checkKeys, checkNumber } from "../input/check";
import { logAngleShare } from "../numeric/angle";
import { log1pSquare } from "../numeric/log-scale";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The upper half of a Cauchy distribution: its values start at `location` (0 by default), and its
 * median is `location + scale`. For a Cauchy that peaks at `location` and is cut at 0, as Stan's
 * `cauchy(location, scale)` is on a positive parameter, use {@link truncated}.
 *
 * @example
 * halfCauchy({ scale: 5 }).cdf(5); // 0.5
 */
export function halfCauchy(parameters: {
  location?: number;
  scale: number;
}): Distribution<{ location: number; scale: number }> {
  checkKeys("halfCauchy's argument", parameters, ["location", "scale"]);
  const { location = 0, scale } = parameters;
  checkNumber("halfCauchy's location", location);
  checkNumber("halfCauchy's scale", scale, { above: 0 });
  const rightAngle = Math.PI / 2;
  const logPeak = -Math.log(rightAngle) - Math.log(scale);

  // The cdf and sf are the two acute angles of a right triangle, as shares of their sum.
  const share = (opposite: number, adjacent: number): number =>
    Math.atan2(opposite, adjacent) / rightAngle;
  const logShare = (opposite: number, adjacent: number): number =>
    opposite < adjacent
      ? logAngleShare(opposite, adjacent, rightAngle)
      : Math.log1p(0 - share(adjacent, opposite));
  const quantile = (p: number): number =>
    location +
    (p < 0.5 ? scale * Math.tan(rightAngle * p) : scale / Math.tan(rightAngle * (1 - p)));
  return defineDistribution({
    family: "halfCauchy",
    parameters: { location, scale },
    support: [location, Infinity],
    mean: Infinity,
    sd: Infinity,
    logpdf: (x) => logPeak - log1pSquare(x - location, scale),
    tails: {
      cdf: (x) => share(x - location, scale),
      logcdf: (x) => logShare(x - location, scale),
      sf: (x) => share(scale, x - location),
      logsf: (x) => logShare(scale, x - location),
    },
    quantile,
    sample: (rng) => quantile(rng.uniform()),
  });
}
