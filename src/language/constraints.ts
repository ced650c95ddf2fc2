import { readList, type Vector } from "../input/arrays";
import { checkInteger, checkKeys } from "../input/check";
import { InputError, show } from "../input/errors";
import type { Trace } from "./trace";
import { addSimplex } from "./transforms";
import { declareFlat } from "./variables";

const KINDS = ["real", "positive", "bounded", "ordered", "simplex"] as const;

/** Where a parameter of {@link defineDensity} lives. `Value` is `number` or `Float64Array`. */
export interface Constraint<Value extends number | Float64Array = number | Float64Array> {
  /** The function that made it, and what that was given. */
  readonly kind: (typeof KINDS)[number];
  readonly options: { size?: number; lower?: number | Vector; upper?: number | Vector };
  /** Only for the type checker: what `logDensity` receives. */
  readonly value?: Value;
}

function readSize(name: string, options: { size?: number }, others: string[] = []): void {
  checkKeys(`the options object of ${name}`, options, ["size", ...others]);
  if (options.size !== undefined) checkInteger(`${name}'s size`, options.size, { min: 1 });
}

/** Any real number, or with `size` a vector of them. */
export function real(options?: { size?: undefined }): Constraint<number>;
export function real(options: { size: number }): Constraint<Float64Array>;
export function real(options: { size?: number } = {}): Constraint {
  readSize("real", options);
  return { kind: "real", options: { ...options } };
}

/** A number above 0, or with `size` a vector of them. */
export function positive(options?: { size?: undefined }): Constraint<number>;
export function positive(options: { size: number }): Constraint<Float64Array>;
export function positive(options: { size?: number } = {}): Constraint {
  readSize("positive", options);
  return { kind: "positive", options: { ...options } };
}

/**
 * A number between two limits, either of which may be infinite. With `size`, or an array of limits, a
 * vector of them.
 *
 * @example
 * bounded(0, 1);
 * bounded([0, 10], Infinity);
 */
export function bounded(
  lower: number,
  upper: number,
  options?: { size?: undefined },
): Constraint<number>;
export function bounded(
  lower: number | Vector,
  upper: number | Vector,
  options?: { size?: number },
): Constraint<Float64Array>;
export function bounded(
  lower: number | Vector,
  upper: number | Vector,
  options: { size?: number } = {},
): Constraint {
  readSize("bounded", options);
  const copy = (name: string, limit: number | Vector): number | number[] => {
    if (typeof limit === "number") return limit;
    if (typeof limit === "object") return Array.from(readList(name, limit));
    throw new InputError(`${name} must be a number or an array, but is ${show(limit)}`);
  };
  const limits = {
    lower: copy("bounded's lower limit", lower),
    upper: copy("bounded's upper limit", upper),
  };
  return { kind: "bounded", options: { ...options, ...limits } };
}

/** A vector in increasing order, between limits if they are given. */
export function ordered(options: {
  size: number;
  lower?: number;
  upper?: number;
}): Constraint<Float64Array> {
  readSize("ordered", options, ["lower", "upper"]);
  return { kind: "ordered", options: { ...options } };
}

/** A vector of positive shares that sum to 1. */
export function simplex(options: { size: number }): Constraint<Float64Array> {
  readSize("simplex", options);
  return { kind: "simplex", options: { ...options } };
}

/** Adds a caller's constraint to a trace, as a parameter without a prior. */
export function declareConstrained(trace: Trace, name: string, constraint: Constraint): void {
  const { kind, options } = constraint ?? {};
  if (!KINDS.includes(kind)) {
    throw new InputError(
      `parameters.${name} must be the result of real(), positive(), bounded(), ordered() or ` +
        `simplex(), but is ${show(constraint)}`,
    );
  }
  const { rank } = trace.transcript.record(kind, [name, options], () => {
    if (kind === "simplex") return addSimplex(trace, trace.claim(name), [options.size ?? 0]);
    const limits = kind === "positive" ? { lower: 0 } : {};
    return declareFlat(trace, name, { ...options, ...limits, ordered: kind === "ordered" });
  });
  if (rank === 2) {
    throw new InputError(
      `parameters.${name} must be a scalar or a vector, but its limits are a matrix`,
    );
  }
}
