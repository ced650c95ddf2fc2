import { defineFamily } from "./family";
import { PROBABILITY } from "./parameters";
import { logOutcome } from "./shared-formulas";

/**
 * The distribution that is 1 with the given `probability`, and otherwise 0.
 *
 * @function
 * @example
 * bernoulli({ probability: 0.3 }).sample(createRng(1)); // 0 or 1
 */
export const bernoulli = defineFamily({
  name: "bernoulli",
  parameters: { probability: PROBABILITY },
  discrete: true,
  support: () => [0, 1],
  draw: (rng, { probability }) => (rng.uniform() < probability ? 1 : 0),
  drawAll(rng, { probability }, out) {
    const step = Number(probability.length > 1);
    for (let i = 0; i < out.length; i++) out[i] = +(rng.uniform() < probability[i * step]);
  },
  scalar({ probability }) {
    const logOne = Math.log(probability);
    const logZero = Math.log1p(0 - probability);
    const variance = probability * (1 - probability);
    return {
      support: [Math.floor(probability), Math.ceil(probability)],
      mean: probability,
      sd: Math.sqrt(variance),
      variance,
      logpdf: (k) => (k === 1 ? logOne : logZero),
      pdf: (k) => (k === 1 ? probability : 1 - probability),
      tails: {
        cdf: () => 1 - probability,
        logcdf: () => logZero,
        sf: () => probability,
        logsf: () => logOne,
      },
      quantile: (p) => (p <= 1 - probability ? 0 : 1),
    };
  },
  logpdf: (k, { probability }) => logOutcome(k, 1, probability),
  logOdds: (_, { probability }) => probability.logit().neg(),
});
