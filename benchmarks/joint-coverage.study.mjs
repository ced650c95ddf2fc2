// The joint fit on awkward studies: how often its 95% intervals hold the slopes, how wide they are
// beside those of separate fits, and how often it warns of related errors.
// `node benchmarks/joint-coverage.study.mjs STUDIES TEXT` runs the designs whose names hold TEXT.
import { compareMethods, createRng } from "ergodic";
import { simulateMethods } from "./support/joint-study.mjs";
import { median, round } from "./support/measure.mjs";

const [studies = 200, only = ""] = process.argv.slice(2);
const SLOPES = [1, 1.25, 0.9];
/** Of the reference, and of each method. True values have sd 1. */
const NOISE = [0.4, 0.15, 0.3, 0.5];
const four = (draw) => NOISE.map((_, k) => draw(k));

function serial(rng) {
  let last = [...four(() => rng.normal()), rng.normal()];
  const step = () => (last = last.map((value) => 0.8 * value + 0.6 * rng.normal()));
  return { level: () => step()[4], errors: () => last };
}

/** Each item is read one to three times, and half of the variance of its errors is shared by those. */
function replicated(data, rng) {
  const item = data.group.flatMap((_, i) => new Array(1 + (i % 3)).fill(i));
  const read = (values, k) => item.map((i) => values[i] + NOISE[k] * rng.normal());
  const methods = Object.entries(data.methods).map(([name, x], m) => [name, read(x, m + 1)]);
  return { reference: read(data.reference, 0), methods: Object.fromEntries(methods), item };
}

const DESIGNS = {
  "100 rows": () => ({}),
  "15 rows": () => ({ rows: [15] }),
  "6 groups x 40": () => ({ rows: new Array(6).fill(40) }),
  "30 groups x 8": () => ({ rows: new Array(30).fill(8) }),
  "errors in proportion to log-normal levels": (rng) => ({
    level: () => Math.exp(rng.normal()),
    errors: (_, t) => four(() => (t / 5) * rng.normal()),
  }),
  "the same, in one method only": (rng) => ({
    level: () => Math.exp(rng.normal()),
    errors: (_, t) => four((k) => (k === 2 ? t / 2 : 0.5) * rng.normal()),
  }),
  "a slip in a method, and one in the reference": () => ({
    spoil(data) {
      [data.methods.m1[3], data.reference[7]] = [999, -50];
      return data;
    },
  }),
  "6 groups x 15, a fifth of the readings missing": (rng) => ({
    rows: new Array(6).fill(15),
    spoil(data) {
      for (const x of Object.values(data.methods))
        x.forEach((_, i) => rng.uniform() < 0.2 && (x[i] = NaN));
      return data;
    },
  }),
  "200 rows with lag correlations of 0.8": (rng) => ({ rows: [200], ...serial(rng) }),
  "40 items x 1 to 3": (rng) => ({ rows: [40], spoil: (data) => replicated(data, rng) }),
  "two observers of one reading, 100 items x 2": (rng) => ({
    spoil(data) {
      const item = data.group.flatMap((_, i) => [i, i]);
      const shared = item.map(() => 0.8 * rng.normal());
      const read = (values, share) =>
        item.map((i, row) => values[i] + share * shared[row] + 0.1 * rng.normal());
      const { m0, m1, m2 } = data.methods;
      return {
        reference: read(data.reference, 0),
        methods: { m0: read(m0, 1), m1: read(m1, 1), m2: read(m2, 0) },
        item,
      };
    },
  }),
  "a fifth of one method's readings at a limit": () => ({
    spoil: (data) => ({
      ...data,
      methods: { ...data.methods, m1: data.methods.m1.map((x) => Math.max(x, -0.7)) },
    }),
  }),
  "a fifth of the reference's readings at a limit": () => ({
    spoil: (data) => ({ ...data, reference: data.reference.map((y) => Math.max(y, -0.9)) }),
  }),
  "an interferent in 6% of one method's readings": (rng) => ({
    spoil: (data) => ({
      ...data,
      methods: { ...data.methods, m1: data.methods.m1.map((x) => x + 4 * (rng.uniform() < 0.06)) },
    }),
  }),
  "two methods' errors correlated by 0.7": (rng) => ({
    errors() {
      const own = four(() => rng.normal());
      return own.with(3, 0.7 * own[2] + Math.sqrt(0.51) * own[3]);
    },
  }),
};

const table = {};
for (const [name, design] of Object.entries(DESIGNS)) {
  if (!name.includes(only)) continue;
  const rng = createRng(1, name);
  const held = SLOPES.map(() => 0);
  const widths = [];
  let warned = 0;
  for (let seed = 0; seed < studies; seed++) {
    const {
      rows = [100],
      level = () => rng.normal(),
      errors,
      spoil = (data) => data,
    } = design(rng);
    const slopes = SLOPES.map((slope) =>
      rows.map(() => slope + (rows.length > 1 ? 0.05 * rng.normal() : 0)),
    );
    const noise = NOISE.map((sd) => rows.map(() => sd));
    const data = spoil(simulateMethods({ rows, slopes, noise, level, errors }, rng));
    const run = { chains: 1, warmup: 100, draws: 400, workers: 0, seed, onWarning() {} };
    const joint = await compareMethods(data, { ...run, errors: "joint" });
    const rowsOf = (result) => result.table.toSorted((a, b) => a.method.localeCompare(b.method));
    const width = ({ slopeLower, slopeUpper }) => slopeUpper - slopeLower;
    rowsOf(joint).forEach(
      (row, m) => (held[m] += row.slopeLower < SLOPES[m] && SLOPES[m] < row.slopeUpper),
    );
    warned += joint.warnings.some(({ code }) => code === "related-errors");
    if (seed % 10 > 0) continue;
    const apart = rowsOf(await compareMethods(data, { ...run, warmup: 500 }));
    widths.push(...rowsOf(joint).map((row, m) => width(row) / width(apart[m])));
  }
  const percent = (count) => round((100 * count) / studies);
  table[name] = {
    "coverage of each slope": held.map(percent).join(", "),
    "width over separate fits'": round(median(widths)),
    "warned of related errors": percent(warned),
  };
}
console.log(`Three methods and a reference, in ${studies} studies of each design`);
console.table(table);
