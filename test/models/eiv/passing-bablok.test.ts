import { passingBablok } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";

const quiet = { onWarning() {} };
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const ends = ({ estimate, lower, upper }) => [estimate, lower, upper];
const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

/** The procedure as it is usually stated, on a list of every slope. Exact for whole numbers. */
function byListing(x, y) {
  const slopes = [];
  x.forEach((_, i) => {
    for (let j = 0; j < i; j++) slopes.push((y[i] - y[j]) / (x[i] - x[j]));
  });
  const kept = slopes.filter((s) => !Number.isNaN(s) && s !== -1).sort((a, b) => a - b || 0);
  const [count, shift, n] = [kept.length, kept.filter((s) => s < -1).length, x.length];
  const at = (rank) => (rank < 1 ? -Infinity : (kept[rank + shift - 1] ?? Infinity));
  const first = Math.round((count - 1.959964 * Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18)) / 2);
  const estimate = (at((count + 1) >> 1) + at((count + 2) >> 1)) / 2;
  return [estimate, at(first), at(count + 1 - first)];
}

function study(seed, n, slope, spread, noise) {
  const rng = createRng(seed);
  const levels = Array.from({ length: n }, () => spread * (1 + rng.uniform()));
  const [x, y] = [1, slope].map((b) => levels.map((t) => Math.round(b * t + noise * rng.normal())));
  return { x, y };
}

const expectSame = (found, expected) =>
  expected.forEach((value, i) =>
    Number.isFinite(value) ? expect(found[i]).toBeCloseTo(value, 9) : expect(found[i]).toBe(value),
  );

test("the slope and its interval are those of a list of all slopes, with any number of ties", () => {
  for (let seed = 0; seed < 150; seed++) {
    const spread = [12, 40, 1e6][seed % 3];
    const { x, y } = study(
      seed,
      8 + (seed % 50),
      [1, 0.6, 3][seed % 5] ?? 1.1,
      spread,
      spread / 12,
    );
    const expected = byListing(x, y);
    // Decimals are not exact in doubles, but their ties and slopes of -1 are the same.
    const unit = [1, 100, 1e3, 1e-60][seed % 4];
    const [a, b] = [x, y].map((values) => values.map((value) => value / unit));
    const found = passingBablok({ x: a, y: b }, { ...quiet, interceptInterval: "classical" });
    expectSame(ends(found.slope), expected);
    if (!expected.every(Number.isFinite)) continue;
    const heights = [0, 2, 1].map((k) => median(y.map((value, i) => value - expected[k] * x[i])));
    const inSpreads = (values) => values.map((value) => value / spread);
    expectSame(inSpreads(ends(found.intercept).map((value) => value * unit)), inSpreads(heights));
  }
});

test("a falling line mirrors a rising one, and x and y may change places", () => {
  // An odd count of slopes, none of them -1, so that the median is one slope and not a mean of two.
  const { x, y } = study(1, 42, 1.3, 1e8, 5e6);
  const { slope, intercept } = passingBablok({ x, y });
  const falling = passingBablok({ x, y: y.map((value) => -value) });
  expectSame(ends(falling.slope), [-slope.estimate, -slope.upper, -slope.lower]);
  expectSame(ends(falling.intercept), [-intercept.estimate, -intercept.upper, -intercept.lower]);
  const swapped = passingBablok({ x: y, y: x });
  expectSame(ends(swapped.slope), [1 / slope.estimate, 1 / slope.upper, 1 / slope.lower]);
});

test("one absurd value moves it no more than a mildly wild one, in any units", () => {
  const { x, y } = study(2, 41, 1, 1e4, 300);
  expectSame(ends(passingBablok({ x, y: y.with(3, 1e40) }).slope), byListing(x, y.with(3, 1e9)));
  const large = y.map((value) => value * 1e90);
  const { slope } = passingBablok({ x: x.map((value) => value * 1e-90), y: large });
  expect(slope.estimate / 1e180).toBeCloseTo(byListing(x, large)[0] / 1e90, 9);
});

test("coarse rounding gives exactly 1 and 0, and is warned of", () => {
  const { x, y } = study(3, 3000, 1.01, 12, 0.3);
  const found = passingBablok({ x: x.map((v) => v / 10), y: y.map((v) => v / 10) }, quiet);
  expect([...ends(found.slope), found.intercept.estimate]).toEqual([1, 1, 1, 0]);
  expect(codes(found)).toEqual(["tied-slopes"]);
});

test("the intercept's interval holds 0 as often as it claims when the values are about 0", () => {
  const rng = createRng(4);
  let held = 0;
  for (let i = 0; i < 300; i++) {
    const levels = Array.from({ length: 30 }, () => rng.normal());
    const [x, y] = [0, 1].map(() => levels.map((t) => t + 0.2 * rng.normal()));
    const { lower, upper } = passingBablok({ x, y }).intercept;
    held += Number(lower < 0 && upper > 0) / 300;
  }
  expect(Math.abs(held - 0.95)).toBeLessThan(0.04);
});

test("incomplete rows are counted, replicates averaged, and too few points give no limits", () => {
  const heard = [];
  const found = passingBablok(
    { x: [1, 1, 2, null, 4, 4], y: [2, 4, 5, 6, 9, NaN], item: ["a", "a", "b", "b", "c", "c"] },
    { onWarning: ({ code }) => heard.push(code) },
  );
  expect([found.pairs, found.leftOut]).toEqual([4, 2]);
  expect([ends(found.slope), ends(found.intercept)]).toEqual([
    [2, -Infinity, Infinity],
    [1, -Infinity, Infinity],
  ]);
  expect([heard, codes(found)]).toEqual(new Array(2).fill(["rows-left-out", "weak-correlation"]));
});

test.each([
  [{ x: [1], y: [1] }, "needs 2 complete pairs, but has 1"],
  [{ x: [1, 1, 1], y: [1, 2, 3] }, "x does not vary"],
  [{ x: [1, 1, 1, 1, 1, 2], y: [1, 2, 3, 4, 5, 6] }, "x varies too little"],
  [{ x: [1, 2, 3], y: [1, 2, 3], group: [1, 1, 2] }, "one group at a time"],
  [{ x: [1, 2, "3"], y: [1, 2, 3] }, "x[2] must be a finite number"],
])("%j is refused", (data, cause) => {
  expect(() => passingBablok(data, quiet)).toThrow(cause);
});
