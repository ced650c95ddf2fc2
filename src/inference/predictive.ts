import type { Chains } from "../diagnostics/chains";
import { checkArity } from "../input/arity";
import { InputError } from "../input/errors";
import { anInteger, type OptionTable, readOptions } from "../input/options";
import { checkSeed, createRng, freshSeed, type Seed } from "../random/rng";
import { countValues } from "../language/compile";
import type { Model } from "../language/define-model";
import { type NamedDraws, splitColumns } from "./draws";
import { checkResultSize, definitionOf, eachDraw, type Fitted } from "./each-draw";
import { sizeOf } from "../graph/node";
import type { Definition } from "../language/definition";
import { explainLoops } from "../language/loops/failures";
import { undrawableError } from "./random-draws";
import { ROWS_OPTION, type RowsOption, simulateAtFit, Simulation } from "./simulation";

const aSeed = (_: string, seed: Seed): Seed => checkSeed(seed);

/** Draws of a model's outputs, and of new data given each. */
export interface Prediction<Draws = NamedDraws> {
  draws: Draws;
  /**
   * For each observed variable, the draws of each element: `y[i]`, or for a matrix `y[row][column]`. A
   * scalar has one element. Types cannot tell the two apart, so they allow either.
   */
  predicted: Record<string, Chains[] & Chains[][]>;
  seed: Seed;
}

/**
 * Draws parameters from their priors, and data given them, as one chain of independent draws.
 *
 * @param options `draws` is 1,000 by default, and `seed` fresh.
 * @example
 * const { predicted } = priorPredictive(schools, { seed: 1 });
 * predicted.y[0]; // what the first school might have scored
 */
export function priorPredictive<Draws>(
  model: Model<Draws>,
  options: { draws?: number; seed?: Seed } = {},
): Prediction<Draws> {
  checkArity("priorPredictive", arguments, 2);
  const definition = definitionOf(model);
  const { draws, seed } = readOptions("the options object of priorPredictive", options, {
    draws: { check: anInteger({ min: 1 }), default: 1000 },
    seed: { check: aSeed, defaultFrom: freshSeed },
  } satisfies OptionTable<typeof options>);
  checkGenerative(definition);
  const simulation = new Simulation(definition, new Set(definition.parameters));
  const source = { simulation, columns: [], lengths: [draws] };
  return predict(definition, source, seed, "prior predictive") as Prediction<Draws>;
}

/**
 * Draws new data once for each draw of a fit. The model may hold other data than the fit's did, such
 * as new predictors, as long as the fit has all of its parameters.
 *
 * @param options `seed` is the fit's by default. `rows` says whether other data are of the same units.
 * @example
 * posteriorPredictive(schools, fit).predicted.y[0];
 */
export function posteriorPredictive<Draws>(
  model: Model<Draws>,
  fit: Fitted,
  options: { seed?: Seed } & RowsOption = {},
): Prediction<Draws> {
  checkArity("posteriorPredictive", arguments, 3);
  const definition = definitionOf(model);
  const settings = readOptions("the options object of posteriorPredictive", options, {
    seed: { check: aSeed },
    ...ROWS_OPTION,
  } satisfies OptionTable<typeof options>);
  const source = simulateAtFit(definition, fit, settings);
  const seed = settings.seed ?? checkSeed(fit.seed);
  return predict(definition, source, seed, "posterior predictive") as Prediction<Draws>;
}

/** Refuses a model whose prior is not just what drawing each parameter in turn gives. */
function checkGenerative({ parameters, terms, nodes }: Definition): void {
  const flat = parameters.find(({ law }) => !law);
  const extra = terms.find(
    ({ role, observed }) => role === "other" || (observed && !observed.data),
  );
  const tilted = parameters.find(
    ({ law }) =>
      law?.ordered &&
      law.inputs.some((id) => sizeOf(nodes[id].shape) > 1) &&
      law.inputs.some((id) => !nodes[id].values),
  );
  const reason =
    (flat && `${flat.name} has a flat prior; give it a distribution`) ??
    (extra && `${extra.name} changes the density of the parameters, in a way that has no draws`) ??
    (tilted &&
      `the order of ${tilted.name} changes the density of the parameters that it depends on`);
  if (reason) throw new InputError(`the prior cannot be drawn from: ${reason}`);
}

/** The outputs, and new values of each observed variable, at each draw of a simulation's input. */
function predict(
  { nodes, outputs, terms }: Definition,
  { simulation, columns, lengths }: ReturnType<typeof simulateAtFit>,
  seed: Seed,
  stream: string,
): Prediction<unknown> {
  const observed = terms.flatMap(({ name, observed }) => (observed ? { name, ...observed } : []));
  const roots = [
    ...outputs.map(({ node }) => simulation.moved[node]),
    ...observed.map((variable) => simulation.addDraw(variable)),
  ];
  const evaluator = simulation.evaluator(roots, () => createRng(seed, stream));
  const values = [
    ...outputs,
    ...observed.map(({ name, shape }) => ({ name, shape: shape.length > 0 ? shape : [1] })),
  ];
  const width = countValues(values);
  checkResultSize(width, lengths);
  const tables = lengths.map((length) => new Float64Array(width * length));
  eachDraw(evaluator, columns, lengths, (row, chain, draw) => {
    for (let j = 0; j < width; j++) tables[chain][j * lengths[chain] + draw] = row[j];
  });
  const column = (j: number): Chains =>
    tables.map((table, chain) => table.subarray(j * lengths[chain], (j + 1) * lengths[chain]));
  // Overflow spoils some draws. What spoils them all is a fault of the model.
  let next = countValues(outputs);
  for (const variable of observed) {
    for (let i = 0; i < sizeOf(variable.shape); i++)
      if (column(next++).every((chain) => chain.every(Number.isNaN)))
        throw undrawableError(variable, i, explainLoops(nodes));
  }
  const entries = splitColumns(values, column).map((draws, k) => [values[k].name, draws]);
  return {
    draws: Object.fromEntries(entries.slice(0, outputs.length)),
    predicted: refuseUndrawn(Object.fromEntries(entries.slice(outputs.length)), terms),
    seed,
  };
}

/** Makes it an error to ask for new data from a likelihood that has only densities. It lists no such key. */
function refuseUndrawn<Predicted>(predicted: Predicted, terms: Definition["terms"]): Predicted {
  for (const { name, role, observed } of terms) {
    if (role !== "likelihood" || observed) continue;
    Object.defineProperty(predicted, name, {
      get() {
        throw new InputError(
          `${name} cannot be predicted: m.hmm and m.addLogLikelihood are given only the densities of ` +
            "data, and not a distribution to draw from",
        );
      },
    });
  }
  return predicted;
}
