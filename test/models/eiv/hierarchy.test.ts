// Small, weak groups, where the priors and every move of the hierarchy matter.
import { pool } from "../../../src/diagnostics/chains";
import { essMean } from "../../../src/diagnostics/ess";
import { gamma, logNormal, normal } from "../../../src/distributions";
import { simulateEiv } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { fit } from "./support";

const { data } = simulateEiv({ pairs: [5, 5, 5], slope: 0, slopeSd: 0.1, sigmaY: 1, seed: 1 });
const priors = {
  slope: normal({ mean: 1, sd: 0.5 }),
  slopeSd: logNormal({ meanLog: -1.5, sdLog: 1 }),
  sigmaTrue: gamma({ shape: 8, rate: 8 }),
};
const [varX, varY] = [0.3 ** 2, 1];
const features = (slope, slopeSd, first, sigmaTrue) =>
  [slope < 0, slope < 0.4, slopeSd < 0.15, slopeSd < 0.6, first < 0, sigmaTrue < 0.9].map(Number);

/** The posterior probabilities of the features, and their effective sample size. */
function byImportanceSampling() {
  const rng = createRng(1);
  const sums = [0, 0, 0, 0, 0, 0];
  let [total, squares] = [0, 0];
  for (let i = 0; i < 200_000; i++) {
    const [slope, slopeSd] = [priors.slope.sample(rng), priors.slopeSd.sample(rng)];
    const slopes = [0, 1, 2].map(() => slope + slopeSd * rng.normal());
    const trues = slopes.map(() => priors.sigmaTrue.sample(rng));
    let logWeight = 0;
    for (let row = 0; row < 15; row++) {
      const [x, y, g] = [data.x[row], data.y[row], data.group[row] - 1];
      const xy = slopes[g] * trues[g] ** 2;
      const [xx, yy] = [trues[g] ** 2 + varX, slopes[g] * xy + varY];
      const det = xx * yy - xy * xy;
      logWeight -= 0.5 * (Math.log(det) + (yy * x * x - 2 * xy * x * y + xx * y * y) / det);
    }
    const weight = Math.exp(logWeight);
    features(slope, slopeSd, slopes[0], trues[0]).forEach((is, j) => (sums[j] += weight * is));
    total += weight;
    squares += weight * weight;
  }
  return { shares: sums.map((sum) => sum / total), ess: (total * total) / squares };
}

test("the hierarchy has the posterior that weighing draws from the prior gives", async () => {
  const options = { preset: "paper", errors: { x: 0.3, y: 1 }, priors, chains: 1, draws: 12_000 };
  const { draws } = await fit(data, options);
  const columns = [draws.slope, draws.slopeSd, draws.groupSlope[0], draws.sigmaTrue[0]].map(pool);
  const found = Array.from(columns[0], (_, i) => features(...columns.map((column) => column[i])));
  const { shares, ess } = byImportanceSampling();
  shares.forEach((p, j) => {
    const chain = Float64Array.from(found, (draw) => draw[j]);
    const share = chain.reduce((a, b) => a + b) / chain.length;
    const se = Math.sqrt(p * (1 - p) * (1 / essMean([chain]) + 1 / ess));
    expect(Math.abs(share - p)).toBeLessThan(4 * se);
  });
});
