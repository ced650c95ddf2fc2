// What a chain records: for one method after another, the draws that a fit of it alone would have.

import type { Chains } from "../../../diagnostics/chains";
import type { Rng } from "../../../random/rng";
import type { Variable } from "../../../run/kept-draws";
import { correlationOf } from "../likelihood";
import { BY_GROUP, SHARED } from "../state";
import type { EivDraws } from "../types";
import type { JointModel, JointState } from "./model";

export function jointVariables({ methods }: JointModel): Variable[] {
  return methods.flatMap(({ groups }, m) => [
    ...SHARED.map((name) => ({ name: `${m}.${name}`, size: 1 })),
    ...BY_GROUP.map((name) => ({ name: `${m}.${name}`, size: groups.length })),
  ]);
}

/** Writes a draw in the data's units. `rng` supplies the new slopes and the groups' means. */
export function recordJointState(
  model: JointModel,
  state: JointState,
  rng: Rng,
  row: Float64Array,
): void {
  const { unit } = model;
  let at = 0;
  model.methods.forEach(({ unit: own, groups, slopeSd }, m) => {
    const count = groups.length;
    const common = slopeSd ? state.slope[m] : state.channelSlope[groups[0].channel];
    row[at++] = (unit / own) * common;
    row[at++] = (unit / own) * state.slopeSd[m];
    row[at++] = (unit / own) * (common + state.slopeSd[m] * rng.normal());
    for (const { channel, group, centreX, centreY, centreShare } of groups) {
      const slope = state.channelSlope[channel];
      const sigmaX = state.noise[channel];
      const sigmaY = state.noise[model.groups[group].channels[0]];
      const sigmaTrue = state.sigmaTrue[group] / Math.abs(slope);
      const error = Math.sqrt(centreShare * (sigmaY ** 2 + (slope * sigmaX) ** 2)) * rng.normal();
      row[at] = (unit / own) * slope;
      row[at + count] = own * sigmaX;
      row[at + 2 * count] = unit * sigmaY;
      row[at + 3 * count] = own * sigmaTrue;
      row[at + 4 * count] = correlationOf(slope, sigmaTrue ** 2, sigmaX ** 2, sigmaY ** 2);
      row[at + 5 * count] = unit * (centreY - slope * centreX + error);
      at++;
    }
    at += (BY_GROUP.length - 1) * count;
  });
}

/** Names the columns of recorded rows, for each method. */
export function nameJointColumns(
  { methods }: JointModel,
  column: (index: number) => Chains,
): EivDraws[] {
  let at = 0;
  return methods.map(
    ({ groups }) =>
      Object.fromEntries([
        ...SHARED.map((name) => [name, column(at++)]),
        ...BY_GROUP.map((name) => [name, groups.map(() => column(at++))]),
      ]) as EivDraws,
  );
}
