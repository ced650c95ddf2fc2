import type { Chains } from "../../../diagnostics/chains";
import { quantiles } from "../../../diagnostics/quantiles";
import type { Run } from "../../../run/run";
import type { ChainResults } from "../../../run/job";
import { valuesAt } from "../data/images";
import { computeEffects } from "../effects/effects";
import type { EffectMaps, EffectsInput } from "../effects/types";
import { sampledPhis } from "../model";
import type { OutputSettings } from "../output-options";
import type { Prepared, ImageStudy } from "../prepare";
import type { ChainPlan } from "../sampling/chain";
import type { CoefficientMaps, PosteriorMaps, StmFit, StmOptions } from "../types";
import { reportConvergence } from "./convergence";
import { posteriorMaps, spread } from "./maps";
import type { Moments } from "./moments";
import { INTERCEPT, LAMBDA, TAU, traceColumn } from "./recorder";
import { checkStmFit } from "./warnings";

/** A study whose chains have run. */
export interface Sampled {
  study: ImageStudy;
  output: OutputSettings;
  prepared: Prepared;
  plan: ChainPlan;
  /** The space's locations that are traced. */
  traced: Int32Array;
  results: ChainResults;
}

/** Makes the maps, the convergence report and its warnings. */
export async function assembleFit(sampled: Sampled, run: Run<StmOptions>): Promise<StmFit> {
  const { study, output, prepared, plan, traced, results } = sampled;
  const { space, design, ids } = study;
  const { model, locations } = prepared;
  const { names } = design;
  const moments = results.summaries.map((summaries) => summaries.moments as Moments);
  const maps = await posteriorMaps(space.size, prepared, plan.report, moments, run);
  const [lambda, tau] = [maps[LAMBDA], maps[TAU]];
  const beta = maps.slice(INTERCEPT, INTERCEPT + model.p);
  const draws = drawsOf(sampled);

  const everywhere = [
    ...(model.fixedLambda ? [] : [{ name: "lambda", maps: lambda, traces: draws.lambda }]),
    { name: "tau", maps: tau, traces: draws.tau },
    ...names.map((name, k) => ({ name: `beta.${name}`, maps: beta[k], traces: draws.beta[name] })),
  ];
  const convergence = await reportConvergence(everywhere, draws, locations.usable, run);
  const { stats } = results.base;
  const toCheck = { draws, stats, convergence, lambda, tau };
  for (const warning of await run.pace(checkStmFit(toCheck, prepared, study, output.sampler)))
    run.warn(warning);

  const input = effectsInput(sampled, draws, lambda, beta);
  const effects = await computeEffects(input, run);
  return {
    ...results.base,
    space,
    subjects: design.rows.map((row) => ids?.[row] ?? row),
    coefficients: names,
    shift: input.shift,
    maps: {
      beta: byName(names, (k) => joinMaps(beta[k], effects.coefficients[k])),
      contrasts: byName(
        output.contrasts.map(({ name }) => name),
        (i) => joinMaps(maps[INTERCEPT + model.p + i], effects.contrasts[i]),
      ),
      lambda,
      tau,
    },
    traced,
    draws,
    convergence,
    predictor: effects.predictor,
  };
}

export function byName<T>(
  names: readonly string[],
  value: (index: number) => T,
): Record<string, T> {
  return Object.fromEntries(names.map((name, index) => [name, value(index)]));
}

function joinMaps(posterior: PosteriorMaps, effect: EffectMaps): CoefficientMaps {
  const standardized = posterior.mean.map((mean, d) => mean / posterior.sd[d]);
  return { ...posterior, standardized, ...effect };
}

function drawsOf({ study, plan: { model }, traced, results }: Sampled): StmFit["draws"] {
  const { names } = study.design;
  const tracesOf = (quantity: number): Chains[] =>
    Array.from(traced, (_, i) => results.column(traceColumn(model, traced.length, quantity) + i));
  const withPhi = sampledPhis(model).map((k) => names[k]);
  return {
    nu: byName(names, results.column),
    ...(withPhi.length > 0 && { phi: byName(withPhi, (i) => results.column(model.p + i)) }),
    lambda: tracesOf(LAMBDA),
    tau: tracesOf(TAU),
    beta: byName(names, (k) => tracesOf(INTERCEPT + k)),
  };
}

function effectsInput(
  { study, output, prepared, results }: Sampled,
  draws: StmFit["draws"],
  lambda: PosteriorMaps,
  beta: readonly PosteriorMaps[],
): EffectsInput {
  const { space, design, settings, images } = study;
  const { usable, shift } = prepared.locations;
  const median = (chains: Chains): number => quantiles(chains, [0.5])[0];
  return {
    design,
    contrasts: output.contrasts,
    usable,
    values(row, out) {
      valuesAt(images, usable[row], out);
      for (let i = 0; i < out.length; i++) out[i] += shift[row];
    },
    shift: spread(space.size, usable, shift),
    lambda: lambda.mean,
    beta: beta.map(({ mean }) => mean),
    boxCox: settings.boxCox,
    standardized: settings.preset === "default",
    priors: prepared.model.fields.map(({ laplacian, phi }, k) => ({
      laplacian,
      nu: median(draws.nu[design.names[k]]),
      phi: typeof phi === "number" ? phi : median(draws.phi![design.names[k]]),
    })),
    permutations: output.permutations,
    seed: results.base.seed,
  };
}
