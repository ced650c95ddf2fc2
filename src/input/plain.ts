import { type ArrayView, flattenView, isArrayView } from "./arrays";
import { isList } from "./check";

/** Whether an object came from a literal, in this realm or another, and not from a class. */
export function isLiteral(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether `value` can reach a worker or a file unchanged: it holds no function and no class. */
export function isPlain(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === "function" || typeof value === "symbol") return false;
  if (typeof value !== "object" || value === null) return true;
  if (ArrayBuffer.isView(value) || seen.has(value)) return true;
  seen.add(value);
  if (!Array.isArray(value) && !isLiteral(value)) return false;
  return Object.values(value).every((item) => isPlain(item, seen));
}

/**
 * A deep copy of data: literals, arrays, typed arrays and views. Whatever has behaviour, such as a
 * function or an object with methods, is kept as it is. Unlike `structuredClone`, it needs nothing
 * of the host, and what it makes is of this realm.
 */
export function copyOf<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value) as T;
  if (ArrayBuffer.isView(value) && isList(value)) {
    copies.set(value, (value as unknown as Float64Array).slice());
    return copies.get(value) as T;
  }
  const isData =
    Array.isArray(value) ||
    (isArrayView(value) && isList(value.data)) ||
    (isLiteral(value) && Object.values(value).every((item) => typeof item !== "function"));
  if (!isData) return value;
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
  copies.set(value, copy);
  for (const key of Array.isArray(copy) ? copy.keys() : Object.keys(copy)) {
    copy[key] = copyOf(copy[key], copies);
  }
  return copy as T;
}

/**
 * A copy of an option with each distribution reduced to its `{ family, parameters }`, each view to
 * its own elements, and each function, or object of a class, replaced by what `standIn` returns.
 */
export function toPlain(value: unknown, standIn: () => unknown): unknown {
  if (typeof value === "function") return standIn();
  if (typeof value !== "object" || value === null) return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  if (Array.isArray(value)) return value.map((item) => toPlain(item, standIn));
  if (isArrayView(value) && isList(value.data)) return packView(value);
  if ("family" in value && "parameters" in value) {
    return { family: value.family, parameters: toPlain(value.parameters, standIn) };
  }
  if (!isLiteral(value)) return standIn();
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, toPlain(item, standIn)]));
}

function packView(view: ArrayView): ArrayView {
  const data = Array.from(flattenView("an option's ndarray", view));
  const shape = Array.from(view.shape);
  const stride = shape.map((_, axis) => shape.slice(0, axis).reduce((size, n) => size * n, 1));
  return { data, shape, stride, offset: 0 };
}

/** Whether two results of `toPlain` are equal, whatever the order of their keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) {
    return a === b || Object.is(a, b);
  }
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, item]) => isSame(item, (b as Record<string, unknown>)[key]))
  );
}
