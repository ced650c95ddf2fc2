import { checkKeys, checkNumber } from "../input/check";
import { logBetaPowers, unitPoint } from "../numeric/density-powers";
import { incompleteBetaLogOdds } from "../numeric/incomplete-beta";
import { logistic, logit } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";
import type { Rng } from "../random/rng";
import { defineDistribution, SHAPE_LIMITS, tailsFromLogOdds } from "./define";
import type { Distribution } from "./distribution";
import { invertLogOdds } from "./invert";

/** One gamma draw's share of the sum of two, on the log scale because both may underflow. */
export function drawBeta(rng: Rng, a: number, b: number): number {
  return logistic(rng.logGamma(a) - rng.logGamma(b));
}

function betaLogpdf(a: number, b: number, x: number): number {
  if (x === 0) return a === 1 ? Math.log(b) : (1 - a) * Infinity;
  if (x === 1) return betaLogpdf(b, a, 0);
  const point = unitPoint(x);
  return logBetaPowers(a, b, point) - point.logX - point.logY;
}

/** The point, at most 1/2, where the cdf has these log odds. */
function lowerQuantile(a: number, b: number, target: number): number {
  // The logit of a beta variable is roughly normal.
  const z = normalQuantile(logistic(target));
  const guess = logistic(Math.log(a / b) + z * Math.sqrt(1 / a + 1 / b));
  const curve = {
    logOdds: (x: number) => incompleteBetaLogOdds(a, b, unitPoint(x)),
    logpdf: (x: number) => betaLogpdf(a, b, x),
  };
  return invertLogOdds(curve, target, guess, 0, 0.5);
}

/**
 * The beta distribution on [0, 1], with mean `alpha / (alpha + beta)`.
 *
 * @example
 * beta({ alpha: 8, beta: 4 }).sf(0.5); // 0.887
 */
export function beta(parameters: {
  alpha: number;
  beta: number;
}): Distribution<{ alpha: number; beta: number }> {
  checkKeys("beta's argument", parameters, ["alpha", "beta"]);
  const a = checkNumber("beta's alpha", parameters.alpha, SHAPE_LIMITS);
  const b = checkNumber("beta's beta", parameters.beta, SHAPE_LIMITS);
  const mean = a / (a + b);
  const variance = (mean * (b / (a + b))) / (a + b + 1);
  const logOdds = (x: number): number => incompleteBetaLogOdds(a, b, unitPoint(x));
  return defineDistribution({
    family: "beta",
    parameters: { alpha: a, beta: b },
    support: [0, 1],
    mean,
    sd: Math.sqrt(variance),
    variance,
    logpdf: (x) => betaLogpdf(a, b, x),
    tails: tailsFromLogOdds(logOdds),
    quantile: (p) => {
      const target = logit(p);
      return target <= logOdds(0.5)
        ? lowerQuantile(a, b, target)
        : 1 - lowerQuantile(b, a, -target);
    },
    sample: (rng) => drawBeta(rng, a, b),
  });
}
