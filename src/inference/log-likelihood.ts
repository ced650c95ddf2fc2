import { DATA_HASHES } from "../diagnostics/loo";
import { readList } from "../input/arrays";
import { checkChoice } from "../input/check";
import { InputError } from "../input/errors";
import { type OptionTable, readOptions } from "../input/options";
import { fromParameters } from "../language/compile";
import type { Model } from "../language/define-model";
import type { Term } from "../language/definition";
import { Hasher } from "../random/hash";
import { definitionOf, eachDraw, type Fitted, parameterColumns } from "./each-draw";
import { createEvaluator } from "../graph/evaluators/create";

/**
 * The log likelihood of each observation at each draw of a fit, as `loo` takes it: `[draw][observation]`,
 * with the chains end to end. A row of a multivariate variable is one observation.
 *
 * @param options `variables` names those to include, in order: all that are observed by default.
 * @example
 * loo(logLikelihood(schools, fit)).elpd;
 */
export function logLikelihood(
  model: Model<unknown>,
  fit: Fitted,
  options: { variables?: readonly string[] } = {},
): Float64Array[] {
  const definition = definitionOf(model);
  const columns = parameterColumns(definition.parameters, fit);
  const observed = definition.terms.filter(({ role }) => role === "likelihood");
  const names = observed.map(({ name }) => name);
  const check = (label: string, given: readonly string[]): typeof observed =>
    Array.from(
      readList(label, given),
      (name, i) => observed[names.indexOf(checkChoice(`${label}[${i}]`, name, names))],
    );
  const { variables: terms } = readOptions("the options object of logLikelihood", options, {
    variables: { check, default: names },
  } satisfies OptionTable<typeof options>);
  if (terms.length === 0) {
    throw new InputError(
      "there is no likelihood: give a variable observed data, or use m.addLogLikelihood",
    );
  }
  const evaluator = createEvaluator(
    fromParameters(definition, (moved) => terms.map(({ node }) => moved[node])),
  );
  const rows: Float64Array[] = [];
  const lengths = columns[0].map((chain) => chain.length);
  eachDraw(evaluator, columns, lengths, (row) => rows.push(row.slice()));
  if (terms.every(({ observed }) => observed?.data)) DATA_HASHES.set(rows, hashObservations(terms));
  return rows;
}

/** It is the same however the observations are named, or split among variables. */
function hashObservations(terms: readonly Term[]): string {
  const values = terms.flatMap(({ observed }) => Array.from(observed!.data!, (value) => value + 0));
  return new Hasher().numbers(values.filter(Number.isFinite)).digest();
}
