import { checkNumber } from "../input/check";
import { LOG_PI, SMALLEST_NORMAL } from "../numeric/constants";
import { logBeta } from "../numeric/log-gamma";
import { log1pSquare, logit } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";
import { studentLogOdds } from "../numeric/student-t";
import { tailsFromLogOdds } from "./complete";
import { defineFamily } from "./family";
import { invertLogOdds } from "./invert";
import { LOCATION, SHAPE } from "./parameters";
import { studentDerivative } from "./shared-formulas";

/**
 * Student's t distribution with `df` degrees of freedom, shifted by `location` (0 by default) and
 * stretched by `scale` (1 by default). The scale is not the sd.
 *
 * @function
 * @example
 * studentT({ df: 10 }).quantile(0.975); // 2.228
 */
export const studentT = defineFamily({
  name: "studentT",
  parameters: { df: SHAPE, location: LOCATION, scale: { above: 0, default: 1 } },
  // A normal over the root of chi-squared / df: on the log scale, as that underflows for small df.
  draw: (rng, { df, location, scale }) =>
    location + scale * (rng.normal() * Math.exp(0.5 * (Math.log(df / 2) - rng.logGamma(df / 2)))),
  derivative: (x, { df, location, scale }) => studentDerivative(df, x - location, scale),
  scalar({ df, location, scale }) {
    const width = checkNumber("studentT's scale * sqrt(df)", scale * Math.sqrt(df), {
      min: SMALLEST_NORMAL,
    });
    const logPeak = -logBeta(0.5, df / 2) - Math.log(width);
    const unitVariance = df > 1 ? df / Math.max(df - 2, 0) : NaN;

    // Both take a signed distance from the location.
    const logpdf = (distance: number): number =>
      logPeak - 0.5 * (df + 1) * log1pSquare(distance, width);
    const logOdds = (distance: number): number => studentLogOdds(df, distance, width);
    return {
      mean: df > 1 ? location : NaN,
      sd: scale * Math.sqrt(unitVariance),
      variance: scale * scale * unitVariance,
      logpdf: (x) => logpdf(x - location),
      tails: tailsFromLogOdds((x) => logOdds(x - location)),
      quantile: (p) => {
        if (p === 0.5) return location;
        const z = Math.abs(normalQuantile(p));
        const guess = scale * z * (1 + (z * z + 1) / (4 * df));
        return (
          location +
          Math.sign(p - 0.5) * invertLogOdds({ logOdds, logpdf }, Math.abs(logit(p)), guess)
        );
      },
    };
  },
  logpdf(x, { df, location, scale }) {
    const power = df.add(1).div(2);
    const logWidth = scale.log().add(df.log().add(LOG_PI).div(2));
    const logPeak = df.div(2).apply("logGammaRatio", 0.5).sub(logWidth);
    return logPeak.sub(x.sub(location).div(scale.mul(df.sqrt())).apply("log1pSquare").mul(power));
  },
  logOdds: (x, { df, location, scale }) => x.sub(location).div(scale).apply("studentLogOdds", df),
});
