import { logGammaPowers } from "../numeric/density-powers";
import { incompleteGammaLogOdds } from "../numeric/incomplete-gamma";
import { logit, logQuotient } from "../numeric/log-scale";
import { normalQuantile } from "../numeric/normal";
import { tailsFromLogOdds } from "./complete";
import { defineFamily } from "./family";
import { invertLogOdds } from "./invert";
import { fromZero, POSITIVE, SHAPE } from "./parameters";
import { gammaLogpdf } from "./shared-formulas";

/**
 * The distribution whose reciprocal is gamma, with `scale` as its rate. For a shape above 1, its mean
 * is `scale / (shape - 1)`.
 *
 * @function
 * @example
 * inverseGamma({ shape: 3, scale: 4 }).mean; // 2
 */
export const inverseGamma = defineFamily({
  name: "inverseGamma",
  parameters: { shape: SHAPE, scale: POSITIVE },
  support: fromZero,
  open: true,
  draw: (rng, { shape, scale }) =>
    shape < 1 ? Math.exp(Math.log(scale) - rng.logGamma(shape)) : scale / rng.gamma(shape),
  derivative: (x, { shape, scale }) => (scale / x - shape - 1) / x,
  scalar({ shape, scale }) {
    const logpdf = (x: number): number =>
      x === 0 ? -Infinity : logGammaPowers(shape, scale / x, logQuotient(scale, x)) - Math.log(x);
    const logOdds = (x: number): number =>
      -incompleteGammaLogOdds(shape, scale / x, logQuotient(scale, x));
    const mean = shape > 1 ? scale / (shape - 1) : Infinity;
    return {
      mean,
      sd: shape > 2 ? mean / Math.sqrt(shape - 2) : Infinity,
      logpdf,
      tails: tailsFromLogOdds(logOdds),
      quantile(p) {
        // Its logarithm is roughly normal.
        const guess = (scale / shape) * Math.exp(normalQuantile(p) / Math.sqrt(shape));
        return invertLogOdds({ logOdds, logpdf }, logit(p), guess);
      },
    };
  },
  logpdf: (x, { shape, scale }) =>
    gammaLogpdf(x.log().neg().exp(), shape, scale).sub(x.log().mul(2)),
  logOdds: (x, { shape, scale }) => scale.log().sub(x.log()).apply("gammaLogOdds", shape).neg(),
});
