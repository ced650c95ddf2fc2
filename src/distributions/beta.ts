import { logBetaPowers, unitPoint } from "../numeric/density-powers";
import { incompleteBetaLogOdds } from "../numeric/incomplete-beta";
import { logistic, logit } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";
import { tailsFromLogOdds } from "./complete";
import { defineFamily } from "./family";
import { invertLogOdds } from "./invert";
import { SHAPE } from "./parameters";
import { logPower } from "./shared-formulas";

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
 * @function
 * @example
 * beta({ alpha: 8, beta: 4 }).sf(0.5); // 0.887
 */
export const beta = defineFamily({
  name: "beta",
  parameters: { alpha: SHAPE, beta: SHAPE },
  support: () => [0, 1],
  open: true,
  powers: ["alpha", "beta"],
  // One gamma draw's share of the sum of two, on the log scale because both may underflow.
  draw: (rng, { alpha, beta }) => logistic(rng.logGamma(alpha) - rng.logGamma(beta)),
  derivative: (x, { alpha, beta }) => (alpha - 1) / x - (beta - 1) / (1 - x),
  scalar({ alpha: a, beta: b }) {
    const mean = a / (a + b);
    const variance = (mean * (b / (a + b))) / (a + b + 1);
    const logOdds = (x: number): number => incompleteBetaLogOdds(a, b, unitPoint(x));
    return {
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
    };
  },
  logpdf(x, { alpha, beta }) {
    const logFactor = alpha.add(beta).logGamma().sub(alpha.logGamma()).sub(beta.logGamma());
    const logRest = x.of(1).sub(x).log();
    return logPower(x.log(), alpha).add(logPower(logRest, beta)).add(logFactor);
  },
  logOdds: (x, { alpha, beta }) => x.logit().apply("betaLogOdds", alpha, beta),
});
