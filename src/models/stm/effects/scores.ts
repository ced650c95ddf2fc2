import { dot } from "../../../numeric/vectors";
import type { Task } from "../../../run/task";
import { BLOCK, type RidgeSystem, solveBlock } from "../../../spatial/solve";
import type { LocationRegression } from "./regression";
import type { EffectsInput, FieldPrior } from "./types";

/** A value for each subject and location: subject i at row d is `[i >> 3][BLOCK d + (i & 7)]`. */
export type Scores = Float32Array[];

/**
 * Each subject's share tau c_i e_i of an effect's score, and the system D + nu (I + phi H) that
 * turns the sum of the shares into the smoothed map. c and e are the covariate and the values,
 * each less its regression on the other covariates, and D = tau c'c.
 *
 * tau comes from e, as if there were no effect. The fitted tau would give most weight to the
 * locations where the covariate happens to fit, which no sign flip imitates.
 */
export async function scoreSubjects(
  input: EffectsInput,
  regression: LocationRegression,
  { effect, prior }: { effect: number; prior: FieldPrior },
  breathe: () => Promise<void>,
): Promise<{ scores: Scores; system: RidgeSystem }> {
  const n = input.design.rows.length;
  const size = input.usable.length;
  const blocks = Math.ceil(n / BLOCK);
  const scores = Array.from({ length: blocks }, () => new Float32Array(BLOCK * size));
  const ridge = new Float64Array(size).fill(prior.nu);
  for (let row = 0; row < size; row++) {
    if (row % 128 === 0) await breathe();
    const projection = regression.fit(row);
    if (!projection) continue;
    const { transformed, residuals } = regression;
    const w = projection.estimators[effect];
    const information = 1 / dot(w, w);
    const estimate = dot(w, transformed);
    const squares = dot(residuals, residuals) + information * estimate * estimate;
    const sd = Math.sqrt(squares / (projection.count - projection.basis.length + 1));
    if (!(sd > 0)) continue;
    const modelSd = input.standardized ? 1 : sd * regression.unit;
    ridge[row] += information / (modelSd * modelSd);
    writeShares(scores, row, w, residuals, information * estimate, information / (sd * modelSd));
  }
  return { scores, system: { laplacian: prior.laplacian, ridge, coupling: prior.nu * prior.phi } };
}

function writeShares(
  scores: Scores,
  row: number,
  w: Float64Array,
  residuals: Float64Array,
  fitted: number,
  weight: number,
): void {
  for (let i = 0; i < w.length; i++) {
    scores[i >> 3][BLOCK * row + (i & 7)] = weight * w[i] * (residuals[i] + fitted * w[i]);
  }
}

/** Leaves errors in z of about 0.001. */
const TOLERANCE = 1e-4;

/** Smooths the images of one block of subjects. */
export const smoothTask: Task<{ system: RidgeSystem; block: Float32Array }, Float32Array> = {
  name: "stm-smooth",
  *run({ system, block }) {
    const steps = solveBlock(system, new Float64Array(block), TOLERANCE);
    for (let passes = 1, entries = 0; ; passes++) {
      const step = steps.next();
      if (step.done) return new Float32Array(step.value);
      entries += system.laplacian.weights.length + system.laplacian.size;
      if (entries < 1e6) continue;
      entries = 0;
      yield passes;
    }
  },
};
