import fc from "fast-check";
import { columnsOf, fitLine, LeastSquares, rotateInto } from "../../src/numeric/least-squares";
import { extendBasis, orthonormalize } from "../../src/numeric/orthogonalize";
import { RobustCovariance, robustLineVariances } from "../../src/numeric/robust-covariance";
import { dot } from "../../src/numeric/vectors";

const vector = (n, entry) => Float64Array.from({ length: n }, (_, i) => entry(i));
const noise = (n, key) => vector(n, (i) => Math.sin((i + 1) ** 2 * (key + 0.7)));
const ones = (n) => vector(n, () => 1);
const close = (values, digits = 10) => Array.from(values, (v: number) => expect.closeTo(v, digits));
const forKeys = (check) =>
  fc.assert(fc.property(fc.integer({ min: 1, max: 999 }), check), { seed: 1, numRuns: 20 });

describe("orthogonalisation", () => {
  test("stays orthogonal on nearly parallel vectors, and drops dependent ones", () => {
    const vectors = [1, 2, 3].map((key) => noise(9, key).map((value) => 1 + 1e-5 * value));
    const sum = vectors[0].map((value, i) => value + vectors[1][i]);
    const basis = orthonormalize([...vectors, sum, new Float64Array(9)]);
    const products = basis.flatMap((a) => basis.map((b) => dot(a, b)));
    expect(products).toEqual(close([1, 0, 0, 0, 1, 0, 0, 0, 1], 14));
  });

  test("judges a vector against its own length, or a given one", () => {
    expect(extendBasis([], Float64Array.of(3e-12, 4e-12))).toBeCloseTo(5e-12, 20);
    expect(extendBasis([], Float64Array.of(3e-12, 4e-12), 1)).toBe(0);
  });
});

describe("least squares", () => {
  test("fits a line that was worked by hand", () => {
    const fit = new LeastSquares(columnsOf(Float64Array.of(1, 0, 1, 1, 1, 2, 1, 3), 2));
    expect([...fit.coefficients([1, 3, 2, 6])]).toEqual(close([0.9, 1.4]));
    expect([...fit.residuals([1, 3, 2, 6])]).toEqual(close([0.1, 0.7, -1.7, 0.9]));
    expect([...fit.leverage()]).toEqual(close([0.7, 0.3, 0.3, 0.7]));
    expect([...fit.estimator([0, 1])!]).toEqual(close([-0.3, -0.1, 0.1, 0.3]));
  });

  test("takes a weight of 2 as a repeat, and of 0 as an absence", () => {
    const weighted = new LeastSquares([ones(4), [0, 1, NaN, 3]], [1, 2, 0, 1]);
    const repeated = new LeastSquares([ones(4), [0, 1, 1, 3]]);
    expect([...weighted.coefficients([1, 3, NaN, 6])]).toEqual(
      close(repeated.coefficients([1, 3, 3, 6])),
    );
  });

  test("estimates only what dependent columns determine", () => {
    const fit = new LeastSquares([ones(4), [1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]]);
    expect(fit.dependent).toEqual([2]);
    expect([...fit.coefficients([1, 2, 5, 6])]).toEqual(close([5, -4, 0, 1]));
    expect([...fit.estimator([0, -1, 1, 0])!]).toEqual(close([-0.5, -0.5, 0.5, 0.5]));
    expect(fit.estimator([0, 1, 0, 0])).toBeUndefined();
  });

  test("gives one answer from columns, from rows and from a line", () =>
    forKeys((key) => {
      const [x, y, weights] = [
        noise(12, key),
        noise(12, key + 1),
        noise(12, key + 2).map(Math.exp),
      ];
      const fit = new LeastSquares([ones(12), x], weights);
      const [[height, slope], residuals] = [fit.coefficients(y), fit.residuals(y)];
      const expected = close([height, slope, dot(residuals, residuals)]);
      const line = fitLine({ x, y, weights, intercept: true });
      expect([line.centreY - line.slope * line.centreX, line.slope, line.rss]).toEqual(expected);
      const r = new Float64Array(9);
      weights.forEach((w, i) => {
        const row = Float64Array.of(1, x[i], y[i]).map((value) => value * Math.sqrt(w));
        rotateInto(r, row);
      });
      expect([(r[2] - (r[1] * r[5]) / r[4]) / r[0], r[5] / r[4], r[8] ** 2]).toEqual(expected);
    }));

  test("keeps the digits of a line far from the origin, and fits one through it", () => {
    const [x, y] = [[0, 1, 2, 3].map((v) => v + 1e12), [1, 3, 2, 6].map((v) => v - 1e12)];
    const far = fitLine({ x, y, intercept: true });
    expect([far.slope, far.sxx, far.rss]).toEqual(close([1.4, 5, 4.2]));
    const through = fitLine({ x: [1, 2], y: [1, 7], intercept: false });
    expect([through.slope, through.sxx, through.rss, through.weight]).toEqual(close([3, 5, 5, 2]));
  });
});

describe("robust covariance", () => {
  /** How far leaving out each block moves a contrast, by fitting again. */
  const moves = (columns, y, blocks, contrast, weights = ones(y.length)) => {
    const estimate = (w) => dot(new LeastSquares(columns, w).coefficients(y), contrast);
    const without = (rows) => weights.map((w, i) => (rows.includes(i) ? 0 : w));
    return Float64Array.from(blocks, (rows) => estimate(without(rows)) - estimate(weights));
  };
  const singles = Array.from({ length: 12 }, (_, i) => [i]);
  const unit = (size, k) => vector(size, (i) => Number(i === k));

  test.each([
    ["row", undefined],
    ["block", [[0, 5], [1], [2, 3, 4, 6, 7], [8, 9, 10], [11]]],
  ])("is the jackknife's by %s", (_, blocks) =>
    forKeys((key) => {
      const [columns, y] = [[ones(12), noise(12, key), noise(12, key + 1)], noise(12, key + 2)];
      const fit = new LeastSquares(columns);
      const contrasts = [unit(3, 1), Float64Array.of(1, 0, -2)];
      const estimators = contrasts.map((contrast) => fit.estimator(contrast)!);
      const robust = new RobustCovariance(fit, estimators, blocks);
      const [a, b] = contrasts.map((contrast) => moves(columns, y, blocks ?? singles, contrast));
      expect(robust.variance(fit.residuals(y))).toBeCloseTo(dot(a, a), 9);
      expect(robust.covariance(fit.residuals(y), 0, 1)).toBeCloseTo(dot(a, b), 9);
    }),
  );

  test("allows blocks with coefficients of their own, whose variances have no bound", () => {
    const blocks = [0, 3, 6, 9].map((i) => [i, i + 1, i + 2]);
    const own = blocks.map((rows) => vector(12, (i) => Number(rows.includes(i))));
    const [columns, y] = [[noise(12, 1), ...own], noise(12, 2)];
    const fit = new LeastSquares(columns);
    const estimators = [0, 1].map((k) => fit.estimator(unit(5, k))!);
    const robust = new RobustCovariance(fit, estimators, blocks);
    const expected = moves(columns, y, blocks, unit(5, 0));
    expect(robust.variance(fit.residuals(y), 0)).toBeCloseTo(dot(expected, expected), 10);
    expect(robust.variance(fit.residuals(y), 1)).toBe(Infinity);
  });

  test("has no bound if one row sets the estimate", () => {
    const data = { x: [0, 0, 0, 1], y: [1, 2, 4, 8], intercept: true };
    const fit = new LeastSquares([ones(4), data.x]);
    const robust = new RobustCovariance(fit, [fit.estimator([0, 1])!, fit.estimator([1, 0])!]);
    expect(robust.unbounded).toEqual([true, false]);
    expect(robustLineVariances(data, fitLine(data)).slope).toBe(Infinity);
  });

  test("of a weighted line is the jackknife's", () =>
    forKeys((key) => {
      const [x, y, weights] = [
        noise(12, key),
        noise(12, key + 1),
        noise(12, key + 2).map(Math.exp),
      ];
      const data = { x, y, weights, intercept: true };
      const line = fitLine(data);
      const [slope, centre] = [unit(2, 1), Float64Array.of(1, line.centreX)]
        .map((contrast) => moves([ones(12), x], y, singles, contrast, weights))
        .map((moved) => expect.closeTo(dot(moved, moved), 10));
      expect(robustLineVariances(data, line)).toEqual({ slope, centre });
    }));
});
