import { readList, type Vector } from "../../../input/arrays";
import { checkKeys } from "../../../input/check";
import { InputError, listSome, show } from "../../../input/errors";
import { aNumber, type OptionTable, readOptions } from "../../../input/options";
import { checkSameLength, readMeasurements } from "../data/pairs";
import { residualVariance } from "../likelihood";
import type { EivData, EivFit, GroupLabel } from "../types";
import { checkEivFit, drawsOfGroup, drawsOfNewGroup, type GroupDraws } from "./group-draws";
import { mixtureQuantile } from "./normal-mixture";

/** Rows to predict for. A row with a missing value gives NaN. */
export interface EivRows {
  x: EivData["x"];
  /**
   * One of `fit.groups`, for all rows or for each. Leave it out for a fit of one group, or to ask
   * about a new group, which only a fit without intercepts can answer.
   */
  group?: GroupLabel | Vector<GroupLabel>;
}

/** A median and a central interval for each row, in the data's units, with any transform undone. */
export interface EivPrediction {
  median: Float64Array;
  lower: Float64Array;
  upper: Float64Array;
}

/** The options of {@link predictY} and {@link predictTrueValues}. */
export interface EivPredictionOptions {
  /** What the interval holds: 0.95 by default. */
  probability?: number;
}

const PREDICTION_OPTIONS = {
  probability: { check: aNumber({ above: 0, below: 1 }), default: 0.95 },
} satisfies OptionTable<EivPredictionOptions>;

/** Each draw gives a whole normal distribution, so more of them would change little. */
const MAX_DRAWS = 1000;
const NEW_GROUP = -1;

/** Writes one row's normal distribution under each draw. */
type Conditional = (draws: GroupDraws, row: number, means: Float64Array, sds: Float64Array) => void;

/**
 * Predicts the y that would be measured beside each new x. As x has error too, the prediction is
 * flatter than the fitted line.
 *
 * @example
 * const { median, lower, upper } = predictY(fit, { x: [90, 95], group: "s01" });
 */
export function predictY(
  fit: EivFit,
  rows: EivRows,
  options: EivPredictionOptions = {},
): EivPrediction {
  checkEivFit(fit);
  checkKeys("rows", rows, ["x", "group"]);
  const x = readTransformed("x", rows.x, fit);
  return predict(fit, rows.group, x.length, options, (draws, row, means, sds) => {
    const { slope, varTrue, varX, varY, centreX, centreY, centreShare } = draws;
    for (let i = 0; i < means.length; i++) {
      const reliability = varTrue[i] / (varTrue[i] + varX[i]);
      const residual = residualVariance(slope[i], varTrue[i], varX[i], varY[i]);
      means[i] = centreY + slope[i] * reliability * (x[row] - centreX);
      sds[i] = Math.sqrt(residual * (1 + centreShare));
    }
  });
}

/**
 * Estimates the true value behind each pair, in x's units, from both of its measurements.
 *
 * @example
 * const { median, lower, upper } = predictTrueValues(fit, { x, y, group });
 */
export function predictTrueValues(
  fit: EivFit,
  rows: EivRows & Pick<EivData, "y">,
  options: EivPredictionOptions = {},
): EivPrediction {
  checkEivFit(fit);
  checkKeys("rows", rows, ["x", "y", "group"]);
  const [x, y] = [readTransformed("x", rows.x, fit), readTransformed("y", rows.y, fit)];
  checkSameLength("y", y.length, "x", x.length);
  return predict(fit, rows.group, x.length, options, (draws, row, means, sds) => {
    const { slope, varTrue, varX, varY, centreX, centreY, centreShare } = draws;
    for (let i = 0; i < means.length; i++) {
      // Condition on x, and then on what y adds to it.
      const reliability = varTrue[i] / (varTrue[i] + varX[i]);
      const fromX = reliability * (x[row] - centreX);
      const gain =
        (reliability * varX[i]) / residualVariance(slope[i], varTrue[i], varX[i], varY[i]);
      means[i] = centreX + fromX + slope[i] * gain * (y[row] - centreY - slope[i] * fromX);
      // The means' uncertainty enters through x less the estimate, whose variance is varX - own.
      const own = gain * varY[i];
      sds[i] = Math.sqrt(own + centreShare * (varX[i] - own));
    }
  });
}

function readTransformed(name: string, given: EivData["x"], { transform }: EivFit): Float64Array {
  const values = readMeasurements(name, given, transform);
  return transform === "log" ? values.map(Math.log) : values;
}

function predict(
  fit: EivFit,
  group: EivRows["group"],
  count: number,
  options: EivPredictionOptions,
  conditional: Conditional,
): EivPrediction {
  const tail = (1 - readOptions("options", options, PREDICTION_OPTIONS).probability) / 2;
  const levels = [0.5, tail, 1 - tail];
  const results = levels.map(() => new Float64Array(count).fill(NaN));
  for (const [g, rows] of rowsByGroup(fit, group, count)) {
    const draws =
      g === NEW_GROUP ? drawsOfNewGroup(fit, MAX_DRAWS) : drawsOfGroup(fit, g, MAX_DRAWS);
    const [means, sds] = [draws.slope.slice(), draws.slope.slice()];
    for (const row of rows) {
      conditional(draws, row, means, sds);
      if (Number.isNaN(means[0])) continue;
      levels.forEach((p, k) => (results[k][row] = mixtureQuantile(means, sds, p)));
    }
  }
  const [median, lower, upper] =
    fit.transform === "log" ? results.map((values) => values.map(Math.exp)) : results;
  return { median, lower, upper };
}

/** The rows of each group, by its place in the fit. */
function rowsByGroup(fit: EivFit, group: EivRows["group"], count: number): Map<number, number[]> {
  const all = Array.from({ length: count }, (_, row) => row);
  if (group === undefined) {
    if (fit.groups.length === 1) return new Map([[0, all]]);
    if (!fit.intercept) return new Map([[NEW_GROUP, all]]);
    throw new InputError(
      "group is needed: each group of this fit has its own intercept, and a new group's is unknown",
    );
  }
  const places = new Map(fit.groups.map((label, g) => [label, g]));
  const placeOf = (name: string, label: GroupLabel): number => {
    const g = places.get(label);
    if (g !== undefined) return g;
    const known = listSome(fit.groups.map(show));
    throw new InputError(`${name} must be a fitted group (${known}), but is ${show(label)}`);
  };
  if (typeof group !== "object") return new Map([[placeOf("group", group), all]]);
  const labels = readList("group", group);
  checkSameLength("group", labels.length, "x", count);
  const rows = new Map<number, number[]>();
  for (const row of all) {
    const g = placeOf(`group[${row}]`, labels[row]);
    if (!rows.has(g)) rows.set(g, []);
    rows.get(g)!.push(row);
  }
  return rows;
}
