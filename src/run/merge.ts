import { readList } from "../input/arrays";
import { InputError, show } from "../input/errors";
import { checkpointOf } from "./checkpoint";
import { countChains } from "./parts";
import type { Resumable } from "./resume";

/**
 * Joins finished runs of different chain numbers into the checkpoint of one run of them all. The
 * run that resumes it checks each part's options and data.
 */
export function mergeCheckpoints(fits: ArrayLike<unknown>): Resumable {
  const parts = Array.from(readList("fits", fits), (fit, i) => checkpointOf(`fits[${i}]`, fit));
  if (parts.length === 0) throw new InputError("fits is empty: there is nothing to merge");
  const [first] = parts;
  const owners = new Map<number, number>();
  parts.forEach((part, i) => {
    for (const key of ["model", "seed", "warmup", "draws"] as const) {
      if (part[key] !== first[key]) {
        throw new InputError(
          `fits[${i}] has ${key} ${show(part[key])}, but fits[0] has ${show(first[key])}`,
        );
      }
    }
    for (const chain of part.chainNumbers) {
      if (owners.has(chain)) {
        throw new InputError(
          `fits[${owners.get(chain)}] and fits[${i}] both hold chain ${chain}; ` +
            "give each run its own chainNumbers",
        );
      }
      owners.set(chain, i);
      const iteration = part.chains.find((state) => state.chain === chain)?.iteration ?? 0;
      if (iteration < part.warmup + part.draws) {
        throw new InputError(`chain ${chain} of fits[${i}] has not finished; resume it first`);
      }
    }
  });
  return {
    ...first,
    // A merge draws nothing.
    goal: undefined,
    declaredChains: countChains(parts),
    awaitsMerge: undefined,
    chainNumbers: [...owners.keys()].sort((a, b) => a - b),
    chains: parts.flatMap((part) => part.chains).sort((a, b) => a.chain - b.chain),
    parts,
  };
}
