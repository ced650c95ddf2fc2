// How often the 95% interval holds the true slope, with independent errors and by default.
import { existsSync, readFileSync } from "node:fs";
import { createRng, fitEiv, quantiles, simulateEiv } from "ergodic";
import { readTable } from "ergodic/io";
import { median, publicData, round, verdict } from "./support/measure.mjs";

const STUDIES = 60;
const TARGET = 0.88;

/** Studies of 14 groups with slope 1, whose true values have sd 1. */
function normalStudy(design) {
  return (seed) => {
    const { data } = simulateEiv({ ...design, seed });
    return { data, check: (draws) => [[draws.slope, 1]] };
  };
}

/** Skewed true values, from a real assay, with an error of 4% in each of the two readings. */
function ferritinStudy(file) {
  const table = readTable(readFileSync(file, "utf8"));
  const [values, group] = [table.numbers("old_lot"), table.text("period")];
  const labels = [...new Set(group)];
  return (seed) => {
    const rng = createRng(seed);
    const slopes = labels.map(() => 1 + 0.05 * rng.normal());
    const read = (value) => value * (1 + 0.04 * rng.normal());
    const y = values.map((value, i) => read(slopes[labels.indexOf(group[i])] * value));
    const check = (draws) => slopes.map((slope, g) => [draws.groupSlope[g], slope]);
    return { data: { x: values.map(read), y, group }, check };
  };
}

const designs = {
  "14 identical groups of 2,000; errors 0.5": normalStudy({
    pairs: 2000,
    slopeSd: 0,
    sigmaX: 0.5,
    sigmaY: 0.5,
  }),
  "14 x 100; errors 0.9 in x, 0.2 in y": normalStudy({ sigmaX: 0.9, sigmaY: 0.2 }),
  "14 x 100; errors 0.2 in x, 0.9 in y": normalStudy({ sigmaX: 0.2, sigmaY: 0.9 }),
  "14 x 100; errors 0.3": normalStudy({}),
};
const ferritin = publicData("eiv/ferritin.csv");
if (existsSync(ferritin)) designs["group slopes; 4% errors on ferritin"] = ferritinStudy(ferritin);
else console.log(`The ferritin row is skipped: ${ferritin} is missing.`);

async function cover(simulate, options) {
  const [held, widths] = [[], []];
  for (let seed = 1; seed <= STUDIES; seed++) {
    const { data, check } = simulate(seed);
    const run = { chains: 2, warmup: 500, draws: 500, workers: 0, seed, onWarning() {} };
    const { draws } = await fitEiv(data, { ...options, ...run });
    for (const [chains, truth] of check(draws)) {
      const [lower, upper] = quantiles(chains, [0.025, 0.975]);
      held.push(lower <= truth && truth <= upper);
      widths.push(upper - lower);
    }
  }
  return { share: held.filter(Boolean).length / held.length, width: median(widths) };
}

const rows = {};
const percent = ({ share }) => `${Math.round(100 * share)}%`;
for (const [name, simulate] of Object.entries(designs)) {
  // The paper's priors are for centred data of unit size, which ferritin's are not.
  const paper = name.includes("ferritin")
    ? { errors: "independent", robust: false }
    : { preset: "paper" };
  const independent = await cover(simulate, paper);
  const usual = await cover(simulate, {});
  rows[name] = {
    independent: percent(independent),
    "its width": round(independent.width),
    default: percent(usual),
    width: round(usual.width),
    "88% or more": verdict(usual.share >= TARGET),
  };
}
console.log(`Coverage of the 95% interval in ${STUDIES} studies each, and its median width`);
console.table(rows);
