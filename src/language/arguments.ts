import { checkInteger, checkKeys, checkNumber } from "../input/check";
import { InputError } from "../input/errors";
import { describeShape, elementName, type Shape } from "../graph/node";
import { Expression, express, valuesOf } from "./expression";
import type { Argument } from "./families";
import { stretch } from "./shaping";
import { stretches, type Trace } from "./trace";

/** A caller's options, whose values are yet to be checked. */
export type Options = Readonly<Record<string, unknown>>;

/** Operands by what messages call them. */
export type Operands = [label: string, operand: Expression][];

/** Reads a family's arguments from options that may also have the keys `others`. */
export function readArguments(
  trace: Trace,
  name: string,
  wanted: Record<string, Argument>,
  options: Options,
  others: readonly string[],
): Operands {
  const links = Object.values(wanted).flatMap(({ link }) => link?.name ?? []);
  checkKeys(`the options object of ${name}`, options, [
    ...Object.keys(wanted),
    ...links,
    ...others,
  ]);
  return Object.entries(wanted).map(([key, argument]) => {
    const { link } = argument;
    if (link && (options[key] === undefined) === (options[link.name] === undefined)) {
      throw new InputError(`${name} needs either ${key} or ${link.name}, and not both`);
    }
    if (link && options[key] === undefined) {
      const label = `${name}'s ${link.name}`;
      return [
        label,
        checkArgument(label, express(trace, label, options[link.name]), {})[link.inverse](),
      ];
    }
    const label = `${name}'s ${key}`;
    const given = options[key] === undefined ? argument.default : options[key];
    return [label, checkArgument(label, express(trace, label, given), argument)];
  });
}

/** Checks an argument that is data. One that depends on parameters gives no density where it is wrong. */
export function checkArgument(label: string, operand: Expression, argument: Argument): Expression {
  const values = valuesOf(operand);
  if (argument.count && !values) throw new InputError(`${label} must be data, but is ${operand}`);
  const check = argument.count ? checkInteger : checkNumber;
  const { shape } = operand;
  values?.forEach((value, i) => check(elementName(label, shape, i), value, argument));
  return operand;
}

/** The shape that operands stretch to: `fixed` if that is given, and else the largest of theirs. */
export function commonShape(operands: Operands, fixed?: [label: string, shape: Shape]): Shape {
  const shapes = operands.map(([label, operand]): [string, Shape] => [label, operand.shape]);
  const [source, shape] =
    fixed ??
    shapes.reduce((most, next) => (next[1].length > most[1].length ? next : most), ["", []]);
  for (const [label, operand] of operands) {
    if (stretches(operand.shape, shape)) continue;
    throw new InputError(
      `the shapes do not match: ${label} is ${operand}, but ${source} is ${describeShape(shape)}`,
    );
  }
  return shape;
}

/** The operands as scalars, or with all of `shape`. */
export function stretchAll(operands: Operands, shape: Shape): Expression[] {
  return operands.map(
    ([, { trace, node }]) => new Expression(trace, stretch(trace.graph, node, shape)),
  );
}

/** Reads `lower` and `upper`, which may be infinite, and are by default. */
export function readLimits(trace: Trace, name: string, options: Options): Operands {
  return Object.entries({ lower: -Infinity, upper: Infinity }).map(([key, absent]) => {
    const label = `${name}'s ${key}`;
    return [label, express(trace, label, options[key] === undefined ? absent : options[key], true)];
  });
}

/** Reads `observed`. A key that is there but undefined is a mistake, and not a parameter. */
export function readObserved(trace: Trace, name: string, options: Options): Expression | undefined {
  if (!("observed" in options)) return undefined;
  const label = `${name}'s observed`;
  return checkArgument(label, express(trace, label, options.observed), {});
}
