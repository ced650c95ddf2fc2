import { compareLoo, loo } from "../../../src/diagnostics";
import { normal } from "../../../src/distributions";
import { logLikelihoodEiv, predictY, simulateEiv } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { brief, fit } from "./support";

const options = { ...brief, errors: { ratio: 1 } };
const column = (matrix, j) => matrix.map((row) => row[j]);
const meanDensity = (values) => values.reduce((sum, v) => sum + Math.exp(v), 0) / values.length;

test("a column is the density of its row's y that predictY implies, in the data's order", async () => {
  const { data } = simulateEiv({ groups: 2, pairs: 150, slopeSd: 1, sigmaY: [0.2, 0.6], seed: 1 });
  const mixed = (values) => Array.from(values, (_, i) => values[(i >> 1) + 150 * (i % 2)]);
  const given = { x: mixed(data.x).with(2, NaN), y: mixed(data.y), group: mixed(data.group) };
  const result = await fit(given, { ...options, robust: false });
  const matrix = logLikelihoodEiv(result, given);
  expect([matrix.length, matrix[0].length]).toEqual([400, 299]);
  const { median, upper } = predictY(result, { x: given.x, group: given.group });
  [0, 1, 3, 4, 5].forEach((row, j) => {
    const { pdf } = normal({ mean: median[row], sd: (upper[row] - median[row]) / 1.96 });
    expect(Math.abs(meanDensity(column(matrix, j)) / pdf(given.y[row]) - 1)).toBeLessThan(0.04);
  });
  expect(() => logLikelihoodEiv(result, { ...given, x: mixed(data.x) })).toThrow(
    "data has 150 pairs in group 1",
  );
});

test("proportional errors favour logarithms or a noise profile, in one and the same units", async () => {
  const rng = createRng(2);
  const levels = Array.from({ length: 100 }, () => 50 * Math.exp(rng.normal()));
  const [x, y] = [0, 1].map(() => levels.map((t) => t * (1 + 0.05 * rng.normal())));
  const score = async (more) =>
    loo(logLikelihoodEiv(await fit({ x, y }, { ...options, ...more }), { x, y }));
  const scores = {
    even: await score({ robust: false }),
    profile: await score(),
    log: await score({ transform: "log" }),
  };
  const ideal = x.reduce(
    (sum, at, i) => sum + normal({ mean: at, sd: 0.0707 * at }).logpdf(y[i]),
    0,
  );
  expect(compareLoo(scores)[2].name).toBe("even");
  expect(scores.even.elpd).toBeLessThan(ideal - 40);
  for (const name of ["profile", "log"])
    expect(Math.abs(scores[name].elpd - ideal)).toBeLessThan(8);
});

test("a wild row has its predictive density, unless it is asked to go", async () => {
  const { x, y } = simulateEiv({ groups: 1, pairs: 60, seed: 3 }).data;
  const data = { x, y: y.with(4, y[4] + 4) };
  const result = await fit(data, options);
  const [all, rest] = [{}, { without: result.outliers }].map((o) =>
    loo(logLikelihoodEiv(result, data, o)),
  );
  expect([result.outliers, all.unreliable, all.pointwise.elpd[4] < -10]).toEqual([[4], [], true]);
  expect(rest.pointwise.elpd).toEqual(all.pointwise.elpd.filter((_, i) => i !== 4));
  const other = loo(logLikelihoodEiv(result, data, { without: [5] }));
  expect(() => compareLoo({ rest, other })).toThrow("different observations");
});

test("rows that follow each other cost no more parameters than the line has", async () => {
  const rng = createRng(4);
  const series = (sd, last = 0) =>
    Array.from({ length: 300 }, () => sd * (last = 0.9 * last + 0.44 * rng.normal()));
  const t = series(1);
  const [x, y] = [0, 1].map(() => series(0.2).map((error, i) => t[i] + error));
  const result = await fit({ x, y }, options);
  const { pLoo } = loo(logLikelihoodEiv(result, { x, y }));
  expect([result.groupSummaries[0].weight < 0.3, pLoo > 1.5, pLoo < 5]).toEqual([true, true, true]);
});

test("items, and rows with errors of their own, each have their own sd", async () => {
  const rng = createRng(5);
  const t = Array.from({ length: 200 }, () => 5 * rng.normal());
  const item = t.flatMap((_, i) => new Array(i % 2 ? 9 : 1).fill(i));
  const sds = t.map((_, i) => (i % 2 ? 0.1 : 0.3));
  const cases = [
    [{ x: item.map((i) => t[i]), y: item.map((i) => t[i] + 0.3 * rng.normal()), item }, {}],
    [{ x: t, y: t.map((value, i) => value + sds[i] * rng.normal()) }, { errors: { y: sds } }],
  ];
  for (const [data, more] of cases) {
    const { pointwise } = loo(
      logLikelihoodEiv(await fit(data, { ...brief, ...more, scatter: "y" }), data),
    );
    expect(pointwise.elpd).toHaveLength(200);
    // A normal log density has the mean -log sd - 1.419, and here a standard error of 0.07.
    for (const half of [0, 1]) {
      const total = pointwise.elpd.reduce((sum, value, i) => sum + (i % 2 === half ? value : 0), 0);
      expect(Math.abs(total / 100 + Math.log(sds[half]) + 1.419)).toBeLessThan(0.22);
    }
  }
});
