import type { Chains } from "../../diagnostics/chains";
import type { Rng } from "../../random/rng";
import type { Variable } from "../../run/kept-draws";
import { correlationOf } from "./likelihood";
import type { EivModel, ScaleSpec } from "./model";
import type { EivDraws } from "./types";

/** A point of the posterior, in working units. */
export interface EivState {
  slope: number;
  slopeSd: number;
  groupSlope: Float64Array;
  /** The squares of sigmaTrue, sigmaX and sigmaY. */
  varTrue: Float64Array;
  varX: Float64Array;
  varY: Float64Array;
}

export function emptyState(groups: number): EivState {
  const [groupSlope, varTrue, varX, varY] = [0, 1, 2, 3].map(() => new Float64Array(groups));
  return { slope: NaN, slopeSd: NaN, groupSlope, varTrue, varX, varY };
}

/** The value of one of a group's scales. The shares of its square add up to 1. */
export function scaleOf({ inTrue, inX, inY }: ScaleSpec, state: EivState, g: number): number {
  return Math.sqrt((inTrue && state.varTrue[g]) + (inX && state.varX[g]) + (inY && state.varY[g]));
}

/** Overwrites the groups' parameters with those of another point. */
export function copyGroups(from: EivState, to: EivState): void {
  to.groupSlope.set(from.groupSlope);
  to.varTrue.set(from.varTrue);
  to.varX.set(from.varX);
  to.varY.set(from.varY);
}

/** A recorded row has slope, slopeSd and newSlope, and then each of these for every group. */
const BY_GROUP = [
  "groupSlope",
  "sigmaX",
  "sigmaY",
  "sigmaTrue",
  "correlation",
  "groupIntercept",
] as const;
const SHARED = ["slope", "slopeSd", "newSlope"] as const;

export function rowVariables(groups: number): Variable[] {
  return [
    ...SHARED.map((name) => ({ name, size: 1 })),
    ...BY_GROUP.map((name) => ({ name, size: groups })),
  ];
}

/** Writes a draw in the data's units. `rng` supplies the new slope and the groups' means. */
export function recordState(
  { groups, intercept, unitX, unitY }: EivModel,
  state: EivState,
  rng: Rng,
  row: Float64Array,
): void {
  const unit = unitY / unitX;
  row[0] = unit * state.slope;
  row[1] = unit * state.slopeSd;
  row[2] = row[0] + row[1] * rng.normal();
  const count = groups.length;
  for (let g = 0; g < count; g++) {
    const at = SHARED.length + g;
    const slope = state.groupSlope[g];
    const varTrue = state.varTrue[g];
    const varX = state.varX[g];
    const varY = state.varY[g];
    row[at] = unit * slope;
    row[at + count] = unitX * Math.sqrt(varX);
    row[at + 2 * count] = unitY * Math.sqrt(varY);
    row[at + 3 * count] = unitX * Math.sqrt(varTrue);
    row[at + 4 * count] = correlationOf(slope, varTrue, varX, varY);
    // The true values cancel from mean y - slope mean x, so only the errors make it uncertain.
    const { centreX, centreY, pairs } = groups[g];
    const error = intercept ? Math.sqrt((varY + slope * slope * varX) / pairs) * rng.normal() : 0;
    row[at + 5 * count] = unitY * (centreY - slope * centreX + error);
  }
}

/** Names the columns of recorded rows. */
export function nameColumns<T = Chains>(
  groups: number,
  column: (index: number) => T,
): { [Name in keyof EivDraws]: EivDraws[Name] extends Chains ? T : T[] } {
  const byGroup = BY_GROUP.map((name, j) => [
    name,
    Array.from({ length: groups }, (_, g) => column(SHARED.length + j * groups + g)),
  ]);
  return {
    slope: column(0),
    slopeSd: column(1),
    newSlope: column(2),
    ...(Object.fromEntries(byGroup) as Record<(typeof BY_GROUP)[number], T[]>),
  };
}
