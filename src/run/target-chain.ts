import { InputError } from "../input/errors";
import { buildKernel } from "../samplers/create-kernel";
import { findStart } from "../samplers/find-start";
import { guardTarget } from "../samplers/guard-target";
import type { KernelState, Target } from "../samplers/kernel";
import type { Sampler } from "../samplers/sampler";
import type { ChainContext, ModelChain } from "./chain";

/** Engines round `Math.log` and the like differently, so a checkpoint may be this far off. */
const LOG_DENSITY_TOLERANCE = 1e-10;

/** A general sampler on a flat target. The target and the sampler are already checked. */
export interface TargetChainSpec {
  target: Target;
  sampler: Sampler;
  /** Where to start. NaN entries, or all of them if it is absent, are drawn at random. */
  init?: ArrayLike<number>;
  /** Writes the draw at `position` into `row`, in the user's units. */
  record(position: Float64Array, row: Float64Array): void;
  /** False for a gradient that the library derived itself. */
  checkGradient?: boolean;
  /** Words a position for a message, in the user's units. */
  describe?(position: Float64Array): string;
}

interface TargetChainState extends KernelState {
  position: Float64Array;
  logDensity: number;
  sampler: KernelState;
}

/** Makes a chain of any sampler on any target. */
export function createTargetChain(spec: TargetChainSpec, context: ChainContext): ModelChain {
  const { rng, warmup } = context;
  const target = guardTarget(spec.target, spec);
  const position = findStart(target, spec.sampler, rng, spec.init);
  const kernel = buildKernel(spec.sampler, { target, position, rng, warmup });
  return {
    step: () => kernel.step(),
    endWarmup: () => kernel.endWarmup(),
    get stats() {
      return kernel.stats;
    },
    record: (row) => spec.record(position, row),
    save: (): TargetChainState => ({
      position: position.slice(),
      logDensity: target.logDensity(position),
      sampler: kernel.save(),
    }),
    restore(state) {
      const { position: saved, logDensity: was, sampler } = state as TargetChainState;
      if (saved.length !== position.length) {
        throw new InputError(
          `the run to resume has ${saved.length} coordinates, but the target has ${position.length}`,
        );
      }
      position.set(saved);
      // A function cannot be hashed, so its value is the only sign of the data that it holds.
      const is = target.logDensity(position);
      const allowed = LOG_DENSITY_TOLERANCE * Math.max(1, Math.abs(was));
      if (!Object.is(is, was) && !(Math.abs(is - was) <= allowed)) {
        throw new InputError(
          `the run to resume was made from other data, or another model: at ` +
            `${target.describe(position)} its log density was ${was}, and is now ${is}`,
        );
      }
      kernel.restore(sampler);
    },
  };
}
