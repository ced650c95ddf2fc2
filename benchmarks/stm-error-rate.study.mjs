// How often the image tests flag an effect that is not there.
// Arguments, all optional: a pattern of designs, image sets such as "noise,caudate", and repeats.
import { createRng, testStm } from "ergodic";
import { AWKWARD_DESIGNS } from "./support/awkward-designs.mjs";
import { IMAGE_SETS, mean } from "./support/image-sets.mjs";
import { cpuTime, verdict } from "./support/measure.mjs";
import { PLAIN_DESIGNS } from "./support/null-designs.mjs";

const [pattern = "", sets = "noise,profiles,slice", repeats = 400] = process.argv.slice(2);
const NULL_DESIGNS = { ...PLAIN_DESIGNS, ...AWKWARD_DESIGNS };
const OPTIONS = { permutations: 199, tfce: true, workers: 0, onWarning() {} };
/** So few, so widely spread, cannot be told from an effect as surely as the rest. */
const HARDEST = "3 of 40, 2.5 times the sd";

/** The per cent of studies with any finding, and of locations with p below 0.05. */
async function nullRates(design, name, set) {
  const rates = { pFwe: 0, pTfce: 0, pFdr: 0, p: 0 };
  for (let seed = 0; seed < repeats; seed++) {
    const rng = createRng(seed, `${design}, ${name}`);
    const { interactions, tested, ...study } = NULL_DESIGNS[design](set, rng);
    const test = [tested ?? ("x" in study.covariates ? "x" : "intercept")];
    const options = { ...OPTIONS, interactions, test, seed };
    const { maps } = await testStm({ ...study, space: set.space }, options);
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
  cells.push(...row.map((rates) => ({ ...rates, design })));
}
const KINDS = {
  plain: { holds: (design) => design in PLAIN_DESIGNS && design !== HARDEST, most: 9 },
  [HARDEST]: { holds: (design) => design === HARDEST, most: 20, average: 20 },
  awkward: { holds: (design) => design in AWKWARD_DESIGNS, most: 10 },
};
for (const [kind, { holds, most, average = 6 }] of Object.entries(KINDS)) {
  for (const key of ["pFwe", "pTfce", "pFdr", "p"]) {
    const rates = cells.filter(({ design }) => holds(design)).map((cell) => cell[key]);
    if (rates.length === 0) continue;
    const isMet = mean(rates) <= average && Math.max(...rates) <= most;
    console.log(
      `${kind}, ${key}: mean ${mean(rates).toFixed(1)}, largest ${Math.max(...rates).toFixed(1)} ` +
        `(at most ${average} and ${most}: ${verdict(isMet)})`,
    );
  }
}
