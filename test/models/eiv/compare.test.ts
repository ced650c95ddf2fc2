import { studentT } from "../../../src/distributions";
import { compareMethods, simulateEiv } from "../../../src/models/eiv";
import { agreementColumns } from "../../../src/models/eiv/compare/agreement";
import { createRng } from "../../../src/random/rng";
import { brief, fit } from "./support";

const options = { ...brief, seed: 1, workers: 0, onWarning() {} };
const { data, truth } = simulateEiv({ groups: 6, pairs: 50, slopeSd: 0.03, sigmaY: 0.2, seed: 1 });
const rng = createRng(1);
const method = (gain, offset, noise) =>
  truth.trueValues.map((t) => offset + gain * (t + noise * rng.normal()));
const methods = { noisy: method(1, 0, 0.7), offset: method(1, 2, 0.35), low: method(0.5, 0, 0.1) };
const study = { reference: data.y, methods, group: data.group };
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

test("methods rank by noise, and a wrong gain or offset shows as such", async () => {
  const { table, fits } = await compareMethods(study, options);
  const [low, offset, noisy] = table;
  expect(table.map((row) => row.method)).toEqual(["low", "offset", "noisy"]);
  expect([low.elpdDiff, offset.elpdDiff < -3 * offset.elpdDiffSe]).toEqual([0, true]);
  expect([low.slopeLower < 2, low.slopeUpper > 2, low.pSlopeAbove1]).toEqual([true, true, 1]);
  expect([offset.slopeLower < 1, offset.slopeUpper > 1]).toEqual([true, true]);
  expect(Math.abs(offset.bias - 2)).toBeLessThan(3 * offset.biasSe);
  expect(Math.abs(noisy.bias)).toBeLessThan(3 * noisy.biasSe);
  expect(noisy.sigmaX).toBeGreaterThan(offset.sigmaX);
  const alone = await fit({ x: methods.low, y: data.y, group: data.group }, brief);
  expect(fits.low.draws).toEqual(alone.draws);
});

test("elpd is that of refitting without each row", async () => {
  const { x, y } = simulateEiv({
    groups: 1,
    pairs: 40,
    sigmaX: 0,
    sigmaY: 0.05,
    meanTrue: 3,
    seed: 2,
  }).data;
  // With next to no error in x and nearly flat priors, the left-out y has a Student t distribution.
  const exact = x.map((at, i) => {
    const [xs, ys] = [x, y].map((all) => all.filter((_, j) => j !== i));
    const dx = xs.map((value) => value - mean(xs));
    const slope = mean(dx.map((d, j) => d * ys[j])) / mean(dx.map((d) => d * d));
    const variance = (39 * mean(dx.map((d, j) => (ys[j] - mean(ys) - slope * d) ** 2))) / 36;
    const leverage = (1 + (at - mean(xs)) ** 2 / mean(dx.map((d) => d * d))) / 39;
    const location = mean(ys) + slope * (at - mean(xs));
    return studentT({ df: 36, location, scale: Math.sqrt(variance * (1 + leverage)) }).logpdf(y[i]);
  });
  const settings = { ...options, draws: 4000, errors: { ratio: 1e6 }, robust: false };
  const { table } = await compareMethods({ reference: y, methods: { x } }, settings);
  expect(Math.abs(table[0].elpd - 40 * mean(exact))).toBeLessThan(0.2);

  const raised = { reference: y.map(Math.exp), methods: { x: x.map(Math.exp) } };
  const logged = await compareMethods(raised, { ...settings, transform: "log" });
  expect(Math.abs(logged.table[0].elpd - 40 * (mean(exact) - mean(y)))).toBeLessThan(0.2);
});

test("a slope that robust has widened is scored as if its rows counted in full", async () => {
  const design = { groups: 1, pairs: 40, sigmaX: 0, sigmaY: 0.05, meanTrue: 3, seed: 6 };
  const { x, y } = simulateEiv(design).data;
  const run = (robust) =>
    compareMethods(
      { reference: y, methods: { x } },
      { ...options, draws: 2000, errors: { ratio: 1e6 }, robust },
    );
  const [widened, plain] = [await run(true), await run(false)];
  expect(widened.fits.x.groupSummaries[0].weight).toBeLessThan(0.7);
  expect(Math.abs(widened.table[0].elpd - plain.table[0].elpd)).toBeLessThan(0.2);
});

test("only shared rows are scored, and each slope uses all of its own", async () => {
  // The gaps leave group 1 with a single pair, so all of it goes.
  const patchy = methods.offset.map((value, i) => (i < 49 || i === 70 ? NaN : value));
  const named = Object.fromEntries([
    ["__proto__", methods.low],
    ["patchy", patchy],
  ]);
  const result = await compareMethods({ ...study, methods: named }, options);
  expect([result.sharedRows, ...result.table.map((row) => row.pairs)]).toEqual([249, 300, 249]);
  expect(result.warnings.find(({ code }) => code === "rows-not-shared").message).toMatch(
    /^__proto__: /,
  );

  const keep = (all) => all.filter((_, i) => i >= 50 && i !== 70);
  const cut = {
    reference: keep(data.y),
    methods: { low: keep(methods.low) },
    group: keep(data.group),
  };
  expect((await compareMethods(cut, options)).table[0].elpd).toBe(result.table[0].elpd);
});

test("a slip moves a method's agreement, and neither its slope nor its rank", async () => {
  const slipped = { ...methods, low: methods.low.with(9, 500) };
  const [clean, found] = [
    await compareMethods(study, options),
    await compareMethods({ ...study, methods: slipped }, options),
  ];
  const [low] = found.table;
  expect([low.method, low.outliers, low.pairs, found.sharedRows]).toEqual(["low", 1, 299, 299]);
  expect(Math.abs(low.slope - clean.table[0].slope)).toBeLessThan(0.03);
  expect(Math.abs(low.elpd - clean.table[0].elpd)).toBeLessThan(4);
  expect(low.rmsError).toBeGreaterThan(25);
  expect(found.warnings.map(({ code }) => code)).not.toContain("rows-not-shared");
});

test("after a log transform the slope is still the gain, and the exponent is apart", async () => {
  const logs = simulateEiv({
    groups: 4,
    pairs: 50,
    slopeSd: 0,
    sigmaX: 0.03,
    sigmaY: 0.03,
    seed: 3,
  }).data;
  const low = logs.x.map((x) => 0.8 * Math.exp(x));
  const given = { reference: logs.y.map(Math.exp), methods: { low }, group: logs.group };
  const [row] = (
    await compareMethods(given, { ...options, transform: "log", errors: { ratio: 1 } })
  ).table;
  expect([
    row.slopeLower < 1.25,
    row.slopeUpper > 1.25,
    row.slopeLower > 1.2,
    row.pSlopeAbove1,
  ]).toEqual([true, true, true, 1]);
  expect([row.exponentLower < 1, row.exponentUpper > 1, row.slopeSd < 0.03]).toEqual([
    true,
    true,
    true,
  ]);
});

test("items are scored by their means, even if no row has both readings", async () => {
  const item = Array.from({ length: 240 }, (_, i) => i >> 2);
  const read = (sd, side) =>
    item.map((own, i) => (i % 2 === side ? truth.trueValues[own] + sd * rng.normal() : null));
  const given = {
    reference: read(0.1, 0),
    methods: { rough: read(0.5, 1), fine: read(0.1, 1) },
    item,
  };
  const { table, sharedRows } = await compareMethods(given, options);
  expect([sharedRows, table[0].method, table[0].pairs, table[0].bias]).toEqual([
    60,
    "fine",
    60,
    NaN,
  ]);
  // The difference of two means of two readings has the sd 0.1.
  expect(Math.abs(table[0].elpd / 60 + Math.log(0.1) + 1.419)).toBeLessThan(0.3);
});

test("limits of agreement add the variance between groups to that within", () => {
  // Groups (1, 3) and (6, 8, 10): mean squares 43.2 between and 10 / 3 within; typical size 2.4.
  const differences = Float64Array.of(1, 6, 3, 8, NaN, 10);
  const found = agreementColumns({
    x: differences,
    y: new Float64Array(6),
    group: Int32Array.of(0, 1, 0, 1, 1, 1),
  });
  const between = (43.2 - 10 / 3) / 2.4;
  expect(found.bias).toBeCloseTo(5.6, 12);
  expect(found.upperLimit).toBeCloseTo(5.6 + 1.959964 * Math.sqrt(10 / 3 + between), 5);
  expect(found.biasSe).toBeCloseTo(Math.sqrt(10 / 3 / 5 + (between * 13) / 25), 12);
  expect(found.rmsError).toBeCloseTo(Math.sqrt(210 / 5), 12);
  // With one group, or one row in each, they are the plain limits: the mean and 1.96 sds.
  for (const group of [Int32Array.of(0, 0, 0), Int32Array.of(0, 1, 2)]) {
    const { lowerLimit } = agreementColumns({
      x: Float64Array.of(1, 2, 3),
      y: new Float64Array(3),
      group,
    });
    expect(lowerLimit).toBeCloseTo(2 - 1.959964, 5);
  }
});

test.each([
  [{ ...study, methods: {} }, {}, "methods must name some arrays"],
  [{ ...study, methods: { a: [1] } }, {}, "methods.a has 1 values, but reference has 300"],
  [{ ...study, methods: { a: data.y } }, {}, "methods.a (x) against the reference (y): no group"],
  [{ reference: [1, 2], methods: { a: [1, Infinity] } }, {}, "methods.a[1] must be a finite"],
  [study, { resume: {} }, "takes no resume"],
  [study, { level: 0.9 }, 'unknown key "level"'],
])("bad input is refused: case %#", async (input, extra, cause) => {
  await expect(compareMethods(input, { ...options, ...extra })).rejects.toThrow(cause);
});
