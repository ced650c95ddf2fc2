import { checkKeys, checkNumber } from "../input/check";
import { normalQuantile } from "../numeric/normal";
import type { DrawTree } from "./chains";
import { listScalars } from "./draw-tree";
import { geweke, type GewekeOptions, readShares } from "./geweke";

/** What {@link gewekeShare} returns. */
export interface GewekeShare {
  /** `passed / total`: near 1 - `level` if all is well. NaN if no chain could be tested. */
  share: number;
  passed: number;
  /** Chains without a z, such as constant ones. They do not pass. */
  untested: number;
  total: number;
}

/**
 * The share of many chains that pass Geweke's test, as a check on a model with too many
 * parameters to look at. It takes a list of chains, or any tree of them.
 *
 * @param options Those of `geweke`, and the two-sided `level` of the test: 0.05 by default.
 * @example
 * gewekeShare(fit.draws.lambda).share; // every chain of every traced location
 */
export function gewekeShare(
  draws: DrawTree,
  options: GewekeOptions & { level?: number } = {},
): GewekeShare {
  const chains = listScalars("draws", draws).flatMap((scalar) => scalar.chains);
  checkKeys("options", options, ["first", "last", "level"]);
  const { level = 0.05 } = options;
  const limit = -normalQuantile(checkNumber("level", level, { above: 0, below: 1 }) / 2);
  const shares = readShares(options);
  const scores = chains.map((chain) => geweke(chain, shares).z);
  const passed = scores.filter((z) => Math.abs(z) <= limit).length;
  const untested = scores.filter(Number.isNaN).length;
  const total = chains.length;
  return { share: untested < total ? passed / total : NaN, passed, untested, total };
}
