// How well fitStm's mean and sd give the size of an effect, in 30 against 30 subjects.
// Arguments, all optional: image sets such as "plane,caudate", the number of repeats, and a pattern of shapes.
import { createRng, fitStm } from "ergodic";
import { IMAGE_SETS, mean } from "./support/image-sets.mjs";
import { verdict } from "./support/measure.mjs";
import { bump, patch, plant, withGaps } from "./support/planted.mjs";

const [sets = "line,plane,volume,profiles,slice,caudate", repeats = 30, pattern = ""] =
  process.argv.slice(2);
const OPTIONS = {
  chains: 1,
  warmup: 100,
  draws: 100,
  test: [],
  trace: [],
  workers: 0,
  onWarning() {},
};
const SHAPES = {
  "focal patch": patch(0.02, 1.5),
  "faint focal patch": patch(0.02, 0.5),
  "focal bump": bump(0.05, 1.5),
  "patch of 8%": patch(0.08, 0.8),
  "patch in a ring of the other sign": patch(0.08, 1.5, -0.5),
  "broad bump": bump(0.5, 0.8),
  everywhere: patch(1, 0.4),
  "missing: focal patch": patch(0.02, 1.5),
  none: patch(1, 0),
};

/** All is in units of each location's sd. Inside an effect, it is at least a quarter of its peak. */
async function measure(shape, name, set) {
  const all = { covered: [], size: [], truth: [], error: [], plainError: [], width: [] };
  for (let seed = 0; seed < repeats; seed++) {
    const rng = createRng(seed, `${shape}, ${name}`);
    const effect = SHAPES[shape](set.space, rng);
    const whole = plant(set, [30, 30], effect, rng);
    const data = shape.startsWith("missing") ? withGaps(whole, rng) : whole;
    const maps = (await fitStm(data, { ...OPTIONS, seed })).maps.beta.x;
    const peak = Math.max(...effect);
    effect.forEach((truth, d) => {
      const unit = set.sd[set.space.cells[d]];
      const error = maps.mean[d] / unit - truth;
      all.error.push(error ** 2);
      all.plainError.push((maps.unsmoothed.estimate[d] / unit - truth) ** 2);
      all.width.push(maps.sd[d] / maps.unsmoothed.se[d]);
      if (Math.abs(truth) < peak / 4) return;
      all.covered.push(Math.abs(error) <= (1.96 * maps.sd[d]) / unit);
      all.size.push((maps.mean[d] / unit) * Math.sign(truth));
      all.truth.push(Math.abs(truth));
    });
  }
  return {
    covered: 100 * mean(all.covered),
    size: mean(all.truth) && mean(all.size) / mean(all.truth),
    error: Math.sqrt(mean(all.error) / mean(all.plainError)),
    width: mean(all.width),
  };
}

const chosen = sets.split(",").map((name) => [name, IMAGE_SETS[name]()]);
const cells = [];
console.log(`${repeats} studies a cell, on ${sets}`);
console.log(
  "shape | covered inside, % | mean over truth | error over least squares' | sd over its se",
);
for (const shape of Object.keys(SHAPES).filter((name) => RegExp(pattern).test(name))) {
  const row = [];
  for (const [name, set] of chosen) row.push(await measure(shape, name, set));
  const column = (key) =>
    row.map((cell) => cell[key].toFixed(key === "covered" ? 0 : 2)).join(", ");
  console.log([shape, ...Object.keys(row[0]).map(column)].join(" | "));
  if (shape !== "none") cells.push(...row);
}
const [covered, errors] = ["covered", "error"].map((key) => cells.map((cell) => cell[key]));
console.log(
  `Covered: mean ${mean(covered).toFixed(1)}, least ${Math.min(...covered).toFixed(1)} ` +
    `(at least 85 and 75: ${verdict(mean(covered) >= 85 && Math.min(...covered) >= 75)})`,
);
console.log(
  `Largest error: ${Math.max(...errors).toFixed(2)} (under 1: ${verdict(Math.max(...errors) < 1)})`,
);
