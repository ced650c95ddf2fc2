import { checkInteger, isList } from "./check";
import { hasStrides, InputError, show } from "./errors";

/** Anything shaped like an `ndarray`: element (i, j) is `data[offset + i stride[0] + j stride[1]]`. */
export interface ArrayView<T = number> {
  readonly data: ArrayLike<T>;
  readonly shape: readonly number[];
  readonly stride: readonly number[];
  readonly offset: number;
}

/** A list of values: an array, a typed array, or an ndarray-shaped view. */
export type Vector<T = number> = ArrayLike<T> | ArrayView<T>;

/** Whether `value` is shaped like an `ndarray`. */
export function isArrayView<T = number>(value: unknown): value is ArrayView<T> {
  return typeof value === "object" && !!value && "shape" in value && "stride" in value;
}

/** Checks that every element of a view lies inside its data, and returns how many there are. */
export function checkView(name: string, view: ArrayView<unknown>): number {
  const { data, shape, stride, offset } = view;
  const valid =
    [data, shape, stride].every(isList) &&
    shape.length === stride.length &&
    [offset, ...shape, ...stride].every(Number.isInteger) &&
    shape.every((extent) => extent >= 0);
  if (!valid) {
    throw new InputError(
      `${name} must have an array as data, and whole numbers as shape, stride and offset`,
    );
  }
  let size = 1;
  let [lowest, highest] = [offset, offset];
  shape.forEach((extent, axis) => {
    size *= extent;
    if (stride[axis] < 0) lowest += (extent - 1) * stride[axis];
    else highest += (extent - 1) * stride[axis];
  });
  if (size > 0 && (lowest < 0 || highest >= data.length)) {
    throw new InputError(
      `${name} spans indices ${lowest} to ${highest} of data whose length is ${data.length}`,
    );
  }
  return size;
}

/** The elements of a view of any dimension, first axis fastest. May share the view's memory. */
export function flattenView<T>(name: string, view: ArrayView<T>): ArrayLike<T> {
  const size = checkView(name, view);
  const { data, shape, stride, offset } = view;
  let packed = 1;
  const isPacked = shape.every((extent, axis) => {
    const inOrder = extent === 1 || stride[axis] === packed;
    packed *= extent;
    return inOrder;
  });
  if (isPacked && ArrayBuffer.isView(data)) {
    const typed = data as unknown as { subarray(start: number, end: number): ArrayLike<T> };
    return typed.subarray(offset, offset + size);
  }
  const values = new Array<T>(size);
  const index = shape.map(() => 0);
  for (let i = 0, at = offset; i < size; i++) {
    values[i] = data[at];
    for (let axis = 0; axis < shape.length; axis++) {
      at += stride[axis];
      if (++index[axis] < shape[axis]) break;
      at -= stride[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return values;
}

/** The elements of a list or a one-dimensional view. May be the caller's own array: never write. */
export function readList<T>(name: string, value: Vector<T>): ArrayLike<T> {
  if (isArrayView<T>(value)) {
    const size = checkView(name, value);
    const { data, shape, stride, offset } = value;
    const steps = stride.filter((_, axis) => shape[axis] > 1);
    if (steps.length > 1) {
      throw new InputError(`${name} must have one dimension, but has shape ${shape.join(" x ")}`);
    }
    const [step = 1] = steps;
    const values = new Array<T>(size);
    for (let i = 0; i < size; i++) values[i] = data[offset + i * step];
    return values;
  }
  if (typeof value === "object" && Number.isInteger(value?.length) && !hasStrides(value))
    return value;
  throw new InputError(`${name} must be an array, but is ${show(value)}`);
}

/** The check of a list, from that of one element. It returns a copy. */
export function listOf<T>(
  check: (name: string, element: T) => T,
): (name: string, list: Vector<T>) => T[] {
  return (name, list) =>
    Array.from(readList(name, list), (element, i) => check(`${name}[${i}]`, element));
}

/** The rows of a list of lists, or the slices of a view along its first axis. */
export function readRows<T>(name: string, value: ArrayLike<Vector<T>> | ArrayView<T>): Vector<T>[] {
  if (!isArrayView<T>(value)) return Array.from(readList(name, value));
  checkView(name, value);
  const { data, shape, stride, offset } = value;
  if (shape.length < 2) {
    throw new InputError(`${name} must have two dimensions, but has ${shape.length}`);
  }
  return Array.from({ length: shape[0] }, (_, row) => ({
    data,
    shape: shape.slice(1),
    stride: stride.slice(1),
    offset: offset + row * stride[0],
  }));
}

/** A copy of a list of finite numbers. With `missing`, NaN, null and undefined all become NaN. */
export function readNumbers(
  name: string,
  value: Vector<number | null | undefined>,
  { missing = false }: { missing?: boolean } = {},
): Float64Array {
  const list = readList(name, value);
  const numbers = new Float64Array(list.length);
  for (let i = 0; i < numbers.length; i++) {
    const item = list[i];
    if (typeof item === "number" && item - item === 0) numbers[i] = item;
    else if (missing && (item == null || Number.isNaN(item))) numbers[i] = NaN;
    else throw new InputError(`${name}[${i}] must be a finite number, but is ${show(item)}`);
  }
  return numbers;
}

/** A copy of the shape of a grid: its extent along each axis. */
export function readExtents(name: string, value: Vector): number[] {
  return Array.from(readNumbers(name, value), (extent, axis) =>
    checkInteger(`${name}[${axis}]`, extent, { min: 1 }),
  );
}
