import { checkInteger, checkKeys } from "../input/check";
import { InputError, show } from "../input/errors";
import { WatchedKernel } from "./checks/watched-kernel";
import { CustomKernel } from "./custom-kernel";
import { GibbsKernel } from "./gibbs-kernel";
import { checkStart, checkTarget, type GuardedContext, guardTarget } from "./guard-target";
import { HamiltonianKernel } from "./hmc/hamiltonian-kernel";
import { JitteredPath } from "./hmc/jittered-path";
import { NoUTurnTree } from "./hmc/no-u-turn-tree";
import type { Kernel, KernelContext } from "./kernel";
import { readSupport } from "./options";
import { isCustom, readSampler, type Sampler } from "./sampler";
import { SliceKernel } from "./slice-kernel";

/**
 * Builds a sampler's kernel, for a caller who owns the loop. Each `step()` moves `position` in place.
 *
 * @example
 * const position = new Float64Array(target.dimension);
 * const kernel = createKernel(nuts(), { target, position, rng: createRng(1), warmup: 500 });
 * for (let i = 0; i < 500; i++) kernel.step();
 * kernel.endWarmup();
 * kernel.step(); // position now holds a draw
 */
export function createKernel(sampler: Sampler, context: KernelContext): Kernel {
  const checked = readSampler("sampler", sampler);
  checkKeys("the context of createKernel", context, ["target", "position", "rng", "warmup"]);
  const { position, rng, warmup } = context;
  const target = guardTarget(checkTarget("target", context.target));
  if (position?.[Symbol.toStringTag] !== "Float64Array" || position.length !== target.dimension) {
    throw new InputError(
      `position must be a Float64Array of length ${target.dimension}, which the kernel moves in ` +
        `place, but is ${show(position)}`,
    );
  }
  const bad = position.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new InputError(`position[${bad}] must be finite, but is ${position[bad]}`);
  if (typeof rng?.uniform !== "function") {
    throw new InputError(`rng must come from createRng, but is ${show(rng)}`);
  }
  checkInteger("warmup", warmup, { min: 0 });
  checkStart(target, position, target.logDensity(position));
  return buildKernel(checked, { target, position, rng, warmup });
}

/** `createKernel` for arguments that are already checked. */
export function buildKernel(sampler: Sampler, context: GuardedContext): Kernel {
  // A caller's sampler may keep to limits, or to whole numbers, that the density does not show.
  if (isCustom(sampler)) return new WatchedKernel(new CustomKernel(sampler, context), context);
  if (sampler.kind === "gibbs")
    return new GibbsKernel(sampler.options.blocks, context, buildKernel);
  const { kind, options } = sampler;
  const { dimension, logDensityGradient } = context.target;
  if (kind === "slice") {
    const support = readSupport(options, dimension);
    return new WatchedKernel(new SliceKernel(options, support, context), context, support);
  }
  if (!logDensityGradient) {
    throw new InputError(`${kind}() needs the target's gradient: give one, or use slice()`);
  }
  // hmc warms up on trees too. They measure its path, and they come in from a far start where a
  // path, which must keep its last point or none, is rejected for ever.
  const depth = kind === "nuts" ? options.maxDepth : Math.ceil(Math.log2(2 * options.maxSteps));
  const warmup = new NoUTurnTree(depth, context);
  const sampling = kind === "nuts" ? warmup : new JitteredPath(options, context);
  const kernel = new HamiltonianKernel(options, { warmup, sampling }, context);
  return new WatchedKernel(kernel, context, readSupport({}, dimension));
}
