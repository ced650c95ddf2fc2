import { compareLoo, loo } from "../../src/diagnostics";
import { smoothTail, tailLengthOf } from "../../src/diagnostics/pareto";
import { normalLogPdf } from "../../src/numeric/normal";
import { createRng } from "../../src/random/rng";
import reference from "../fixtures/loo.json";
import { expectClose } from "./support";

beforeAll(() => jest.spyOn(console, "warn").mockImplementation(() => {}));

const { normal, studentT } = reference.models;

test.each(Object.entries(reference.models))("%s matches R", (_, { logLik, expected }) => {
  const { elpd, se, pLoo, pointwise } = loo(logLik);
  expectClose([elpd, se, pLoo], [expected.elpd_loo, expected.se_elpd_loo, expected.p_loo]);
  expectClose(pointwise.elpd, expected.pointwise.elpd_loo);
  expectClose(pointwise.pLoo, expected.pointwise.p_loo);
  expectClose(pointwise.paretoK, expected.pointwise.pareto_k);
});

test("the outlier is unreliable under the normal model alone", () => {
  expect(loo(normal.logLik).unreliable).toEqual([reference.outlierIndex]);
  expect(loo(studentT.logLik).unreliable).toEqual([]);
});

test("the comparison matches R", () => {
  const rows = compareLoo({ normal: loo(normal.logLik), studentT: loo(studentT.logLik) });
  expect(rows.map((row) => [row.name, row.unreliable])).toEqual([
    ["studentT", 0],
    ["normal", 1],
  ]);
  expectClose(
    rows.map((row) => [row.elpdDiff, row.seDiff]),
    reference.compare.map((row) => [row.elpd_diff, row.se_diff]),
  );
});

test("it agrees with exact leave-one-out for a normal mean", () => {
  const rng = createRng(1);
  const y = Array.from({ length: 20 }, () => rng.normal());
  const [n, sum] = [y.length, y.reduce((a, b) => a + b)];
  const logLik = Array.from({ length: 4000 }, () => {
    const mean = sum / n + rng.normal() / Math.sqrt(n);
    return y.map((value) => normalLogPdf(value - mean));
  });
  const sd = Math.sqrt(n / (n - 1));
  const exact = y.map(
    (value) => normalLogPdf((value - (sum - value) / (n - 1)) / sd) - Math.log(sd),
  );
  // A weight's relative sd is about |y| / sqrt(n), so 0.03 is some four Monte Carlo errors.
  expectClose(loo(logLik).pointwise.elpd, exact, 0, 0.03);
});

test("log likelihoods far from 0, and a view of observation by draw, change nothing else", () => {
  const [draws, size] = [normal.logLik.length, normal.logLik[0].length];
  const data = Float64Array.from({ length: draws * size }, (_, i) => {
    return normal.logLik[i % draws][Math.floor(i / draws)] - 1e4;
  });
  const result = loo({ data, shape: [draws, size], stride: [1, draws], offset: 0 });
  expectClose(result.elpd + size * 1e4, normal.expected.elpd_loo, 1e-8);
  expectClose(result.pointwise.paretoK, normal.expected.pointwise.pareto_k, 1e-6);
});

test("a constant term is exact, and weights that cannot be smoothed are flagged", () => {
  const result = loo(Array.from({ length: 100 }, (_, i) => [-2, -1000 * i]));
  expect([...result.pointwise.paretoK]).toEqual([NaN, Infinity]);
  expectClose(result.pointwise.elpd, [-2, -99_000 + Math.log(100)]);
  expect(result.unreliable).toEqual([1]);
  expect(loo([[-1], [-2], [-3]]).unreliable).toEqual([0]);
});

test("a tail of equal weights is not smoothed, as in R's loo 2.9.0", () => {
  const tied = (count) =>
    loo(Array.from({ length: 100 }, (_, i) => [i < count ? -30 : -1 - i / 100]));
  expectClose(tied(20).elpd, -28.391, 0, 1e-3);
  expect([20, 40].map((count) => tied(count).pointwise.paretoK[0])).toEqual([Infinity, Infinity]);
});

test("bad input is named", () => {
  expect(() =>
    loo([
      [0, 0],
      [0, NaN],
    ]),
  ).toThrow("logLik[1][1] must be a finite number, but is NaN");
  expect(() => loo([[0, 0], [0]])).toThrow("logLik[1] has 1 observations");
  expect(() => loo([0, 0])).toThrow("logLik[0] must be an array");
  expect(() => loo([])).toThrow("at least 2 draws");
  const [a, b] = [loo(normal.logLik), loo(normal.logLik.map((row) => row.slice(1)))];
  expect(() => compareLoo({ a, b })).toThrow("the same data");
  expect(() => compareLoo({ a, b: normal.logLik })).toThrow("models.b must be a result of loo");
  expect(() => compareLoo([a, a])).toThrow("models must be an object");
});

test("the quick sums and the partial sort agree with plain ones, for any spread, ties and order", () => {
  const rng = createRng(2);
  for (let run = 0; run < 150; run++) {
    const draws = [30, 101, 403, 1000][run % 4];
    const spread = 10 ** (run % 7) / 1000;
    const draw = [() => rng.normal(), () => -(rng.normal() ** 2), () => rng.integer(200) / 50][
      run % 3
    ];
    const values = Array.from({ length: draws }, () => spread * draw());
    // The draws from which the tail's threshold is guessed may all be the lowest.
    if (run % 5 === 0) for (let i = 0; i < draws; i += 16) values[i] -= 9 * spread;

    const sorted = values.toSorted((a, b) => a - b);
    const raw = sorted.map((value) => Math.exp(sorted[0] - value));
    const tail = Float64Array.from(raw.slice(0, tailLengthOf(draws))).reverse();
    const k = smoothTail(tail, raw[tail.length]);
    const logWeights = sorted.map((value, i) =>
      i < tail.length && k < Infinity ? Math.log(tail.at(-1 - i)) : sorted[0] - value,
    );
    const logSum = (logs, most = Math.max(...logs)) =>
      most + Math.log(logs.reduce((sum, x) => sum + Math.exp(x - most), 0));
    const elpd = logSum(logWeights.map((weight, i) => weight + sorted[i])) - logSum(logWeights);
    const { pointwise } = loo(values.map((value) => [value]));
    expectClose(
      [...pointwise.elpd, ...pointwise.pLoo],
      [elpd, logSum(sorted) - Math.log(draws) - elpd],
      1e-9,
      1e-11,
    );
  }
});
