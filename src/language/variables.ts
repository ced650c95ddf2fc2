import { checkBoolean, checkKeys } from "../input/check";
import { InputError } from "../input/errors";
import { describeShape, isSameShape, type Shape } from "../graph/node";
import {
  commonShape,
  type Operands,
  type Options,
  readArguments,
  readLimits,
  readObserved,
  stretchAll,
} from "./arguments";
import type { Law, Term } from "./definition";
import { Distributed } from "./densities";
import { Expression, express, valuesOf } from "./expression";
import { type Family, FAMILIES, type FamilyName } from "./families";
import { gather, readShape } from "./shaping";
import type { Trace } from "./trace";
import { addParameter, checkLimits } from "./transforms";

/** Adds the elements of an expression to the log density. */
export function addTerm(
  name: string,
  role: Term["role"],
  terms: Expression,
  observed?: Term["observed"],
): void {
  const { trace, node, shape } = terms;
  trace.terms.push({ name, node, shape, role, observed });
}

/** Adds the log likelihood of `x`, and returns `x`. */
export function observe(name: string, x: Expression, logpdf: Expression, law: Law): Expression {
  addTerm(name, "likelihood", logpdf, { shape: x.shape, law, isData: valuesOf(x) !== undefined });
  return x;
}

/** The shape that `observed` or `size` gives a variable, if either does. */
export function fixedShape(
  name: string,
  { size }: Options,
  observed?: Expression,
): [string, Shape] | undefined {
  const shape = size === undefined ? undefined : readShape(`${name}'s size`, size);
  if (!observed) return shape && [name, shape];
  if (!shape || isSameShape(shape, observed.shape)) return [`${name}'s observed`, observed.shape];
  throw new InputError(
    `the shapes do not match: ${name}'s observed is ${describeShape(observed.shape)}, but its size asks for ${describeShape(shape)}`,
  );
}

function readOrdered(name: string, { ordered = false }: Options): boolean {
  return checkBoolean(`${name}'s ordered`, ordered);
}

/** A family's arguments and then the limits, from options that may also have the keys `others`. */
function readOperands(
  trace: Trace,
  name: string,
  familyName: FamilyName,
  options: Options,
  others: string[],
): Operands {
  const family: Family = FAMILIES[familyName];
  const keys = family.standard ? [...others, "lower", "upper"] : others;
  return [
    ...readArguments(trace, name, family.arguments, options, keys),
    ...readLimits(trace, name, options),
  ];
}

function distribute(
  trace: Trace,
  name: string,
  family: FamilyName,
  operands: Operands,
  shape: Shape,
): Distributed {
  const all = stretchAll(operands, shape);
  const distributed = new Distributed(trace, name, family, all.slice(0, -2), all.slice(-2));
  if (!distributed.family.discrete) checkLimits(name, shape, distributed.lower, distributed.upper);
  return distributed;
}

/** Declares a parameter with a prior, or observed data with their distribution. */
export function declare(
  trace: Trace,
  family: FamilyName,
  name: string,
  options: Options,
): Expression {
  trace.claim(name);
  const operands = readOperands(trace, name, family, options, ["size", "observed", "ordered"]);
  const observed = readObserved(trace, name, options);
  const shape = commonShape(operands, fixedShape(name, options, observed));
  const distributed = distribute(trace, name, family, operands, shape);
  const { given, lower, upper, truncated } = distributed;
  const ordered = readOrdered(name, options);
  const inputs = [...given, ...(truncated ? [lower, upper] : [])].map(({ node }) => node);
  const law = { family, inputs, truncated, ordered };
  if (observed) {
    if (ordered) throw new InputError(`${name} is observed, so it cannot be ordered`);
    distributed.checkObserved(observed);
    return observe(name, observed, distributed.logpdf(observed), law);
  }
  if (distributed.family.discrete) {
    throw new InputError(
      `${name} is discrete, so it must be observed: only continuous parameters can be sampled. ` +
        "Sum over a discrete unknown, as m.mixture does",
    );
  }
  const x = addParameter(
    trace,
    name,
    { kind: ordered ? "ordered" : "bounds", shape, lower, upper },
    law,
  );
  addTerm(name, "prior", distributed.logpdfInside(x));
  return x;
}

/** Declares a parameter whose prior is flat between its limits. */
export function declareFlat(trace: Trace, name: string, options: Options): Expression {
  trace.claim(name);
  checkKeys(`the options object of ${name}`, options, ["lower", "upper", "size", "ordered"]);
  const limits = readLimits(trace, name, options);
  const shape = commonShape(limits, fixedShape(name, options));
  const [lower, upper] = stretchAll(limits, shape);
  const kind = readOrdered(name, options) ? "ordered" : "bounds";
  return addParameter(trace, name, { kind, shape, lower, upper });
}

/** The log density of each element of `value`. */
export function logpdfOf(
  trace: Trace,
  family: FamilyName,
  value: unknown,
  options: Options,
): Expression {
  const name = `logpdf.${family}`;
  const label = `${name}'s value`;
  const operands: Operands = [
    [label, express(trace, label, value)],
    ...readOperands(trace, name, family, options, []),
  ];
  const shape = commonShape(operands);
  return distribute(trace, name, family, operands.slice(1), shape).logpdf(
    fill(operands[0][1], shape),
  );
}

/** The log probability of each interval from `lower` to `upper`. */
export function logProbabilityOf(trace: Trace, family: FamilyName, options: Options): Expression {
  const name = `logProbability.${family}`;
  const operands = readOperands(trace, name, family, options, []);
  const shape = commonShape(operands);
  return fill(distribute(trace, name, family, operands, shape).logMass(), shape);
}

/** Repeats a scalar, or a vector as rows, to fill a shape. */
export function fill(part: Expression, shape: Shape): Expression {
  const { trace, node, length } = part;
  if (part.rank === shape.length) return part;
  return new Expression(
    trace,
    gather(trace.graph, node, shape, (i) => i % length),
  );
}
