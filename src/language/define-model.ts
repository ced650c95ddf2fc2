import { checkFunction, checkInteger, isList } from "../input/check";
import { InputError, show } from "../input/errors";
import { isLiteral } from "../input/plain";
import { checkArgument, type Options } from "./arguments";
import type { ModelBuilder } from "./builder-types";
import type { Definition, Named } from "./definition";
import { Expression, express } from "./expression";
import { type Family, FAMILIES, type FamilyName } from "./families";
import {
  declareDirichlet,
  declareMixture,
  declareNormalVector,
  normalVectorLogpdfOf,
} from "./joint";
import type { DrawsOfRank, Operand, RankOf } from "./ranks";
import { concat, readShape } from "./shaping";
import { Trace } from "./trace";
import { addTerm, declare, declareFlat, fill, logpdfOf, logProbabilityOf } from "./variables";

/** A traced model, from {@link defineModel}. It is plain data. */
export interface Model<Draws = Record<string, DrawsOfRank<0 | 1 | 2>>> {
  readonly kind: "model";
  /** @internal */
  readonly definition: Definition;
  /** Only for the type checker: the type of a fit's `draws`. */
  readonly draws?: Draws;
}

/** The draws of what a model's function returns. */
export type ModelDraws<Outputs> = {
  -readonly [Name in keyof Outputs]: DrawsOfRank<RankOf<Outputs[Name]>>;
};

/**
 * Defines a model by its variables and their distributions. `build` runs once, on formulas in place of
 * numbers; gradients, transforms and Jacobians all follow from what it does. What it returns is what
 * a fit's `draws` hold: every parameter, if it returns nothing.
 *
 * @example
 * const schools = defineModel((m) => {
 *   const mu = m.normal("mu", { mean: 0, sd: 5 });
 *   const tau = m.halfCauchy("tau", { scale: 5 });
 *   const theta = m.normal("z", { mean: 0, sd: 1, size: 8 }).mul(tau).add(mu);
 *   m.normal("y", { mean: theta, sd: sigma, observed: y });
 *   return { mu, tau, theta };
 * });
 * const fit = await sample(schools, { seed: 1 });
 */
export function defineModel<Outputs extends Record<string, Operand>>(
  build: (m: ModelBuilder) => Outputs,
): Model<ModelDraws<Outputs>>;
export function defineModel(build: (m: ModelBuilder) => void): Model;
export function defineModel(build: (m: ModelBuilder) => unknown): Model {
  const trace = new Trace();
  const returned = checkFunction("defineModel's argument", build)(createBuilder(trace));
  return { kind: "model", definition: trace.finish(readOutputs(trace, returned)) };
}

function readOutputs(trace: Trace, returned: unknown): Named[] {
  if (returned === undefined) return trace.parameters;
  if (
    typeof returned !== "object" ||
    returned === null ||
    isList(returned) ||
    !isLiteral(returned)
  ) {
    const found = returned instanceof Expression ? `${returned}` : show(returned);
    throw new InputError(
      "a model's function must return an object of expressions, such as { mu, sigma }, or nothing, " +
        `and cannot be async; but it returned ${found}`,
    );
  }
  return Object.entries(returned).map(([name, value]) => {
    const { node, shape } = trace.transcript.record("return", [name, value], () =>
      express(trace, `the output ${name}`, value),
    );
    return { name, node, shape };
  });
}

function createBuilder(trace: Trace): ModelBuilder {
  const names = Object.keys(FAMILIES) as FamilyName[];
  const truncatable = names.filter((name) => (FAMILIES[name] as Family).standard);
  const each = (list: FamilyName[], make: (family: FamilyName) => unknown): object =>
    Object.fromEntries(list.map((family) => [family, make(family)]));
  const arithmetic =
    (method: "add" | "sub" | "mul" | "div" | "matmul") => (a: unknown, b: Operand) =>
      express(trace, `${method}'s first argument`, a)[method](b);
  const readTerms = (name: string, terms: unknown): Expression => {
    trace.checkOpen(name);
    return checkArgument(name, express(trace, name, terms), {});
  };
  let added = 0;
  const builder: Record<Exclude<keyof ModelBuilder, FamilyName>, unknown> = {
    ...each(
      names,
      (family) => (name: string, options: Options) => declare(trace, family, name, options),
    ),
    flat: (name: string, options: Options = {}) => declareFlat(trace, name, options),
    multivariateNormal: (name: string, options: Options) =>
      declareNormalVector(trace, name, options),
    dirichlet: (name: string, options: Options) => declareDirichlet(trace, name, options),
    mixture: (name: string, options: Options) => declareMixture(trace, name, options),
    addLogDensity(terms: unknown) {
      const name = `call ${++added} of addLogDensity`;
      addTerm(name, "other", readTerms(name, terms));
    },
    addLogLikelihood: (name: string, terms: unknown) =>
      addTerm(trace.claim(name), "likelihood", readTerms(name, terms)),
    logpdf: {
      ...each(
        names,
        (family) => (x: unknown, options: Options) => logpdfOf(trace, family, x, options),
      ),
      multivariateNormal: (x: unknown, options: Options) => normalVectorLogpdfOf(trace, x, options),
    },
    logProbability: each(
      truncatable,
      (family) => (options: Options) => logProbabilityOf(trace, family, options),
    ),
    of: (value: unknown) => express(trace, "of's argument", value),
    add: arithmetic("add"),
    sub: arithmetic("sub"),
    mul: arithmetic("mul"),
    div: arithmetic("div"),
    matmul: arithmetic("matmul"),
    concat: (...parts: unknown[]) =>
      new Expression(
        trace,
        concat(
          trace,
          parts.map((part, i) => trace.lift(`concat's argument ${i + 1}`, part)),
        ),
      ),
    identity(size: number) {
      const label = "identity's size";
      return fill(express(trace, label, 1), readShape(label, checkInteger(label, size))).diagonal();
    },
  };
  return transcribe(trace, "m", builder) as ModelBuilder;
}

/** These may be callbacks of `map` or `forEach`, whose further arguments are not the user's. */
const OF_ONE_VALUE = ["m.of", "m.addLogDensity", "m.identity"];

/** A copy of a function, or of an object of them, whose calls go into the transcript. */
function transcribe(trace: Trace, path: string, part: unknown): unknown {
  if (typeof part === "function") {
    const count = OF_ONE_VALUE.includes(path) ? 1 : Infinity;
    return (...given: unknown[]) =>
      trace.transcript.record(path, given.slice(0, count), () => part(...given));
  }
  return Object.fromEntries(
    Object.entries(part as object).map(([key, item]) => [
      key,
      transcribe(trace, `${path}.${key}`, item),
    ]),
  );
}
