import { logBetaPowers } from "../numeric/density-powers";
import { incompleteBetaLogOdds } from "../numeric/incomplete-beta";
import { log1pExp, logQuotient } from "../numeric/log-scale";
import { tailsFromLogOdds } from "./complete";
import { drawPoisson } from "./count-draws";
import { defineFamily } from "./family";
import { invertCount } from "./invert";
import { COUNT_LIMITS, fromZero, SHAPE } from "./parameters";
import { isScalarZero, logFactorial } from "./shared-formulas";

/**
 * The distribution of a Poisson count whose rate is gamma, with this `mean` (at most 1e15) and `shape`.
 * Its variance is `mean + mean^2 / shape`.
 *
 * @function
 * @example
 * negativeBinomial({ mean: 2, shape: 1 }).pdf(0); // 1/3
 */
export const negativeBinomial = defineFamily({
  name: "negativeBinomial",
  parameters: {
    mean: { above: 0, computable: COUNT_LIMITS, links: { logMean: (u) => u.exp() } },
    shape: SHAPE,
  },
  discrete: true,
  support: fromZero,
  draw: (rng, { mean, shape }) => drawPoisson(rng, (rng.gamma(shape) * mean) / shape),
  // It counts the failures before success number `shape`, where a success has the odds shape / mean.
  scalar({ mean, shape }) {
    const logit = logQuotient(shape, mean);
    const success = {
      x: shape / (shape + mean),
      y: mean / (shape + mean),
      logX: shape > mean ? -Math.log1p(mean / shape) : -log1pExp(-logit),
      logY: shape < mean ? -Math.log1p(shape / mean) : -log1pExp(logit),
    };
    const logOdds = (k: number): number => incompleteBetaLogOdds(shape, k + 1, success);
    const sd = (Math.sqrt(mean) * Math.sqrt(mean + shape)) / Math.sqrt(shape);
    return {
      mean,
      sd,
      variance: mean + (mean / shape) * mean,
      // Gamma(shape + k) / (Gamma(shape) k!) = 1 / (k B(shape, k)).
      logpdf: (k) =>
        k === 0
          ? shape * success.logX
          : logBetaPowers(shape, k, success, (k - mean) * success.x) - Math.log(k),
      tails: tailsFromLogOdds(logOdds),
      quantile: (p) => invertCount(logOdds, p, { mean, sd: Math.min(sd, mean), most: Infinity }),
    };
  },
  logpdf(k, { mean, shape }) {
    const [logit, total] = [mean.log().sub(shape.log()), k.add(shape)];
    const logWays = shape.apply("logGammaRatio", k).sub(logFactorial(k));
    return k.apply("weigh", logit).sub(logit.log1pExp().mul(total)).add(logWays);
  },
  logOdds: (k, { mean, shape }) =>
    shape.log().sub(mean.log()).apply("betaLogOdds", shape, k.add(1)),
  logSf: (k, { mean, shape }) =>
    isScalarZero(k)
      ? mean.log().sub(shape.log()).log1pExp().mul(shape).neg().apply("log1mExp")
      : undefined,
});
