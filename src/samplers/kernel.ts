import type { Rng } from "../random/rng";

/** A density in the flat form that samplers see, known up to a constant. */
export interface Target {
  readonly dimension: number;
  /** -Infinity or NaN outside the support. Must not change or keep `x`. */
  logDensity(x: Float64Array): number;
  /** Returns the log density, and writes its gradient into the buffer, which arrives as zeros. */
  logDensityGradient?(x: Float64Array, gradient: Float64Array): number;
  /** What messages call each coordinate. */
  readonly names?: readonly string[];
  /** True for each coordinate that is a transform of a parameter, such as its logarithm. */
  readonly transformed?: readonly boolean[];
}

/** Plain data: objects, arrays, typed arrays, numbers, text and booleans. */
export type KernelState = Record<string, unknown>;

/** Facts about the last transition, such as `divergent`. The keys never change. */
export type Stats = Readonly<Record<string, number>>;

/** A Markov transition. It knows nothing of models, chains or threads. */
export interface Kernel {
  /** Advances the position in place. */
  step(): void;
  /** Something else changed the position or the target: recompute whatever was cached. */
  refresh(): void;
  /** Stops adapting. */
  endWarmup(): void;
  readonly stats: Stats;
  /** A copy of all that later steps depend on, but for the position and the generator. */
  save(): KernelState;
  /** Carries on from a saved state, at the position as it is now. Keeps no part of `state`. */
  restore(state: KernelState): void;
}

/** What a kernel is built from. */
export interface KernelContext {
  readonly target: Target;
  /** The current point. The kernel moves it in place. */
  readonly position: Float64Array;
  readonly rng: Rng;
  /** How many steps will come before `endWarmup`, so that adaptation can be planned. */
  readonly warmup: number;
}

/** A transition that learns nothing. It keeps the target whatever tuning it is given. */
export interface TunableKernel<Tuning> extends Pick<Kernel, "step" | "refresh" | "stats"> {
  /** Plain data, and all that a step depends on but for the position and the generator. */
  tuning: Tuning;
}
