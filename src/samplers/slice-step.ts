import type { Rng } from "../random/rng";

/** The most widths that stepping out may span, on both sides together. */
const MAX_WIDTHS = 64;
const MAX_SHRINKS = 200;

/**
 * One update of a single number by stepping out and shrinking (Neal 2003, "Slice sampling").
 * Its cost is bounded, and it allocates nothing if `logDensity` is made once and reused.
 *
 * The last call of `logDensity` is always at the point returned, so a caller may keep what that call
 * computed. NaN counts as outside the support, and no new point is tried at or past a limit.
 *
 * @param width About three standard deviations is best. It must not depend on `start`.
 * @param atStart `logDensity(start)`, if the caller has it.
 */
export function sliceStep(
  logDensity: (x: number) => number,
  start: number,
  width: number,
  rng: Rng,
  lower = -Infinity,
  upper = Infinity,
  atStart = logDensity(start),
): number {
  const level = atStart - rng.exponential();
  let left = start - width * rng.uniform();
  let right = left + width;
  // Splitting the allowance at random keeps the update reversible when it runs out.
  let leftSteps = rng.integer(MAX_WIDTHS);
  let rightSteps = MAX_WIDTHS - 1 - leftSteps;
  while (leftSteps-- > 0 && left > lower && logDensity(left) >= level) left -= width;
  while (rightSteps-- > 0 && right < upper && logDensity(right) >= level) right += width;
  left = Math.max(left, lower);
  right = Math.min(right, upper);

  for (let i = 0; i < MAX_SHRINKS; i++) {
    const x = left + (right - left) * rng.uniform();
    if (x > lower && x < upper) {
      const value = logDensity(x);
      if (value >= level && value < Infinity) return x;
    }
    if (x < start) left = x;
    else right = x;
  }
  logDensity(start);
  return start;
}
