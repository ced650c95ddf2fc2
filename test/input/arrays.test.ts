import fc from "fast-check";
import ndarray from "ndarray";
import { flattenView, readNumbers, readRows } from "../../src/input/arrays";

test("a view with any strides and offset reads as ndarray reads it", () => {
  const step = fc.constantFrom(1, 2, -1, -2);
  const axes = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  fc.assert(
    fc.property(fc.tuple(step, step, step), axes, fc.nat(1), (steps, order, skip) => {
      const data = Float32Array.from({ length: 60 }, (_, i) => i);
      const view = ndarray(data, [3, 4, 5])
        .lo(skip, 0, 0)
        .step(...steps)
        .transpose(...order);
      const [a, b, c] = view.shape;
      const expected = Array.from({ length: a * b * c }, (_, i) =>
        view.get(i % a, Math.floor(i / a) % b, Math.floor(i / (a * b))),
      );
      expect(Array.from(flattenView("view", view))).toEqual(expected);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("rows of a matrix view are its slices along the first axis", () => {
  const rows = readRows("m", ndarray([1, 2, 3, 4, 5, 6], [2, 3]).transpose(1, 0));
  expect(rows.map((row) => [...readNumbers("row", row)])).toEqual([
    [1, 4],
    [2, 5],
    [3, 6],
  ]);
});

test("missing values become NaN only where they are allowed", () => {
  const values = [1, null, undefined, NaN];
  expect([...readNumbers("x", values, { missing: true })]).toEqual([1, NaN, NaN, NaN]);
  expect(() => readNumbers("x", values)).toThrow("x[1] must be a finite number, but is null");
});

test.each([
  [[1, Infinity], "x[1] must be a finite number, but is Infinity"],
  [["2"], 'x[0] must be a finite number, but is "2"'],
  ["123", 'x must be an array, but is "123"'],
  [undefined, "x must be an array, but is undefined"],
  [ndarray([1, 2, 3, 4], [2, 2]), "x must have one dimension, but has shape 2 x 2"],
  [{ data: [1, 2], shape: [3], stride: [1], offset: 0 }, "x spans indices 0 to 2"],
  [{ data: [1, 2], shape: [2], stride: [-1], offset: 0 }, "x spans indices -1 to 0"],
])("%j is refused", (value, message) => {
  expect(() => readNumbers("x", value, { missing: true })).toThrow(message);
});
