import type { Rng } from "../../random/rng";
import { type Leapfrog, PhasePoint } from "./leapfrog";

const MOST_DOUBLINGS = 60;
/** One step whose energy error is below the first is too timid, and above the second too bold. */
const TIMID_ERROR = 0.01;
const BOLD_ERROR = 2;
const LEAST_LOG_STEP = -600;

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
  let tries = MOST_DOUBLINGS;
  while (tries-- > 0 && Math.abs(errorAt(2 * stepSize)) < TIMID_ERROR) stepSize *= 2;
  while (tries-- > 0 && !(errorAt(stepSize) < BOLD_ERROR)) stepSize /= 2;
  leapfrog.stepSize = stepSize;
}

/** Stochastic approximation (Robbins and Monro) of the log step size that gives an acceptance. */
export interface StepTuning {
  /** Since the metric last changed. */
  updates: number;
  /** Of those updates, the later ones counting more. It is less noisy than the last of them. */
  meanLogStep: number;
}

/** Nudges the step size up if the acceptance was `excess` above its target, and down if below. */
export function tuneStepSize(tuning: StepTuning, leapfrog: Leapfrog, excess: number): void {
  const updates = ++tuning.updates;
  const gain = 2.5 / (updates + 2) ** 0.75;
  const logStep = Math.max(Math.log(leapfrog.stepSize) + gain * excess, LEAST_LOG_STEP);
  tuning.meanLogStep += ((logStep - tuning.meanLogStep) * 2) / (updates + 1);
  leapfrog.stepSize = Math.exp(logStep);
}
