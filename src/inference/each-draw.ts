import type { Chains } from "../diagnostics/chains";
import { isList } from "../input/check";
import { InputError, show } from "../input/errors";
import type { Model } from "../language/define-model";
import { copyRoots, type Evaluator } from "../graph/evaluators/evaluator";
import { describeShape } from "../graph/node";
import type { Definition, Parameter } from "../language/definition";
import type { Origin } from "./row-latents";
import type { ModelFit } from "./sample";

/** The most numbers that may be returned: 4 GB. */
const MAX_VALUES = 5e8;

/** What predictions and log likelihoods need of a fit. */
export type Fitted = Pick<ModelFit<unknown>, "parameters" | "seed"> &
  Partial<Pick<ModelFit<unknown>, "checkpoint">> & { origin?: Origin };

export function definitionOf(model: Model<unknown>): Definition {
  if (model?.kind === "model") return model.definition;
  throw new InputError(`model must be the result of defineModel, but is ${show(model)}`);
}

/** The draws of every element of every parameter. */
export function parameterColumns(parameters: readonly Parameter[], fit: Fitted): Chains[] {
  const isChains = (value: unknown): boolean =>
    Array.isArray(value) && ArrayBuffer.isView(value[0]);
  const flatten = (value: unknown, shape: readonly number[]): unknown[] => {
    if (shape.length === 0) return [value];
    const fits = isList(value) && value.length === shape[0] && !isChains(value);
    return fits ? Array.from(value).flatMap((item) => flatten(item, shape.slice(1))) : [undefined];
  };
  return parameters.flatMap(({ name, shape }) => {
    const columns = flatten(fit.parameters[name], shape);
    if (columns.every(isChains)) return columns as Chains[];
    throw new InputError(
      `the model has a parameter ${name} that is ${describeShape(shape)}, but the fit has not`,
    );
  });
}

/** Evaluates a program at each draw of its input's columns. `visit` gets a row that is reused. */
export function eachDraw(
  evaluator: Evaluator,
  columns: readonly Chains[],
  lengths: readonly number[],
  visit: (row: Float64Array, chain: number, draw: number) => void,
): void {
  const width = evaluator.roots.reduce((sum, { value }) => sum + value.length, 0);
  checkResultSize(width, lengths);
  const [input, row] = [new Float64Array(columns.length), new Float64Array(width)];
  lengths.forEach((length, chain) => {
    for (let draw = 0; draw < length; draw++) {
      for (let j = 0; j < input.length; j++) input[j] = columns[j][chain][draw];
      evaluator.forward(input);
      copyRoots(evaluator, row);
      visit(row, chain, draw);
    }
  });
}

export function checkResultSize(width: number, lengths: readonly number[]): void {
  const draws = lengths.reduce((sum, length) => sum + length, 0);
  if (width * draws <= MAX_VALUES) return;
  throw new InputError(
    `${draws} draws of ${width} values are more than the ${MAX_VALUES} numbers that may be returned; use fewer draws`,
  );
}
