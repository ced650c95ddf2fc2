import type { FamilyParameter } from "../distributions/parameters";
import { FAMILIES, type FamilyName } from "../distributions/table";
import { truncated } from "../distributions/truncated";
import { elementAt } from "../graph/node";
import { InputError } from "../input/errors";
import type { Rng } from "../random/rng";

/** Tries at a value between limits before its quantile is worked out, which is slower. */
const QUICK_TRIES = 20;

/**
 * The value to draw with, or NaN if a parameter is out of its range. One that has overflowed, or has
 * underflowed to the end of its range, stands for the limit of the distribution there.
 */
export function drawableValue(value: number, rules: FamilyParameter): number {
  const { above = -Infinity, min = above, max = Infinity, count, computable } = rules;
  if (!(value >= min && value <= max) || (count && !Number.isInteger(value))) return NaN;
  if (computable?.min === undefined) return value;
  return Math.min(Math.max(value, computable.min), computable.max ?? Infinity);
}

/**
 * A function that draws element i of a variable, or gives NaN if a parameter is out of its range there.
 * `inputs` are the family's parameters in order, and then the two limits if it is truncated.
 */
export function elementDrawer(
  family: FamilyName,
  inputs: Float64Array[],
  rng: Rng,
): (i: number) => number {
  const { definition } = FAMILIES[family];
  const parameters = Object.entries(definition.parameters);
  const [lower, upper] = inputs.slice(parameters.length);
  const given: Record<string, number> = {};
  return (i) => {
    for (let k = 0; k < parameters.length; k++) {
      const [key, rules] = parameters[k];
      if (Number.isNaN((given[key] = drawableValue(elementAt(inputs[k], i), rules)))) return NaN;
    }
    const support = definition.support?.(given);
    if (support && support[0] > support[1]) return NaN;
    if (!lower) return definition.draw(rng, given);
    const [min, max] = [elementAt(lower, i), elementAt(upper, i)];
    let value = NaN;
    for (let tries = 0; tries < QUICK_TRIES; tries++) {
      value = definition.draw(rng, given);
      if (Number.isNaN(value) || (value >= min && value <= max)) return value;
    }
    if (!(min < max)) return min === max && definition.discrete ? min : NaN;
    try {
      return truncated(FAMILIES[family](given), { min, max }).sample(rng);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The distribution is a point, or so far from the limits that all it keeps is at the nearer one.
      const isAtLimit = Object.values(given).every(Number.isFinite);
      return isAtLimit ? Math.min(Math.max(value, min), max) : NaN;
    }
  };
}
