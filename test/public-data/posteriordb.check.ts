import { readFileSync } from "node:fs";
import models from "../../benchmarks/support/posteriordb-models.cjs";
import {
  bounded,
  defineDensity,
  defineModel,
  essMean,
  ordered,
  positive,
  real,
  sample,
  summarize,
} from "../../src";
import { publicData } from "../support/public-data";

const load = (name) => JSON.parse(readFileSync(publicData(`posteriordb/${name}.json`), "utf8"));
const options = { seed: 1, onWarning() {} };

/** Compares means, sds and three quantiles, each within four standard errors of both sets of draws. */
function expectReference(fit, { parameters }) {
  const scalars = Object.entries(fit.draws).flatMap(([name, draws]) =>
    Array.isArray(draws[0])
      ? draws.map((chains, i) => [`${name}[${i + 1}]`, chains])
      : [[name, draws]],
  );
  expect(scalars.map(([name]) => name).sort()).toEqual(Object.keys(parameters).sort());
  const misses = [];
  for (const [name, chains] of scalars) {
    const reference = parameters[name];
    const compare = (what, f, expected) => {
      const values = chains.map((chain) => chain.map(f));
      const [{ mean, sd }] = summarize({ values });
      const z = (mean - expected) / (sd * Math.sqrt(1 / essMean(values) + 1 / reference.ess_bulk));
      if (!(Math.abs(z) < 4)) misses.push(`${what} of ${name}: z = ${z}`);
    };
    compare("mean", (x) => x, reference.mean);
    compare("variance", (x) => (x - reference.mean) ** 2, reference.sd ** 2);
    for (const [key, p] of Object.entries({ q05: 0.05, q50: 0.5, q95: 0.95 })) {
      compare(key, (x) => Number(x < reference[key]), p);
    }
  }
  expect(misses).toEqual([]);
  // Non-centred eight schools gives any NUTS a stray divergence now and then.
  expect(fit.warnings.filter(({ code }) => code !== "divergences")).toEqual([]);
  const divergences = (fit.stats.divergent ?? []).flatMap((chain) => [...chain]).filter(Boolean);
  expect(divergences.length).toBeLessThan(8);
}

test.each(Object.keys(models))("defineModel matches %s", async (name) => {
  const { data, reference } = load(name);
  expectReference(
    await sample(
      defineModel((m) => models[name].build(m, data)),
      options,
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
  const { data, reference } = load(name);
  expectReference(await sample(defineDensity(densities[name](data)), options), reference);
});
