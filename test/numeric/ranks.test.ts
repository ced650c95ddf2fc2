import fc from "fast-check";
import { normalCdf } from "../../src/numeric/normal";
import { Ranks } from "../../src/numeric/ranks";
import { ShortSort } from "../../src/numeric/short-sort";
import { naturalSpline } from "../../src/numeric/spline";
import { LeastSquares } from "../../src/numeric/least-squares";

test("a short sort orders any values, however crowded or large", () => {
  const sorter = new ShortSort(120);
  const value = fc.oneof(
    fc.integer({ min: 0, max: 3 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.float({ min: -1, max: 1, noNaN: true }),
  );
  const property = fc.property(fc.array(value, { maxLength: 120, size: "max" }), (list) => {
    const order = sorter.sort(Float64Array.from(list), list.length).subarray(0, list.length);
    expect(new Set(order).size).toBe(list.length);
    expect(Array.from(order, (i) => list[i] + 0)).toEqual(
      list.map((x) => x + 0).sort((a, b) => a - b),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("normal scores skip missing values, and ties share theirs", () => {
  const values = Float64Array.of(7, NaN, -2, 3, 3, 3, 100);
  const ranks = new Ranks(7);
  expect(ranks.tiedShare(values)).toBe(3 / 15);
  ranks.toNormalScores(values);
  const rankOf = (score) => normalCdf(score) * 6.25 + 3 / 8;
  expect([0, 2, 6].map((i) => rankOf(values[i]))).toEqual(
    [5, 1, 6].map((rank) => expect.closeTo(rank, 9)),
  );
  expect([values[1], values[4], values[5]]).toEqual([NaN, values[3], values[3]]);
  // The scores of ranks 3 and 4 cancel, which leaves a third of that of rank 2.
  expect(values[3]).toBeCloseTo(-values[0] / 3, 12);
});

test("a natural spline spans the cubics that are straight at the ends, with knots at the quartiles", () => {
  const x = Float64Array.from({ length: 41 }, (_, i) => 2000 + i);
  // Its second derivative is a tent from the first quartile to the third.
  const cube = (at, knot) => Math.max(0, at - knot) ** 3;
  const curve = x.map((at) => cube(at, 2010) - 2 * cube(at, 2020) + cube(at, 2030));
  const fit = new LeastSquares([x.map(() => 1), x, ...naturalSpline(x)]);
  expect(fit.basis).toHaveLength(5);
  expect(Math.max(...fit.residuals(curve).map(Math.abs))).toBeLessThan(1e-6);
  expect(Math.max(...fit.residuals(x.map((at) => (at - 2000) ** 2)))).toBeGreaterThan(0.1);
  expect([2, 3, 4].map((count) => naturalSpline(x.map((at) => at % count)).length)).toEqual([
    0, 1, 2,
  ]);
});
