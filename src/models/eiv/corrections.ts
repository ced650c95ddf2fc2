import type { Correction } from "../../run/job";
import type { PairedStudy } from "./data/study";
import type { EivSettings } from "./options";

/** The changes to the posterior since 0.1.0, oldest first. Only ever add to the end. */
export function correctionsFor({ robust, serial }: EivSettings, { isTidied, groups }: PairedStudy): Correction[] {
  return [
    {
      applies: robust,
      change:
        "leaves out wild rows, and weighs the rest by their noise and serial correlation, under " +
        "robust: true",
    },
    {
      applies: isTidied === true,
      change: "takes a number and its text for one group, and blank text for a missing one",
    },
    {
      applies: robust || serial || groups.some(({ widening }) => widening.slope > 1),
      change:
        "keeps far rows that may be measurements, and allows for drift, detection limits and " +
        "errors that follow the level",
    },
  ];
}
