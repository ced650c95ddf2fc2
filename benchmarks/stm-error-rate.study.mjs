// How often the image tests flag an effect that is not there.
// Arguments, all optional: a pattern of designs, image sets such as "noise,caudate", and repeats.
import { createRng, testStm } from "ergodic";
import { IMAGE_SETS, mean } from "./support/image-sets.mjs";
import { cpuTime, verdict } from "./support/measure.mjs";
import { NULL_DESIGNS } from "./support/null-designs.mjs";

const [pattern = "", sets = "noise,profiles,slice", repeats = 400] = process.argv.slice(2);
const OPTIONS = { permutations: 199, tfce: true, workers: 0, onWarning() {} };
/** So few, so widely spread, cannot be told from an effect as surely as the rest. */
const HARDEST = "3 of 40, 2.5 times the sd";

/** The per cent of studies with any finding, and of locations with p below 0.05. */
async function nullRates(design, name, set) {
  const rates = { pFwe: 0, pTfce: 0, pFdr: 0, p: 0 };
  for (let seed = 0; seed < repeats; seed++) {
    const study = NULL_DESIGNS[design](set, createRng(seed, `${design}, ${name}`));
    const test = ["x" in study.covariates ? "x" : "intercept"];
    const { maps } = await testStm({ ...study, space: set.space }, { ...OPTIONS, test, seed });
    const own = maps.joint.x ?? maps.beta[test[0]];
    for (const key of ["pFwe", "pTfce", "pFdr"]) rates[key] += own[key].some((p) => p <= 0.05);
    rates.p += mean(own.p.filter(Number.isFinite).map((p) => p < 0.05));
  }
  for (const key in rates) rates[key] *= 100 / repeats;
  return rates;
}

const chosen = sets.split(",").map((name) => [name, IMAGE_SETS[name]()]);
const cells = [];
console.log(`Per cent in ${repeats} studies a cell, on ${sets}`);
console.log("design | pFwe | pTfce | pFdr | p < 0.05 | CPU seconds");
for (const design of Object.keys(NULL_DESIGNS).filter((name) => RegExp(pattern).test(name))) {
  const row = [];
  const { seconds } = await cpuTime(async () => {
    for (const [name, set] of chosen) row.push(await nullRates(design, name, set));
  });
  const columns = Object.keys(row[0]).map((key) =>
    row.map((cell) => cell[key].toFixed(1)).join(", "),
  );
  console.log([design, ...columns, Math.round(seconds)].join(" | "));
  cells.push(...row.map((rates) => ({ ...rates, limit: design === HARDEST ? 20 : 9 })));
}
for (const key of ["pFwe", "pTfce", "pFdr", "p"]) {
  const usual = cells.filter(({ limit }) => limit === 9).map((cell) => cell[key]);
  const isMet = !(mean(usual) > 6) && cells.every((cell) => cell[key] <= cell.limit);
  console.log(
    `${key}: mean ${mean(usual).toFixed(1)}, largest ${Math.max(...usual).toFixed(1)}, without "${HARDEST}" ` +
      `(at most 6 and 9, and 20 there: ${verdict(isMet)})`,
  );
}
