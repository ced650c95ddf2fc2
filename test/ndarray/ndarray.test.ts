import fc from "fast-check";
import ndarray from "ndarray";
import ops from "ndarray-ops";
import { InputError } from "../../src/input/errors";
import {
  drawsToNdarray,
  mapToNdarray,
  stackImages,
  thresholdMask,
  toNdarray,
} from "../../src/ndarray/index";
import { lattice } from "../../src/spatial/lattice";

/** Every index of a shape, first axis fastest. */
const indicesOf = (shape) =>
  shape.reduce(
    (inner, extent) =>
      Array.from({ length: extent }, (_, i) => inner.map((index) => [...index, i])).flat(),
    [[]],
  );
const valuesOf = (array) => indicesOf(array.shape).map((index) => array.get(...index));
const affineAt = (x) => [
  [2, 0, 0, x],
  [0, 2, 0, 0],
  [0, 0, 3, 0],
  [0, 0, 0, 1],
];

/** A three-dimensional view, cropped, stepped, flipped and turned, of any kind of array. */
const anyView = fc
  .record({
    kind: fc.constantFrom(Float64Array, Int16Array, Array),
    start: fc.array(fc.integer({ min: 0, max: 2 }), { minLength: 3, maxLength: 3 }),
    step: fc.array(fc.constantFrom(1, 2, -1, -2), { minLength: 3, maxLength: 3 }),
    order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  })
  .map(({ kind, start, step, order }) =>
    ndarray(
      kind.from({ length: 60 }, (_, i) => (i * 37) % 61),
      [3, 4, 5],
    )
      .lo(...start)
      .step(...step)
      .transpose(...order),
  );
const plain = ({ data, shape, stride, offset }) => ({ data, shape, stride, offset });

test("any view converts, stacks and thresholds element by element, and is left unchanged", () => {
  const property = fc.property(anyView, (view) => {
    const values = valuesOf(view);
    const before = Array.from(view.data);
    expect(valuesOf(toNdarray(plain(view)))).toEqual(values);
    const stack = stackImages([plain(view), values.map((value) => value + 0.1)]);
    expect(stack.shape).toEqual([...view.shape, 2]);
    expect(Array.from(stack.data)).toEqual([...values, ...values.map((value) => value + 0.1)]);
    const mask = thresholdMask(view, { above: 10, max: 40 });
    expect(valuesOf(mask)).toEqual(values.map((value) => Number(value > 10 && value <= 40)));
    expect(Array.from(view.data)).toEqual(before);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

describe("toNdarray", () => {
  test("shares a typed array, with the first axis fastest", () => {
    const data = Float32Array.of(1, 2, 3, 4, 5, 6);
    const array = toNdarray(data, { shape: [2, 3] });
    expect([array.get(1, 0), array.get(0, 1), ops.sum(array)]).toEqual([2, 3, 21]);
    expect(array.data).toBe(data);
  });

  test("shapes a strided list, and adds or drops axes of length 1", () => {
    const reversed = ndarray(Float64Array.of(4, 0, 3, 0, 2, 0, 1)).step(-2);
    const square = toNdarray(reversed, { shape: [2, 1, 2] });
    expect(valuesOf(square)).toEqual([1, 2, 3, 4]);
    expect(valuesOf(toNdarray(square, { shape: [1, 2, 2] }))).toEqual([1, 2, 3, 4]);
  });

  test("reads null as NaN", () => {
    expect(valuesOf(toNdarray([1, null, Infinity]))).toEqual([1, NaN, Infinity]);
  });
});

test("a map fills its space's grid, with the space's affine", () => {
  const image = {
    ...plain(toNdarray([5, 0, 0, 7, 9, 0], { shape: [2, 3, 1] })),
    affine: affineAt(-4),
  };
  const space = lattice({ shape: [2, 3, 1], mask: thresholdMask(image, { above: 0 }) });
  const map = mapToNdarray(space, [10, 20, 30]);
  expect(valuesOf(map)).toEqual([10, NaN, NaN, 20, 30, NaN]);
  expect(map.get(0, 2, 0)).toBe(30);
  expect(map.affine).toEqual(affineAt(-4));
});

describe("drawsToNdarray", () => {
  const chainsOf = (element) =>
    [0, 1].map((chain) =>
      Float64Array.from([0, 1, 2], (draw) => 100 * element + 10 * chain + draw),
    );

  test("a scalar is [chain, draw]", () => {
    const array = drawsToNdarray(chainsOf(0));
    expect(array.shape).toEqual([2, 3]);
    expect(valuesOf(array)).toEqual([0, 10, 1, 11, 2, 12]);
    expect(valuesOf(drawsToNdarray(array.step(-1, 1)))).toEqual([10, 0, 11, 1, 12, 2]);
  });

  test("elements come last, outermost first", () => {
    const vector = (row) => [0, 1, 2, 3].map((column) => chainsOf(10 * row + column));
    expect(drawsToNdarray(vector(0)).shape).toEqual([2, 3, 4]);
    const matrix = drawsToNdarray([0, 1, 2, 3, 4].map(vector));
    expect(matrix.shape).toEqual([2, 3, 5, 4]);
    expect(valuesOf(matrix)).toEqual(
      indicesOf(matrix.shape).map(
        ([chain, draw, row, column]) => 1000 * row + 100 * column + 10 * chain + draw,
      ),
    );
  });
});

describe("stackImages", () => {
  test("uses single precision only where that loses nothing", () => {
    expect(stackImages([Float32Array.of(0.1), Int16Array.of(3)]).dtype).toBe("float32");
    expect(stackImages([Float32Array.of(0.1), Int32Array.of(2 ** 24 + 1)]).get(0, 1)).toBe(
      2 ** 24 + 1,
    );
  });

  test("keeps the images' affine, allows it rounding, and names one that differs", () => {
    const placed = (x) => ({ ...plain(toNdarray([1, 2])), affine: affineAt(x) });
    expect(stackImages([[1, 2], placed(90), placed(90.00001)]).affine).toEqual(affineAt(90));
    expect(() => stackImages([[1, 2], placed(90), placed(91)])).toThrow(
      "images[2] has another affine than images[1]",
    );
  });
});

describe("thresholdMask", () => {
  test.each([
    [{ above: 2 }, [0, 0, 1, 0]],
    [{ min: 2 }, [0, 1, 1, 0]],
    [{ below: 2 }, [1, 0, 0, 0]],
    [{ max: 2 }, [1, 1, 0, 0]],
  ])("%j, with NaN outside", (limits, expected) => {
    expect(valuesOf(thresholdMask([1, 2, 3, NaN], limits))).toEqual(expected);
  });

  test.each([
    ["all", [1, 0, 0, 0, 0, 0]],
    ["any", [1, 1, 1, 1, 0, 0]],
    ["mean", [1, 1, 0, 1, 0, 0]],
  ])("over subjects: %s", (subjects, expected) => {
    const stack = stackImages(
      [
        [2, 3, 1.5, 1.5, 0, NaN],
        [2, 0, 0, NaN, 0, NaN],
      ],
      { shape: [2, 3] },
    );
    const mask = thresholdMask(stack, { above: 1, subjects });
    expect(mask.shape).toEqual([2, 3]);
    expect(valuesOf(mask)).toEqual(expected);
  });
});

const huge = { data: new Uint8Array(1), shape: [2 ** 16, 2 ** 16], stride: [0, 0], offset: 0 };

test.each([
  [() => toNdarray([1, "2"]), 'values[1] must be a number, but is "2"'],
  [() => toNdarray(BigInt64Array.of(1n)), "values[0] must be a number"],
  [() => toNdarray([1, 2, 3], { shape: [2, 2] }), "values must have shape 2 x 2, but has 3"],
  [() => toNdarray({ data: [1], shape: [2], stride: [1], offset: 0 }), "spans indices 0 to 1"],
  [() => toNdarray([1], { size: 1 }), 'unknown key "size"'],
  [() => mapToNdarray(lattice({ shape: [2] }), [1]), "map has 1 values"],
  [() => drawsToNdarray(Float64Array.of(1, 2)), "an array for each chain"],
  [() => drawsToNdarray({ slope: [[1]] }), "draws must be an array"],
  [() => drawsToNdarray([[1, 2], [1]]), "draws[1] has length 1, but draws[0] has 2"],
  [() => drawsToNdarray([[[1]], [1]]), "draws[1][0] must be an array"],
  [() => stackImages([]), "images is empty"],
  [() => stackImages(3), "images must be an array, but is 3"],
  [() => stackImages([huge, huge]), "and a stack at most"],
  [
    () =>
      stackImages(
        [
          [2, 3],
          [3, 2],
        ].map((shape) => ndarray(new Float64Array(6), shape)),
      ),
    "images[1] must have shape 2 x 3, but has 3 x 2",
  ],
  [() => thresholdMask([1], {}), "needs one of above, below, min, max"],
  [() => thresholdMask([1], { above: NaN }), "above must be a finite number"],
  [() => thresholdMask([1], { above: 0, subjects: "all" }), "a last axis of subjects"],
])("bad input %#", (make, message) => {
  expect(make).toThrow(InputError);
  expect(make).toThrow(message);
});
