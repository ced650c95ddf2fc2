import { FAMILIES, FAMILY_NAMES, type FamilyName } from "../../distributions/table";
import { elementAt } from "../../graph/node";
import { checkChoice, isList } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { oneOf, type OptionTable } from "../../input/options";
import {
  anOperand,
  fixedShape,
  type Labelled,
  parameterOptions,
  parametersFrom,
  readOptionsOf,
  stretchAll,
  variableOptions,
} from "../arguments";
import type { MixtureComponent, MixtureOptions, VariableOptions } from "../builder-types";
import { Distributed } from "../distributed";
import { express, type Operand } from "../expression";
import { observe } from "../observations";
import { elementDrawer } from "../scalar-draws";
import type { Trace } from "../trace";
import type { JointFamily } from "./joint-family";

function readWeights(trace: Trace, name: string, given: Operand): Labelled[] {
  const listed = isList(given) ? Array.from<unknown>(given) : [...express(trace, name, given)];
  return listed.map((weight, k) =>
    anOperand(trace, { min: 0 })(`${name}[${k}]`, weight as Operand),
  );
}

function readComponents(
  trace: Trace,
  name: string,
  components: readonly MixtureComponent[],
): { label: string; family: FamilyName; operands: Labelled[] }[] {
  if (!isList(components) || components.length === 0) {
    throw new InputError(`${name} must be an array of { family, ... }, but is ${show(components)}`);
  }
  return Array.from(components, (component, k) => {
    const label = `${name}[${k}]`;
    const family = checkChoice(`${label}.family`, component?.family, FAMILY_NAMES);
    const { parameters } = FAMILIES[family].definition;
    const table = { ...parameterOptions(trace, parameters), family: { check: oneOf(family) } };
    const operands = parametersFrom(label, parameters, readOptionsOf(label, component, table));
    return { label, family, operands };
  });
}

/** Data whose every element comes from one of several distributions. */
export const MIXTURE: JointFamily = {
  declare(trace, name, options, isGenerated) {
    const { size, observed: anObserved } = variableOptions(trace);
    const settings = readOptionsOf(name, options, {
      weights: {
        check: (label: string, given: Operand) => readWeights(trace, label, given),
        required: true,
      },
      components: {
        check: (label: string, given: readonly MixtureComponent[]) =>
          readComponents(trace, label, given),
        required: true,
      },
      size,
      observed: anObserved,
    } satisfies OptionTable<Omit<MixtureOptions, "observed"> & Omit<VariableOptions, "ordered">>);
    const { weights, components, observed } = settings;
    if (!observed && !isGenerated)
      throw new InputError(`${name} is a mixture, so it must be observed`);
    if (weights.length !== components.length) {
      throw new InputError(
        `${name} has ${weights.length} weights, but ${components.length} components`,
      );
    }
    const all = [...weights, ...components.flatMap(({ operands }) => operands)];
    const { shape } = stretchAll(trace, all, fixedShape(name, settings));
    const parts = components.map(({ label, family, operands }, k) => {
      const [weight, ...given] = stretchAll(
        trace,
        [weights[k], ...operands],
        [name, shape],
      ).stretched;
      return { weight, distributed: new Distributed(trace, label, family, given) };
    });
    if (new Set(parts.map(({ distributed }) => distributed.family.discrete ?? false)).size > 1) {
      throw new InputError(`${name}'s components must be all discrete or all continuous`);
    }
    const law = {
      family: "mixture",
      components: components.map(({ family }) => family),
      inputs: parts.flatMap(({ weight, distributed }) =>
        [weight, ...distributed.given].map(({ node }) => node),
      ),
    };
    if (!observed) return trace.draw(name, shape, law);
    const total = parts.map(({ weight }) => weight).reduce((sum, weight) => sum.add(weight));
    // Missing values are predicted: as parameters, they would each have several modes.
    return observe(trace, name, observed[1], {
      law,
      logLikelihood: (x, present) =>
        parts
          .map(({ weight, distributed }) =>
            distributed.select(present).logLikelihood(x).add(present.elements(weight).log()),
          )
          .reduce((sum, term) => sum.apply("logAddExp", term))
          .sub(present.elements(total).log()),
    });
  },
  draw({ law }, inputs, out, rng) {
    let next = 0;
    const parts = law.components!.map((family) => {
      const count = 1 + Object.keys(FAMILIES[family].definition.parameters).length;
      const [weights, ...given] = inputs.slice(next, (next += count));
      return { weights, draw: elementDrawer(family, given, rng) };
    });
    for (let i = 0; i < out.length; i++) {
      let left = rng.uniform() * parts.reduce((sum, { weights }) => sum + elementAt(weights, i), 0);
      out[i] = parts.find(({ weights }) => (left -= elementAt(weights, i)) < 0)?.draw(i) ?? NaN;
    }
  },
};
