import { compareLoo } from "../../../diagnostics/compare-loo";
import type { Loo } from "../../../diagnostics/loo";
import { InputError } from "../../../input/errors";
import { type Run, withRun } from "../../../run/run";
import type { Warning } from "../../../run/types";
import type { Pairs } from "../data/pairs";
import { FIT_SPEC, fitEiv } from "../fit";
import { fitJointly } from "../joint/fit";
import { readSettings } from "../options";
import { pointOfRow } from "../predict/fitted-points";
import type { EivFit, EivOptions } from "../types";
import { agreementColumns } from "./agreement";
import { fitColumns } from "./columns";
import { asData, forMethod, readMethods } from "./methods";
import { findPoints, type ScoredFit, scorePredictions, sharedPoints } from "./score";
import {
  type ComparisonData,
  type ComparisonOptions,
  type MethodComparison,
  type MethodSummary,
  SINGLE_RUN_OPTIONS,
} from "./types";

/**
 * Fits each method against a reference, or with `errors: "joint"` all at once, and tabulates its
 * slope, its agreement as it stands, and how well it predicts the reference once recalibrated. A
 * wrong gain shows in `slope`, a wrong offset in `bias`, and noise that no recalibration removes in `elpd`.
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
  const isJoint = run.options.errors === "joint";
  // Each method is screened alone, also for a joint fit. The settings are a copy, which all fits share.
  const settings = readSettings({
    ...run.options,
    errors: isJoint ? "unknown" : (run.options as EivOptions).errors,
  });
  const methods = readMethods(data, settings.transform);
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => {
    warnings.push(warning);
    run.warn(warning);
  };
  const fitAlone = (pairs: Pairs, onWarning: (warning: Warning) => void): Promise<EivFit> =>
    fitEiv(asData(pairs), { ...run.options, ...settings, seed, onWarning });

  const joint = isJoint ? await fitJointly({ ...run, warn }, methods, settings) : undefined;
  const fits = joint?.fits ?? new Map<string, EivFit>();
  for (const [name, pairs] of joint ? [] : methods) {
    fits.set(name, await forMethod(name, warn, (own) => fitAlone(pairs, own)));
  }
  const scored = new Map(
    Array.from(methods, ([name, pairs]) => [name, findPoints(fits.get(name)!, pairs)]),
  );
  const extras = extraPoints(scored);
  for (const [name, pairs] of joint ? [] : methods) {
    if (extras.get(name)!.size === 0) continue;
    // More rows would give a method a better line, which is not what elpd is to compare.
    const fewer = withoutPoints(pairs, extras.get(name)!);
    const refit = (own: typeof warn): Promise<EivFit> =>
      fitAlone(fewer, (warning) => warning.code === "high-rhat" && own(warning));
    scored.set(
      name,
      findPoints(await forMethod(name, warn, refit, ", in the rows that all methods have"), fewer),
    );
  }
  const shared = sharedPoints([...scored.values()]);
  if (shared.length < 2)
    throw new InputError(`the methods must have 2 rows in common, but have ${shared.length}`);

  const unit = [...methods.values()][0].item ? "items" : "rows";
  const scores = new Map<string, Loo>();
  for (const [name, own] of scored) {
    const score = await scorePredictions(own, shared, run.breathe);
    scores.set(name, score);
    const extra = extras.get(name)!.size;
    if (extra > 0) {
      const message = `${name}: elpd uses the ${shared.length} ${unit} that all methods have, and not ${extra} others.`;
      warn({ code: "rows-not-shared", message });
    }
    if (score.unreliable.length > 0) {
      const message =
        `${name}: ${score.unreliable.length} of ${shared.length} ${unit} sway the fit too much to be left ` +
        "out by importance sampling (high Pareto k), so elpd may be too high. Look for outliers and tiny groups.";
      warn({ code: "high-pareto-k", message });
    }
  }
  const table = compareLoo(Object.fromEntries(scores)).map(
    ({ name, elpd, se, elpdDiff, seDiff }): MethodSummary => ({
      method: name,
      ...fitColumns(fits.get(name)!),
      ...agreementColumns(methods.get(name)!),
      ...{ elpd, elpdSe: se, elpdDiff, elpdDiffSe: seDiff },
    }),
  );
  return {
    table,
    fits: Object.fromEntries(fits),
    sharedRows: shared.length,
    ...(joint?.unrelatedErrors && { unrelatedErrors: joint.unrelatedErrors }),
    warnings,
    seed,
  };
}

/** For each method, the points that it kept and another method lacks, wild or not. */
function extraPoints(scored: Map<string, ScoredFit>): Map<string, Set<number>> {
  const all = [...scored.values()];
  const isExtra = (key: number): boolean =>
    all.some(({ kept, wild }) => !kept.has(key) && !wild.has(key));
  return new Map(
    Array.from(scored, ([name, { kept }]) => [name, new Set([...kept.keys()].filter(isExtra))]),
  );
}

function withoutPoints(pairs: Pairs, keys: Set<number>): Pairs {
  return {
    ...pairs,
    group: pairs.group.map((g, row) => (keys.has(pointOfRow(pairs, row)) ? -1 : g)),
  };
}
