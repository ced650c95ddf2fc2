import { type Chains, pool } from "../../../diagnostics/chains";
import { InputError, show } from "../../../input/errors";
import type { EivFit } from "../types";

/** One group's parameters, draw by draw through the chains, in the data's units. */
export interface GroupDraws {
  slope: Float64Array;
  varTrue: Float64Array;
  varX: Float64Array;
  varY: Float64Array;
  /** The estimates of the group's means, or 0 without intercepts. */
  centreX: number;
  centreY: number;
  /** The covariance of those estimates, over that of one pair: 1 / pairs, or 0. */
  centreShare: number;
}

export function checkEivFit(fit: EivFit): void {
  if (!Array.isArray(fit?.groupSummaries) || !fit.draws?.groupSlope) {
    throw new InputError(`fit must be a result of fitEiv, but is ${show(fit)}`);
  }
}

/** The draws of a fitted group: all of them, or `most` evenly spaced. */
export function drawsOfGroup(fit: EivFit, g: number, most = Infinity): GroupDraws {
  const { groupSlope, sigmaTrue, sigmaX, sigmaY } = fit.draws;
  const { meanX, meanY, pairs } = fit.groupSummaries[g];
  const squares = (chains: Chains): Float64Array => thin(chains, most).map((sd) => sd * sd);
  return {
    slope: thin(groupSlope[g], most),
    varTrue: squares(sigmaTrue[g]),
    varX: squares(sigmaX[g]),
    varY: squares(sigmaY[g]),
    centreX: fit.intercept ? meanX : 0,
    centreY: fit.intercept ? meanY : 0,
    centreShare: fit.intercept ? 1 / pairs : 0,
  };
}

/**
 * The draws of a group not yet seen, in a fit without intercepts. Its slope is `newSlope`. Scales
 * have no hierarchy, so each draw borrows those of one fitted group, in turn.
 */
export function drawsOfNewGroup({ draws, groups }: EivFit, most: number): GroupDraws {
  const slope = thin(draws.newSlope, most);
  const length = draws.slope[0].length;
  const borrow = (scales: Chains[]): Float64Array =>
    slope.map((_, i) => {
      const at = Math.floor((i * length * draws.slope.length) / slope.length);
      const turn =
        groups.length > slope.length ? Math.floor((i * groups.length) / slope.length) : i;
      return scales[turn % groups.length][Math.floor(at / length)][at % length] ** 2;
    });
  const [varTrue, varX, varY] = [draws.sigmaTrue, draws.sigmaX, draws.sigmaY].map(borrow);
  return { slope, varTrue, varX, varY, centreX: 0, centreY: 0, centreShare: 0 };
}

function thin(chains: Chains, most: number): Float64Array {
  const all = pool(chains);
  if (all.length <= most) return all;
  return new Float64Array(most).map((_, i) => all[Math.floor((i * all.length) / most)]);
}
