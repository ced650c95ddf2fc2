import type { Seed } from "../../../random/rng";
import type { Warning } from "../../../run/types";
import type { EivData, EivFit, EivOptions } from "../types";
import type { Agreement } from "./agreement";

/** One quantity measured by a reference and by some methods, aligned by row. */
export interface ComparisonData {
  /** It is y in every fit. */
  reference: EivData["y"];
  /** Each is x in its own fit. NaN or null marks a row that the method lacks. */
  methods: Readonly<Record<string, EivData["x"]>>;
  group?: EivData["group"];
}

/** Options that make sense for one run only, and so not for a comparison's many. */
export const SINGLE_RUN_OPTIONS = ["resume", "onCheckpoint", "checkpointSeconds"] as const;

/** The options of each method's fit. */
export type ComparisonOptions = Omit<EivOptions, (typeof SINGLE_RUN_OPTIONS)[number]>;

/** One method's row. Parameters are posterior medians; a group's are then averaged over groups. */
export interface MethodSummary extends Agreement {
  method: string;
  /** The pairs in its fit. */
  pairs: number;
  /** Of the reference on the method: above 1, the method understates changes. */
  slope: number;
  /** The central 95% interval. */
  slopeLower: number;
  slopeUpper: number;
  /** P(slope > 1). */
  pSlopeAbove1: number;
  /** NaN with one group. */
  slopeSd: number;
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
  /** Each method's fit, to all the rows that it has. */
  fits: Record<string, EivFit>;
  /** How many rows all methods have. `elpd` is a sum over these. */
  sharedRows: number;
  /** Each starts with the name of the method that it is about. */
  warnings: Warning[];
  seed: Seed;
}
