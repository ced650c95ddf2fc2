import { readList } from "../input/arrays";
import { checkChoice, checkKeys } from "../input/check";
import { InputError } from "../input/errors";
import { fromParameters } from "../language/compile";
import type { Model } from "../language/define-model";
import { definitionOf, eachDraw, type Fitted, parameterColumns } from "./each-draw";
import { Machine } from "../graph/machine";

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
  checkKeys("the options object of logLikelihood", options, ["variables"]);
  const observed = definition.terms.filter(({ role }) => role === "likelihood");
  const names = observed.map(({ name }) => name);
  const { variables = names } = options;
  const terms = Array.from(
    readList("variables", variables),
    (name, i) => observed[names.indexOf(checkChoice(`variables[${i}]`, name, names))],
  );
  if (terms.length === 0) {
    throw new InputError(
      "there is no likelihood: give a variable observed data, or use m.addLogLikelihood",
    );
  }
  const machine = new Machine(
    fromParameters(definition, (moved) => terms.map(({ node }) => moved[node])),
  );
  const rows: Float64Array[] = [];
  const lengths = columns[0].map((chain) => chain.length);
  eachDraw(machine, columns, lengths, (row) => rows.push(row.slice()));
  return rows;
}
