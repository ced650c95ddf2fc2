// How often the 95% intervals of `agreement` and `passingBablok` hold the truth.
import { agreement, createRng, normal, passingBablok } from "ergodic";
import { verdict } from "./support/measure.mjs";

const STUDIES = 2000;
const quiet = { onWarning() {} };
const repeat = (count, value) => new Array(count).fill(value);
const uneven = (count) => Array.from({ length: count }, (_, i) => 1 + (i % 5));

/** The rows of each item of each group, and the sds that groups, items and rows add to a difference. */
const NESTED = {
  "5 pairs": [[repeat(5, 1)], [0, 0, 1]],
  "20 pairs": [[repeat(20, 1)], [0, 0, 1]],
  "200 pairs": [[repeat(200, 1)], [0, 0, 1]],
  "17 items x 2": [[repeat(17, 2)], [0, 1, 1]],
  "17 items x 2, with no bias of their own": [[repeat(17, 2)], [0, 0, 1]],
  "6 items x 10": [[repeat(6, 10)], [0, 2, 1]],
  "20 items x 1 to 5": [[uneven(20)], [0, 1, 1]],
  "20 items x 2, and one x 40": [[[...repeat(20, 2), 40]], [0, 1, 1]],
  "3 groups x 30 pairs": [repeat(3, repeat(30, 1)), [1, 0, 1]],
  "14 groups x 100 pairs": [repeat(14, repeat(100, 1)), [0.5, 0, 1]],
  "6 groups x 3 to 18 items x 1 to 5": [[3, 6, 9, 12, 15, 18].map(uneven), [1, 1, 1]],
};

function nestedStudy([groups, [byGroup, byItem, byRow]], rng) {
  const data = { x: [], y: [], group: [], item: [] };
  groups.forEach((items, group) => {
    const ofGroup = byGroup * rng.normal();
    items.forEach((rows, item) => {
      const [level, ofItem] = [10 * rng.normal(), byItem * rng.normal()];
      for (let row = 0; row < rows; row++) {
        data.x.push(level);
        data.y.push(level + ofGroup + ofItem + byRow * rng.normal());
        data.group.push(group);
        data.item.push(item);
      }
    });
  });
  return data;
}

/** The number of pairs, a true value, and the sd of both errors there. The line is y = x. */
const LINES = {
  "20 pairs from 50 to 150": [20, (rng) => 50 + 100 * rng.uniform(), () => 3],
  "100 pairs from 0 to 100": [100, (rng) => 100 * rng.uniform(), () => 3],
  "100 log-normal pairs": [100, (rng) => Math.exp(rng.normal()), () => 0.05],
  "the same, with 5% errors": [100, (rng) => Math.exp(rng.normal()), (level) => 0.05 * level],
  "100 pairs about 0": [100, (rng) => rng.normal(), () => 0.1],
};

/** The per cent of studies in which each interval that `study` returns holds its truth. */
function coverage(name, study) {
  const rng = createRng(1, name);
  const held = {};
  for (let i = 0; i < STUDIES; i++) {
    for (const [key, [{ lower, upper }, truth]] of Object.entries(study(rng))) {
      held[key] = (held[key] ?? 0) + Number(lower <= truth && truth <= upper);
    }
  }
  return Object.fromEntries(Object.entries(held).map(([key, n]) => [key, (100 * n) / STUDIES]));
}

const limits = {};
for (const [name, design] of Object.entries(NESTED)) {
  const reach = normal({ mean: 0, sd: Math.hypot(...design[1]) }).quantile(0.975);
  const row = coverage(name, (rng) => {
    const found = agreement(nestedStudy(design, rng), { reference: "x" });
    return {
      bias: [found.bias, 0],
      lowerLimit: [found.lowerLimit, -reach],
      upperLimit: [found.upperLimit, reach],
    };
  });
  limits[name] = { ...row, "93% or more": verdict(Math.min(...Object.values(row)) >= 93) };
}
console.log(`agreement: coverage in ${STUDIES} studies, in per cent`);
console.table(limits);

const lines = {};
for (const [name, [pairs, level, sd]] of Object.entries(LINES)) {
  lines[name] = coverage(name, (rng) => {
    const levels = Array.from({ length: pairs }, () => level(rng));
    const [x, y] = [0, 1].map(() => levels.map((value) => value + sd(value) * rng.normal()));
    const { slope, intercept } = passingBablok({ x, y }, quiet);
    const classical = passingBablok({ x, y }, { ...quiet, interceptInterval: "classical" });
    return { slope: [slope, 1], intercept: [intercept, 0], classical: [classical.intercept, 0] };
  });
}
console.log("passingBablok");
console.table(lines);
