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
  return within(value, rangeOf(rules));
}

/** A parameter's rules in one form: the values that it may have, and those that it is held between. */
interface Range {
  min: number;
  max: number;
  count: boolean;
  least: number;
  most: number;
}

function rangeOf(rules: FamilyParameter): Range {
  const { above = -Infinity, min = above, max = Infinity, count = false, computable } = rules;
  const { min: least = -Infinity, max: most = Infinity } =
    computable?.min === undefined ? {} : computable;
  return { min, max, count, least, most };
}

function within(value: number, { min, max, count, least, most }: Range): number {
  if (!(value >= min && value <= max) || (count && !Number.isInteger(value))) return NaN;
  return value < least ? least : value > most ? most : value;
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
  const isEmpty = (): boolean => {
    const support = definition.support?.(given);
    return support !== undefined && support[0] > support[1];
  };
  const varying: { key: string; values: Float64Array; range: Range }[] = [];
  for (const [k, [key, rules]] of parameters.entries()) {
    const [values, range] = [inputs[k], rangeOf(rules)];
    given[key] = within(values[0], range);
    if (values.length > 1) varying.push({ key, values, range });
    else if (Number.isNaN(given[key])) return () => NaN;
  }
  const mayBeEmpty = (definition.support?.length ?? 0) > 0;
  return (i) => {
    for (let k = 0; k < varying.length; k++) {
      const { key, values, range } = varying[k];
      const value = within(values[i], range);
      if (value !== value) return NaN;
      given[key] = value;
    }
    if (mayBeEmpty && isEmpty()) return NaN;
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
