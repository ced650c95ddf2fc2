import { InputError, show } from "../../input/errors";
import type { Rng } from "../../random/rng";
import type { CoordinateLimits } from "../coordinate-limits";
import { samplerLimits } from "../gibbs-blocks";
import { checkStart, type GuardedTarget } from "../guard-target";
import { isHamiltonian, type Sampler } from "../sampler";

/**
 * Where to look, in turn. A target with no transforms often lives on positive numbers, and the
 * coefficient of a predictor in large units lives very near 0.
 */
const RANGES = [
  [-2, 2],
  [0, 2],
  [0, 1],
  [-2, 0],
  [-0.01, 0.01],
  [0, 0.01],
  [-100, 100],
  [0, 100],
  [-1e4, 1e4],
  [0, 1e4],
  [-1e-5, 1e-5],
  [0, 1e-5],
  [-1e-9, 1e-9],
  [0, 1e-9],
  [-1e-15, 1e-15],
  [-1e9, 1e9],
  [0, 1e9],
];
const TRIES_A_RANGE = 50;
/** Last, each coordinate takes a sign and a size of its own, within this many powers of ten of 1. */
const MIXED_POWERS = 12;
const MIXED_TRIES = 1150;
const TRIES = RANGES.length * TRIES_A_RANGE + MIXED_TRIES;

/** The points to try, in turn: `init` with its NaN entries drawn at random. They share one buffer. */
export function* randomStarts(
  init: ArrayLike<number>,
  { lower, upper }: CoordinateLimits,
  rng: Rng,
): Generator<Float64Array> {
  const x = Float64Array.from(init);
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const range = RANGES.at(Math.floor(attempt / TRIES_A_RANGE));
    for (let i = 0; i < x.length; i++) {
      if (!Number.isNaN(init[i])) continue;
      const value = range
        ? range[0] + (range[1] - range[0]) * rng.uniform()
        : (rng.uniform() < 0.5 ? -1 : 1) * 10 ** (MIXED_POWERS * (2 * rng.uniform() - 1));
      x[i] = within(value, lower[i], upper[i]);
    }
    yield x;
  }
}

/** A point where the sampler can start: `init`, with its NaN entries, or all, drawn at random. */
export function findStart(
  target: GuardedTarget,
  sampler: Sampler,
  rng: Rng,
  init: ArrayLike<number> = new Float64Array(target.dimension).fill(NaN),
): Float64Array {
  if (init.length !== target.dimension) {
    throw new InputError(`init has ${init.length} values, but the target has ${target.dimension}`);
  }
  const given = Float64Array.from(init);
  if (!given.includes(NaN)) {
    checkStart(target, given, target.logDensity(given));
    return given;
  }
  const gradient = new Float64Array(target.dimension);
  let first: { x: Float64Array; logDensity: number } | undefined;
  for (const x of randomStarts(given, samplerLimits(sampler, target), rng)) {
    const logDensity = target.logDensity(x);
    if (typeof logDensity !== "number") checkStart(target, x, logDensity);
    if (Number.isFinite(logDensity)) {
      if (isHamiltonian(sampler)) target.logDensityGradient?.(x, gradient.fill(0));
      if (gradient.every(Number.isFinite)) return x;
    }
    if (!first || (Number.isFinite(logDensity) && !Number.isFinite(first.logDensity))) {
      first = { x: x.slice(), logDensity };
    }
  }
  // The kernel can say which part of the gradient is at fault.
  if (Number.isFinite(first!.logDensity)) return first!.x;
  throw new InputError(
    `none of ${TRIES} random starts has a finite log density: it is ` +
      `${show(first!.logDensity)} at ${target.describe(first!.x)}, for one. Give init`,
  );
}

/** Maps any number to one between the limits. */
function within(value: number, lower: number, upper: number): number {
  if (lower === -Infinity) return upper === Infinity ? value : upper - Math.abs(value);
  if (upper === Infinity) return lower + Math.abs(value);
  return lower + (upper - lower) * (0.5 + Math.atan(value) / Math.PI);
}
