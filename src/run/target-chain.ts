import { InputError } from "../input/errors";
import { buildKernel } from "../samplers/create-kernel";
import { findStart } from "../samplers/find-start";
import { guardTarget } from "../samplers/guard-target";
import type { Kernel, KernelState, Target } from "../samplers/kernel";
import { isCustom, type Sampler } from "../samplers/sampler";
import type { ChainContext, ModelChain } from "./chain";
import type { Position } from "./checkpoint";

/** Engines round `Math.log` and the like differently, so a checkpoint may be this far off. */
const TOLERANCE = 1e-10;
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

/** The position of such a chain, and the log density by which its target is known again. */
interface TargetPosition extends Position {
  coordinates: Float64Array;
  logDensity: number;
}

interface TargetTuning extends KernelState {
  sampler: KernelState;
  scout?: { position: Float64Array; sampler: KernelState; stepsLeft: number };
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
  const start = (init?: ArrayLike<number>): Walker => {
    const position = findStart(target, spec.sampler, rng, init);
    return { position, kernel: buildKernel(spec.sampler, { target, position, rng, warmup }) };
  };
  const init = (context.position as TargetPosition | undefined)?.coordinates ?? spec.init;
  let chain = start(init);
  let stepsLeft = scoutSteps({ ...spec, init }, warmup);
  let scout = stepsLeft > 0 ? start() : undefined;
  const reportsDensity = Object.hasOwn(chain.kernel.stats, "logDensity");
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
      const { kernel, position } = chain;
      if (reportsDensity) return kernel.stats;
      return { ...kernel.stats, logDensity: target.logDensity(position) };
    },
    record: (row) => spec.record(chain.position, row),
    position: (): TargetPosition => ({
      coordinates: chain.position.slice(),
      logDensity: target.logDensity(chain.position),
    }),
    save: (): TargetTuning => ({
      sampler: chain.kernel.save(),
      ...(scout && {
        scout: { position: scout.position.slice(), sampler: scout.kernel.save(), stepsLeft },
      }),
    }),
    restore(state) {
      const { sampler, scout: saved } = state as TargetTuning;
      chain.kernel.restore(sampler);
      scout = saved && start(saved.position);
      if (!scout || !saved) return;
      scout.kernel.restore(saved.sampler);
      stepsLeft = saved.stepsLeft;
    },
  };
}

/**
 * Refuses a stored chain of another target. A function cannot be hashed, so its value is the only
 * sign of the data that it holds.
 */
export function recognizeTarget(spec: TargetChainSpec, position: Position): void {
  const target = guardTarget(spec.target, spec);
  const { coordinates, logDensity: was } = position as TargetPosition;
  if (coordinates.length !== target.dimension) {
    throw new InputError(
      `the run to resume was made from another model: it has ${coordinates.length} coordinates, ` +
        `but the target has ${target.dimension}`,
    );
  }
  const is = target.logDensity(coordinates.slice());
  if (isNear(is, was)) return;
  throw new InputError(
    `the run to resume was made from other data, or another model: at ` +
      `${target.describe(coordinates)} its log density was ${was}, and is now ${is}`,
  );
}

/** Refuses a stored chain whose last draw is not what this model records at its position. */
export function recognizeDraw(spec: TargetChainSpec, position: Position, draw: Float64Array): void {
  const row = new Float64Array(draw.length);
  spec.record((position as TargetPosition).coordinates, row);
  if (row.every((value, i) => isNear(value, draw[i]))) return;
  throw new InputError(
    "the run to resume was made from another model, or its draws were changed: its last draw is " +
      "not what this model gives at its position",
  );
}

function isNear(is: number, was: number): boolean {
  return Object.is(is, was) || Math.abs(is - was) <= TOLERANCE * Math.max(1, Math.abs(was));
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
