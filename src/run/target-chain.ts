import { InputError } from "../input/errors";
import { buildKernel } from "../samplers/create-kernel";
import { findStart } from "../samplers/find-start";
import { guardTarget } from "../samplers/guard-target";
import type { Kernel, KernelState, Target } from "../samplers/kernel";
import { isCustom, type Sampler } from "../samplers/sampler";
import type { ChainContext, ModelChain } from "./chain";

/** Engines round `Math.log` and the like differently, so a checkpoint may be this far off. */
const LOG_DENSITY_TOLERANCE = 1e-10;
/** The scout runs for this share of warm-up, within these counts of steps, on small targets. */
const SCOUT_SHARE = 0.1;
const MIN_SCOUT_STEPS = 20;
const MAX_SCOUT_STEPS = 100;
const MAX_SCOUT_DIMENSIONS = 50;
/** The scout takes over if its log density is higher by this, and by so much more a dimension. */
const DECISIVE_LEAD = 50;
const LEAD_A_DIMENSION = 5;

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

interface Walker {
  position: Float64Array;
  kernel: Kernel;
}

interface WalkerState {
  position: Float64Array;
  sampler: KernelState;
}

interface TargetChainState extends KernelState, WalkerState {
  logDensity: number;
  scout?: WalkerState & { stepsLeft: number };
}

/**
 * Makes a chain of any sampler on any target.
 *
 * A random start now and then leads into a local mode of no mass, as in mixture models, and one such
 * chain spoils a fit. So early in warm-up a scout runs beside the chain from a second start, and takes
 * its place if it ends far higher. Modes of like height are left for R-hat to show.
 */
export function createTargetChain(spec: TargetChainSpec, context: ChainContext): ModelChain {
  const { rng, warmup } = context;
  const target = guardTarget(spec.target, spec);
  const start = (): Walker => {
    const position = findStart(target, spec.sampler, rng, spec.init);
    return { position, kernel: buildKernel(spec.sampler, { target, position, rng, warmup }) };
  };
  let chain = start();
  let stepsLeft = scoutSteps(spec, warmup);
  let scout = stepsLeft > 0 ? start() : undefined;
  return {
    step() {
      chain.kernel.step();
      if (!scout) return;
      scout.kernel.step();
      if (--stepsLeft > 0) return;
      const lead = target.logDensity(scout.position) - target.logDensity(chain.position);
      if (lead > DECISIVE_LEAD + LEAD_A_DIMENSION * target.dimension) chain = scout;
      scout = undefined;
    },
    endWarmup: () => chain.kernel.endWarmup(),
    get stats() {
      return chain.kernel.stats;
    },
    record: (row) => spec.record(chain.position, row),
    save: (): TargetChainState => ({
      ...saveWalker(chain),
      logDensity: target.logDensity(chain.position),
      ...(scout && { scout: { ...saveWalker(scout), stepsLeft } }),
    }),
    restore(state) {
      const { position: saved, logDensity: was, sampler, scout: other } = state as TargetChainState;
      const { position, kernel } = chain;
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
      scout = other && (scout ?? start());
      if (!scout || !other) return;
      scout.position.set(other.position);
      scout.kernel.restore(other.sampler);
      stepsLeft = other.stepsLeft;
    },
  };
}

function saveWalker({ position, kernel }: Walker): WalkerState {
  return { position: position.slice(), sampler: kernel.save() };
}

/** A caller's start is kept, and a caller's own code, which may have effects, runs once a step. */
function scoutSteps({ target, sampler, init }: TargetChainSpec, warmup: number): number {
  const steps = Math.min(Math.floor(SCOUT_SHARE * warmup), MAX_SCOUT_STEPS);
  const applies =
    steps >= MIN_SCOUT_STEPS &&
    target.dimension <= MAX_SCOUT_DIMENSIONS &&
    Array.from(init ?? []).every(Number.isNaN) &&
    !isCustom(sampler) &&
    sampler.kind !== "gibbs";
  return applies ? steps : 0;
}
