import type { FamilyDefinition } from "../distributions/family";
import type { FamilyParameter } from "../distributions/parameters";
import { FAMILIES, type FamilyName } from "../distributions/table";
import { truncated } from "../distributions/truncated";
import { elementAt } from "../graph/node";
import { InputError } from "../input/errors";
import type { Rng } from "../random/rng";

/** Tries at a value between limits before its quantile is worked out, which is slower. */
const QUICK_TRIES = 20;

/** The counts past a limit whose probabilities are added up, before a quantile is sought by bisection. */
const FIRST_COUNTS = 8;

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
 * Draws the elements of a variable, or gives NaN where a parameter is out of its range. `inputs` are the
 * family's parameters in order, and then the two limits if it is truncated.
 */
export class ElementDrawer {
  private readonly definition: FamilyDefinition;
  private readonly ranges: Range[];
  private readonly keys: string[];
  private readonly given: Record<string, number> = {};
  /** Whether its support depends on its parameters, and so may be empty. */
  private readonly mayBeEmpty: boolean;
  private isLoaded = false;

  constructor(
    private readonly family: FamilyName,
    private readonly inputs: Float64Array[],
    private readonly rng: Rng,
  ) {
    this.definition = FAMILIES[family].definition;
    this.ranges = Object.values(this.definition.parameters).map(rangeOf);
    this.keys = Object.keys(this.definition.parameters);
    this.mayBeEmpty = Boolean(this.definition.support?.length);
  }

  fill(out: Float64Array): void {
    const { definition, inputs, ranges } = this;
    if (
      definition.drawAll &&
      inputs.length === ranges.length &&
      inputs.every((values, k) => areWithin(values, ranges[k]))
    )
      definition.drawAll(
        this.rng,
        Object.fromEntries(this.keys.map((key, k) => [key, inputs[k]])),
        out,
      );
    else for (let i = 0; i < out.length; i++) out[i] = this.draw(i);
  }

  draw(i: number): number {
    const { definition, given, inputs, ranges, rng } = this;
    if (!this.load(i)) return NaN;
    const support = this.mayBeEmpty && definition.support!(given);
    if (support && support[0] > support[1]) return NaN;
    if (inputs.length === ranges.length) return definition.draw(rng, given);
    const [min, max] = [
      elementAt(inputs[ranges.length], i),
      elementAt(inputs[ranges.length + 1], i),
    ];
    let value = NaN;
    for (let tries = 0; tries < QUICK_TRIES; tries++) {
      value = definition.draw(rng, given);
      if (Number.isNaN(value) || (value >= min && value <= max)) return value;
    }
    if (!(min < max)) return min === max && definition.discrete ? min : NaN;
    try {
      if (definition.discrete && max === Infinity) return this.countFrom(min);
      return truncated(FAMILIES[this.family](given), { min, max }).sample(rng);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The distribution is a point, or so far from the limits that all it keeps is at the nearer one.
      return Object.values(given).every(Number.isFinite)
        ? Math.min(Math.max(value, min), max)
        : NaN;
    }
  }

  /** The median of element i. */
  median(i: number): number {
    const [min, max] = this.inputs.slice(this.ranges.length).map((limits) => elementAt(limits, i));
    try {
      return this.load(i)
        ? truncated(FAMILIES[this.family](this.given), { min, max }).quantile(0.5)
        : NaN;
    } catch (error) {
      if (error instanceof InputError) return NaN;
      throw error;
    }
  }

  /** A count of at least `min`, which is unlikely, as past a hurdle. So it is most often one of the first. */
  private countFrom(min: number): number {
    const { logpdf, tails } = this.definition.scalar(this.given);
    const [logMass, share] = [tails.logsf(min - 1), this.rng.uniform()];
    for (let k = min, sum = 0; k < min + FIRST_COUNTS; k++)
      if ((sum += Math.exp(logpdf(k) - logMass)) >= share) return k;
    return truncated(FAMILIES[this.family](this.given), { min }).quantile(share);
  }

  /** Makes `given` the arguments of element i. False if one is out of its range. */
  private load(i: number): boolean {
    const { inputs, ranges, keys, given } = this;
    for (let k = 0; k < keys.length; k++) {
      const value = within(elementAt(inputs[k], i), ranges[k]);
      if (value !== value) return false;
      // A scalar is stored once: a store by name is slower than the draw.
      if (inputs[k].length > 1 || !this.isLoaded) given[keys[k]] = value;
    }
    return (this.isLoaded = true);
  }
}

/** Whether some values can all be drawn with as they are. */
function areWithin(values: Float64Array, range: Range): boolean {
  const [low, high] = [Math.max(range.min, range.least), Math.min(range.max, range.most)];
  // A location that is NaN gives NaN by itself.
  if (low === -Infinity && high === Infinity) return true;
  for (let i = 0; i < values.length; i++)
    if (!(values[i] >= low && values[i] <= high)) return false;
  return !range.count || values.every(Number.isInteger);
}
