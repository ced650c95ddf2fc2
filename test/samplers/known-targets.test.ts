import { gibbs, hmc, nuts, slice } from "../../src/samplers/index";
import {
  autoregressive,
  expectMean,
  fitOf,
  funnel,
  gammaTwo,
  independentNormals,
  meanOf,
  studentT3,
  targetOf,
} from "./targets";

const samplers = {
  nuts: nuts(),
  "dense nuts": nuts({ metric: "dense" }),
  "diagonal nuts": nuts({ metric: "diagonal" }),
  hmc: hmc(),
  slice: slice(),
  "slice along the axes": slice({ directions: "axes" }),
  "single-site nuts within gibbs": gibbs([{ sampler: nuts(), singleSite: true }]),
};

describe.each(Object.entries(samplers))("%s recovers", (_, sampler) => {
  test("a correlated normal", async () => {
    const fit = await fitOf(autoregressive([1, 10, 0.1], 0.7), { sampler });
    expectMean(fit, (x) => x[0], 0, 0.06);
    expectMean(fit, (x) => x[1] ** 2, 100, 8);
    expectMean(fit, (x) => x[0] * x[1], 7, 0.8);
    expectMean(fit, (x) => x[0] * x[2], 0.049, 0.008);
  });

  test("scales from 1e-9 to 1e9 in one target", async () => {
    const sds = [1e-9, 1e-4, 1, 1e9];
    const means = [1e-8, 1, -5, 3e9];
    const fit = await fitOf(independentNormals(sds, means), { sampler });
    sds.forEach((sd, i) => {
      expectMean(fit, (x) => (x[i] - means[i]) / sd, 0, 0.04);
      expectMean(fit, (x) => ((x[i] - means[i]) / sd) ** 2, 1, 0.06);
    });
    expect(fit.warnings).toEqual([]);
  });

  test("a heavy tail", async () => {
    const fit = await fitOf(studentT3, { sampler });
    expectMean(fit, ([x]) => +(Math.abs(x) > 3.1824463), 0.05, 0.012);
    expectMean(fit, ([x]) => +(x > 0.7648923), 0.25, 0.02);
  });

  test("a support that ends in NaN", async () => {
    const fit = await fitOf(gammaTwo, { sampler });
    expect(fit.draws.x[0].every((chain) => chain.every((x) => x > 0))).toBe(true);
    expectMean(fit, ([x]) => x, 2, 0.08);
    expectMean(fit, ([x]) => +(x < 0.5), 1 - 1.5 * Math.exp(-0.5), 0.015);
  });

  test("hard edges, of which the gradient shows nothing", async () => {
    const uniformAndExponential = targetOf(2, (x, gradient) => {
      gradient[1] = -1;
      return x[0] > 0 && x[0] < 1 && x[1] > 0 ? -x[1] : -Infinity;
    });
    const fit = await fitOf(uniformAndExponential, { sampler, draws: 6000 });
    expectMean(fit, (x) => x[0] ** 2, 1 / 3, 0.02);
    expectMean(fit, (x) => x[1], 1, 0.12);
  });
});

describe.each(Object.entries({ nuts: nuts(), hmc: hmc(), slice: slice() }))("%s", (_, sampler) => {
  test.each([0.99999, 1 - 1e-12])("copes by default with a correlation of %d", async (rho) => {
    const fit = await fitOf(autoregressive([1e3, 1e-3], rho), { sampler });
    expectMean(fit, (x) => (x[0] / 1e3) ** 2, 1, 0.06);
    expectMean(fit, (x) => (x[1] * 1e3 - (rho * x[0]) / 1e3) ** 2 / (1 - rho * rho), 1, 0.06);
    expect(fit.warnings).toEqual([]);
  });

  test.each([1e-9, 1e9])("learns an sd of %d", async (sd) => {
    const fit = await fitOf(independentNormals([sd]), { sampler, init: [0] });
    expectMean(fit, ([x]) => (x / sd) ** 2, 1, 0.06);
  });
});

test("without a gradient, the default sampler copes with ten correlated, badly scaled parameters", async () => {
  const sds = Array.from({ length: 10 }, (_, i) => 10 ** (i - 5));
  const { dimension, logDensity } = autoregressive(sds, 0.9999);
  const fit = await fitOf({ dimension, logDensity }, { chains: 2 });
  expectMean(fit, (x) => x[0] / sds[0], 0, 0.03);
  expectMean(fit, (x) => (x[9] / sds[9]) ** 2, 1, 0.07);
});

test("nuts warns on a funnel", async () => {
  const { warnings } = await fitOf(funnel, { sampler: nuts() });
  expect(warnings.map(({ message }) => message).join()).toMatch(/diverge/);
});

test.each([nuts, hmc])("%p counts NaN as a divergence", async (make) => {
  const { stats } = await fitOf(gammaTwo, { sampler: make() });
  expect(meanOf(stats.divergent)).toBeGreaterThan(0);
  expect(Object.values(stats).map(meanOf).every(Number.isFinite)).toBe(true);
});

test("slice never looks beyond its limits, along axes or learnt directions", async () => {
  // With a correlation rho, the mean of a normal's positive quadrant is known in closed form.
  const rho = 0.99;
  const normal = autoregressive([1, 1], rho);
  let outside = 0;
  const logDensity = (x) => {
    if (x[0] < 0 || x[1] < 0) outside++;
    return normal.logDensity(x);
  };
  const mean = (1 + rho) / Math.sqrt(8 * Math.PI) / (0.25 + Math.asin(rho) / (2 * Math.PI));
  const fit = await fitOf({ dimension: 2, logDensity }, { sampler: slice({ lower: 0 }) });
  expectMean(fit, (x) => x[0], mean, 0.02);
  expect(outside).toBe(0);
});

test("a flat density is proper within slice's limits", async () => {
  const limited = slice({ lower: [1e6, -3], upper: [1e6 + 1, -1] });
  for (const sampler of [limited, gibbs([{ sampler: limited }])]) {
    const fit = await fitOf({ dimension: 2, logDensity: () => 0 }, { sampler });
    expectMean(fit, (x) => x[0], 1e6 + 0.5, 0.01);
    expectMean(fit, (x) => (x[1] + 2) ** 2, 1 / 3, 0.01);
  }
});
