import { checkKeys } from "../../../input/check";
import { InputError, listSome, show } from "../../../input/errors";
import type { Warning } from "../../../run/types";
import { type EivSettings, kindOf } from "../options";
import type { EivData, EivGroupSummary } from "../types";
import { fitLines, type GroupLine, temperingWeights } from "./lines";
import { type Pairs, readPairs } from "./pairs";

/** The rows and groups that a fit uses. Lists are in the order of `labels`. */
export interface PairedStudy extends Pairs {
  lines: GroupLine[];
  weights: number[];
  fingerprint: string;
}

/** Checks the data, and leaves out the rows and groups that cannot be used. */
export function readStudy(
  data: EivData,
  settings: EivSettings,
  warn: (warning: Warning) => void,
): PairedStudy {
  checkKeys("data", data, ["x", "y", "group"]);
  const pairs = readPairs(data, settings.transform, warn);
  const all = fitLines(pairs, settings.intercept);
  const faults = all.map((line) => faultOf(line, settings));
  const leftOut = faults.flatMap((fault, g) =>
    fault ? `${show(pairs.labels[g])} (${fault})` : [],
  );
  if (leftOut.length === all.length) {
    throw new InputError(`no group can inform the slope: ${listSome(leftOut)}`);
  }
  if (leftOut.length > 0) {
    warn({
      code: "groups-left-out",
      message: `Left out ${leftOut.length} of ${all.length} groups: ${listSome(leftOut)}.`,
    });
    let kept = 0;
    const places = faults.map((fault) => (fault ? -1 : kept++));
    pairs.group = pairs.group.map((g) => (g < 0 ? g : places[g]));
    pairs.labels = pairs.labels.filter((_, g) => !faults[g]);
  }
  const lines = all.filter((_, g) => !faults[g]);
  if (lines.every((line) => line.flatX)) throw new InputError("x does not vary within any group");
  if (lines.every((line) => line.flatY)) throw new InputError("y does not vary within any group");
  const weights = settings.robust
    ? temperingWeights(pairs, lines, settings.intercept)
    : lines.map(() => 1);
  return { ...pairs, lines, weights };
}

/** Why a group cannot inform the slope or has an improper posterior, if that is so. */
function faultOf(line: GroupLine, { errors }: EivSettings): string | undefined {
  if (line.pairs === 0) return "no complete pair";
  if (line.n === 0) return "one pair";
  if (line.flatX && (line.flatY || line.pairs > 2)) return "constant x";
  // On an exact line the likelihood grows as noise^(1 - n), which cannot be integrated over one
  // error scale from n = 2. Known errors keep the noise away from 0.
  const kind = kindOf(errors);
  const isImproper = kind === "independent" ? line.pairs > 2 : kind !== "known" && line.n > 1;
  return line.collinear && isImproper ? "pairs exactly on a line" : undefined;
}

/** What each group's data say with no model. */
export function summarizeGroups({ labels, lines, weights }: PairedStudy): EivGroupSummary[] {
  return lines.map(({ pairs, meanX, meanY, centreX, centreY, flatX, fitted, sxx, rss }, g) => {
    const slope = flatX ? NaN : fitted;
    const reverse = slope + rss / (slope * sxx);
    return {
      group: labels[g],
      pairs,
      meanX,
      meanY,
      leastSquares: { slope, intercept: centreY - slope * centreX },
      bounds:
        slope === 0 ? [-Infinity, Infinity] : [Math.min(slope, reverse), Math.max(slope, reverse)],
      weight: weights[g],
    };
  });
}
