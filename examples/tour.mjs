// What `npm start` runs: both models on simulated studies, with estimates beside the truth.
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fitEiv, fitStm, simulateEiv, simulateStm, summarize } from "ergodic";
import {
  plotMontage,
  plotPairs,
  plotPosteriorMaps,
  plotPriors,
  plotSlopes,
  plotTraces,
} from "ergodic/plot";
import { progressBar } from "./support/progress-bar.mjs";

const round = (value, digits = 3) => Number(value.toFixed(digits));
const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const options = () => ({ seed: 1, ...progressBar({ stream: process.stdout }) });

console.log("Errors-in-variables regression: 14 simulated subjects, 100 noisy pairs each");
const pairs = simulateEiv({ groups: 14, pairs: 100, slope: 0.8, slopeSd: 0.1, seed: 1 });
const eiv = await fitEiv(pairs.data, options());
const { slope, slopeSd } = eiv.draws;
console.table(
  summarize({ slope, slopeSd }).map((row) => ({
    parameter: row.name,
    true: pairs.truth[row.name],
    estimate: round(row.mean),
    "5%": round(row.q05),
    "95%": round(row.q95),
    "R-hat": round(row.rhat),
    ESS: Math.round(row.essBulk),
  })),
);

console.log("\nSpatial transformation model: 200 simulated images of 32 x 32");
const images = simulateStm({ seed: 1 });
const stm = await fitStm(images.data, options());
const maps = [
  ...stm.coefficients.map((name) => [`beta.${name}`, images.truth.beta[name], stm.maps.beta[name]]),
  ["lambda", images.truth.lambda, stm.maps.lambda],
];
console.table(
  maps.map(([name, truth, { mean, rhat }]) => ({
    map: name,
    "true mean": round(average(truth)),
    estimate: round(average(mean)),
    "RMS error": round(Math.sqrt(average(mean.map((value, d) => (value - truth[d]) ** 2)))),
    "worst R-hat": round(Math.max(...rhat)),
    "median ESS": Math.round(stm.convergence.maps.find((map) => map.name === name).medianEss),
  })),
);

const figures = {
  "eiv-pairs": await plotPairs(eiv, pairs.data),
  "eiv-slopes": await plotSlopes(eiv),
  "eiv-priors": await plotPriors(eiv),
  "eiv-traces": await plotTraces({ slope, slopeSd }),
  "stm-age-true": await plotMontage(stm.space, images.truth.beta.age),
  "stm-age-posterior": await plotPosteriorMaps(stm.space, stm.maps.beta.age),
  "stm-age-significant": await plotMontage(stm.space, stm.maps.beta.age),
  "stm-lambda": await plotMontage(stm.space, stm.maps.lambda.mean),
};
const folder = resolve("output/figures");
await mkdir(folder, { recursive: true });
for (const [name, svg] of Object.entries(figures))
  await writeFile(join(folder, `${name}.svg`), svg);
console.log(`\nWrote ${Object.keys(figures).length} figures to ${folder}`);
