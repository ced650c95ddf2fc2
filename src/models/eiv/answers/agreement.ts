import { studentT } from "../../../distributions/student-t";
import { checkArity } from "../../../input/arity";
import { InputError } from "../../../input/errors";
import { aNumber, oneOf, type OptionTable, readOptions } from "../../../input/options";
import { logQuotient } from "../../../numeric/log-scale";
import { normalQuantile } from "../../../numeric/normal";
import type { Pairs } from "../data/pairs";
import type { EivData } from "../types";
import {
  checkReference,
  type IntervalEstimate,
  PAIR_OPTIONS,
  type PairCounts,
  type PairOptions,
  readCompleteRows,
  pickRows,
} from "./common";
import { nestedVariance, varianceInterval } from "./nested-variance";

/** How a method's reading is set against the reference's. */
export interface ScaleOptions {
  /**
   * `"difference"` (the default) is method - reference. `"percent"` is that in per cent of the
   * pair's mean. `"ratio"` is method / reference, which is analysed as its logarithm.
   */
  scale?: "difference" | "percent" | "ratio";
  /** What `"percent"` is of: the pair's `"mean"` (the default), or the `"reference"`. */
  percentOf?: "mean" | "reference";
  /** The share of new pairs that the limits hold: 0.95 by default. */
  coverage?: number;
}

export const SCALE_OPTIONS = {
  scale: { check: oneOf("difference", "percent", "ratio"), default: "difference" },
  percentOf: { check: oneOf("mean", "reference"), default: "mean" },
  coverage: { check: aNumber({ above: 0, below: 1 }), default: 0.95 },
} satisfies OptionTable<ScaleOptions>;

/** The options of {@link agreement}. */
export interface AgreementOptions extends ScaleOptions, PairOptions {
  /** Which of x and y is the reference. The other is the method. */
  reference: "x" | "y";
}

const AGREEMENT_OPTIONS = {
  reference: { check: checkReference, required: true },
  ...SCALE_OPTIONS,
  ...PAIR_OPTIONS,
} satisfies OptionTable<AgreementOptions>;

/** The bias and the limits of agreement, on the scale that was asked for. */
export interface AgreementLimits {
  /** The mean difference, or the geometric mean of the ratios. */
  bias: IntervalEstimate;
  /** For one new reading by each method, on a new item in a new group. */
  lowerLimit: IntervalEstimate;
  upperLimit: IntervalEstimate;
}

/**
 * Bland and Altman's bias and limits of agreement, with confidence intervals. Replicates (`item`)
 * and groups are allowed for. No complete row is left out, however wild.
 *
 * @example
 * const { bias, lowerLimit, upperLimit } = agreement({ x, y, item }, { reference: "x" });
 */
export function agreement(data: EivData, options: AgreementOptions): AgreementLimits & PairCounts {
  checkArity("agreement", arguments, 2);
  const settings = readOptions("options", options ?? {}, AGREEMENT_OPTIONS);
  const { given, rows, counts } = readCompleteRows(data, settings.onWarning);
  const { bias, lowerLimit, upperLimit } = measureAgreement(given, rows, settings);
  return { bias, lowerLimit, upperLimit, ...counts };
}

/** {@link AgreementLimits}, and what they rest on. */
export interface MeasuredAgreement extends AgreementLimits {
  /** For each row, on the scale. */
  differences: Float64Array;
  /** Of the bias, or for ratios of its logarithm. */
  biasSe: number;
}

/** @param names What messages call x and y. */
export function measureAgreement(
  pairs: Pairs,
  rows: Int32Array,
  settings: Required<Omit<AgreementOptions, "onWarning">>,
  names = { x: "x", y: "y" },
): MeasuredAgreement {
  if (rows.length < 2) {
    throw new InputError(
      `${names.x} and ${names.y} need 2 complete pairs, but have ${rows.length}`,
    );
  }
  const { probability, coverage, scale } = settings;
  const differences = differencesOf(pairs, rows, settings, names);
  // A power of 2 changes no digit, and keeps the squares within the range of doubles.
  const largest = differences.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const unit = 2 ** Math.floor(Math.log2(largest || 1));
  const spread = nestedVariance(
    differences.map((value) => value / unit),
    [pairs.item, pairs.group].flatMap((labels) => (labels ? [pickRows(labels, rows)] : [])),
  );

  const { mean, meanDf } = spread;
  const [se, sd] = [spread.meanVariance, spread.variance].map(Math.sqrt);
  const [lowestSd, highestSd] = varianceInterval(spread, probability).map(Math.sqrt);
  const upperTail = 0.5 + probability / 2;
  const reach = studentT({ df: meanDf }).quantile(upperTail) * se;
  const z = normalQuantile(0.5 + coverage / 2);
  // The mean and the sd are independent, so their distances add in squares. The sd's interval
  // already allows for the variance being estimated, so here the mean takes a normal quantile.
  const [inward, outward] = [sd - lowestSd, highestSd - sd].map((distance) =>
    Math.hypot(z * distance, normalQuantile(upperTail) * se),
  );
  const onScale = (value: number): number => (scale === "ratio" ? Math.exp(value) : value);
  const interval = (centre: number, down: number, up: number): IntervalEstimate => ({
    estimate: onScale(unit * centre),
    lower: onScale(unit * (centre - down)),
    upper: onScale(unit * (centre + up)),
  });
  return {
    bias: interval(mean, reach, reach),
    lowerLimit: interval(mean - z * sd, outward, inward),
    upperLimit: interval(mean + z * sd, inward, outward),
    differences: differences.map(onScale),
    biasSe: unit * se,
  };
}

/** Each row's difference, per cent, or log ratio. */
function differencesOf(
  pairs: Pairs,
  rows: Int32Array,
  { reference, scale, percentOf }: AgreementOptions,
  names: { x: string; y: string },
): Float64Array {
  const other = reference === "x" ? "y" : "x";
  return new Float64Array(rows.length).map((_, i) => {
    const row = rows[i];
    const [base, value] = [pairs[reference][row], pairs[other][row]];
    if (scale === "difference") return value - base;
    const whole = percentOf === "mean" ? base / 2 + value / 2 : base;
    if (scale === "percent" && whole > 0) return (100 * (value - base)) / whole;
    if (scale === "ratio" && base > 0 && value > 0) return logQuotient(value, base);
    const needs = scale === "ratio" ? "values" : `each pair's ${percentOf}`;
    throw new InputError(
      `scale: "${scale}" needs ${needs} above 0, but ${names[reference]}[${row}] is ${base} ` +
        `and ${names[other]}[${row}] is ${value}`,
    );
  });
}
