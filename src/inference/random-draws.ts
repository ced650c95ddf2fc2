import type { FamilyName } from "../distributions/table";
import type { Shape } from "../graph/node";
import { InputError } from "../input/errors";
import type { Law } from "../language/definition";
import { JOINT_FAMILIES, type JointFamilyName } from "../language/joint/table";
import { elementDrawer } from "../language/scalar-draws";
import type { Rng } from "../random/rng";

const MAX_ORDER_TRIES = 100_000;

/** A variable that can be drawn. */
export interface Drawn {
  name: string;
  shape: Shape;
  law: Law;
}

/** Fills `out` with a draw of a variable, given the values of its law's inputs. */
export function drawVariable(
  variable: Drawn,
  inputs: Float64Array[],
  out: Float64Array,
  rng: Rng,
): void {
  const { name, law } = variable;
  if (law.family in JOINT_FAMILIES)
    return JOINT_FAMILIES[law.family as JointFamilyName].draw(variable, inputs, out, rng);
  const draw = elementDrawer(law.family as FamilyName, inputs, rng);
  for (let tries = 0; tries < MAX_ORDER_TRIES; tries++) {
    for (let i = 0; i < out.length; i++) out[i] = draw(i);
    if (!law.ordered) return;
    // Sorting is right only for elements that all have one distribution.
    if (inputs.every((input) => input.every((value) => value === input[0]))) out.sort();
    if (out.every((value, i) => i === 0 || !(value < out[i - 1]))) return;
  }
  throw new InputError(`none of ${MAX_ORDER_TRIES} draws of ${name} was in increasing order`);
}
