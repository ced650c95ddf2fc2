import type { Chains } from "../diagnostics/chains";
import { readList, readNumbers, readRows, isArrayView, type Vector } from "../input/arrays";
import { InputError } from "../input/errors";
import { chainTask } from "../run/chain";
import { checkFit } from "../run/check-fit";
import { withRun } from "../run/run";
import { createTargetChain } from "../run/target-chain";
import type { FitBase, RunOptions } from "../run/types";
import { checkTarget } from "../samplers/guard-target";
import type { Target } from "../samplers/kernel";
import { defaultSampler, readSampler, type Sampler } from "../samplers/sampler";

export interface SampleOptions extends RunOptions {
  sampler?: Sampler;
  init?: Vector | ArrayLike<Vector>;
}

const task = /* @__PURE__ */ chainTask<{
  target: Target;
  sampler: Sampler;
  starts: Float64Array[];
}>("target", ({ target, sampler, starts }, context) =>
  createTargetChain(
    {
      target,
      sampler,
      init: starts[starts.length === 1 ? 0 : context.chain],
      record: (position, row) => row.set(position),
    },
    context,
  ),
);

/** Draws from a target. */
export function sample(
  target: Target,
  options: SampleOptions = {},
): Promise<FitBase & { draws: { x: Chains[] } }> {
  return withRun({ name: "sample", optionNames: ["sampler", "init"] }, options, async (run) => {
    const { dimension } = checkTarget("target", target);
    const { init, sampler: given = defaultSampler(target) } = run.options;
    const sampler = readSampler("sampler", given);
    let starts: Float64Array[] = [];
    if (init !== undefined) {
      const nested = isArrayView(init)
        ? init.shape.length > 1
        : typeof readList<unknown>("init", init)[0] === "object";
      starts = nested
        ? readRows("init", init as ArrayLike<Vector>).map((x, i) => readNumbers(`init[${i}]`, x))
        : [readNumbers("init", init as Vector)];
      const last = run.settings.chainNumbers.at(-1)!;
      if (nested && starts.length <= last) {
        throw new InputError(`init has ${starts.length} starts, but chain ${last} needs one`);
      }
    }
    const { column, base } = await run.chains({
      task,
      model: { target, sampler, starts },
      width: dimension,
      fingerprint: `target of dimension ${dimension}`,
      settings: { sampler },
      secondsPerIteration: 0,
    });
    const draws = { x: Array.from({ length: dimension }, (_, i) => column(i)) };
    checkFit({ draws, stats: base.stats }).forEach(run.warn);
    return { draws, ...base };
  });
}
