import type { Rng } from "../../random/rng";
import { type Leapfrog, PhasePoint } from "./leapfrog";
import type { HamiltonianStats } from "./trajectory";

const MAX_DOUBLINGS = 60;
/** One step whose energy error is below the first is too timid, and above the second too bold. */
const TIMID_ERROR = 0.01;
const BOLD_ERROR = 2;
const MIN_LOG_STEP = -600;
/** The acceptance aimed at after this many stumbles. */
const CAUTIOUS_ACCEPTANCE = 0.95;
const MAX_STUMBLES = 6;

/** Doubles or halves the step size until one step from `current` has a fair energy error. */
export function searchStepSize(leapfrog: Leapfrog, current: PhasePoint, rng: Rng): void {
  const trial = new PhasePoint(new Float64Array(current.position.length));
  leapfrog.launch(current, rng);
  const errorAt = (stepSize: number): number => {
    leapfrog.stepSize = stepSize;
    trial.copyMotion(current);
    leapfrog.step(trial, 1);
    return trial.energy - current.energy;
  };
  let { stepSize } = leapfrog;
  let tries = MAX_DOUBLINGS;
  while (tries-- > 0 && Math.abs(errorAt(2 * stepSize)) < TIMID_ERROR) stepSize *= 2;
  while (tries-- > 0 && !(errorAt(stepSize) < BOLD_ERROR)) stepSize /= 2;
  leapfrog.stepSize = stepSize;
}

/** What has been learnt of steps and trajectories since the metric last changed. */
export interface Tuning {
  updates: number;
  /** It is less noisy than the last step size. Later updates count more. */
  meanLogStep: number;
  /** The mean of step size times steps, weighted alike. */
  turnLength: number;
}

/**
 * The acceptance to aim at under a metric with correlations. Such a metric allows long steps, which
 * stick where the correlations are other than usual, so each stumble calls for a shorter one.
 */
export function aimedAcceptance(asked: number, stumbles: number): number {
  return asked + Math.max(0, CAUTIOUS_ACCEPTANCE - asked) * Math.min(1, stumbles / MAX_STUMBLES);
}

export function freshTuning(): Tuning {
  return { updates: 0, meanLogStep: 0, turnLength: Math.PI };
}

/**
 * Takes in a transition, and returns the next step size: longer if the acceptance was above its
 * target and shorter if below, by less each time (Robbins and Monro's stochastic approximation).
 */
export function tune(tuning: Tuning, stats: HamiltonianStats, targetAcceptance: number): number {
  const { stepSize, leapfrogs, acceptance } = stats;
  const updates = ++tuning.updates;
  const nudge = (2.5 * (acceptance - targetAcceptance)) / (updates + 2) ** 0.75;
  const logStep = Math.max(Math.log(stepSize) + nudge, MIN_LOG_STEP);
  const weight = 2 / (updates + 1);
  tuning.meanLogStep += weight * (logStep - tuning.meanLogStep);
  tuning.turnLength += weight * (stepSize * leapfrogs - tuning.turnLength);
  return Math.exp(logStep);
}
