import { InputError, show } from "../input/errors";
import type { Rng } from "../random/rng";
import { samplerLimits } from "./gibbs-blocks";
import { checkStart, type GuardedTarget } from "./guard-target";
import { isCustom, type Sampler } from "./sampler";

/** Where to look, in turn. A target with no transforms often lives on positive numbers, or near 0. */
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
];
const TRIES_A_RANGE = 50;

/** A point where the sampler can start: `init`, with its NaN entries, or all, drawn at random. */
export function findStart(
  target: GuardedTarget,
  sampler: Sampler,
  rng: Rng,
  init: ArrayLike<number> = new Float64Array(target.dimension).fill(NaN),
): Float64Array {
  const x = Float64Array.from(init);
  if (x.length !== target.dimension) {
    throw new InputError(`init has ${x.length} values, but the target has ${target.dimension}`);
  }
  const free = Array.from(x.keys()).filter((i) => Number.isNaN(x[i]));
  if (free.length === 0) {
    checkStart(target, x, target.logDensity(x));
    return x;
  }
  const { lower, upper } = samplerLimits(sampler, target);
  const isHamiltonian = !isCustom(sampler) && ["nuts", "hmc"].includes(sampler.kind);
  const gradient = new Float64Array(x.length);
  let first: { x: Float64Array; logDensity: number } | undefined;
  for (const [from, to] of RANGES) {
    for (let attempt = 0; attempt < TRIES_A_RANGE; attempt++) {
      for (const i of free) x[i] = within(from + (to - from) * rng.uniform(), lower[i], upper[i]);
      const logDensity = target.logDensity(x);
      if (typeof logDensity !== "number") checkStart(target, x, logDensity);
      if (Number.isFinite(logDensity)) {
        if (isHamiltonian) target.logDensityGradient?.(x, gradient.fill(0));
        if (gradient.every(Number.isFinite)) return x;
      }
      if (!first || Number.isFinite(logDensity)) first = { x: x.slice(), logDensity };
    }
  }
  // The kernel can say which part of the gradient is at fault.
  if (Number.isFinite(first!.logDensity)) return first!.x;
  throw new InputError(
    `none of ${RANGES.length * TRIES_A_RANGE} random starts has a finite log density: it is ` +
      `${show(first!.logDensity)} at ${target.describe(first!.x)}, for one. Give init`,
  );
}

/** Maps any number to one between the limits. */
function within(value: number, lower: number, upper: number): number {
  if (lower === -Infinity) return upper === Infinity ? value : upper - Math.abs(value);
  if (upper === Infinity) return lower + Math.abs(value);
  return lower + (upper - lower) * (0.5 + Math.atan(value) / Math.PI);
}
