import ndarray, { type NdArray, type TypedArray } from "ndarray";
import { sizeOf } from "../graph/node";
import {
  checkView,
  flattenView,
  isArrayView,
  readExtents,
  readList,
  type Vector,
} from "../input/arrays";
import { InputError, show } from "../input/errors";
import type { OptionTable } from "../input/options";
import { readAffine } from "../numeric/affine";

/** An `ndarray` that keeps the `affine` of the image or space that it came from, if that had one. */
export type NdImage<Data extends TypedArray = TypedArray> = NdArray<Data> & {
  affine?: number[][];
};

/** A flat list or a view of any dimension. In an ordinary array, null stands for NaN. */
export type ImageValues = Vector<number | null>;

/** An `ndarray` over `data` with the first axis fastest. (The package's default is the last.) */
export function firstAxisFastest<Data extends TypedArray>(
  data: Data,
  shape: readonly number[],
): NdArray<Data> {
  return ndarray(
    data,
    [...shape],
    shape.map((_, axis) => sizeOf(shape.slice(0, axis))),
  );
}

/** Gives `array` a copy of the affine of `source`, if that has one. */
export function withAffine<Data extends TypedArray>(
  array: NdArray<Data>,
  name: string,
  source: object,
): NdImage<Data> {
  const { affine } = source as { affine?: number[][] };
  if (affine === undefined) return array;
  return Object.assign(array, { affine: readAffine(`${name}.affine`, affine) });
}

function holdsNumbers(data: ArrayLike<unknown>): data is TypedArray {
  return ArrayBuffer.isView(data) && typeof data[0] !== "bigint";
}

/** The values as a typed array: their own if they are one, or else a checked copy. */
export function typedValues(name: string, values: ArrayLike<number | null>): TypedArray {
  if (holdsNumbers(values)) return values;
  return Float64Array.from(values, (value, i) => {
    if (typeof value === "number" || value === null) return value ?? NaN;
    throw new InputError(`${name}[${i}] must be a number, but is ${show(value)}`);
  });
}

/** The options of functions that take flat lists as images. */
export interface ShapeOptions {
  /** The shape of a flat list, whose first axis is fastest. */
  shape?: Vector;
}

export const SHAPE_OPTIONS = { shape: { check: readExtents } } satisfies OptionTable<ShapeOptions>;

/** An image as an `ndarray`, over its own memory if that is a typed array. */
export function readImage(name: string, image: ImageValues, shape?: readonly number[]): NdImage {
  const array = withAffine(asGiven(name, image), name, image);
  if (shape === undefined || shape.join() === array.shape.join()) return array;

  // A flat list takes any shape of its size. Otherwise, only axes of length 1 may come or go.
  const [given, wanted] = [array.shape, shape].map((extents) => extents.filter((n) => n !== 1));
  const fits =
    array.dimension === 1 ? array.size === sizeOf(shape) : given.join() === wanted.join();
  if (!fits) {
    throw new InputError(
      `${name} must have shape ${shape.join(" x ")}, but has ${array.shape.join(" x ")}`,
    );
  }
  const steps =
    array.dimension === 1
      ? wanted.map((_, axis) => array.stride[0] * sizeOf(wanted.slice(0, axis)))
      : array.stride.filter((_, axis) => array.shape[axis] !== 1);
  const stride = shape.map((extent) => (extent === 1 ? 1 : steps.shift()!));
  return withAffine(ndarray(array.data, [...shape], stride, array.offset), name, image);
}

function asGiven(name: string, image: ImageValues): NdArray<TypedArray> {
  if (!isArrayView<number | null>(image)) return ndarray(typedValues(name, readList(name, image)));
  checkView(name, image);
  const { data, shape, stride, offset } = image;
  if (shape.length === 0) throw new InputError(`${name} must have at least one dimension`);
  if (holdsNumbers(data)) return ndarray(data, [...shape], [...stride], offset);
  return firstAxisFastest(typedValues(name, flattenView(name, image)), shape);
}
