// Simulation-based calibration: draw parameters from the priors and data from the model; the rank
// of each true value among its posterior draws is then uniform. Data that no y could give are
// redrawn together with their parameters, which leaves the posterior as it is.
import { gamma } from "../../../../src/distributions/gamma";
import { logNormal } from "../../../../src/distributions/log-normal";
import { singleSiteGibbs } from "../../../../src/models/stm/sampling/single-site";
import { createRng } from "../../../../src/random/rng";
import { constantKernel } from "../../../../src/spatial/spatial-kernel";
import { lattice } from "../../../../src/spatial/lattice";
import { quickFit } from "../studies";

const REPEATS = 250;
const [KEPT, THIN] = [19, 8];
const x = [-1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2];
const priors = {
  tau: gamma({ shape: 4, rate: 2 }),
  nu: gamma({ shape: 3, rate: 2 }),
  phi: logNormal({ meanLog: 0.5, sdLog: 1.5 }),
};
const lambdaRange = [-0.4, 0.6];
const LOCATIONS = 4;

/** With every pair tied by weight 1, H is 4 I less a matrix of ones: the mean has eigenvalue 0. */
function drawField(rng) {
  const [nu, phi] = [priors.nu.sample(rng), priors.phi.sample(rng)];
  const noise = Array.from({ length: LOCATIONS }, () => rng.normal() / Math.sqrt(nu));
  const mean = noise.reduce((sum, value) => sum + value) / LOCATIONS;
  const map = noise.map((value) => mean + (value - mean) / Math.sqrt(1 + LOCATIONS * phi));
  return { nu, phi, map };
}

function drawStudy(rng) {
  for (;;) {
    const [intercept, slope] = [drawField(rng), drawField(rng)];
    const lambda = slope.map.map(() => lambdaRange[0] + rng.uniform());
    const tau = lambda.map(() => priors.tau.sample(rng));
    const bases = x.map((value) =>
      lambda.map((power, d) => {
        const z = intercept.map[d] + value * slope.map[d] + rng.normal() / Math.sqrt(tau[d]);
        return 1 + power * z;
      }),
    );
    if (bases.flat().some((base) => base <= 0)) continue;
    const images = bases.map((image) => image.map((base, d) => base ** (1 / lambda[d])));
    images[0][0] = NaN;
    return { images, intercept, slope, lambda, tau };
  }
}

test.each([
  ["the collapsed sampler", undefined],
  ["singleSiteGibbs", singleSiteGibbs()],
])("ranks of the true values are uniform under %s", async (_, sampler) => {
  const rng = createRng(11);
  const ranks = [];
  for (let seed = 0; seed < REPEATS; seed++) {
    const { images, intercept, slope, lambda, tau } = drawStudy(rng);
    const { draws } = await quickFit(
      { images, covariates: { x }, space: lattice({ shape: [LOCATIONS] }) },
      {
        ...{ preset: "paper", phi: "sample", kernel: constantKernel({ radius: LOCATIONS }) },
        ...{ priors, lambdaRange, sampler, seed, trace: [0], permutations: 0 },
        ...{ chains: 1, warmup: 40, draws: KEPT * THIN },
      },
    );
    const pairs = [
      [draws.lambda[0], lambda[0]],
      [draws.tau[0], tau[0]],
      [draws.beta.intercept[0], intercept.map[0]],
      [draws.beta.x[0], slope.map[0]],
      [draws.nu.intercept, intercept.nu],
      [draws.nu.x, slope.nu],
      [draws.phi.intercept, intercept.phi],
      [draws.phi.x, slope.phi],
    ];
    ranks.push(
      pairs.map(([[chain], truth]) => chain.filter((x, i) => i % THIN === 0 && x < truth).length),
    );
  }
  for (let parameter = 0; parameter < ranks[0].length; parameter++) {
    const counts = [0, 0, 0, 0, 0];
    for (const row of ranks) counts[row[parameter] >> 2]++;
    const expected = REPEATS / counts.length;
    const chiSquare = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
    // The 0.9995 quantile on 4 degrees of freedom.
    expect(chiSquare).toBeLessThan(20);
  }
});
