import { checkObject } from "./check";
import { InputError } from "./errors";

/** Follows the name of a fit, or of a part of one. */
export const WENT_THROUGH_JSON =
  "seems to have been through JSON, which does not keep typed arrays. Store a fit with saveFit, " +
  "and open it with loadFit";

/**
 * Checks something that the library made and the caller has handed back, such as a fit or its maps.
 *
 * @param wanted Follows "must be", as in "a result of fitEiv".
 * @param keys Those that tell it from other results.
 */
export function checkResult(
  name: string,
  value: unknown,
  wanted: string,
  keys: readonly string[],
): void {
  checkObject(name, value, wanted);
  const absent = keys.find((key) => (value as Record<string, unknown>)[key] == null);
  if (absent) throw new InputError(`${name} must be ${wanted}, but has no ${absent}`);
  if (!holdsTypedArray(value, new Set())) throw new InputError(`${name} ${WENT_THROUGH_JSON}`);
}

function holdsTypedArray(value: unknown, seen: Set<unknown>): boolean {
  if (typeof value !== "object" || value === null || seen.has(value)) return false;
  seen.add(value);
  return (
    ArrayBuffer.isView(value) || Object.values(value).some((item) => holdsTypedArray(item, seen))
  );
}
