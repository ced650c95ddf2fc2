import type { NodeData, Program } from "../graph/node";
import { programTarget } from "../language/compile";
import type { Checkpoint } from "../run/checkpoint";
import type { Correction } from "../run/job";

/** A change of the log density that is more than the tolerance of a solver explains. */
const NOTICEABLE = 0.05;

/** The operations past which a log density of -Infinity may become finite. */
const MIXING = ["logAddExp", "logAddExpSum", "rowLogSumExps", "exp", "max"];

/** Whether a density that may be 0, at an expression outside its support, is mixed with others. */
function mixesOutsideSupport({ nodes }: Program): boolean {
  const mayVanish: boolean[] = [];
  return nodes.some(({ op, inputs }, id) => {
    const isTest = op === "ifOutside" && nodes[inputs[3]].values?.[0] === -Infinity;
    mayVanish[id] = isTest || inputs.some((input) => mayVanish[input]);
    return mayVanish[id] && MIXING.includes(op);
  });
}

function hasOde({ nodes }: Program): boolean {
  const isInside = (value: NodeData["attributes"][string]): boolean =>
    typeof value === "object" && "nodes" in value && hasOde(value);
  return nodes.some(
    ({ op, attributes }) => op === "ode" || Object.values(attributes).some(isInside),
  );
}

/** Whether a chain stood where the solution of an ODE was wrong enough to matter. */
function solvedOtherwise(density: Program, stored?: Checkpoint): boolean {
  if (!stored || stored.corrections > 1 || !hasOde(density)) return false;
  const { dimension, logDensity } = programTarget(density, "javascript");
  return stored.chains.some(({ position }) => {
    const { coordinates, logDensity: was } = position as {
      coordinates?: Float64Array;
      logDensity: number;
    };
    return (
      coordinates?.length === dimension && !(Math.abs(logDensity(coordinates) - was) < NOTICEABLE)
    );
  });
}

/** The changes to a model's posterior since the first release. `stored` is a run of it to resume. */
export function correctionsOf(density: Program, stored?: Checkpoint): Correction[] {
  return [
    {
      applies: mixesOutsideSupport(density),
      change: "lets a mixture's chains go where one component has no density",
    },
    {
      applies: solvedOtherwise(density, stored),
      change: "follows the brief inputs and the small states of an ODE",
    },
  ];
}
