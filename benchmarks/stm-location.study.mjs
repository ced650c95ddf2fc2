// Whether findings lie where the effect is, in 30 against 30 subjects.
// Arguments, all optional: image sets such as "plane,caudate", the number of repeats, and a pattern of shapes.
import { createRng, findClusters, testStm } from "ergodic";
import { IMAGE_SETS, mean } from "./support/image-sets.mjs";
import { verdict } from "./support/measure.mjs";
import { bump, patch, plant, withGaps } from "./support/planted.mjs";

const [sets = "line,plane,volume,profiles,slice,caudate", repeats = 40, pattern = ""] =
  process.argv.slice(2);
const OPTIONS = { permutations: 199, workers: 0, onWarning() {} };
const SHAPES = {
  "patch of 2%, 1.5 sds": patch(0.02, 1.5),
  "patch of 8%, 1.5 sds, in a ring of -0.5": patch(0.08, 1.5, -0.5),
  "patch of 8%, 0.8 sds": patch(0.08, 0.8),
  "patch of 25%, 0.6 sds": patch(0.25, 0.6),
  "patch of 40%, 0.25 sds": patch(0.4, 0.25),
  "bump of 5%, 2.5 sds": bump(0.05, 2.5),
  "bump of 20%, 1.2 sds": bump(0.2, 1.2),
  "missing: patch of 8%, 1.5 sds, in a ring of -0.5": patch(0.08, 1.5, -0.5),
  "missing: bump of 20%, 1.2 sds": bump(0.2, 1.2),
};

/** A finding is misplaced if the effect there is under a tenth of its peak, or has the other sign. */
async function measure(shape, name, set) {
  const cell = { pFwe: [], pFdr: [], found: [], unsmoothed: [], wrongPeaks: [] };
  for (let seed = 0; seed < repeats; seed++) {
    const rng = createRng(seed, `${shape}, ${name}`);
    const effect = SHAPES[shape](set.space, rng);
    const whole = plant(set, [30, 30], effect, rng);
    const data = shape.startsWith("missing") ? withGaps(whole, rng) : whole;
    const test = async (options) =>
      (await testStm(data, { ...OPTIONS, seed, ...options })).maps.beta.x;
    const [maps, unsmoothed] = [await test(), await test({ scales: [0] })];
    const peak = Math.max(...effect);
    const where = (p) => [...p.keys()].filter((d) => p[d] <= 0.05);
    for (const key of ["pFwe", "pFdr"]) {
      const isMisplaced = (d) => effect[d] * Math.sign(maps.z[d]) < peak / 10;
      cell[key].push(mean(where(maps[key]).map(isMisplaced)) || 0);
    }
    const core = [...effect.keys()].filter((d) => effect[d] >= peak / 2);
    cell.found.push(mean(core.map((d) => maps.pFwe[d] <= 0.05)));
    cell.unsmoothed.push(mean(core.map((d) => unsmoothed.pFwe[d] <= 0.05)));
    cell.wrongPeaks.push(
      findClusters(set.space, maps).some(({ z, estimate }) => z * estimate <= 0),
    );
  }
  return Object.fromEntries(Object.entries(cell).map(([key, own]) => [key, 100 * mean(own)]));
}

const chosen = sets.split(",").map((name) => [name, IMAGE_SETS[name]()]);
const cells = [];
console.log(`Per cent, as means of ${repeats} studies a cell, on ${sets}`);
console.log("shape | misplaced by pFwe | by pFdr | effect found | found without smoothing");
for (const shape of Object.keys(SHAPES).filter((name) => RegExp(pattern).test(name))) {
  const row = [];
  for (const [name, set] of chosen) row.push(await measure(shape, name, set));
  const column = (key) => row.map((cell) => Math.round(cell[key])).join(", ");
  console.log([shape, ...["pFwe", "pFdr", "found", "unsmoothed"].map(column)].join(" | "));
  cells.push(...row);
}
for (const [key, most] of Object.entries({ pFwe: 10, pFdr: 10, wrongPeaks: 0 })) {
  const rates = cells.map((cell) => cell[key]);
  const largest = Math.max(...rates);
  console.log(
    `${key}: mean ${mean(rates).toFixed(1)}, largest ${largest.toFixed(1)} (at most ${most}: ${verdict(largest <= most)})`,
  );
}
