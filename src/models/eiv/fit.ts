import { type Run, withRun } from "../../run/run";
import type { ModelSpec } from "../../run/settings";
import { readSampler, type Sampler } from "../../samplers/sampler";
import { eivChain, warmupPace } from "./chain";
import { checkResiduals } from "./data/residual-checks";
import { readStudy, summarizeGroups } from "./data/study";
import { buildModel } from "./model";
import { MODEL_OPTIONS, readSettings } from "./options";
import { nameColumns, rowVariables } from "./state";
import type { EivData, EivFit, EivOptions } from "./types";
import { checkAgainstBounds, checkConvergence, checkPaperScale } from "./warnings";

export const FIT_SPEC: ModelSpec = {
  name: "fitEiv",
  optionNames: /* @__PURE__ */ Object.keys(MODEL_OPTIONS).concat("sampler"),
};

/** Rough costs of an iteration for each group, which decide whether workers pay. */
const TUNED_SECONDS = 2e-6;
const GENERAL_SECONDS = 1e-5;

/**
 * Fits a line to pairs with error in both x and y, with a slope for each group around a common one.
 * Least squares would shrink that slope towards 0.
 *
 * @example
 * const fit = await fitEiv({ x, y, group }, { seed: 1 });
 * quantiles(fit.draws.slope, [0.025, 0.5, 0.975]);
 */
export function fitEiv(data: EivData, options: EivOptions = {}): Promise<EivFit> {
  return withRun(FIT_SPEC, options, (run) => fitWith(run, data));
}

function samplerOf({ sampler }: EivOptions): Sampler | undefined {
  return sampler === undefined ? undefined : readSampler("sampler", sampler);
}

async function fitWith(run: Run<EivOptions>, data: EivData): Promise<EivFit> {
  const settings = readSettings(run.options);
  const sampler = samplerOf(run.options);
  const study = readStudy(data, settings, run.warn);
  const { model, priors } = buildModel(study, settings);
  await run.breathe();
  checkPaperScale(model, settings).forEach(run.warn);
  checkResiduals(study, settings.transform).forEach(run.warn);

  const groups = study.labels;
  const pace = model.forms.length > 1 ? warmupPace(sampler) / 2 : 1;
  const { column, base } = await run.chains({
    task: eivChain,
    model: { model, sampler },
    variables: rowVariables(groups.length),
    fingerprints: { data: study.fingerprint },
    settings: (options) => ({ ...readSettings(options), sampler: samplerOf(options) ?? "tuned" }),
    secondsPerIteration: groups.length * pace * (sampler ? GENERAL_SECONDS : TUNED_SECONDS),
  });
  const { intercept, errors, transform } = settings;
  const fit: EivFit = {
    groups,
    draws: nameColumns(groups.length, column),
    groupSummaries: summarizeGroups(study),
    priors,
    intercept,
    errors,
    transform,
    ...base,
  };
  (await run.pace(checkConvergence(fit, !sampler))).forEach(run.warn);
  checkAgainstBounds(fit).forEach(run.warn);
  return fit;
}
