import { listSome } from "../input/errors";
import type { Checkpoint } from "./checkpoint";
import type { RunOptions, Warning } from "./types";

/** What a run knows of the larger one that it belongs to. Empty for one that is whole. */
export type Membership = Pick<Checkpoint, "declaredChains" | "awaitsMerge">;

/** Fewer chains than this cannot meet the usual limits on R-hat and ESS, which assume four. */
const CHAINS_TO_JUDGE = 4;

/** Whether this run is a part too small to give a warning, which the merge will give if it holds. */
export function isLeftToMerge(
  { code }: Warning,
  chains: number,
  { awaitsMerge }: Membership,
): boolean {
  return !!awaitsMerge && chains < CHAINS_TO_JUDGE && (code === "high-rhat" || code === "low-ess");
}

/** @param numbers The chains of this run. */
export function readMembership(
  { chains, chainNumbers }: RunOptions,
  numbers: readonly number[],
  resume: Membership = {},
): Membership {
  const declaredChains = chains && chains > numbers.at(-1)! ? chains : resume.declaredChains;
  const isWhole =
    declaredChains === undefined
      ? numbers.length >= CHAINS_TO_JUDGE
      : numbers.length >= declaredChains;
  if (isWhole) return {};
  return {
    ...(declaredChains !== undefined && { declaredChains }),
    ...((chainNumbers || resume.awaitsMerge) && { awaitsMerge: true }),
  };
}

/** How many chains the run had that these are parts of, as far as they tell. */
export function countChains(parts: readonly Checkpoint[]): number {
  return Math.max(
    ...parts.map(({ declaredChains = 0, chainNumbers }) =>
      Math.max(declaredChains, chainNumbers.at(-1)! + 1),
    ),
  );
}

/** Warns of the chains that a merge lacks, also when it is extended. */
export function checkComplete(
  numbers: readonly number[],
  { declaredChains, awaitsMerge }: Membership,
): Warning[] {
  if (declaredChains === undefined || awaitsMerge) return [];
  const present = new Set(numbers);
  const missing = Array.from({ length: declaredChains }, (_, i) => i).filter(
    (i) => !present.has(i),
  );
  const which = `${missing.length > 1 ? "chains" : "chain"} ${listSome(missing, 20)}`;
  const message =
    `The merge lacks ${which} of ${declaredChains}. A job that failed may have met a part of the ` +
    `posterior that the others missed. Run it again, or pass chains: ${declaredChains} to run ` +
    "what is missing here.";
  return [{ code: "missing-chains", message }];
}
