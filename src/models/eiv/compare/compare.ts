import { type Chains, pool } from "../../../diagnostics/chains";
import { compareLoo } from "../../../diagnostics/compare-loo";
import type { Loo } from "../../../diagnostics/loo";
import { quantiles } from "../../../diagnostics/quantiles";
import { checkKeys, isList } from "../../../input/check";
import { InputError, show } from "../../../input/errors";
import { type Run, withRun } from "../../../run/run";
import type { Warning } from "../../../run/types";
import { checkSameLength, type Pairs, readGrouping, readMeasurements } from "../data/pairs";
import { readStudy } from "../data/study";
import { FIT_SPEC, fitEiv } from "../fit";
import { type EivSettings, readSettings } from "../options";
import type { EivData, EivFit } from "../types";
import { type Agreement, agreementColumns } from "./agreement";
import { scorePredictions } from "./score";
import {
  type ComparisonData,
  type ComparisonOptions,
  type MethodComparison,
  type MethodSummary,
  SINGLE_RUN_OPTIONS,
} from "./types";

/**
 * Fits each method against a reference, and tabulates its slope, its agreement as it stands, and
 * how well it predicts the reference once recalibrated. A wrong gain shows in `slope`, a wrong
 * offset in `bias`, and noise that no recalibration removes in `elpd`.
 *
 * @example
 * const { table } = await compareMethods({ reference, methods: { a, b }, group }, { seed: 1 });
 * console.table(table);
 */
export async function compareMethods(
  data: ComparisonData,
  options: ComparisonOptions = {},
): Promise<MethodComparison> {
  const single = SINGLE_RUN_OPTIONS.find((name) => Object.hasOwn(options ?? {}, name));
  if (single) throw new InputError(`compareMethods makes several runs, so it takes no ${single}`);
  return withRun({ ...FIT_SPEC, name: "compareMethods" }, options, (run) => compare(run, data));
}

async function compare(
  run: Run<ComparisonOptions>,
  data: ComparisonData,
): Promise<MethodComparison> {
  const { seed } = run.settings;
  const settings = readSettings(run.options);
  const methods = readMethods(data, settings);
  const shared = sharedRows(methods, settings);

  const warnings: Warning[] = [];
  const [fits, scores] = [new Map<string, EivFit>(), new Map<string, Loo>()];
  for (const [name, pairs] of methods) {
    // A method's second fit would repeat most warnings of its first.
    const codes = new Set<string>();
    const warn = ({ code, message }: Warning): void => {
      if (codes.has(code)) return;
      codes.add(code);
      const warning = { code, message: `${name}: ${message}` };
      warnings.push(warning);
      run.warn(warning);
    };
    const options = { ...run.options, seed, onWarning: warn };
    const fit = await fitEiv(asData(pairs), options);
    const extra = countPairs(fit) - shared.length;
    if (extra > 0) {
      const message = `elpd uses the ${shared.length} rows that all methods have, and not ${extra} others.`;
      warn({ code: "rows-not-shared", message });
    }
    // Importance sampling can only take a row out of a fit that counted it in full.
    const scored = takeRows(pairs, shared);
    const untempered =
      settings.robust || extra > 0
        ? await fitEiv(asData(scored), { ...options, robust: false })
        : fit;
    const score = await scorePredictions(untempered, scored, run.breathe);
    if (score.unreliable.length > 0) warn(unreliableScore(score, shared.length));
    fits.set(name, fit);
    scores.set(name, score);
  }

  const table = compareLoo(Object.fromEntries(scores)).map(
    ({ name, elpd, se, elpdDiff, seDiff }): MethodSummary => {
      return {
        method: name,
        ...summarizeFit(fits.get(name)!),
        ...agreementColumns(methods.get(name)!),
        ...{ elpd, elpdSe: se, elpdDiff, elpdDiffSe: seDiff },
      };
    },
  );
  return { table, fits: Object.fromEntries(fits), sharedRows: shared.length, warnings, seed };
}

/** Each method's pairs, as given: no transform is applied. */
function readMethods(data: ComparisonData, { transform }: EivSettings): Map<string, Pairs> {
  checkKeys("data", data, ["reference", "methods", "group"]);
  const y = readMeasurements("reference", data.reference, transform);
  if (y.length === 0) throw new InputError("reference is empty");
  const grouping = readGrouping(data.group, "reference", y.length);
  const { methods } = data;
  if (typeof methods !== "object" || !methods || isList(methods) || !Object.keys(methods).length) {
    throw new InputError(`methods must name some arrays, as in { a, b }, but is ${show(methods)}`);
  }
  return new Map(
    Object.entries(methods).map(([name, values]) => {
      const x = readMeasurements(`methods.${name}`, values, transform);
      checkSameLength(`methods.${name}`, x.length, "reference", y.length);
      return [name, { x, y, ...grouping }];
    }),
  );
}

function asData({ x, y, group, labels }: Pairs): EivData {
  return { x, y, group: Array.from(group, (g) => (g < 0 ? null : labels[g])) };
}

function takeRows({ x, y, group, labels }: Pairs, rows: Int32Array): Pairs {
  const take = (values: Float64Array): Float64Array =>
    Float64Array.from(rows, (row) => values[row]);
  return { x: take(x), y: take(y), group: rows.map((row) => group[row]), labels };
}

/**
 * The rows that every method's fit would keep, sorted by group. Dropping one method's gaps can
 * leave another with a group too small to fit, so this goes on until nothing more is dropped.
 */
function sharedRows(methods: Map<string, Pairs>, settings: EivSettings): Int32Array {
  const [{ group }] = methods.values();
  let rows = group.map((_, row) => row).sort((a, b) => group[a] - group[b] || a - b);
  for (let before = Infinity; rows.length < before;) {
    before = rows.length;
    for (const [name, pairs] of methods) {
      try {
        const kept = readStudy(asData(takeRows(pairs, rows)), settings, () => {}).group;
        rows = rows.filter((_, i) => kept[i] >= 0);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const where = rows.length < group.length ? ", in the rows that all methods have" : "";
        throw new InputError(
          `methods.${name} (x) against the reference (y)${where}: ${error.message}`,
        );
      }
    }
  }
  return rows;
}

function countPairs(fit: EivFit): number {
  return fit.groupSummaries.reduce((sum, { pairs }) => sum + pairs, 0);
}

function unreliableScore({ unreliable }: Loo, rows: number): Warning {
  return {
    code: "high-pareto-k",
    message:
      `${unreliable.length} of ${rows} rows sway the fit too much to be left out by importance ` +
      "sampling (high Pareto k), so elpd may be too high. Look for outliers and tiny groups.",
  };
}

function summarizeFit(
  fit: EivFit,
): Omit<MethodSummary, keyof Agreement | "method" | `elpd${string}`> {
  const { draws } = fit;
  const median = (chains: Chains): number => quantiles(chains, [0.5])[0];
  const typical = (byGroup: Chains[]): number =>
    byGroup.reduce((sum, chains) => sum + median(chains), 0) / byGroup.length;
  const [slope, slopeLower, slopeUpper] = quantiles(draws.slope, [0.5, 0.025, 0.975]);
  const slopes = pool(draws.slope);
  return {
    pairs: countPairs(fit),
    slope,
    slopeLower,
    slopeUpper,
    pSlopeAbove1: slopes.filter((value) => value > 1).length / slopes.length,
    slopeSd: fit.groups.length > 1 ? median(draws.slopeSd) : NaN,
    correlation: typical(draws.correlation),
    sigmaX: typical(draws.sigmaX),
    sigmaY: typical(draws.sigmaY),
  };
}
