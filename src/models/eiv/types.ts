import type { Chains } from "../../diagnostics/chains";
import type { DistributionDescription } from "../../distributions/distribution";
import type { Vector } from "../../input/arrays";
import type { FitBase, RunOptions } from "../../run/types";
import type { Sampler } from "../../samplers/sampler";

/** What a group is called. The number 1 and the text "1" are different groups. */
export type GroupLabel = string | number;

/** One quantity measured in two ways, aligned by row. A row with NaN or null is left out. */
export interface EivData {
  x: Vector<number | null | undefined>;
  y: Vector<number | null | undefined>;
  /** The subject, batch or site of each row. Without it, all rows are one group, "all". */
  group?: Vector<GroupLabel | null | undefined>;
}

/**
 * What is known of the measurement errors.
 *
 * - `"unknown"`: all groups share one ratio of error sds, which is averaged over.
 * - `"independent"`: each group has its own two error sds, as in the paper.
 * - `{ ratio }`: the sd of y's error over that of x's is known (Deming's case).
 * - `{ x, y }`: both sds are known.
 */
export type EivErrors = "unknown" | "independent" | { ratio: number } | { x: number; y: number };

/** Priors in the data's units. One for a standard deviation is cut at 0. */
export interface EivPriors {
  slope?: DistributionDescription;
  /** Unused with one group. */
  slopeSd?: DistributionDescription;
  sigmaTrue?: DistributionDescription;
  /** With independent errors; or with a known ratio, if `sigmaY` has none. */
  sigmaX?: DistributionDescription;
  /** With independent errors; or with a known ratio, if `sigmaX` has none. */
  sigmaY?: DistributionDescription;
  /** With unknown errors: both errors together, in x's units. sigmaX is noise cos(angle). */
  noise?: DistributionDescription;
}

/** The options that choose the model. */
export interface EivModelOptions {
  /** `"paper"` is the model of Puonti et al. (2019), for centred data of about unit size. */
  preset?: "default" | "paper";
  /** Whether each group has its own means. True by default, and false in the paper. */
  intercept?: boolean;
  /** Whether uneven noise widens a group's interval. True by default, and false in the paper. */
  robust?: boolean;
  /** `"unknown"` by default, and `"independent"` in the paper. */
  errors?: EivErrors;
  priors?: EivPriors;
  /** `"log"` fits the logarithms of x and y. Errors, priors and draws are then on that scale. */
  transform?: "none" | "log";
}

/** The options of {@link fitEiv}. */
export interface EivOptions extends EivModelOptions, RunOptions {
  /** A general sampler, such as `nuts()`, in place of the model's own. */
  sampler?: Sampler;
}

/** The model's parameters, each a `T`, in the data's units. Lists have an entry for each group. */
export type EivParameters<T> = {
  /** The mean of the groups' slopes: the paper's beta. */
  slope: T;
  /** The sd of the groups' slopes. 0 with one group, where there is no hierarchy. */
  slopeSd: T;
  groupSlope: T[];
  /** The sd of the error in x. */
  sigmaX: T[];
  /** The sd of the error in y. */
  sigmaY: T[];
  /** The sd of the true values, in x's units. */
  sigmaTrue: T[];
  /** The correlation of x and y as measured. */
  correlation: T[];
};

/** The draws of an errors-in-variables fit. */
export type EivDraws = EivParameters<Chains> & {
  /** The slope of a group not yet seen. With one group it repeats `slope`. */
  newSlope: Chains;
  /** Where each group's line meets x = 0. All 0 without `intercept`. */
  groupIntercept: Chains[];
};

/** What one group's data say with no model, after any `transform`. */
export interface EivGroupSummary {
  group: GroupLabel;
  pairs: number;
  meanX: number;
  meanY: number;
  /** The regression of y on x; through the origin without `intercept`. NaN if x does not vary. */
  leastSquares: { slope: number; intercept: number };
  /** Frisch's bounds, the lower first: the slopes of the regressions of y on x and of x on y. */
  bounds: [number, number];
  /** The share of its pairs that the group counts for under `robust`: at most 1. */
  weight: number;
}

/** The result of {@link fitEiv}: plain data, which does not hold the pairs. */
export interface EivFit extends FitBase {
  /** The groups that were fitted, in order of first appearance. */
  groups: GroupLabel[];
  draws: EivDraws;
  /** In the order of `groups`. */
  groupSummaries: EivGroupSummary[];
  /** The priors that were used, defaults included, in the data's units. */
  priors: EivPriors & Required<Pick<EivPriors, "slope" | "sigmaTrue">>;
  intercept: boolean;
  errors: EivErrors;
  transform: "none" | "log";
}
