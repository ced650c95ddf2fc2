import { InputError } from "../input/errors";
import { elementName, sizeOf } from "../graph/node";
import { elementAt } from "../graph/operations/step";
import { Expression, express, operate, valuesOf } from "./expression";
import { type Family, FAMILIES, type FamilyName } from "./families";
import type { Trace } from "./trace";

/** One distribution, or an array of them. Its expressions are scalars, or share one shape. */
export class Distributed {
  readonly family: Family;
  /** The ends of the support, after any truncation. */
  readonly lower: Expression;
  readonly upper: Expression;
  readonly truncated: boolean;

  /** `name` is what messages call the variable, and `limits` truncate it. */
  constructor(
    private readonly trace: Trace,
    private readonly name: string,
    private readonly familyName: FamilyName,
    readonly given: Expression[],
    limits: Expression[] = [],
  ) {
    this.family = FAMILIES[familyName];
    const support = this.family.support?.(...given) ?? [-Infinity, Infinity];
    const ends = support.map((end) => express(trace, name, end, true));
    const cuts = limits.map((limit, side) => narrow(ends[side], limit, side === 0 ? 1 : -1));
    [this.lower, this.upper] = limits.length > 0 ? cuts : ends;
    this.truncated = cuts.some((cut, side) => cut.node !== ends[side].node);
  }

  /** The log density of each element of a parameter that is kept inside the support. */
  logpdfInside(x: Expression): Expression {
    const whole = this.family.logpdf(x, ...this.given);
    const logpdf = this.truncated ? whole.sub(this.logMass()) : whole;
    return logpdf.rank < x.rank ? logpdf.add(this.constant(x, () => 0)) : logpdf;
  }

  /** The log density of each element of anything: -Infinity outside the support. */
  logpdf(x: Expression): Expression {
    const values = valuesOf(x);
    if (this.family.discrete && !values) {
      throw new InputError(
        `${this.name} is discrete, so its values must be data, but they are ${x}`,
      );
    }
    const isOutside = this.outsideTest();
    let logpdf: Expression;
    if (values && this.firstOutside(values) >= 0) {
      // A value from inside stands in, so that the formula and its gradient stay finite.
      const inside = (i: number): number =>
        isOutside(values[i], i) ? (this.family.discrete ? 0 : 0.5) : values[i];
      const logIndicator = this.constant(x, (i) => (isOutside(values[i], i) ? -Infinity : 0));
      logpdf = this.logpdfInside(this.constant(x, inside)).add(logIndicator);
    } else logpdf = this.logpdfInside(x);
    const needsTest = (end: Expression): boolean =>
      !valuesOf(end) || (!values && valuesOf(end)!.some(Number.isFinite));
    if (needsTest(this.lower)) logpdf = logpdf.add(operate("logAtMost", this.lower, x));
    return needsTest(this.upper) ? logpdf.add(operate("logAtMost", x, this.upper)) : logpdf;
  }

  /** Refuses data that no values of the parameters could give. */
  checkObserved(x: Expression): void {
    const values = valuesOf(x);
    const i = values ? this.firstOutside(values) : -1;
    if (i < 0) return;
    const { discrete, open } = this.family;
    const [low, high] = this.knownEnds().map((ends) => elementAt(ends, i));
    const rules = [
      ...(discrete ? ["whole numbers"] : []),
      ...(low > -Infinity ? [`${open ? "greater than" : "at least"} ${low}`] : []),
      ...(high < Infinity ? [`${open ? "less than" : "at most"} ${high}`] : []),
    ];
    throw new InputError(
      `${elementName(`${this.name}'s observed`, x.shape, i)} is ${values![i]}, outside the support ` +
        `of its ${this.familyName} distribution, whose values are ${rules.join(", ")}`,
    );
  }

  /** The log probability that the whole distribution gives to the truncated support. */
  logMass(): Expression {
    const {
      op,
      location = 0,
      scale = 1,
      shapes = [],
      ofLog,
      half,
    } = this.family.standard!(...this.given);
    const unknown = shapes.find((shape) => typeof shape !== "number" && !valuesOf(shape));
    if (unknown) {
      throw new InputError(
        `${this.name} has limits, so the shape of its ${this.familyName} distribution must be data, but is ${unknown}`,
      );
    }
    const [from, to] = [this.lower, this.upper].map((end) => (ofLog ? end.log() : end));
    return operate(op, from, to, location, scale, ...shapes).add(half ? Math.LN2 : 0);
  }

  private knownEnds(): Float64Array[] {
    return [
      valuesOf(this.lower) ?? Float64Array.of(-Infinity),
      valuesOf(this.upper) ?? Float64Array.of(Infinity),
    ];
  }

  private outsideTest(): (value: number, i: number) => boolean {
    const { discrete, open } = this.family;
    const [lows, highs] = this.knownEnds();
    const edges = open ? this.family.support!(...this.given) : [];
    return (value, i) =>
      value < elementAt(lows, i) ||
      value > elementAt(highs, i) ||
      (edges as unknown[]).includes(value) ||
      (discrete === true && !Number.isInteger(value));
  }

  private firstOutside(values: Float64Array): number {
    return values.findIndex(this.outsideTest());
  }

  private constant({ shape }: Expression, value: (i: number) => number): Expression {
    const values = new Float64Array(sizeOf(shape)).map((_, i) => value(i));
    return new Expression(this.trace, this.trace.graph.constant(values, shape));
  }
}

/** The tighter of an end of the support and a limit. `sign` is 1 for lower ends, and -1 for upper. */
function narrow(end: Expression, limit: Expression, sign: number): Expression {
  const [ends, limits] = [valuesOf(end), valuesOf(limit)];
  const isIdle = (value: number): boolean =>
    sign * value <= (ends?.length === 1 ? sign * ends[0] : -Infinity);
  if (limits?.every(isIdle)) return end;
  if (ends?.[0] === -sign * Infinity) return limit;
  return sign > 0 ? end.max(limit) : end.min(limit);
}
