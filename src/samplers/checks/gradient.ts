import { InputError } from "../../input/errors";
import type { CoordinateLimits } from "../coordinate-limits";
import { type GuardedTarget, nameOf } from "../guard-target";
import { type ProbedDensity, probe } from "./probe";

const TOLERANCE = 1e-3;
/** With more coordinates than this, they are tried in groups, and singly only if a group fails. */
const MAX_GROUPS = 128;
const FIRST_STEP = 1e-4;
/** Each step is this many times the next. At a whole ratio, rounding errors can agree by chance. */
const RATIO = 3.7;
const MAX_STEPS = 40;
/** Changes of the log density, in units of its rounding error: enough to start, too few to go on. */
const CLEAR_CHANGE = 1e7;
const LOST_CHANGE = 100;
/** A step that exceeds both of these, in the log density and in itself, may have passed a bend. */
const LOCAL_CHANGE = 0.01;
const LOCAL_STEP = 1e-11;

/** Throws if the target's gradient, if it has one, is surely not that of its log density. */
export function* checkGradient(
  target: GuardedTarget,
  position: Float64Array,
  limits: CoordinateLimits,
): Generator<void, void> {
  if (!target.logDensityGradient) return;
  const gradient = new Float64Array(position.length);
  const scratch = new Float64Array(position.length);
  const plain = probe((x) => target.logDensity(x), limits);
  const paired = probe((x) => target.logDensityGradient!(x, scratch.fill(0)), limits);
  const pairedValue = paired(position);
  gradient.set(scratch);
  const compareWith = function* (density: ProbedDensity, source: string): Generator<void, void> {
    const fault = yield* findFault(density, position, gradient);
    if (!fault) return;
    const [given, found] = [gradient[fault.coordinate], fault.slope].map((x) => +x.toPrecision(6));
    const scale = target.transformed?.[fault.coordinate]
      ? " (both with respect to its unconstrained transform)"
      : "";
    throw new InputError(
      `the gradient is wrong for ${nameOf(target, fault.coordinate)}: it is given as ${given}, but ` +
        `finite differences of ${source} give ${found}${scale}, at ${target.describe(position)}`,
    );
  };
  if (!Number.isFinite(pairedValue)) return;
  yield* compareWith(plain, "the log density");
  // The two functions may differ by a constant, but by nothing else.
  if (pairedValue !== plain(position))
    yield* compareWith(paired, "what logDensityGradient returns");
}

function* findFault(
  density: ProbedDensity,
  position: Float64Array,
  gradient: Float64Array,
): Generator<void, { coordinate: number; slope: number } | undefined> {
  const x = position.slice();
  const centre = density(x);
  const unit = (i: number): number => Math.max(1, Math.abs(position[i]));
  const judgeAlong = (indices: number[], direction: number[]): Verdict => {
    const change = (step: number): number => {
      indices.forEach((i, k) => (x[i] = position[i] + step * direction[k]));
      const value = density(x);
      for (const i of indices) x[i] = position[i];
      return value - centre;
    };
    const claimed = indices.reduce((sum, i, k) => sum + gradient[i] * direction[k], 0);
    return judge(change, claimed, Number.EPSILON * Math.max(1, Math.abs(centre)));
  };
  const groupSize = Math.ceil(x.length / MAX_GROUPS);
  for (let first = 0; first < x.length; first += groupSize) {
    const group = Array.from(
      { length: Math.min(groupSize, x.length - first) },
      (_, k) => first + k,
    );
    // Each coordinate adds about as much to the slope, with a weight of its own so that errors do
    // not cancel.
    const direction = group.map((i) => Math.sin(1 + i * i) / (Math.abs(gradient[i]) + 1 / unit(i)));
    yield;
    if (groupSize > 1 && judgeAlong(group, direction) === "agrees") continue;
    for (const i of group) {
      const verdict = judgeAlong([i], [unit(i)]);
      if (typeof verdict === "number") return { coordinate: i, slope: verdict / unit(i) };
      yield;
    }
  }
  return undefined;
}

/** The true slope, if it is surely not the one claimed. */
type Verdict = "agrees" | "unsure" | number;

/**
 * No one step suits every scale, so this goes down a ladder of them. Agreement at any step clears the
 * gradient. It is convicted only if three steps in a row, forward and backward, agree with one another
 * far better than with it: rounding, curvature, kinks and edges all leave the verdict unsure.
 */
function judge(change: (step: number) => number, claimed: number, rounding: number): Verdict {
  let step = FIRST_STEP;
  let [ahead, behind] = [change(step), change(-step)];
  const largest = (): number => Math.max(Math.abs(ahead), Math.abs(behind));
  for (let i = 0; i < MAX_STEPS && largest() < CLEAR_CHANGE * rounding; i++) {
    step *= RATIO;
    [ahead, behind] = [change(step), change(-step)];
  }
  let verdict: Verdict = "unsure";
  let recent: number[] = [];
  for (let i = 0; i < MAX_STEPS && !(largest() < LOST_CHANGE * rounding); i++) {
    const central = (ahead - behind) / (2 * step);
    const error = Math.abs(central - claimed);
    const noise = (LOST_CHANGE * rounding) / step;
    if (Number.isFinite(central) && error <= TOLERANCE * Math.abs(central)) return "agrees";
    recent = [...recent.slice(-4), ahead / step, -behind / step];
    const doubt = Math.max(...recent) - Math.min(...recent) + noise;
    const isSettled = recent.length === 6 && (largest() < LOCAL_CHANGE || step < LOCAL_STEP);
    if (verdict === "unsure" && isSettled && error > 10 * doubt) verdict = central;
    step /= RATIO;
    [ahead, behind] = [change(step), change(-step)];
  }
  return verdict;
}
