import { readFileSync } from "node:fs";
import { join } from "node:path";
import { studentT } from "../../../src/distributions";
import { biasAt, simulateEiv } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { loadFit } from "../../../src/store";
import { brief, fit } from "./support";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const design = {
  groups: 1,
  pairs: 15,
  meanTrue: 10,
  sigmaTrue: 3,
  slope: 1.1,
  groupIntercept: -0.5,
};

test("with no error in the reference, the bias is that of ordinary regression, on either axis", async () => {
  const { x, y } = simulateEiv({ ...design, sigmaX: 0, sigmaY: 0.1, seed: 1 }).data;
  const options = { robust: false, draws: 3000 };
  const dx = x.map((value) => value - mean(x));
  const slope = mean(dx.map((d, i) => d * y[i])) / mean(dx.map((d) => d * d));
  // A flat prior on the error sd, which is nearly what it has here, leaves 15 - 3 degrees of freedom.
  const variance = (15 * mean(dx.map((d, i) => (y[i] - mean(y) - slope * d) ** 2))) / 12;
  const fits = {
    x: await fit({ x, y }, { ...options, errors: { ratio: 1e6 } }),
    y: await fit({ x: y, y: x }, { ...options, errors: { ratio: 1e-6 } }),
  };
  for (const reference of ["x", "y"]) {
    for (const row of biasAt(fits[reference], {
      reference,
      levels: [10, 30],
      allowed: [0.5, 2.5],
    })) {
      const away = row.level - mean(x);
      const scale = Math.sqrt((variance / 15) * (1 + away ** 2 / mean(dx.map((d) => d * d))));
      const { cdf } = studentT({ df: 12, location: mean(y) + slope * away - row.level, scale });
      expect(Math.abs(cdf(row.bias) - 0.5)).toBeLessThan(0.02);
      expect(Math.abs(cdf(row.lower) - 0.025) + Math.abs(cdf(row.upper) - 0.975)).toBeLessThan(
        0.012,
      );
      const allowed = row.level === 10 ? 0.5 : 2.5;
      expect(Math.abs(row.pWithin - cdf(allowed) + cdf(-allowed))).toBeLessThan(0.02);
      expect([row.percent, row.outside]).toEqual([(100 * row.bias) / row.level, row.level === 30]);
    }
  }
});

test("after a log transform the bias is in the data's units, and a slip does not stretch the range", async () => {
  const logs = simulateEiv({
    groups: 1,
    pairs: 200,
    meanTrue: 4,
    groupIntercept: Math.log(1.25),
    sigmaX: 0.02,
    sigmaY: 0.02,
    seed: 2,
  }).data;
  const data = { x: logs.x.map(Math.exp).with(5, 1e7), y: logs.y.map(Math.exp) };
  const result = await fit(data, { ...brief, transform: "log", errors: { ratio: 1 } });
  const [high, beyond] = biasAt(result, {
    reference: "x",
    levels: [200, 1e5],
    allowedPercent: 20,
    allowed: 60,
  });
  expect([Math.round(high.bias / 5), Math.round(high.percent / 2.5), high.pWithin]).toEqual([
    10, 10, 1,
  ]);
  expect([high.outside, beyond.outside, beyond.pWithin < 0.1]).toEqual([false, true, true]);
  expect(Math.abs(biasAt(result, { reference: "y", levels: [50] })[0].percent + 20)).toBeLessThan(
    0.5,
  );
  expect(() => biasAt(result, { reference: "x", levels: [0] })).toThrow(
    "levels[0] must be above 0",
  );
});

test("over groups, the interval is Student's for the groups' own biases, and each can be asked for", async () => {
  const rng = createRng(3);
  const offsets = Array.from({ length: 6 }, () => rng.normal());
  const study = {
    ...design,
    groups: 6,
    pairs: 200,
    slopeSd: 0,
    groupIntercept: offsets,
    sigmaX: 0.1,
    sigmaY: 0.1,
  };
  const result = await fit(simulateEiv({ ...study, seed: 3 }).data, {
    errors: { ratio: 1 },
    warmup: 100,
  });
  const own = offsets.map((offset) => offset + 1);
  const rows = biasAt(result, { reference: "x", levels: [10], group: [1, "2", 3, 4, 5, 6] });
  rows.forEach(({ group, bias }, g) =>
    expect([group, Math.abs(bias - own[g]) < 0.04]).toEqual([g + 1, true]),
  );
  const scale = Math.sqrt(mean(own.map((bias) => (bias - mean(own)) ** 2)) / 5);
  const { cdf } = studentT({ df: 5, location: mean(own), scale });
  const [{ lower, upper }] = biasAt(result, { reference: "x", levels: [10] });
  expect(Math.abs(cdf(lower) - 0.025) + Math.abs(cdf(upper) - 0.975)).toBeLessThan(0.015);
  // The same line, read the other way: y = 11 + mean(offsets) comes from x = 10.
  const [back] = biasAt(result, { reference: "y", levels: [11 + mean(offsets)] });
  expect(Math.abs((back.upper - back.lower) / ((upper - lower) / 1.1) - 1)).toBeLessThan(0.02);
  expect(Math.abs(back.bias + mean(own))).toBeLessThan(0.1 * scale + 0.02);
});

test("groups that do not differ count as one study", async () => {
  const { data } = simulateEiv({ ...design, groups: 60, pairs: 20, slopeSd: 0, seed: 4 });
  const options = { ...brief, errors: { ratio: 1 }, robust: false };
  const [grouped, pooled] = [
    await fit(data, options),
    await fit({ x: data.x, y: data.y }, options),
  ].map((result) => biasAt(result, { reference: "x", levels: [10] })[0]);
  const ratio = (grouped.upper - grouped.lower) / (pooled.upper - pooled.lower);
  expect([ratio > 0.9, ratio < 1.45]).toEqual([true, true]);
});

describe("a fit saved by 0.1.0", () => {
  const old = loadFit(readFileSync(join(__dirname, "../../fixtures/format-1/eiv.fit")));

  test("has a bias, but no range to be outside of", () => {
    const [row] = biasAt(old, { reference: "x", levels: [0] });
    expect([row.lower < row.bias, row.bias < row.upper, row.percent]).toEqual([true, true, NaN]);
    expect(Object.keys(row)).not.toContain("outside");
  });

  test.each([
    [undefined, 'reference must be "x" or "y"'],
    [{ reference: "x" }, "levels must be an array"],
    [{ reference: "x", levels: [] }, "levels is empty"],
    [{ reference: "x", levels: [1], allowed: [1, 2] }, "allowed has 2 values, but levels has 1"],
    [{ reference: "x", levels: [1], allowed: -1 }, "allowed must be at least 0"],
    [{ reference: "x", levels: [1], group: "none" }, "group must be a fitted group"],
  ])("refuses %j", (options, cause) => {
    expect(() => biasAt(old, options)).toThrow(cause);
  });
});
