import type { Seed } from "../../../random/rng";
import type { Warning } from "../../../run/types";
import type { UnrelatedErrorsTest } from "../joint/unrelated-errors";
import type { EivData, EivFit, EivOptions } from "../types";
import type { Agreement } from "./agreement";

/** One quantity measured by a reference and by some methods, aligned by row. */
export interface ComparisonData {
  /** It is y in every fit. */
  reference: EivData["y"];
  /** Each is x in its own fit. NaN or null marks a row that the method lacks. */
  methods: Readonly<Record<string, EivData["x"]>>;
  group?: EivData["group"];
  item?: EivData["item"];
}

/** Options that make sense for one run only, and so not for a comparison's many. */
export const SINGLE_RUN_OPTIONS = ["resume", "onCheckpoint", "checkpointSeconds"] as const;

/** The options of each method's fit. */
export interface ComparisonOptions extends Omit<
  EivOptions,
  (typeof SINGLE_RUN_OPTIONS)[number] | "errors"
> {
  /**
   * `"joint"` fits all methods at once. That identifies their errors, provided they are unrelated.
   * Methods whose errors prove to be related are fitted apart.
   */
  errors?: EivOptions["errors"] | "joint";
}

/** One method's row. Parameters are posterior medians; a group's are then averaged over groups. */
export interface MethodSummary extends Agreement {
  method: string;
  /** The pairs in its fit, or the items. */
  pairs: number;
  /** How many rows its fit left out as wild. The columns of agreement keep them. */
  outliers: number;
  /**
   * Of the reference on the method, in the data's units: above 1, the method understates changes.
   * After a log transform the line is a power law, and this is its slope in the midst of the data.
   */
  slope: number;
  /** The central 95% interval. */
  slopeLower: number;
  slopeUpper: number;
  /** P(slope > 1). */
  pSlopeAbove1: number;
  /** NaN with one group. */
  slopeSd: number;
  /** After a log transform, the slope of the logarithms. It is 1 for any constant gain. */
  exponent?: number;
  exponentLower?: number;
  exponentUpper?: number;
  correlation: number;
  /** The method's noise. */
  sigmaX: number;
  /** The reference's noise. */
  sigmaY: number;
  /** How well the method predicts the reference once recalibrated in each group: higher is better. */
  elpd: number;
  elpdSe: number;
  /** `elpd` less the best method's. */
  elpdDiff: number;
  elpdDiffSe: number;
}

/** The result of {@link compareMethods}. */
export interface MethodComparison {
  /** For `console.table`, from the highest `elpd` down. */
  table: MethodSummary[];
  /** Each method's fit, to all the rows that it has; or its part of the joint fit. */
  fits: Record<string, EivFit>;
  /** How many rows, or items, all the fits kept. `elpd` is a sum over these. */
  sharedRows: number;
  /** With `errors: "joint"`: for three or more methods, or where replicates show related errors. */
  unrelatedErrors?: UnrelatedErrorsTest;
  /** One that is about a single method starts with its name. */
  warnings: Warning[];
  seed: Seed;
}
