import type { Program } from "../graph/node";
import type { Correction } from "../run/job";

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

/** The corrections that leave a model's log density as it was wherever an old chain could stand. */
export function correctionsOf(density: Program): Correction[] {
  return [
    {
      applies: mixesOutsideSupport(density),
      change: "lets a mixture's chains go where one component has no density",
    },
  ];
}
