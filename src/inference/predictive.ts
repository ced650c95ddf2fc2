import type { Chains } from "../diagnostics/chains";
import { InputError } from "../input/errors";
import { anInteger, type OptionTable, readOptions } from "../input/options";
import { checkSeed, createRng, freshSeed, type Rng, type Seed } from "../random/rng";
import { countValues, fromParameters } from "../language/compile";
import type { Model } from "../language/define-model";
import { type NamedDraws, splitColumns } from "./draws";
import {
  checkResultSize,
  definitionOf,
  eachDraw,
  type Fitted,
  parameterColumns,
} from "./each-draw";
import { type GraphBuilder, rebuild } from "../graph/graph";
import { createEvaluator } from "../graph/evaluators/create";
import type { EvaluatorOptions } from "../graph/evaluators/evaluator";
import { elementName, type NodeId, type Program, sizeOf } from "../graph/node";
import type { Definition } from "../language/definition";
import { type Drawn, drawVariable } from "./random-draws";

const aSeed = (_: string, seed: Seed): Seed => checkSeed(seed);

/** Draws of a model's outputs, and of new data given each. */
export interface Prediction<Draws = NamedDraws> {
  draws: Draws;
  /** For each observed variable, the draws of each of its elements; a matrix's come row after row. */
  predicted: Record<string, Chains[]>;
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
  const definition = definitionOf(model);
  const { draws, seed } = readOptions("the options object of priorPredictive", options, {
    draws: { check: anInteger({ min: 1 }), default: 1000 },
    seed: { check: aSeed, defaultFrom: freshSeed },
  } satisfies OptionTable<typeof options>);
  checkGenerative(definition);
  const simulation = new Simulation(definition);
  const { graph, moved } = rebuild(definition.nodes, (k, graph, moved) =>
    simulation.addDraw(definition.parameters[k] as Drawn, graph, moved),
  );
  const program = graph.program(simulation.roots(moved, graph), 0);
  return simulation.run(program, seed, "prior predictive", [], [draws]) as Prediction<Draws>;
}

/**
 * Draws new data once for each draw of a fit. The model may hold other data than the fit's did, such
 * as new predictors, as long as the fit has all of its parameters.
 *
 * @param options `seed` is the fit's by default.
 * @example
 * posteriorPredictive(schools, fit).predicted.y[0];
 */
export function posteriorPredictive<Draws>(
  model: Model<Draws>,
  fit: Fitted,
  options: { seed?: Seed } = {},
): Prediction<Draws> {
  const definition = definitionOf(model);
  const columns = parameterColumns(definition.parameters, fit);
  const { seed } = readOptions("the options object of posteriorPredictive", options, {
    seed: { check: aSeed, defaultFrom: () => checkSeed(fit.seed) },
  } satisfies OptionTable<typeof options>);
  const simulation = new Simulation(definition);
  const program = fromParameters(definition, (moved, graph) => simulation.roots(moved, graph));
  const lengths = columns[0].map((chain) => chain.length);
  return simulation.run(
    program,
    seed,
    "posterior predictive",
    columns,
    lengths,
  ) as Prediction<Draws>;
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

/** Adds random nodes to a model's graph, and runs it. */
class Simulation {
  private readonly variables: Drawn[] = [];
  private readonly observed: Drawn[];

  constructor(private readonly definition: Definition) {
    this.observed = definition.terms.flatMap(({ name, observed }) =>
      observed ? { name, ...observed } : [],
    );
  }

  addDraw(variable: Drawn, graph: GraphBuilder, moved: readonly NodeId[]): NodeId {
    const attributes = { variable: this.variables.push(variable) - 1 };
    const inputs = variable.law.inputs.map((id) => moved[id]);
    return graph.append({ op: "draw", inputs, shape: variable.shape, attributes });
  }

  /** The outputs, and then new values of each observed variable. */
  roots(moved: readonly NodeId[], graph: GraphBuilder): NodeId[] {
    return [
      ...this.definition.outputs.map(({ node }) => moved[node]),
      ...this.observed.map((variable) => this.addDraw(variable, graph, moved)),
    ];
  }

  run(
    program: Program,
    seed: Seed,
    stream: string,
    columns: Chains[],
    lengths: number[],
  ): Prediction<unknown> {
    const { outputs } = this.definition;
    const evaluator = createEvaluator(program, { draw: this.drawer(createRng(seed, stream)) });
    const values = [
      ...outputs,
      ...this.observed.map(({ name, shape }) => ({ name, shape: [sizeOf(shape)] })),
    ];
    const width = countValues(values);
    checkResultSize(width, lengths);
    const tables = lengths.map((length) => new Float64Array(width * length));
    eachDraw(evaluator, columns, lengths, (row, chain, draw) => {
      for (let j = 0; j < width; j++) tables[chain][j * lengths[chain] + draw] = row[j];
    });
    const column = (j: number): Chains =>
      tables.map((table, chain) => table.subarray(j * lengths[chain], (j + 1) * lengths[chain]));
    const entries = splitColumns(values, column).map((draws, k) => [values[k].name, draws]);
    return {
      draws: Object.fromEntries(entries.slice(0, outputs.length)),
      predicted: Object.fromEntries(entries.slice(outputs.length)),
      seed,
    };
  }

  private drawer(rng: Rng): EvaluatorOptions["draw"] {
    return (index, inputs, out) => {
      const variable = this.variables[index];
      drawVariable(variable, inputs, out, rng);
      const i = out.findIndex(Number.isNaN);
      if (i < 0) return;
      throw new InputError(
        `${elementName(variable.name, variable.shape, i)} cannot be drawn: some values of the ` +
          `parameters give its ${variable.law.family} distribution an argument that is out of range`,
      );
    };
  }
}
