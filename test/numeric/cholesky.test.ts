import fc from "fast-check";
import {
  cholesky,
  multiplyLower,
  multiplyLowerTransposed,
  solveLower,
  solveLowerTransposed,
} from "../../src/numeric/cholesky";

const factor = Float64Array.of(2, 0, 0, 1, 3, 0, -4, 5, 0.5);

test("factors a matrix from its lower triangle", () => {
  const matrix = Float64Array.of(4, NaN, NaN, 2, 10, NaN, -8, 11, 41.25);
  expect(cholesky(matrix, 3)).toBe(true);
  expect(matrix).toEqual(factor);
});

test.each([[[1, 2, 2, 1]], [[1, 1, 1, 1]], [[NaN, 0, 0, 1]], [[1, 0, 0, Infinity]]])(
  "refuses %j",
  (matrix) => expect(cholesky(Float64Array.from(matrix), 2)).toBe(false),
);

test("multiplies in place, and solving undoes it", () => {
  const entry = fc.integer({ min: -99, max: 99 });
  const property = fc.property(entry, entry, entry, (a, b, c) => {
    const values = (vector) => Array.from(vector, (value) => value + 0);
    const vector = Float64Array.of(a, b, c);
    multiplyLower(factor, 3, vector, vector);
    expect(values(vector)).toEqual([2 * a, a + 3 * b, -4 * a + 5 * b + c / 2]);
    solveLower(factor, 3, vector);
    multiplyLowerTransposed(factor, 3, vector, vector);
    expect(values(vector)).toEqual([2 * a + b - 4 * c, 3 * b + 5 * c, c / 2]);
    solveLowerTransposed(factor, 3, vector);
    expect(values(vector)).toEqual([a, b, c]);
  });
  fc.assert(property, { seed: 1 });
});
