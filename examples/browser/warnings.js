// The library's warnings speak to programmers. These say the same to the people who use the page.
import { nameRows } from "./rows.js";

const UNSETTLED =
  "The computation has not settled, so do not rely on the intervals. Fit again with another Seed: " +
  "if the results differ much, there are too few samples or groups to fix the line.";
const LIMITS_USE_ALL =
  "The mean difference and the limits of agreement still use every pair, and may be spoilt by this.";

const GROUPS_GO = "They are left out of the limits of agreement too.";
const BETTER_SCALES = {
  percent: ", or choose per cent under Limits of agreement",
  difference: ", or choose the units of the data under Limits of agreement",
};

const WORDS = {
  "rows-left-out": ({ rows }) => `Left out for a missing reading or label: ${rows}.`,
  outliers: ({ rows }) =>
    `Left out of the line for lying too far from the rest to be a measurement: ${rows}. Check for a ` +
    `slipped decimal, a code for missing, or a mixed-up sample. ${LIMITS_USE_ALL}`,
  "detection-limit": ({ rows }) =>
    "Many readings are tied at an end of the range, as at a detection limit or a ceiling, so the " +
    `line is fitted to the levels clear of them. Left out of the line: ${rows}. ${LIMITS_USE_ALL}`,
  "group-in-other-units": ({ message }) => `${message} ${GROUPS_GO}`,
  "groups-left-out": ({ message }) => `${message} ${GROUPS_GO}`,
  "uneven-differences": ({ message }) =>
    "The differences fan out or trend with the level, so one pair of limits of agreement is too " +
    "wide at some levels and too narrow at others. Use the limits at the levels that you enter" +
    `${BETTER_SCALES[/use scale: "(\w+)"/.exec(message)?.[1]] ?? ""}.`,
  "line-misfit": ({ rows }) =>
    `Far from the line, but kept: ${rows}. They may be real, as from an interferent or a range where ` +
    "a method fails, so they count in the bias and widen its intervals. Check them, and correct any mistake.",
  "not-linear": ({ groups }) =>
    `The pairs bend away from a straight line${groups}. The slope is then an average, and the ` +
    "bias is wrong in parts of the range. Fit a file with a narrower range of levels.",
  "one-thread": () => "This browser let the fit use only one core. The result is the same.",
  "high-rhat": () => UNSETTLED,
  "low-ess": () => UNSETTLED,
  "non-finite": () => UNSETTLED,
  stuck: () => UNSETTLED,
};

/**
 * Warnings in words, each once. Those about groups need no other words than the library's.
 *
 * @param rowNumbers The spreadsheet's number for each row of the data.
 * @param isGrouped Whether the user chose a Group.
 */
export function describeWarnings(warnings, { rowNumbers, isGrouped } = {}) {
  const texts = warnings.map(({ code, message, rows, groups }) => {
    const facts = {
      message,
      rows: rows && nameRows(rows.map((row) => rowNumbers[row])),
      groups: groups && isGrouped ? ` (in ${groups.map((label) => `"${label}"`).join(", ")})` : "",
    };
    return WORDS[code]?.(facts) ?? message;
  });
  return [...new Set(texts)];
}
