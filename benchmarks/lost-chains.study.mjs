// How often warm-up loses a chain: `lost-chains [MODEL [SEEDS [WARMUP]]]`. A lost chain shows
// early, so the runs are short, with a tenth of the usual warm-up.
import { readFileSync } from "node:fs";
import { createRng, defineModel, sample } from "ergodic";
import { median, publicData, verdict } from "./support/measure.mjs";
import { models } from "./support/mid-sized/models.mjs";
import { simulate } from "./support/mid-sized/simulate.mjs";
import harder from "./support/posteriordb-harder.cjs";

const [chosen, seeds = 60, warmup = 100] = process.argv.slice(2);

/** A chain is lost if its median of some parameter is this many posterior sds from the mean. */
const FAR = 5;

function referencePosterior(name) {
  const { data, reference } = JSON.parse(
    readFileSync(publicData(`posteriordb/harder/${name}.json`)),
  );
  const isLost = ({ draws }, c) =>
    Object.entries(reference.parameters).some(([label, { mean, sd }]) => {
      const [key, index] = label.split(/[[\]]/);
      const chains = index ? draws[key][index - 1] : draws[key];
      return !(Math.abs(median(chains[c]) - mean) < FAR * sd);
    });
  return { subject: defineModel((m) => harder[name](m, data)), isLost };
}

/** Each gives what to sample, and tells from a fit whether chain `c` is lost. */
const PROBLEMS = {
  arma11: () => referencePosterior("arma-arma11"),
  "lotka-volterra": () => referencePosterior("hudson_lynx_hare-lotka_volterra"),
  // The data were simulated with a sigma_a of 0.4.
  irt() {
    const data = simulate.irt(createRng(1));
    return {
      subject: defineModel((m) => models.irt(m, data)),
      isLost: ({ draws }, c) => !(Math.abs(Math.log(median(draws.sigma_a[c]) / 0.4)) < 1),
    };
  },
};

const options = { warmup: Number(warmup), draws: 20, workers: 0, onWarning() {} };
const rows = {};
for (const name of chosen ? [chosen] : Object.keys(PROBLEMS)) {
  const { subject, isLost } = PROBLEMS[name]();
  const row = { fits: 0, "with a lost chain": 0, "lost chains": 0, "lost-chain warnings": 0 };
  for (let seed = 1; seed <= seeds; seed++) {
    const fit = await sample(subject, { ...options, seed });
    const lost = fit.stats.logDensity.filter((_, c) => isLost(fit, c)).length;
    row.fits++;
    row["with a lost chain"] += Number(lost > 0);
    row["lost chains"] += lost;
    row["lost-chain warnings"] += Number(fit.warnings.some(({ code }) => code === "lost-chain"));
  }
  rows[name] = { ...row, "at most 1 in 60": verdict(60 * row["with a lost chain"] <= row.fits) };
}
console.table(rows);
