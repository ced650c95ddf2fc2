import type { Chains } from "../../../diagnostics/chains";
import { quantiles } from "../../../diagnostics/quantiles";
import { InputError } from "../../../input/errors";
import { finish } from "../../../numeric/steps";
import { Hasher } from "../../../random/hash";
import { checkFit } from "../../../run/check-fit";
import type { Run } from "../../../run/run";
import type { Warning } from "../../../run/types";
import { readSampler } from "../../../samplers/sampler";
import { asData, forMethod } from "../compare/methods";
import type { Pairs } from "../data/pairs";
import { sumOf } from "../data/points";
import { type PairedStudy, readStudy } from "../data/study";
import { buildModel, type EivModel } from "../model";
import type { WorkingUnits } from "../model-groups";
import type { EivSettings } from "../options";
import type { EivDraws, EivFit, EivOptions } from "../types";
import { checkPaperScale } from "../warnings";
import { buildJointModel } from "./build";
import { jointChain } from "./chain";
import { jointVariables, nameJointColumns } from "./draws";
import type { JointModel } from "./model";
import { gatherReadings } from "./readings";
import {
  type ColumnEstimates,
  testUnrelatedErrors,
  type UnrelatedErrorsTest,
} from "./unrelated-errors";
import { forSingleReadings, summarizeInJoint } from "./views";
import { weighReadings } from "./weigh";

type JointRun = Run<Omit<EivOptions, "errors">>;

/** Rough costs of an iteration for each column of each set, which decide whether workers pay. */
const OWN_SECONDS = 2e-6;
const GENERAL_SECONDS = 1e-5;
/** Related errors are warned of below this p-value. */
const RELATED = 0.01;

/** Fits all methods at once, and gives each one's part as a fit of its own. */
export async function fitJointly(
  run: JointRun,
  methods: Map<string, Pairs>,
  settings: EivSettings,
): Promise<{ fits: Map<string, EivFit>; unrelatedErrors?: UnrelatedErrorsTest }> {
  const { intercept, transform } = settings;
  const sampler =
    run.options.sampler === undefined ? undefined : readSampler("sampler", run.options.sampler);
  if (methods.size < 2) {
    throw new InputError(
      'errors: "joint" needs two or more methods: one cannot tell its errors from the reference\'s',
    );
  }
  if (settings.scatter !== "unknown") {
    throw new InputError(
      'errors: "joint" estimates each method\'s whole error, so it takes no scatter',
    );
  }
  const names = [...methods.keys()];
  const studies: PairedStudy[] = [];
  for (const [name, pairs] of methods) {
    studies.push(
      await forMethod(name, run.warn, (warn) => run.pace(readStudy(asData(pairs), settings, warn))),
    );
  }
  const [layout] = methods.values();
  const groups = gatherReadings(studies, names, layout, intercept, run.warn).map((group) =>
    weighReadings(group, settings),
  );
  const parts = names.map((_, m) =>
    groups.flatMap((group) =>
      group.methods.includes(m) ? { group, k: group.methods.indexOf(m) } : [],
    ),
  );
  const screened = parts.map((own) => own.map(({ group, k }) => group.screened[k]));
  const fitted = choosePriors(
    run,
    studies.map((study, m) => ({ ...study, groups: screened[m] })),
    settings,
  );
  const model = buildJointModel(groups, fitted, intercept);

  const columns = sumOf(model.groups, ({ sets }) => sumOf(sets, ({ channels }) => channels.length));
  const { column, base } = await run.chains({
    task: jointChain,
    model: { model, sampler },
    variables: jointVariables(model),
    fingerprints: {
      data: new Hasher().text(studies.map(({ fingerprint }) => fingerprint).join()).digest(),
    },
    settings: () => ({ ...settings, errors: "joint", sampler: sampler ?? "tuned" }),
    secondsPerIteration: columns * (sampler ? GENERAL_SECONDS : OWN_SECONDS),
  });
  const draws = nameJointColumns(model, column);
  await checkJointConvergence(run, names, draws, base.stats);
  const unrelatedErrors = testUnrelatedErrors(
    groups,
    estimateColumns(model, draws),
    names,
    intercept,
  );
  if (unrelatedErrors && unrelatedErrors.p < RELATED) {
    run.warn(relatedErrors(unrelatedErrors, names));
  }

  const fits = names.map((name, m): [string, EivFit] => {
    const { scatter, beyondLimits } = studies[m];
    const fit: EivFit = {
      groups: screened[m].map(({ label }) => label),
      draws: scatter ? forSingleReadings(draws[m], screened[m]) : draws[m],
      groupSummaries: parts[m].map(({ group, k }) => summarizeInJoint(group, k)),
      priors: fitted[m].priors,
      ...{ intercept, errors: "joint", ...(scatter && { scatter }), transform },
      outliers: screened[m].flatMap(({ outliers }) => outliers).sort((a, b) => a - b),
      ...(beyondLimits.length > 0 && { beyondLimits }),
      ...base,
    };
    return [name, fit];
  });
  return { fits: new Map(fits), unrelatedErrors };
}

/**
 * Each method has the priors of a fit with independent errors. Those of the reference, and of the
 * true values in its units, come from the method with the most rows.
 */
function choosePriors(
  run: JointRun,
  studies: readonly PairedStudy[],
  given: EivSettings,
): (WorkingUnits & Pick<EivFit, "priors">)[] {
  const settings: EivSettings = { ...given, errors: "independent" };
  const build = (study: PairedStudy, priors = given.priors): { model: EivModel; priors: EivFit["priors"] } =>
    finish(buildModel({ ...study, scatter: undefined }, { ...settings, priors }));
  const sizes = studies.map(({ groups }) => sumOf(groups, ({ line }) => line.pairs));
  const usual = build(studies[sizes.indexOf(Math.max(...sizes))], {});
  const { sigmaY = usual.priors.sigmaY, sigmaTrue = usual.priors.sigmaY! } = given.priors;
  const alone = studies.map((study) => build(study));
  const [unsuited] = alone.flatMap(({ model }) => checkPaperScale(model, settings));
  if (unsuited) run.warn(unsuited);
  return alone.map((own) => ({
    unitX: own.model.unitX,
    unitY: usual.model.unitY,
    priors: { ...own.priors, sigmaY, sigmaTrue },
  }));
}

async function checkJointConvergence(
  run: JointRun,
  names: string[],
  draws: EivDraws[],
  stats: Record<string, Chains>,
): Promise<void> {
  const sampled = draws.map(({ slope, slopeSd, groupSlope, sigmaX, sigmaY, sigmaTrue }, m) => [
    names[m],
    { slope, ...(groupSlope.length > 1 && { slopeSd, groupSlope }), sigmaX, sigmaY, sigmaTrue },
  ]);
  const next = run.options.sampler
    ? "Leave out the sampler option: the model's own sampler copes best with it."
    : "Ask for more draws, or set targetEss. A method that hardly follows the reference can also cause this.";
  const advice = { "high-rhat": next, "low-ess": next, divergences: next, "saturated-trees": next };
  const checks = checkFit({ draws: Object.fromEntries(sampled), stats, advice });
  (await run.pace(checks)).forEach(run.warn);
}

/** Posterior medians, by group and column. */
function estimateColumns(
  { groups, methods }: JointModel,
  draws: readonly EivDraws[],
): ColumnEstimates[] {
  const estimates = groups.map((): ColumnEstimates => ({ slope: [1], noise: [NaN] }));
  methods.forEach((method, m) =>
    method.groups.forEach(({ group }, own) => {
      const [slope, sigmaX, sigmaY] = [draws[m].groupSlope, draws[m].sigmaX, draws[m].sigmaY].map(
        (byGroup) => quantiles(byGroup[own], [0.5])[0],
      );
      estimates[group].slope.push(slope);
      estimates[group].noise.push(Math.abs(slope) * sigmaX);
      estimates[group].noise[0] = sigmaY;
    }),
  );
  return estimates;
}

function relatedErrors({ p, between }: UnrelatedErrorsTest, methods: string[]): Warning {
  const others = ["the reference", ...methods].filter((name) => !between.includes(name));
  const alternative = methods.length === 3 ? `, or those of ${others.join(" and ")},` : "";
  const message =
    `The errors of ${between.join(" and ")}${alternative} are related (p = ${p.toPrecision(2)}), but the joint ` +
    "fit takes all errors to be unrelated. Its slopes and noise levels may be well outside their " +
    'intervals. Leave one of the two out, or use the default, errors: "unknown".';
  return { code: "related-errors", message };
}
