// How often the 95% intervals of biasAt, predictY and predictTrueValues hold the truth, under
// fitEiv's defaults. `node benchmarks/answers-coverage.study.mjs STUDIES TEXT` runs some designs.
import { biasAt, createRng, fitEiv, predictTrueValues, predictY } from "ergodic";
import { round } from "./support/measure.mjs";

const [studies = 200, only = ""] = process.argv.slice(2);
const SLOPE = 1.1;
const NEW_ITEMS = 10;

/** `sds` gives the errors of a reading at a level. Groups' lines differ by `slopeSd` and `offsetSd`. */
const DESIGNS = {
  "60 pairs": {},
  "the same, with the ratio known": { options: { errors: { ratio: 1 } } },
  "errors of 5%": { sds: (t) => [0.05 * t, 0.05 * t] },
  "errors of 5%, on logarithms": {
    sds: (t) => [0.05 * t, 0.05 * t],
    options: { transform: "log" },
  },
  "two slips": { slips: true },
  "30 items x 3, with scatter": { items: 30, rows: 3, scatter: 2 },
  "errors stated by row, with scatter": {
    sds: (_, rng) => [1, 1].map(() => 0.5 + 5 * rng.uniform() ** 2),
    stated: true,
    scatter: 2,
  },
  "4 groups that differ, ratio known": {
    groups: 4,
    items: 30,
    slopeSd: 0.05,
    offsetSd: 3,
    options: { errors: { ratio: 1 } },
  },
  "14 groups that differ, ratio known": {
    groups: 14,
    items: 15,
    slopeSd: 0.05,
    offsetSd: 3,
    options: { errors: { ratio: 1 } },
  },
  "14 like groups, ratio known": { groups: 14, items: 15, options: { errors: { ratio: 1 } } },
};

function simulate({ rows = 1, scatter = 0, sds = () => [3, 3], stated }, lines, items, rng) {
  const [data, errors, truth] = [{ x: [], y: [], group: [], item: [] }, { x: [], y: [] }, []];
  lines.forEach(({ slope, offset }, group) => {
    for (let item = 0; item < items; item++) {
      const [t, own] = [10 + 90 * rng.uniform(), scatter * rng.normal()];
      for (let row = 0; row < rows; row++) {
        const [sdX, sdY] = sds(t, rng);
        data.x.push(t + sdX * rng.normal());
        data.y.push(offset + slope * t + own + sdY * rng.normal());
        data.group.push(group);
        data.item.push(item);
        errors.x.push(sdX);
        errors.y.push(sdY);
        truth.push(t);
      }
    }
  });
  if (rows === 1) delete data.item;
  return { data, truth, given: stated ? { errors } : {} };
}

const table = {};
for (const [name, design] of Object.entries(DESIGNS)) {
  if (!name.includes(only)) continue;
  const { groups = 1, items = 60, slopeSd = 0, offsetSd = 0 } = design;
  const rng = createRng(1, name);
  const held = { bias: [], "y at low x": [], "y at high x": [], "true value": [] };
  const count = (key, lower, value, upper) => held[key].push(lower < value && value < upper);
  for (let seed = 0; seed < studies; seed++) {
    const lines = Array.from({ length: groups }, () => ({
      slope: SLOPE + slopeSd * rng.normal(),
      offset: offsetSd * rng.normal(),
    }));
    const { data, given } = simulate(design, lines, items, rng);
    if (design.slips) [data.x[3], data.y[9]] = [-999, 10 * data.y[9]];
    const run = {
      chains: 1,
      warmup: design.options?.errors ? 100 : 500,
      draws: 400,
      workers: 0,
      seed,
      onWarning() {},
    };
    const fit = await fitEiv(data, { ...run, ...design.options, ...given });
    for (const [reference, gain] of Object.entries({ x: SLOPE, y: 1 / SLOPE })) {
      for (const { level, lower, upper } of biasAt(fit, { reference, levels: [20, 55, 90] })) {
        count("bias", lower, (gain - 1) * level, upper);
      }
    }
    const next = simulate(design, lines.slice(0, 1), NEW_ITEMS, rng);
    const { x, y, group } = next.data;
    const [ys, ts] = [
      predictY(fit, { x, group, ...next.given }),
      predictTrueValues(fit, { ...next.data, ...next.given }),
    ];
    x.forEach((at, i) => {
      count(at < 55 ? "y at low x" : "y at high x", ys.lower[i], y[i], ys.upper[i]);
      count("true value", ts.lower[i], next.truth[i], ts.upper[i]);
    });
  }
  table[name] = Object.fromEntries(
    Object.entries(held).map(([key, all]) => [
      key,
      round((100 * all.filter(Boolean).length) / all.length),
    ]),
  );
}
console.log(`Coverage in ${studies} studies of each design, in per cent`);
console.table(table);
