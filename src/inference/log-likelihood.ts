import { markObservations } from "../diagnostics/loo";
import { checkArity } from "../input/arity";
import { readList } from "../input/arrays";
import { checkChoice } from "../input/check";
import { InputError } from "../input/errors";
import { type OptionTable, readOptions } from "../input/options";
import type { Model } from "../language/define-model";
import { createRng } from "../random/rng";
import { definitionOf, eachDraw, type Fitted } from "./each-draw";
import { ROWS_OPTION, type RowsOption, simulateAtFit } from "./simulation";

/**
 * The log likelihood of each observation at each draw of a fit, as `loo` takes it: `[draw][observation]`,
 * with the chains end to end. A row of a multivariate variable is one observation, and a missing one is left out.
 *
 * @param options `variables` names those to include, in order: all that are observed by default.
 * `rows` is as in `posteriorPredictive`.
 * @example
 * loo(logLikelihood(schools, fit)).elpd;
 */
export function logLikelihood(
  model: Model<unknown>,
  fit: Fitted,
  options: { variables?: readonly string[] } & RowsOption = {},
): Float64Array[] {
  checkArity("logLikelihood", arguments, 3);
  const definition = definitionOf(model);
  const observed = definition.terms.filter(({ role }) => role === "likelihood");
  const names = observed.map(({ name }) => name);
  const check = (label: string, given: readonly string[]): typeof observed =>
    Array.from(
      readList(label, given),
      (name, i) => observed[names.indexOf(checkChoice(`${label}[${i}]`, name, names))],
    );
  const { variables: terms, ...settings } = readOptions(
    "the options object of logLikelihood",
    options,
    {
      variables: { check, default: names },
      ...ROWS_OPTION,
    } satisfies OptionTable<typeof options>,
  );
  if (terms.length === 0) {
    throw new InputError(
      "there is no likelihood: give a variable observed data, or use m.addLogLikelihood",
    );
  }
  const { simulation, columns, lengths } = simulateAtFit(definition, fit, settings);
  const roots = terms.map(({ node }) => simulation.moved[node]);
  const evaluator = simulation.evaluator(roots, () => createRng(fit.seed, "log likelihood"));
  const rows: Float64Array[] = [];
  eachDraw(evaluator, columns, lengths, (row) => rows.push(row.slice()));
  if (terms.every(({ observed }) => observed?.data)) {
    const values = terms.flatMap(({ observed }) => Array.from(observed!.data!));
    markObservations(rows, values);
  }
  return rows;
}
