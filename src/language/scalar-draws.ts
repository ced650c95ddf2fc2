import { FAMILIES, type FamilyName } from "../distributions/table";
import { truncated } from "../distributions/truncated";
import { elementAt } from "../graph/node";
import type { Limits } from "../input/check";
import type { Rng } from "../random/rng";

/** Tries at a value between limits before its quantile is worked out, which is slower. */
const QUICK_TRIES = 20;

/** Whether a number is finite and within limits. */
export function isWithin(value: number, limits: Limits): boolean {
  const { min = -Infinity, max = Infinity, above = -Infinity, below = Infinity } = limits;
  return value > above && value < below && value >= min && value <= max;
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
      const [key, limits] = parameters[k];
      if (!isWithin((given[key] = elementAt(inputs[k], i)), limits)) return NaN;
    }
    const support = definition.support?.(given);
    if (support && support[0] > support[1]) return NaN;
    if (!lower) return definition.draw(rng, given);
    const [min, max] = [elementAt(lower, i), elementAt(upper, i)];
    for (let tries = 0; tries < QUICK_TRIES; tries++) {
      const value = definition.draw(rng, given);
      if (Number.isNaN(value) || (value >= min && value <= max)) return value;
    }
    if (!(min < max)) return min === max && definition.discrete ? min : NaN;
    return truncated(FAMILIES[family](given), { min, max }).sample(rng);
  };
}
