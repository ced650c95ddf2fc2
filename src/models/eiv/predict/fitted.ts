import { InputError, listSome, show } from "../../../input/errors";
import { checkResult } from "../../../input/results";
import type { EivFit, EivGroupSummary, GroupLabel } from "../types";

export function checkEivFit(fit: EivFit): void {
  checkResult("fit", fit, "a result of fitEiv", ["groupSummaries", "draws"]);
}

/** The places in a fit of some labels. `nameOf` says what a message calls one of them. */
export function fittedGroups(
  { groups }: EivFit,
  labels: readonly GroupLabel[],
  nameOf: (index: number) => string,
): number[] {
  const places = new Map(groups.map((label, g) => [String(label), g]));
  return labels.map((label, i) => {
    const g = places.get(String(label));
    if (g !== undefined) return g;
    const known = listSome(groups.map(show));
    throw new InputError(`${nameOf(i)} must be a fitted group (${known}), but is ${show(label)}`);
  });
}

/** The point that a group's line pivots about, and the variance of its height over a residual's. */
export function centreOf(fit: EivFit, g: number): NonNullable<EivGroupSummary["centre"]> {
  const { centre, meanX, meanY, pairs } = fit.groupSummaries[g];
  if (!fit.intercept) return { x: 0, y: 0, share: 0 };
  return centre ?? { x: meanX, y: meanY, share: 1 / pairs };
}

/** The maps from the data's units to the scale of a fit, and back. */
export function scaleOfFit({ transform }: Pick<EivFit, "transform">): {
  apply: (value: number) => number;
  undo: (value: number) => number;
} {
  const same = (value: number): number => value;
  return transform === "log" ? { apply: Math.log, undo: Math.exp } : { apply: same, undo: same };
}
