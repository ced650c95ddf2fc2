// How often 95% intervals hold the truth, in simulated studies of 32 x 32 with 200 subjects.
import { fitStm, simulateStm } from "ergodic";
import { verdict } from "./support/measure.mjs";

const STUDIES = 3;
const RUN = { chains: 2, warmup: 200, draws: 500, test: [], trace: "all", onWarning() {} };
const EFFECTS = ["age", "male", "patient"];

const rate = (hits) => (100 * hits.filter(Boolean).length) / hits.length;

/** Whether the central 95% of the draws hold `value`. */
function holds(chains, value) {
  const below = rate(chains.flatMap((chain) => Array.from(chain, (draw) => draw < value)));
  return below > 2.5 && below < 97.5;
}

async function coverage(unit, preset) {
  const hits = { lambda: [], posterior: [] };
  for (let study = 0; study < STUDIES; study++) {
    const { data, truth } = simulateStm({ seed: `study ${study} in units of ${unit}` });
    const images = data.images.map((image) => image.map((y) => unit * y));
    const { draws } = await fitStm({ ...data, images }, { ...RUN, preset, seed: study });
    truth.lambda.forEach((lambda, d) => hits.lambda.push(holds(draws.lambda[d], lambda)));
    for (const name of preset === "default" ? EFFECTS : []) {
      truth.beta[name].forEach((effect, d) => {
        if (effect === 0) return;
        hits.posterior.push(holds(draws.beta[name][d], unit * effect));
      });
    }
  }
  return hits;
}

const rows = [];
for (const unit of [1, 100, 1e-6, 1e6]) {
  const { lambda, posterior } = await coverage(unit, "default");
  rows.push({
    "y times": unit,
    "lambda, %": rate(lambda).toFixed(1),
    "92 to 98": verdict(Math.abs(rate(lambda) - 95) <= 3),
    "planted effect, posterior, %": rate(posterior).toFixed(1),
    "lambda, paper preset, %": rate((await coverage(unit, "paper")).lambda).toFixed(1),
  });
}
console.table(rows);
