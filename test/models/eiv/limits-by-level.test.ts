import fc from "fast-check";
import { agreement, passingBablok } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { codes } from "./support";

const quiet = { reference: "x", onWarning() {} };
const NAMES = ["lowerLimit", "bias", "upperLimit"];

/** y = gain x at log-normal levels, each with an error of sd `sdAt(level)`. */
function study(count, gain, sdAt, seed = 1) {
  const rng = createRng(seed);
  const truth = Array.from({ length: count }, () => 100 * Math.exp(0.7 * rng.normal()));
  const [x, y] = [1, gain].map((own) => truth.map((t) => own * t + sdAt(t) * rng.normal()));
  return { x, y };
}
const cv = (level) => 0.04 * level;

test.each([
  [1, cv],
  [1.2, cv],
  [0.9, () => 3],
])("the limits at a level are those of new pairs there, at a gain of %d", (gain, sdAt) => {
  const { atLevels } = agreement(study(8000, gain, sdAt), { ...quiet, levels: [50, 400, 1e5] });
  expect(atLevels.map(({ outside }) => outside)).toEqual([false, false, true]);
  for (const found of atLevels.slice(0, 2)) {
    const sd = Math.SQRT2 * sdAt(found.level);
    NAMES.forEach((name, k) => {
      const expected = (gain - 1) * found.level + (k - 1) * 1.96 * sd;
      expect(Math.abs(found[name].estimate - expected)).toBeLessThan(0.2 * sd);
    });
  }
});

test("per cents and ratios at a level are those of a constant CV", () => {
  const data = study(8000, 1, cv);
  const upper = (scale) =>
    agreement(data, { ...quiet, scale, levels: [200] }).atLevels[0].upperLimit.estimate;
  expect(upper("percent")).toBeCloseTo(196 * 0.04 * Math.SQRT2, 0);
  expect(upper("ratio")).toBeCloseTo(Math.exp(1.96 * 0.04 * Math.SQRT2), 2);
});

test("units do not matter, and copies of a row under one item add no information", () => {
  const property = fc.property(fc.nat(), fc.constantFrom(1e-150, 3, 1e150), (seed, unit) => {
    const data = study(40, 1.1, cv, seed);
    const limit = (given, level) =>
      agreement(given, { ...quiet, levels: [level] }).atLevels[0].upperLimit;
    const plain = limit(data, 120);
    const scaled = limit(
      { x: data.x.map((v) => unit * v), y: data.y.map((v) => unit * v) },
      120 * unit,
    );
    for (const end of ["estimate", "lower", "upper"])
      expect(scaled[end] / unit / plain[end]).toBeCloseTo(1, 3);
    const [x, y, item] = [data.x, data.y, [...data.x.keys()]].map((all) =>
      all.flatMap((v) => [v, v, v, v]),
    );
    const copied = limit({ x, y, item }, 120);
    // Taken for independent rows, they would halve it.
    expect((copied.upper - copied.lower) / (plain.upper - plain.lower)).toBeGreaterThan(0.7);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("one pair of limits comes with a warning where it misleads, which names the better scale", () => {
  const told = (data, scale) => agreement(data, { ...quiet, scale }).warnings[0]?.message;
  const [fan, even] = [study(100, 1, cv), study(100, 1, () => 2)];
  expect(told(fan)).toContain('use scale: "percent"');
  expect(told(even, "percent")).toContain('use scale: "difference"');
  expect([told(fan, "percent"), told(even)]).toEqual([undefined, undefined]);
  expect(
    codes(
      agreement(
        study(100, 1.2, () => 2),
        quiet,
      ),
    ),
  ).toEqual(["uneven-differences"]);
});

test("methods that always agree have limits of 0 at every level", () => {
  const { x } = study(20, 1, cv);
  const [found] = agreement({ x, y: x }, { ...quiet, levels: [80] }).atLevels;
  expect(NAMES.flatMap((name) => Object.values(found[name]))).toEqual(new Array(9).fill(0));
});

test.each([
  [5, { levels: [1] }, "need 6 complete pairs"],
  [20, { levels: [] }, "levels is empty"],
  [20, { levels: [NaN] }, "levels[0] must be a finite number"],
  [20, { levels: [50, -1], scale: "percent" }, "levels[1] is -1"],
])("%d pairs with %j are refused", (count, options, cause) => {
  expect(() => agreement(study(count, 1, cv), { ...quiet, ...options })).toThrow(cause);
});

test.each([
  [Math.min, 250, 400],
  [Math.max, 45, 30],
])("the limits by level are those of the range clear of a limit: %p at %d", (clamp, at, beyond) => {
  const { x, y } = study(3000, 1.05, cv);
  const data = { x, y: y.map((value) => clamp(value, at)) };
  const result = agreement(data, { ...quiet, levels: [100, beyond] });
  const [inside, past] = result.atLevels;
  const sd = Math.SQRT2 * cv(100);
  NAMES.forEach((name, k) => {
    expect(Math.abs(inside[name].estimate - 5 - (k - 1) * 1.96 * sd)).toBeLessThan(0.2 * sd);
  });
  expect([inside.outside, past.outside]).toEqual([false, true]);
  expect(codes(result)).toContain("detection-limit");
  expect(codes(passingBablok(data, { onWarning() {} }))).toContain("detection-limit");
});

test("one slipped decimal does not give the lowest level a wider interval than the highest", () => {
  for (let seed = 1; seed <= 10; seed++) {
    const { x, y } = study(100, 1.05, cv, seed);
    y[5] *= 10;
    const levels = [Math.min(...x), Math.max(...x)];
    const [low, high] = agreement({ x, y }, { ...quiet, levels }).atLevels.map(
      ({ upperLimit }) => upperLimit.upper - upperLimit.lower,
    );
    expect(low).toBeLessThan(high);
  }
});
