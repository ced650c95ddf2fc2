import type { FamilyName } from "../distributions/table";
import type { EvaluatorOptions } from "../graph/evaluators/evaluator";
import { elementName } from "../graph/node";
import { InputError } from "../input/errors";
import type { Drawn } from "../language/definition";
import { JOINT_FAMILIES, type JointFamilyName } from "../language/joint/table";
import { ElementDrawer } from "../language/scalar-draws";
import type { Rng } from "../random/rng";

const MAX_ORDER_TRIES = 100_000;

/** Fills `out` with a draw, given the values of a draw node's inputs. */
export type Drawing = (inputs: Float64Array[], out: Float64Array, rng: Rng) => void;

/** A value that has overflowed is passed on, as Infinity or NaN; an argument that is out of range is an error. */
export function drawingOf(variable: Drawn): Drawing {
  return (inputs, out, rng) => {
    drawVariable(variable, inputs, out, rng);
    let i = 0;
    while (i < out.length && out[i] === out[i]) i++;
    if (i === out.length) return;
    const parameters = variable.law.truncated ? inputs.slice(0, -2) : inputs;
    if (parameters.every((values) => values.every(Number.isFinite)))
      throw undrawableError(variable, i);
  };
}

/** The function with which an evaluator fills the "draw" nodes of some variables. */
export function drawer(variables: readonly Drawn[], rng: () => Rng): EvaluatorOptions["draw"] {
  const drawings = variables.map(drawingOf);
  return (index, inputs, out) => drawings[index](inputs, out, rng());
}

/** The error for element i of a variable. */
export function undrawableError({ name, shape, law }: Drawn, i: number, hint = ""): InputError {
  return new InputError(
    `${elementName(name, shape, i)} cannot be drawn: some values of the parameters give its ` +
      `${law.family} distribution an argument that is out of range${hint}`,
  );
}

/** Fills `out` with a draw of a variable, given the values of its law's inputs. */
function drawVariable(variable: Drawn, inputs: Float64Array[], out: Float64Array, rng: Rng): void {
  const { name, law } = variable;
  if (law.family in JOINT_FAMILIES)
    return JOINT_FAMILIES[law.family as JointFamilyName].draw(variable, inputs, out, rng);
  const elements = new ElementDrawer(law.family as FamilyName, inputs, rng);
  for (let tries = 0; tries < MAX_ORDER_TRIES; tries++) {
    elements.fill(out);
    if (!law.ordered) return;
    // Sorting is right only for elements that all have one distribution.
    if (inputs.every((input) => input.every((value) => value === input[0]))) out.sort();
    if (out.every((value, i) => i === 0 || !(value < out[i - 1]))) return;
  }
  throw new InputError(`none of ${MAX_ORDER_TRIES} draws of ${name} was in increasing order`);
}
