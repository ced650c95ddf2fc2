import fc from "fast-check";
import { summarize } from "../../../src/diagnostics";
import { normal, poisson, uniform } from "../../../src/distributions";
import { InputError } from "../../../src/input/errors";
import { simulateEiv } from "../../../src/models/eiv";
import { brief, fit, median } from "./support";

const simulated = simulateEiv({ groups: 3, pairs: 20, seed: 1 }).data;
const [x, y, group] = [simulated.x, simulated.y, simulated.group].map((all) =>
  Object.freeze([...all]),
);
const data = { x, y, group };
const plus = (label, xs, ys) => ({
  x: [...x, ...xs],
  y: [...y, ...ys],
  group: [...group, ...xs.map(() => label)],
});
const message = ({ warnings }, code) => warnings.find((warning) => warning.code === code)?.message;

test.each([
  [{ x, y: y.slice(1) }, {}, "y has 59 values, but x has 60"],
  [{ x, y, group: [1] }, {}, "group has 1 values, but x has 60"],
  [{ x: [], y: [] }, {}, "x and y are empty"],
  [{ x: [1, Infinity], y: [1, 2] }, {}, "x[1] must be a finite number, but is Infinity"],
  [{ x: [1, 2], y: [1, "2"] }, {}, 'y[1] must be a finite number, but is "2"'],
  [{ x: [1, 2], y: [1, 2], group: [1, {}] }, {}, "group[1] must be text or a finite number"],
  [{ x: [NaN], y: [1] }, {}, "every one of the 1 rows"],
  [{ x, y, groups: group }, {}, 'unknown key "groups"'],
  [{ x }, {}, "y must be an array"],
  [undefined, {}, "data must be an object"],
  [{ x: [1, 2, 3], y: [2, 4, 6] }, {}, "no group can inform the slope"],
  [{ x: [1, 1], y: [2, 3] }, {}, "x does not vary"],
  [{ x: [1, 2], y: [3, 3] }, {}, "y does not vary"],
  [{ x: [1e200, 2], y: [3, 4] }, {}, "change its units"],
  [{ x: [1, 0], y: [1, 2] }, { transform: "log" }, 'x[1] must be above 0 for transform: "log"'],
  [data, { presets: "paper" }, 'unknown key "presets"'],
  [data, { preset: "Paper" }, "preset must be"],
  [data, { intercept: 0 }, "intercept must be"],
  [data, { errors: "known" }, "errors must be"],
  [data, { errors: null }, "errors must be"],
  [data, { errors: {} }, "errors needs a ratio, or x, y or both"],
  [data, { errors: { x: [1, 2] } }, "errors.x has 2 values, but x has 60"],
  [
    data,
    { errors: { y: x.map((_, i) => (i === 7 ? -1 : 0.1)) } },
    "errors.y[7] must be at least 0",
  ],
  [data, { errors: { y: x.map((_, i) => (i === 7 ? null : 0.1)) } }, "errors.y[7] is missing"],
  [data, { errors: { y: x.map((_, i) => (i ? 0.1 : 0)) }, scatter: "none" }, "both be 0 in row 0"],
  [data, { errors: { x: 0.1, correlation: 0.5 } }, "needs both errors.x and errors.y"],
  [data, { errors: { x: 0.1, y: 0.1, correlation: 1 } }, "errors.correlation must be less than 1"],
  [data, { errors: { x: 0.3, y: 3 } }, "times the whole spread of y"],
  [data, { scatter: "x" }, "scatter must be"],
  [data, { scatter: "none" }, "needs errors: { x, y }, or item"],
  [{ ...data, item: [1, 2] }, {}, "item has 2 values, but x has 60"],
  [{ x: [1, NaN], y: [NaN, 2], item: [1, 2] }, {}, "no item among the 2 rows has both"],
  [data, { priors: { scatter: uniform({ min: 0, max: 1 }) } }, "priors.scatter has no place"],
  [data, { errors: { x: 0, y: 0 } }, "cannot both be 0"],
  [data, { errors: { ratio: 0 } }, "errors.ratio must be greater than 0"],
  [data, { errors: { ratio: 1, x: 1 } }, "not both"],
  [data, { priors: { beta: normal({ mean: 0, sd: 1 }) } }, 'unknown key "beta"'],
  [data, { priors: { slope: 1 } }, "priors.slope must be a distribution"],
  [data, { priors: { slope: poisson({ rate: 1 }) } }, "discrete"],
  [data, { priors: { slopeSd: uniform({ min: -2, max: -1 }) } }, "no mass above 0"],
  [data, { priors: { sigmaX: uniform({ min: 0, max: 1 }) } }, "priors.sigmaX has no place"],
  [data, { sampler: "nuts" }, "sampler must be"],
])("an InputError names the cause: case %#", async (pairs, options, cause) => {
  const error = await fit(pairs, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
});

test("incomplete rows are left out and counted", async () => {
  const gaps = { x: [NaN, 1, 1, ...x], y: [1, null, 1, ...y], group: [1, 1, null, ...group] };
  const result = await fit(gaps, brief);
  expect(message(result, "rows-left-out")).toContain("3 of 63 rows");
  expect(result.draws).toEqual((await fit(data, brief)).draws);
});

test("a number and its text are one group, and blank text is missing", async () => {
  const mixed = group.map((label, i) => (i % 2 ? String(label) : label));
  const result = await fit({ x: [...x, 1, 2], y: [...y, 3, 1], group: [...mixed, "", " "] }, brief);
  expect(result.groups).toEqual([1, 2, 3]);
  expect(message(result, "rows-left-out")).toContain("2 of 62 rows");
  expect(result.draws).toEqual((await fit(data, brief)).draws);
});

test.each([
  ["one pair", [1], [2]],
  ["no complete pair", [NaN], [2]],
  ["constant x", [0.1, 0.1, 0.1, 0.1, 0.1], [1, 2, 3, 4, 6]],
  ["constant x", [1, 1], [2, 2]],
  ["pairs exactly on a line", [97, 98, 99, 99], [96, 97, 98, 98]],
  ["pairs exactly on a line", [1000.1, 1000.2, 1000.7], [0.3, 0.6, 2.1]],
  ["pairs exactly on a line", [1, 2, 3], [5, 5, 5]],
])("a group with %s is left out", async (reason, xs, ys) => {
  const result = await fit(plus("odd", xs, ys), brief);
  expect(message(result, "groups-left-out")).toContain(`1 of 4 groups: "odd" (${reason})`);
  expect(result.groups).toEqual([1, 2, 3]);
  expect(result.draws).toEqual((await fit(data, brief)).draws);
});

test.each([
  ["two pairs", [1, 2], [1, 3], {}],
  ["two pairs with one x", [1, 1], [1, 3], {}],
  ["one pair, without intercepts", [1], [2], { preset: "paper" }],
  ["an exact line, with known errors", [1, 2, 3], [1, 2, 3], { errors: { x: 0.3, y: 0.3 } }],
])("a group of %s is kept", async (_, xs, ys, options) => {
  const { groups, draws } = await fit(plus("__proto__", xs, ys), { ...brief, ...options });
  expect(groups).toEqual([1, 2, 3, "__proto__"]);
  expect(summarize(draws).every((row) => Number.isFinite(row.mean))).toBe(true);
});

test("noise a billion times smaller than the signal is still measured", async () => {
  const exact = simulateEiv({
    groups: 1,
    pairs: 500,
    slope: 3,
    sigmaX: 1e-9,
    sigmaY: 1e-9,
    seed: 1,
  });
  const { draws } = await fit(exact.data, { ...brief, errors: { ratio: 1 } });
  expect(median(draws.slope)).toBeCloseTo(3, 8);
  expect(median(draws.sigmaX[0]) / 1e-9).toBeCloseTo(1, 0.7);
});

test("strided views are read like arrays", async () => {
  const table = Float64Array.from([0, ...x.flatMap((value, i) => [value, y[i], group[i]])]);
  const [vx, vy, vg] = [1, 2, 3].map((offset) => ({
    data: table,
    shape: [60],
    stride: [3],
    offset,
  }));
  const before = table.slice();
  expect((await fit({ x: vx, y: vy, group: vg }, brief)).draws).toEqual(
    (await fit(data, brief)).draws,
  );
  expect(table).toEqual(before);
});

test("any small table of rounded values gives finite draws or an InputError", async () => {
  const small = fc.integer({ min: -2, max: 2 });
  const rows = fc.array(fc.tuple(small, small, fc.nat(3)), { minLength: 1, maxLength: 14 });
  const errors = fc.constantFrom(
    "unknown",
    "independent",
    { ratio: 2 },
    { x: 0, y: 1 },
    { x: 1, y: 0 },
  );
  const property = fc.asyncProperty(
    rows,
    errors,
    fc.boolean(),
    fc.constantFrom("unknown", "unknown", "unknown", "y", "none"),
    fc.constantFrom("group", "item", "neither"),
    async (table, errors, intercept, scatter, labels) => {
      const [x, y, label] = [0, 1, 2].map((j) => table.map((row) => row[j]));
      const options = { errors, intercept, scatter, chains: 1, warmup: 30, draws: 30 };
      const data = labels === "neither" ? { x, y } : { x, y, [labels]: label };
      const result = await fit(data, options).catch((error) => error);
      if (result instanceof InputError) return;
      expect(
        Object.values(result.draws)
          .flat(2)
          .every((chain) => chain.every(Number.isFinite)),
      ).toBe(true);
      expect(new Set(result.draws.slope[0]).size).toBeGreaterThan(5);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

describe("simulateEiv", () => {
  test("is seeded, and has the stated errors and line", () => {
    const design = {
      pairs: [5, 20_000],
      slope: 2,
      sigmaX: [1, 0.2],
      sigmaY: 0.7,
      meanTrue: 5,
      groupIntercept: 1,
      seed: 1,
    };
    const { data, truth } = simulateEiv(design);
    expect(simulateEiv(design).data.y.slice(0, 9)).toEqual(data.y.slice(0, 9));
    expect(simulateEiv({ ...design, seed: 2 }).data.y[0]).not.toBe(data.y[0]);
    const rms = (of) =>
      Math.sqrt(truth.trueValues.reduce((s, t, i) => s + (i < 5 ? 0 : of(t, i) ** 2), 0) / 2e4);
    expect(rms((t) => t - 5)).toBeCloseTo(1, 1.5);
    expect(rms((t, i) => data.x[i] - t) / 0.2).toBeCloseTo(1, 1.5);
    expect(rms((t, i) => data.y[i] - 1 - truth.groupSlope[1] * t) / 0.7).toBeCloseTo(1, 1.5);
  });

  test("refuses a design that makes no sense", () => {
    expect(() => simulateEiv({ groups: 3, sigmaX: [1, 2] })).toThrow("sigmaX has 2 entries");
    expect(() => simulateEiv({ pairs: [3, 0] })).toThrow("pairs[1] must be at least 1");
    expect(() => simulateEiv({ pairs: 1e9 })).toThrow("at most");
  });
});
