import { fitStm } from "../../../src/models/stm/fit";
import { singleSiteGibbs } from "../../../src/models/stm/sampling/single-site";
import { nuts } from "../../../src/samplers/sampler";
import { lattice } from "../../../src/spatial/lattice";
import standard from "../../fixtures/stm/stm-default.json";
import noncentred from "../../fixtures/stm/stm-paper-noncentred.json";
import paper from "../../fixtures/stm/stm-paper.json";

function fitCase({ model, data }, options) {
  const { shape, mask, images, covariates } = data;
  const space = lattice({ shape, mask });
  const common = { preset: model, seed: 1, permutations: 0, onWarning() {} };
  return fitStm({ images, covariates, space }, { ...common, ...options });
}

function expectMoments(maps, expected) {
  expect(maps.mean).toHaveLength(expected.length);
  expected.forEach(({ mean, sd }, d) => {
    expect(Math.abs((maps.posteriorMean ?? maps.mean)[d] - mean) / sd).toBeLessThan(0.15);
    expect(Math.abs((maps.posteriorSd ?? maps.sd)[d] / sd - 1)).toBeLessThan(0.1);
  });
}

function shareBelow(chains, limit) {
  const draws = chains.flatMap((chain) => [...chain]);
  return draws.filter((x) => x < limit).length / draws.length;
}

describe("CmdStan's posterior of the default model", () => {
  test.each([
    ["the collapsed sampler", { draws: 1500 }],
    ["singleSiteGibbs", { sampler: singleSiteGibbs(), draws: 3000, trace: [] }],
    ["nuts", { sampler: nuts(), draws: 600, trace: [] }],
  ])("is matched by %s", async (_, options) => {
    const { maps } = await fitCase(standard, options);
    const { beta, lambda, tau } = standard.posterior;
    for (const name in beta) expectMoments(maps.beta[name], beta[name]);
    expectMoments(maps.lambda, lambda);
    expectMoments(maps.tau, tau);
  });
});

test("CmdStan's posterior of the published model is matched", async () => {
  const { maps, draws, coefficients } = await fitCase(paper, { draws: 10_000 });
  const { beta, lambda } = paper.posterior;
  for (const name in beta) expectMoments(maps.beta[name], beta[name]);
  expectMoments(maps.lambda, lambda);

  // That run diverged in the funnel where the intercept's nu is large, and misses 3% of the
  // posterior, which moves the quantiles of tau too. A non-centred run reaches it.
  const pairs = [
    ...noncentred.tau.map((expected, d) => [draws.tau[d], expected]),
    ...noncentred.nu.map((expected, k) => [draws.nu[coefficients[k]], expected]),
  ];
  for (const [chains, { q05, q50, q95 }] of pairs) {
    expect(Math.abs(shareBelow(chains, q05) - 0.05)).toBeLessThan(0.02);
    expect(Math.abs(shareBelow(chains, q50) - 0.5)).toBeLessThan(0.03);
    expect(Math.abs(shareBelow(chains, q95) - 0.95)).toBeLessThan(0.03);
  }
});
