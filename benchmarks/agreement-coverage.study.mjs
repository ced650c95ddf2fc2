// How often the 95% intervals of `agreement` and `passingBablok` hold the truth.
import { agreement, createRng, normal, passingBablok } from "ergodic";
import { round, verdict } from "./support/measure.mjs";

const [STUDIES = 2000] = process.argv.slice(2);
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
  return Object.fromEntries(
    Object.entries(held).map(([key, n]) => [key, round((100 * n) / STUDIES)]),
  );
}

const limits = {};
for (const [name, design] of Object.entries(NESTED)) {
  const reach = normal({ mean: 0, sd: Math.hypot(...design[1]) }).quantile(0.975);
  const row = coverage(name, (rng) => {
    const found = agreement(nestedStudy(design, rng), { reference: "x", ...quiet });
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

/** The sds of x and y at a true value, y's mean there, and the groups, items and rows of the study. */
const evenSds = () => [4, 4];
const BY_LEVEL = {
  "100 pairs, even": { sds: evenSds },
  "100 pairs with CVs of 4%": {},
  "30 pairs with CVs of 4%": { items: 30 },
  "100 pairs, CVs and a floor": { sds: (t) => [1, 1].map(() => Math.hypot(2, 0.04 * t)) },
  "100 pairs, a gain of 1.2": { sds: evenSds, gain: 1.2 },
  "300 pairs, a gain of 1.1 and a CV of 10% in y": {
    items: 300,
    sds: (t) => [0, 0.1 * t],
    gain: 1.1,
  },
  "40 items x 3 with CVs, half of it their own": { items: 40, rows: 3, own: 0.055 },
  "8 groups x 30 with CVs, and gains of their own": { groups: 8, items: 30, gainSd: 0.03 },
};
const LEVELS = [50, 100, 300];
const byLevel = {};
for (const [name, design] of Object.entries(BY_LEVEL)) {
  const { groups = 1, items = 100, rows = 1, gain = 1, own = 0, gainSd = 0 } = design;
  const { sds = (t) => [0.04 * t, 0.04 * t] } = design;
  byLevel[name] = coverage(name, (rng) => {
    const data = { x: [], y: [], group: [], item: [] };
    for (let group = 0; group < groups; group++) {
      const ofGroup = gain + gainSd * rng.normal();
      for (let item = 0; item < items; item++) {
        const t = 100 * Math.exp(0.7 * rng.normal());
        const y = t * (ofGroup + own * rng.normal());
        for (let row = 0; row < rows; row++) {
          const reading = {
            x: t + sds(t)[0] * rng.normal(),
            y: y + sds(t)[1] * rng.normal(),
            group,
            item,
          };
          for (const key in data) data[key].push(reading[key]);
        }
      }
    }
    const { atLevels } = agreement(data, { reference: "x", levels: LEVELS, ...quiet });
    return Object.fromEntries(
      atLevels.flatMap(({ level, bias, lowerLimit, upperLimit }) => {
        const [mean, reach] = [
          (gain - 1) * level,
          1.96 * Math.hypot(...sds(level), own * level, gainSd * level),
        ];
        return [
          [`lower ${level}`, [lowerLimit, mean - reach]],
          [`bias ${level}`, [bias, mean]],
          [`upper ${level}`, [upperLimit, mean + reach]],
        ];
      }),
    );
  });
}
console.log("agreement at levels");
console.table(byLevel);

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
