// Simulated studies for eiv-coverage.study.mjs. A design makes one group's rows about a given line.
// `at` has a low, a middle and a high level, and `shift(level)` is what the mean of y has beyond the line.
import { studentT } from "ergodic";

export const SLOPE = 1.1;

const normalLevel = (rng) => 10 + 2 * rng.normal();
const skewedLevel = (rng) => 10 * Math.exp(0.8 * rng.normal());
const LEVELS = new Map([
  [normalLevel, [7, 10, 13]],
  [skewedLevel, [4, 12, 30]],
]);
const even = () => 0.5;
const percent = (t) => 0.05 * t;
const t3 = studentT({ df: 3 });

/** A standard normal series in which neighbours have this correlation. */
function series(rng, correlation) {
  let last = rng.normal();
  return () => (last = correlation * last + Math.sqrt(1 - correlation ** 2) * rng.normal());
}

/**
 * Pairs whose errors have the sds `sides` times `sd(level)`, in x's units. `spoil` changes rows
 * afterwards; `clean` keeps them as they were, with their true weights.
 */
function pairs(count, more = {}) {
  const { level = normalLevel, sd = even, sides = [1, 1], offset = 0, serial = 0 } = more;
  const { noise = (rng) => series(rng, serial), spoil, shift, round = (value) => value } = more;
  return {
    at: LEVELS.get(level).map((t) => t + offset),
    ratio: Math.min(1e3, Math.max(1e-3, (SLOPE * sides[1]) / sides[0])),
    hasWidth: serial === 0 && !shift,
    shift,
    make(rng, slope, intercept, g) {
      const [inX, inY, drift] = [noise(rng), noise(rng), series(rng, serial)];
      const clean = Array.from({ length: count }, () => {
        const t = serial > 0 ? 10 + 2 * drift() : level(rng);
        const x = offset + t + sides[0] * sd(t) * inX();
        const y = intercept + slope * (offset + t) + SLOPE * sides[1] * sd(t) * inY();
        return { x: round(x), y: round(y), weight: sd(t) ** -2 };
      });
      const rows = clean.map(({ x, y }) => ({ x, y }));
      spoil?.(rows, g, rng);
      return { rows, clean };
    },
  };
}

const slip = (change) => (rows, g) => g === 0 && change(rows[3]);
const proportional = { level: skewedLevel, sd: percent };
const oneSided = (sides) => pairs(1000, { level: skewedLevel, sd: (t) => 0.1 * t, sides });

export const PAIRS = {
  "clean, 10": pairs(10),
  "clean, 20": pairs(20),
  "clean, 100": pairs(100),
  "clean, 200": pairs(200),
  "log-normal levels, 40": pairs(40, { level: skewedLevel }),
  "5% errors, 40": pairs(40, proportional),
  "5% errors, 100": pairs(100, proportional),
  "5% errors and an offset, 40": pairs(40, { ...proportional, offset: 100 }),
  "5% errors and a floor, 100": pairs(100, {
    level: skewedLevel,
    sd: (t) => Math.hypot(0.3, 0.05 * t),
  }),
  "10% errors in x only, 1,000": oneSided([1, 0]),
  "10% errors in y only, 1,000": oneSided([0, 1]),
  "one y times ten, 40": pairs(40, { spoil: slip((row) => (row.y *= 10)) }),
  "one x of -999, 40": pairs(40, { spoil: slip((row) => (row.x = -999)) }),
  "5% of rows shifted, 100": pairs(100, {
    spoil: (rows) => rows.forEach((row, i) => i % 20 === 7 && (row.y += 6)),
    shift: () => 0.3,
  }),
  "a slip among 5% errors, 40": pairs(40, { ...proportional, spoil: slip((row) => (row.y *= 10)) }),
  "t errors on 3 degrees, 60": pairs(60, { noise: (rng) => () => 0.6 * t3.sample(rng) }),
  "serial, 60": pairs(60, { serial: 0.8 }),
  "serial, 200": pairs(200, { serial: 0.8 }),
  "whole numbers, 60": pairs(60, { sd: () => 0.3, round: Math.round }),
  "one group's y times 1,000, 40": {
    ...pairs(40, { spoil: (rows, g) => g === 1 && rows.forEach((row) => (row.y *= 1000)) }),
    groups: [14],
  },
};

/**
 * Items with `repeats(i)` rows each. `scatter` is each item's own bias in x and in y, and `moves` is
 * the sd of a true value from row to row, which links a row's two readings.
 */
function items(count, more = {}) {
  const { repeats = () => 2, scatter = [0.3, 0.3], moves = 0, missing = 0 } = more;
  const { level = normalLevel, sd = even, spoil, shift } = more;
  return {
    at: LEVELS.get(level),
    shift,
    make(rng, slope, intercept, g) {
      const rows = Array.from({ length: count }, (_, item) => {
        const t = level(rng);
        const size = sd(t) / even();
        const [biasX, biasY] = scatter.map((own) => size * own * rng.normal());
        return Array.from({ length: repeats(item) }, () => {
          const now = t + moves * rng.normal();
          const x = now + biasX + size * 0.6 * rng.normal();
          const y = intercept + slope * now + biasY + size * 0.4 * rng.normal();
          const gap = rng.uniform();
          return { x: gap < missing ? NaN : x, y: gap > 1 - missing ? NaN : y, item };
        });
      }).flat();
      spoil?.(rows, g, rng);
      return { rows };
    },
  };
}

/** Stated errors of about 0.4, the same or each row's own, with scatter beyond them. */
function stated(count, scatter, { byRow = true, correlation = 0, options } = {}) {
  return {
    at: LEVELS.get(normalLevel),
    options: (rows) => ({
      errors: byRow
        ? { x: rows.map((row) => row.sdX), y: rows.map((row) => row.sdY), correlation }
        : { x: 0.4, y: 0.4 },
      ...options,
    }),
    make(rng, slope, intercept) {
      const rows = Array.from({ length: count }, () => {
        const t = normalLevel(rng);
        const [sdX, sdY] = [0, 1].map(() => 0.4 * (byRow ? Math.exp(0.5 * rng.normal()) : 1));
        const inX = rng.normal();
        const inY = correlation * inX + Math.sqrt(1 - correlation ** 2) * rng.normal();
        const x = t + sdX * inX + scatter[0] * rng.normal();
        return { x, y: intercept + slope * t + sdY * inY + scatter[1] * rng.normal(), sdX, sdY };
      });
      return { rows };
    },
  };
}

export const KNOWN_ERRORS = {
  "items, 40 x 3": items(40, { repeats: () => 3 }),
  "items, 8 x 2, no scatter": items(8, { scatter: [0, 0] }),
  "items, 30 x 1 to 4, with gaps": items(30, { repeats: (i) => 1 + (i % 4), missing: 0.15 }),
  "items, 30 x 3, linked": items(30, { repeats: () => 3, moves: 1, scatter: [0, 0.5] }),
  "items, 30 x 2, 5% errors and a slip": items(30, {
    ...proportional,
    spoil: slip((row) => (row.y *= 10)),
  }),
  "one stated error, scatter in x, 100": stated(100, [0.8, 0], { byRow: false }),
  "one stated error, scatter in y, 100": stated(100, [0, 0.8], { byRow: false }),
  "errors by row, scatter in both, 30": stated(30, [0.6, 0.6]),
  "errors by row, no scatter, 30": stated(30, [0, 0]),
  'errors by row, scatter: "y", 30': stated(30, [0, 0.8], { options: { scatter: "y" } }),
  'correlated errors, scatter: "none", 30': stated(30, [0, 0], {
    correlation: 0.7,
    options: { scatter: "none" },
  }),
};

/** Changes all the rows of a random share of the samples. */
const inSamples = (share, change) => (rows, g, rng) => {
  let isHit;
  rows.forEach((row, i) => {
    if (row.item === undefined || row.item !== rows[i - 1]?.item) isHit = rng.uniform() < share;
    if (isHit) change(row, rng);
  });
};
const interferent = (size, share = 0.06) => ({
  spoil: inSamples(share, (row) => (row.y += size)),
  shift: () => share * size,
});
const slipped = (row, rng) =>
  (row[rng.uniform() < 0.5 ? "x" : "y"] *= rng.uniform() < 0.5 ? 10 : 0.1);
/** Adds to y a series of mean 0 that `create(rng)` steps through, a value for each sample. */
const drifting = (create) => ({
  spoil(rows, g, rng) {
    const next = create(rng);
    let now;
    rows.forEach((row, i) => {
      if (row.item === undefined || row.item !== rows[i - 1]?.item) now = next();
      row.y += now;
    });
  },
  shift: () => 0,
});
const drift = (correlation, sd) =>
  drifting((rng) => {
    const next = series(rng, correlation);
    return () => sd * next();
  });
const days = (length, sd) =>
  drifting((rng) => {
    let [count, today] = [0, 0];
    return () => (count++ % length === 0 ? (today = sd * rng.normal()) : today);
  });
/** Reports values past a limit, on some sides, as `report(limit)`. */
const limited = (sides, limit, isPast, report = (value) => value) => ({
  spoil(rows) {
    for (const row of rows)
      for (const side of sides) if (isPast(row[side], limit)) row[side] = report(limit);
  },
  shift: () => 0,
});
const below = (value, limit) => value < limit;
const tenPercent = { level: skewedLevel, sd: (t) => 0.1 * t };
const from = (at, design) => ({ ...design, at });
const withoutRatio = (design) => ({ ...design, ratio: undefined, hasWidth: false });

/** Each sample's readings have the sds `sdsAt(level)`, which are stated as `state(row)` if given. */
function byLevel(count, level, sdsAt, { state, scatter = 0, repeats = 1, options } = {}) {
  return {
    at: LEVELS.get(level),
    options: (rows) => ({
      errors: { x: rows.map((row) => row.sds[0]), y: rows.map((row) => row.sds[1]) },
      ...options,
    }),
    make(rng, slope, intercept) {
      const rows = Array.from({ length: count }, (_, item) => {
        const t = level(rng);
        const y = intercept + slope * t + scatter * rng.normal();
        const sds = sdsAt(t, y);
        return Array.from({ length: repeats }, () => {
          const row = { x: t + sds[0] * rng.normal(), y: y + sds[1] * rng.normal() };
          return { ...row, sds: state?.(row.x, row.y) ?? sds, ...(repeats > 1 && { item }) };
        });
      });
      return { rows: rows.flat() };
    },
  };
}
const fromReadings = (count, sdsAt, more) =>
  byLevel(count, skewedLevel, sdsAt, { state: sdsAt, ...more });
const cvs = (inX, inY) => (x, y) => [inX * Math.abs(x), inY * Math.abs(y)];
const faint = (t) => [0.8 * Math.exp(-0.3 * (t - 10)), 0.2];

/** Designs in which leaving out rows, or believing the model, would move the bias. */
export const AWKWARD = {
  "an interferent in 6%, 100": pairs(100, interferent(5)),
  "the same in a precise assay, 100": pairs(100, { sd: () => 0.05, ...interferent(5) }),
  "the same among 5% errors, 200": pairs(200, { ...proportional, ...interferent(8) }),
  "the same in both duplicates, 100 x 2": items(100, { scatter: [0, 0], ...interferent(5) }),
  "a gain of 1.5 in 10%, 100": pairs(100, {
    spoil: inSamples(0.1, (row) => (row.y *= 1.5)),
    shift: (x, y) => 0.05 * y,
  }),
  "log-normal errors in y, 200": withoutRatio(
    pairs(200, {
      sides: [0.4, 0],
      spoil: (rows, g, rng) =>
        rows.forEach((row) => (row.y += 0.3 * (Math.exp(rng.normal()) - Math.exp(0.5)))),
    }),
  ),
  "slipped decimals in 5%, 100": pairs(100, { spoil: inSamples(0.05, slipped) }),
  "the same among 5% errors, 100": pairs(100, { ...proportional, spoil: inSamples(0.05, slipped) }),
  "a wrong digit in 3%, 100": pairs(100, {
    spoil: inSamples(
      0.03,
      (row, rng) => (row.y += (rng.uniform() < 0.5 ? -1 : 1) * (1 + rng.integer(8))),
    ),
    shift: () => 0,
  }),
  "exact x, 1,000": pairs(1000, { sides: [0, 2] }),
  "sds stated as a CV of the reading, 300": fromReadings(300, cvs(0.03, 0.1)),
  "the same in duplicates, 100 x 2": fromReadings(100, cvs(0.1, 0.1), { repeats: 2 }),
  "sds stated as the root of a count, 200": fromReadings(200, (x, y) =>
    [x, y].map((v) => 0.3 * Math.sqrt(Math.max(v, 0.3))),
  ),
  'larger errors when faint, scatter: "y", 200': byLevel(200, normalLevel, faint, {
    scatter: 1,
    options: { scatter: "y" },
  }),
  "the same with unknown scatter, 60": byLevel(60, normalLevel, faint, { scatter: 0.5 }),
  "slow drift, 1,000": withoutRatio(pairs(1000, drift(0.97, 0.4))),
  "slow drift, 100 x 2": items(100, drift(0.9, 0.5)),
  "day effects, 10 days x 10": withoutRatio(pairs(100, days(10, 0.6))),
  "day effects, 5 days x 40": withoutRatio(pairs(200, days(40, 0.4))),
  "a fifth at a detection limit, 100": from(
    [7, 12, 30],
    pairs(100, { ...tenPercent, ...limited(["x", "y"], 5.5, below) }),
  ),
  "a fifth of y at half the limit, 100": from(
    [9.5, 11, 13],
    pairs(
      100,
      limited(["y"], 9.6, below, (limit) => limit / 2),
    ),
  ),
  "a fifth of x at a ceiling, 100": from(
    [3, 8, 15],
    pairs(100, { ...tenPercent, ...limited(["x"], 20, (value, limit) => value > limit) }),
  ),
  "a fifth at a detection limit, 60 x 2": from(
    [9.5, 11, 13],
    items(60, limited(["x", "y"], 9, below)),
  ),
};
