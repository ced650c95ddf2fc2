import { fitStm } from "../../../src/models/stm/fit";
import { singleSiteGibbs } from "../../../src/models/stm/sampling/single-site";
import { nuts } from "../../../src/samplers/sampler";
import { lattice } from "../../../src/spatial/lattice";
import standard from "../../fixtures/stm/stm-default.json";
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
    expect(Math.abs(maps.mean[d] - mean) / sd).toBeLessThan(0.15);
    expect(Math.abs(maps.sd[d] / sd - 1)).toBeLessThan(0.1);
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
  const { beta, lambda, tau, nu } = paper.posterior;
  for (const name in beta) expectMoments(maps.beta[name], beta[name]);
  expectMoments(maps.lambda, lambda);

  // The reference diverged in the funnel where the intercept's nu is large, and misses that tail.
  // These are the shares below its quantiles of nu from CmdStan 2.39 with the intercept
  // non-centred (4 x 2,500 draws; standard errors under 0.01).
  const nuShares = [
    [0.052, 0.487, 0.925],
    [0.05, 0.516, 0.949],
    [0.052, 0.53, 0.957],
  ];
  const cases = [
    ...tau.map((expected, d) => [draws.tau[d], expected, [0.05, 0.5, 0.95]]),
    ...nu.map((expected, k) => [draws.nu[coefficients[k]], expected, nuShares[k]]),
  ];
  for (const [chains, { q05, q50, q95 }, shares] of cases) {
    [q05, q50, q95].forEach((quantile, i) => {
      expect(Math.abs(shareBelow(chains, quantile) - shares[i])).toBeLessThan(
        [0.02, 0.03, 0.03][i],
      );
    });
  }
});
