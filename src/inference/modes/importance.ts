import { paretoLimit, smoothTail, tailLengthOf } from "../../diagnostics/pareto";
import { InputError } from "../../input/errors";
import { argsort } from "../../numeric/argsort";
import type { Rng } from "../../random/rng";
import type { Warning } from "../../run/types";

/** Weights whose whole tail lies within this share of the largest are even, whatever shape they fit. */
const EVEN = 0.01;
/** Fewer effective proposals than this, or than the draws, are too few. */
const ENOUGH = 400;

/** Which proposals to keep, and how far to trust them. */
export interface Resampled {
  /** In the order of the proposals, each with its place among the draws. */
  chosen: { proposal: number; place: number }[];
  paretoK: number;
  ess: number;
  warning?: Warning;
}

/** Chooses draws in proportion to their Pareto-smoothed weights. One that is not finite counts as 0. */
export function resample(logWeights: Float64Array, draws: number, rng: Rng): Resampled {
  const count = logWeights.length;
  const peak = logWeights.reduce(
    (most, log) => (log > most && log < Infinity ? log : most),
    -Infinity,
  );
  if (peak === -Infinity) {
    throw new InputError(`none of ${count} draws of the normal has a density; use sample`);
  }
  const weights = logWeights.map((log) => (log <= peak ? Math.exp(log - peak) : 0));
  const order = argsort(weights).subarray(count - tailLengthOf(count) - 1);
  const tail = Float64Array.from(order.subarray(1), (k) => weights[k]);
  const cutoff = weights[order[0]];
  const paretoK = cutoff > 1 - EVEN ? 0 : smoothTail(tail, cutoff);
  tail.forEach((weight, i) => (weights[order[i + 1]] = weight));
  const total = weights.reduce((sum, weight) => sum + weight);
  const ess = total ** 2 / weights.reduce((sum, weight) => sum + weight * weight, 0);

  // Evenly spaced points repeat a proposal no more often than its weight demands.
  const places = argsort(Float64Array.from({ length: draws }, () => rng.uniform()));
  const offset = rng.uniform();
  let [proposal, sum] = [0, weights[0]];
  const chosen = Array.from(places, (place, i) => {
    while (sum < ((i + offset) / draws) * total) sum += weights[++proposal];
    return { proposal, place };
  });
  return { chosen, paretoK, ess, warning: judge(paretoK, ess, count, draws) };
}

function judge(paretoK: number, ess: number, count: number, draws: number): Warning | undefined {
  const limit = paretoLimit(count);
  if (!(paretoK <= limit)) {
    return {
      code: "high-pareto-k",
      message:
        `Pareto k is ${paretoK.toFixed(2)}, above ${limit.toFixed(2)}: the posterior is too far from a ` +
        "normal for these draws to be trusted. Use sample.",
    };
  }
  if (ess >= Math.min(ENOUGH, draws)) return undefined;
  return {
    code: "low-ess",
    message: `The ${count} proposals are worth only ${Math.round(ess)} draws. Raise proposals, or use sample.`,
  };
}
