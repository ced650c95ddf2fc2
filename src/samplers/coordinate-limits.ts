import { InputError } from "../input/errors";
import { type SliceSettings, valuesByCoordinate } from "./options";

/** Where each coordinate may lie. */
export interface CoordinateLimits {
  lower: Float64Array;
  upper: Float64Array;
}

/** The limits that slice's options give, or none. */
export function coordinateLimits(
  given: Partial<SliceSettings>,
  dimension: number,
): CoordinateLimits {
  const lower = valuesByCoordinate("lower", given.lower ?? -Infinity, dimension);
  const upper = valuesByCoordinate("upper", given.upper ?? Infinity, dimension);
  const i = lower.findIndex((limit, i) => limit >= upper[i]);
  if (i < 0) return { lower, upper };
  throw new InputError(
    `lower must be less than upper, but at index ${i} they are ${lower[i]} and ${upper[i]}`,
  );
}
