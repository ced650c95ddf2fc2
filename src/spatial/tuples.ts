import { type ArrayView, isArrayView, readList, readNumbers, readRows } from "../input/arrays";
import type { Vector } from "../input/arrays";
import { InputError } from "../input/errors";
import type { Check } from "../input/options";

/** Short rows of numbers, such as edges: a list of rows, a view of rows, or one row after another. */
export type Tuples = ArrayLike<Vector> | ArrayLike<number> | ArrayView;

/** The check of rows of `width` finite numbers. It gives one row after another. */
export function rowsOfWidth(width: number): Check<Tuples, Float64Array> {
  return (name, value) => readTuples(name, value, width);
}

function readTuples(name: string, value: Tuples, width: number): Float64Array {
  const isFlat = isArrayView(value)
    ? value.shape.length === 1
    : typeof readList<unknown>(name, value)[0] !== "object";
  if (isFlat) {
    const flat = readNumbers(name, value as Vector);
    if (flat.length % width === 0) return flat;
    throw new InputError(`${name} has ${flat.length} numbers, which is no multiple of ${width}`);
  }
  const rows = readRows(name, value as ArrayLike<Vector>);
  const flat = new Float64Array(rows.length * width);
  rows.forEach((row, i) => {
    const numbers = readNumbers(`${name}[${i}]`, row);
    if (numbers.length !== width) {
      throw new InputError(`${name}[${i}] must have ${width} numbers, but has ${numbers.length}`);
    }
    flat.set(numbers, i * width);
  });
  return flat;
}

/** Rows of `width`, one after another, as indices. They must be whole numbers below `count`. */
export function toIndices(
  name: string,
  flat: Float64Array,
  width: number,
  count: number,
): Int32Array {
  const at = flat.findIndex((index) => !(Number.isInteger(index) && index >= 0 && index < count));
  if (at < 0) return Int32Array.from(flat);
  throw new InputError(
    `${name}[${Math.floor(at / width)}][${at % width}] must be a whole number from 0 to ` +
      `${count - 1}, but is ${flat[at]}`,
  );
}
