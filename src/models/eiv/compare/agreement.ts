import { pickOptions } from "../../../input/options";
import { dot } from "../../../numeric/vectors";
import { measureAgreement, SCALE_OPTIONS } from "../answers/agreement";
import { completeRows } from "../answers/common";
import type { Pairs } from "../data/pairs";

/** How a method agrees with the reference as it stands, in the data's units. */
export interface Agreement {
  /** The mean of method - reference. */
  bias: number;
  /** Its standard error, which allows for each group and item having a bias of its own. */
  biasSe: number;
  /** The 95% limits of agreement, for a new difference in a new group. */
  lowerLimit: number;
  upperLimit: number;
  /** The root mean square of method - reference. */
  rmsError: number;
}

/** The table's columns, for the method x against the reference y. NaN if few rows have both. */
export function agreementColumns(pairs: Pairs): Agreement {
  const rows = completeRows(pairs);
  if (rows.length < 2) {
    return { bias: NaN, biasSe: NaN, lowerLimit: NaN, upperLimit: NaN, rmsError: NaN };
  }
  const settings = {
    ...pickOptions({}, SCALE_OPTIONS),
    reference: "y",
    probability: 0.95,
  } as const;
  const { bias, biasSe, lowerLimit, upperLimit, differences } = measureAgreement(
    pairs,
    rows,
    settings,
  );
  return {
    bias: bias.estimate,
    biasSe,
    lowerLimit: lowerLimit.estimate,
    upperLimit: upperLimit.estimate,
    rmsError: Math.sqrt(dot(differences, differences) / rows.length),
  };
}
