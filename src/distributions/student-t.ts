import { checkKeys, checkNumber } from "../input/check";
import { SMALLEST_NORMAL } from "../numeric/constants";
import { incompleteBetaLogOdds } from "../numeric/incomplete-beta";
import { logBeta } from "../numeric/log-gamma";
import { log1pExp, log1pSquare, logit } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";
import type { Rng } from "../random/rng";
import { defineDistribution, SHAPE_LIMITS, tailsFromLogOdds } from "./define";
import type { Distribution } from "./distribution";
import { invertLogOdds } from "./invert";

/** A draw with location 0 and scale 1: a normal over the root of chi-squared / df. */
export function drawStudentT(rng: Rng, df: number): number {
  // On the log scale, because the gamma draw underflows for small df.
  return rng.normal() * Math.exp(0.5 * (Math.log(df / 2) - rng.logGamma(df / 2)));
}

/**
 * Student's t distribution with `df` degrees of freedom, shifted by `location` (0 by default) and
 * stretched by `scale` (1 by default). The scale is not the sd.
 *
 * @example
 * studentT({ df: 10 }).quantile(0.975); // 2.228
 */
export function studentT(parameters: {
  df: number;
  location?: number;
  scale?: number;
}): Distribution<{ df: number; location: number; scale: number }> {
  checkKeys("studentT's argument", parameters, ["df", "location", "scale"]);
  const { df, location = 0, scale = 1 } = parameters;
  checkNumber("studentT's df", df, SHAPE_LIMITS);
  checkNumber("studentT's location", location);
  checkNumber("studentT's scale", scale, { above: 0 });
  const width = checkNumber("studentT's scale * sqrt(df)", scale * Math.sqrt(df), {
    min: SMALLEST_NORMAL,
  });
  const logPeak = -logBeta(0.5, df / 2) - Math.log(width);
  const unitVariance = df > 1 ? df / Math.max(df - 2, 0) : NaN;

  // Both take a signed distance from the location.
  const logpdf = (distance: number): number =>
    logPeak - 0.5 * (df + 1) * log1pSquare(distance, width);
  const logOdds = (distance: number): number => {
    // The mass within the distance is c = I_x(1/2, df / 2), at x = t^2 / (df + t^2).
    const within = incompleteBetaLogOdds(0.5, df / 2, {
      x: 1 / (1 + (width / distance) ** 2),
      y: 1 / (1 + (distance / width) ** 2),
      logX: -log1pSquare(width, Math.abs(distance)),
      logY: -log1pSquare(distance, width),
    });
    // (1 + c) / (1 - c) = 1 + 2 c / (1 - c).
    return Math.sign(distance) * log1pExp(Math.LN2 + within);
  };
  return defineDistribution({
    family: "studentT",
    parameters: { df, location, scale },
    support: [-Infinity, Infinity],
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
    sample: (rng) => location + scale * drawStudentT(rng, df),
  });
}
