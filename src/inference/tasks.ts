import { chainTask } from "../run/chain";
import { createTargetChain } from "../run/target-chain";
import type { Task } from "../run/task";
import { FARTHEST, improperError } from "../samplers/checks/proper";
import type { Target } from "../samplers/kernel";
import type { Sampler } from "../samplers/sampler";
import {
  type Compiled,
  countValues,
  describePosition,
  nameCoordinates,
  programTarget,
} from "../language/compile";
import { type DensityFunctions, densityTarget } from "../language/define-density";
import { Machine } from "../graph/machine";
import type { Definition } from "../language/definition";
import { startOf, type Starts } from "./starts";

interface Chained {
  sampler: Sampler;
  starts: Starts;
}

/** Runs a chain of a caller's flat target. */
export const TARGET_TASK = /* @__PURE__ */ chainTask<Chained & { target: Target }>(
  "target chain",
  ({ target, sampler, starts }, context) => {
    const init = startOf(starts, context.chain);
    return createTargetChain({ target, sampler, init, record: (x, row) => row.set(x) }, context);
  },
);

/** Runs a chain of a model, or with `functions` of a density. A draw starts with the parameters. */
export const MODEL_TASK = /* @__PURE__ */ chainTask<
  Chained & Compiled & { definition: Definition; functions?: DensityFunctions }
>("model chain", ({ definition, density, report, functions, sampler, starts }, context) => {
  const target = functions ? densityTarget(definition, density, functions) : programTarget(density);
  const reporter = new Machine(report);
  const describe = (position: Float64Array): string => describePosition(definition, position);
  const parameterCount = countValues(definition.parameters);
  const record = (position: Float64Array, row: Float64Array): void => {
    reporter.forward(position);
    reporter.copyRoots(row);
    // The overflow of a transform is a wall, which would hold such a chain and so hide the fault.
    for (let i = 0; i < parameterCount; i++) {
      if (Math.abs(row[i]) > FARTHEST)
        throw improperError(`a chain has drifted to ${describe(position)}`);
    }
  };
  return createTargetChain(
    {
      target: { ...target, ...nameCoordinates(definition) },
      sampler,
      init: startOf(starts, context.chain),
      record,
      describe,
      checkGradient: functions !== undefined,
    },
    context,
  );
});

/** What workers can do for this folder. */
export const INFERENCE_TASKS: readonly Task<never, unknown>[] = [MODEL_TASK];
