import { checkInteger } from "../../../input/check";
import { anInteger, type OptionTable, readOptions } from "../../../input/options";
import { checkSeed, createRng, type Seed } from "../../../random/rng";
import type { EivFit, GroupLabel } from "../types";
import { checkEivFit, drawsOfGroup } from "./group-draws";

/** A study as the fit might have produced it. Its rows are sorted by group. */
export interface EivReplicate {
  x: Float64Array;
  y: Float64Array;
  group: GroupLabel[];
}

/** The options of {@link replicateEiv}. */
export interface EivReplicateOptions {
  /** How many studies: 1 by default. */
  count?: number;
  /** The fit's by default. */
  seed?: Seed;
}

const REPLICATE_OPTIONS = {
  count: { check: anInteger({ min: 1 }), default: 1 },
  seed: { check: (_, seed: Seed) => checkSeed(seed) },
} satisfies OptionTable<EivReplicateOptions>;

/** The most pairs in all replicates together: 2.4 GB. */
const MAX_PAIRS = 1e8;

/**
 * Draws whole studies from the posterior predictive distribution, each from one posterior draw and
 * with the fitted groups' sizes. Data that look unlike their replicates do not suit the model.
 *
 * @example
 * const spreads = replicateEiv(fit, { count: 200 }).map(({ y }) => Math.max(...y) - Math.min(...y));
 */
export function replicateEiv(fit: EivFit, options: EivReplicateOptions = {}): EivReplicate[] {
  checkEivFit(fit);
  const { count, seed = fit.seed } = readOptions("options", options, REPLICATE_OPTIONS);
  const labels = fit.groupSummaries.flatMap(({ group, pairs }) =>
    new Array<GroupLabel>(pairs).fill(group),
  );
  checkInteger("count", count, {
    max: Math.max(1, Math.floor(MAX_PAIRS / labels.length)),
  });
  const rng = createRng(seed, "replicateEiv");
  const total = fit.draws.slope.length * fit.draws.slope[0].length;
  const picks = Array.from({ length: count }, () => rng.integer(total));
  const replicates = picks.map(() => ({
    x: new Float64Array(labels.length),
    y: new Float64Array(labels.length),
    group: labels.slice(),
  }));
  const undo = fit.transform === "log" ? Math.exp : (value: number): number => value;

  let first = 0;
  fit.groupSummaries.forEach(({ pairs }, g) => {
    const { slope, varTrue, varX, varY, centreX, centreY, centreShare } = drawsOfGroup(fit, g);
    replicates.forEach(({ x, y }, r) => {
      const i = picks[r];
      const [sigmaTrue, sigmaX, sigmaY] = [varTrue[i], varX[i], varY[i]].map(Math.sqrt);
      // The error of the estimated means is that of one pair, scaled down.
      const shrink = Math.sqrt(centreShare);
      const shared = sigmaTrue * rng.normal();
      const meanX = centreX + shrink * (shared + sigmaX * rng.normal());
      const meanY = centreY + shrink * (slope[i] * shared + sigmaY * rng.normal());
      for (let row = first; row < first + pairs; row++) {
        const value = sigmaTrue * rng.normal();
        x[row] = undo(meanX + value + sigmaX * rng.normal());
        y[row] = undo(meanY + slope[i] * value + sigmaY * rng.normal());
      }
    });
    first += pairs;
  });
  return replicates;
}
