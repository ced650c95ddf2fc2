import models from "../../benchmarks/support/posteriordb-models.cjs";
import { bounded, defineDensity, defineModel, ordered, positive, real, sample } from "../../src";
import { expectReference, loadPosterior } from "../support/posteriordb";

const options = { seed: 1, onWarning() {} };

// The reference's variance of beta1, 0.0156, is over two of its own standard errors above the 0.0151
// that importance sampling gives, which leaves little room for our error. More draws shrink that
// error, and the tolerance with it.
const longer = { "garch-garch11": { draws: 4000 } };

test.each(Object.keys(models))("defineModel matches %s", async (name) => {
  const { data, reference } = loadPosterior(name);
  expectReference(
    await sample(
      defineModel((m) => models[name].build(m, data)),
      { ...options, ...longer[name] },
    ),
    reference,
  );
});

const logNormal = (x, mean, sd) => -Math.log(sd) - ((x - mean) / sd) ** 2 / 2;

const densities = {
  "kilpisjarvi_mod-kilpisjarvi": ({ x, y, pmualpha, psalpha, pmubeta, psbeta }) => ({
    parameters: { alpha: real(), beta: real(), sigma: positive() },
    logDensity: ({ alpha, beta, sigma }) =>
      y.reduce(
        (sum, value, i) => sum + logNormal(value, alpha + beta * x[i], sigma),
        logNormal(alpha, pmualpha, psalpha) + logNormal(beta, pmubeta, psbeta),
      ),
  }),
  "sblrc-blr": ({ D, X, y }) => ({
    parameters: { beta: real({ size: D }), sigma: positive() },
    logDensity({ beta, sigma }) {
      let sum = beta.reduce((total, b) => total + logNormal(b, 0, 10), logNormal(sigma, 0, 10));
      X.forEach(
        (row, i) =>
          (sum += logNormal(
            y[i],
            row.reduce((mean, x, d) => mean + x * beta[d], 0),
            sigma,
          )),
      );
      return sum;
    },
  }),
  "low_dim_gauss_mix-low_dim_gauss_mix": ({ y }) => ({
    parameters: { mu: ordered({ size: 2 }), sigma: positive({ size: 2 }), theta: bounded(0, 1) },
    logDensity({ mu, sigma, theta }) {
      let sum = 4 * Math.log(theta * (1 - theta));
      for (const x of [...mu, ...sigma]) sum += logNormal(x, 0, 2);
      const part = (x, k) => Math.exp(-(((x - mu[k]) / sigma[k]) ** 2) / 2) / sigma[k];
      for (const x of y) sum += Math.log(theta * part(x, 0) + (1 - theta) * part(x, 1));
      return sum;
    },
  }),
};

test.each(Object.keys(densities))("defineDensity matches %s without a gradient", async (name) => {
  const { data, reference } = loadPosterior(name);
  expectReference(await sample(defineDensity(densities[name](data)), options), reference);
});
