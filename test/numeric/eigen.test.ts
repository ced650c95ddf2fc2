import fc from "fast-check";
import { eigenvalueSteps, symmetricEigen } from "../../src/numeric/eigen";
import { finish } from "../../src/numeric/steps";
import { dot } from "../../src/numeric/vectors";

const matrixOf = (size, entry) =>
  Float64Array.from({ length: size * size }, (_, at) => entry(Math.floor(at / size), at % size));

test.each([1, 2, 7, 60])("min(i, j) of size %d has its known eigenvalues and vectors", (size) => {
  // The upper triangle is never read.
  const walk = () => matrixOf(size, (i, j) => (j <= i ? j + 1 : NaN));
  const values = finish(eigenvalueSteps(walk(), size)).sort().reverse();
  symmetricEigen(walk(), size).forEach(({ value, vector }, k) => {
    const angle = ((2 * k + 1) * Math.PI) / (2 * size + 1);
    const wave = vector.map((_, i) => Math.sin((i + 1) * angle));
    expect(value * (2 - 2 * Math.cos(angle))).toBeCloseTo(1, 10);
    expect(values[k] * (2 - 2 * Math.cos(angle))).toBeCloseTo(1, 10);
    expect(Math.abs(dot(vector, wave)) / Math.sqrt(dot(wave, wave))).toBeCloseTo(1, 10);
  });
});

test("orthonormal vectors rebuild any matrix, with its zeros, ties and extreme scale", () => {
  const entries = fc.array(fc.constantFrom(0, 0, 0, 1, 1, -2, 1e-9), {
    minLength: 64,
    maxLength: 64,
  });
  const units = fc.constantFrom(1e-140, 1, 1e140);
  const property = fc.property(
    fc.integer({ min: 1, max: 8 }),
    entries,
    units,
    (size, list, unit) => {
      const entry = (i, j) => list[8 * Math.max(i, j) + Math.min(i, j)];
      const pairs = symmetricEigen(
        matrixOf(size, (i, j) => unit * entry(i, j)),
        size,
      );
      const errors = matrixOf(size, (i, j) => {
        const rebuilt = pairs.reduce(
          (sum, { value, vector }) => sum + value * vector[i] * vector[j],
          0,
        );
        const overlap = dot(pairs[i].vector, pairs[j].vector);
        return Math.abs(rebuilt / unit - entry(i, j)) + Math.abs(overlap - +(i === j));
      });
      expect(Math.max(...errors)).toBeLessThan(1e-13);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([NaN, Infinity])("ends on a matrix that holds %d", (bad) => {
  const pairs = symmetricEigen(Float64Array.of(1, 0, 0, 2, 1, 0, bad, 3, 1), 3);
  expect(pairs.every(({ value }) => Number.isFinite(value))).toBe(false);
});
