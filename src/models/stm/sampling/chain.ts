import { type ChainContext, chainTask, type ModelChain } from "../../../run/chain";
import { createTargetChain } from "../../../run/target-chain";
import type { KernelState } from "../../../samplers/kernel";
import type { Sampler } from "../../../samplers/sampler";
import { createState, type StmModel } from "../model";
import { copyMoments, type Moments } from "../results/moments";
import { Recorder, type Report } from "../results/recorder";
import { CollapsedSweep } from "./collapsed";
import { SingleSiteSweep } from "./single-site";
import { drawStart } from "./start";
import { FlatPosterior } from "./flat-posterior";

export type StmSampler = "collapsed" | "singleSiteGibbs" | Sampler;

/** What a chain is built from. */
export interface ChainPlan {
  model: StmModel;
  sampler: StmSampler;
  report: Report;
  /** The model's locations to trace; -1 stands for one that was left out. */
  traced: Int32Array;
  /** What a general sampler calls the coefficients and the model's locations. */
  coefficients: string[];
  usable: Int32Array;
}

export const stmChainTask = /* @__PURE__ */ chainTask("stm-chain", createStmChain);

function createStmChain(plan: ChainPlan, context: ChainContext): ModelChain {
  const recorder = new Recorder(plan.model, plan.report, plan.traced);
  const chain =
    typeof plan.sampler === "string"
      ? sweepChain(plan, recorder, context)
      : generalChain(plan, plan.sampler, recorder, context);
  return {
    step: () => chain.step(),
    endWarmup: () => chain.endWarmup(),
    record: (row) => chain.record(row),
    get stats() {
      return chain.stats;
    },
    save: () => ({ sampler: chain.save(), moments: copyMoments(recorder.moments) }),
    restore(saved) {
      chain.restore(saved.sampler as KernelState);
      recorder.moments = copyMoments(saved.moments as Moments);
    },
  };
}

function sweepChain(plan: ChainPlan, recorder: Recorder, { rng }: ChainContext): ModelChain {
  const { model } = plan;
  const state = createState(model);
  drawStart(model, state, rng);
  const sweep =
    plan.sampler === "collapsed"
      ? new CollapsedSweep(model, state, rng)
      : new SingleSiteSweep(model, state, rng);
  const parts = Object.entries(state) as [string, Float64Array][];
  return {
    step: () => sweep.step(),
    endWarmup: () => sweep.endWarmup(),
    record: (row) => recorder.record(state, row),
    stats: sweep.stats,
    save: () => ({
      ...sweep.save(),
      ...Object.fromEntries(parts.map(([name, values]) => [name, values.slice()])),
    }),
    restore(saved) {
      for (const [name, values] of parts) values.set(saved[name] as Float64Array);
      sweep.restore(saved);
    },
  };
}

function generalChain(
  { model, coefficients, usable }: ChainPlan,
  sampler: Sampler,
  recorder: Recorder,
  context: ChainContext,
): ModelChain {
  const posterior = new FlatPosterior(model);
  const start = createState(model);
  drawStart(model, start, context.rng);
  return createTargetChain(
    {
      target: posterior.target(coefficients, usable),
      sampler,
      init: posterior.flatten(start),
      record: (position, row) => recorder.record(posterior.unflatten(position), row),
      checkGradient: false,
    },
    context,
  );
}
