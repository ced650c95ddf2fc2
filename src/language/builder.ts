import type { DistributionDescription } from "../distributions/distribution";
import { FAMILY_NAMES, type FamilyName } from "../distributions/table";
import { Formula } from "../graph/formula";
import { checkInteger } from "../input/check";
import { anOperand } from "./arguments";
import type { ModelBuilder } from "./builder-types";
import { usedArguments } from "./calls";
import { Expression, express, type Operand } from "./expression";
import { declareDistributed } from "./from-distribution";
import { JOINT_FAMILIES, type JointFamilyName } from "./joint/table";
import { hmm } from "./loops/hmm";
import { ode } from "./loops/ode";
import { scan } from "./loops/scan";
import { concat, diagonal, readShape } from "./shaping";
import type { Trace } from "./trace";
import { declare, declareFlat, logpdfOf, logProbabilityOf } from "./variables";

/** The methods that take any number of arguments. Any other takes as many as its `length`. */
const VARIADIC = ["m.add", "m.mul", "m.concat"];

/** The `m` of a model's function. */
export function createBuilder(trace: Trace): ModelBuilder {
  const each = (make: (family: FamilyName) => unknown): object =>
    Object.fromEntries(FAMILY_NAMES.map((family) => [family, make(family)]));
  const joint = { methods: {} as Record<string, unknown>, logpdf: {} as Record<string, unknown> };
  for (const [key, { declare, logpdf }] of Object.entries(JOINT_FAMILIES)) {
    joint.methods[key] = (name: string, options: unknown) =>
      declare(trace, trace.claim(name), options);
    if (!logpdf) continue;
    joint.logpdf[key] = (x: unknown, options: unknown) =>
      logpdf(trace, `logpdf.${key}`, trace.formula(`logpdf.${key}'s value`, x), options);
  }
  const arithmetic = (method: "sub" | "div" | "matmul") => (a: unknown, b: Operand) =>
    express(trace, `${method}'s first argument`, a)[method](b);
  const variadic =
    (method: "add" | "mul") =>
    (first: unknown, ...others: Operand[]) =>
      others.reduce<Expression>(
        (result, other) => result[method](other),
        express(trace, `${method}'s first argument`, first),
      );
  const readTerms = (name: string, terms: Operand): Formula => {
    trace.checkOpen(name);
    return anOperand(trace)(name, terms)[1];
  };
  // These call the user back, so they write their own part of the transcript.
  const loops = { scan: scan.bind(null, trace), ode: ode.bind(null, trace) };
  let added = 0;
  const builder: Record<
    Exclude<keyof ModelBuilder, FamilyName | JointFamilyName | keyof typeof loops>,
    unknown
  > = {
    ...each((family) => (name: string, options: unknown) => declare(trace, family, name, options)),
    ...joint.methods,
    variable: (name: string, distribution: DistributionDescription, options?: object) =>
      declareDistributed(trace, name, distribution, options ?? {}),
    flat: (name: string, options?: object) => declareFlat(trace, name, options ?? {}),
    hmm: (name: string, options: unknown) => hmm(trace, name, options),
    addLogDensity(terms: Operand) {
      const name = `call ${++added} of addLogDensity`;
      trace.addTerm(name, "other", readTerms(name, terms));
    },
    addLogLikelihood: (name: string, terms: Operand) =>
      trace.addTerm(trace.claim(name), "likelihood", readTerms(name, terms)),
    logpdf: {
      ...each((family) => (x: unknown, options: unknown) => logpdfOf(trace, family, x, options)),
      ...joint.logpdf,
    },
    logProbability: each(
      (family) => (options: unknown) => logProbabilityOf(trace, family, options),
    ),
    of: (value: unknown) => express(trace, "of's argument", value),
    add: variadic("add"),
    sub: arithmetic("sub"),
    mul: variadic("mul"),
    div: arithmetic("div"),
    matmul: arithmetic("matmul"),
    concat(...parts: unknown[]) {
      const nodes = parts.map((part, i) => trace.lift(`concat's argument ${i + 1}`, part));
      return new Expression(trace, concat(trace, nodes));
    },
    identity(size: number) {
      const label = "identity's size";
      const ones = trace.formula(label, 1).fill(readShape(label, checkInteger(label, size)));
      return new Expression(trace, diagonal(trace, ones.node));
    },
  };
  return Object.assign(publish(trace, "m", builder) as ModelBuilder, loops);
}

/**
 * A function, or an object of them, as users get it: its calls go into the transcript, and a formula
 * comes back as an expression.
 */
function publish(trace: Trace, path: string, part: unknown): unknown {
  if (typeof part !== "function") {
    const entries = Object.entries(part as object);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, publish(trace, `${path}.${key}`, item)]),
    );
  }
  const most = VARIADIC.includes(path) ? Infinity : part.length;
  return (...given: unknown[]) => {
    const used = usedArguments(path, given, most);
    return trace.transcript.record(path, used, () => {
      const result: unknown = part(...used);
      return result instanceof Formula ? new Expression(trace, result.node) : result;
    });
  };
}
