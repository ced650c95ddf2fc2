import { FAMILIES, FAMILY_NAMES, type FamilyName } from "../../distributions/table";
import { elementAt } from "../../graph/node";
import { checkChoice, isList } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { oneOf, type OptionTable } from "../../input/options";
import {
  anOperand,
  fixedShape,
  type Labelled,
  parametersFrom,
  readOptionsOf,
  stretchAll,
  variableOptions,
} from "../arguments";
import type { MixtureComponent, MixtureOptions, VariableOptions } from "../builder-types";
import { express, type Operand } from "../expression";
import { checkLimits } from "../parameters";
import { observeScalars, readSides, someCensoring } from "../scalar/censoring";
import { Distributed } from "../scalar/distributed";
import { Mixed } from "../scalar/mixed";
import { ElementDrawer } from "../scalar-draws";
import type { Trace } from "../trace";
import { familyOptions } from "../variables";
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
    const table = { ...familyOptions(trace, family), family: { check: oneOf(family) } };
    const settings = readOptionsOf(label, component, table);
    const operands = [
      ...parametersFrom(label, parameters, settings),
      settings.lower,
      settings.upper,
    ];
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
      censored: { check: someCensoring(trace) },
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
      const distribution = new Distributed(
        trace,
        label,
        family,
        given.slice(0, -2),
        given.slice(-2),
      );
      const { lower, upper } = distribution;
      checkLimits(label, { shape, lower, upper }, distribution.family.discrete);
      return { weight, distribution };
    });
    if (new Set(parts.map(({ distribution }) => distribution.family.discrete ?? false)).size > 1) {
      throw new InputError(`${name}'s components must be all discrete or all continuous`);
    }
    const [mixed, sides] = [new Mixed(parts), readSides(trace, name, settings)];
    if (!observed) return trace.draw(name, shape, mixed.law);
    // Missing values are predicted: as parameters, they would each have several modes.
    return observeScalars(trace, name, observed[1], mixed, { sides });
  },
  draw({ law }, inputs, out, rng) {
    let next = 0;
    const parts = law.components!.map(({ family, inputCount }) => {
      const [weights, ...given] = inputs.slice(next, (next += 1 + inputCount));
      const elements =
        family === "zero" ? undefined : new ElementDrawer(family as FamilyName, given, rng);
      return { weights, elements };
    });
    for (let i = 0; i < out.length; i++) {
      let total = 0;
      for (const { weights } of parts) {
        const weight = elementAt(weights, i);
        total += weight >= 0 ? weight : NaN;
      }
      let [left, k] = [rng.uniform() * total, 0];
      while (k < parts.length && !((left -= elementAt(parts[k].weights, i)) < 0)) k++;
      out[i] = k < parts.length ? (parts[k].elements?.draw(i) ?? 0) : NaN;
    }
  },
};
