import { dot } from "../../../numeric/vectors";
import type { Task } from "../../../run/task";
import { BLOCK, type RidgeSystem, solveBlock } from "../../../spatial/solve";
import type { LocationRegression } from "./regression";
import type { EffectsInput, FieldPrior } from "./types";

/** An image for each subject: subject i at row d is `[i >> 3][BLOCK d + (i & 7)]`. */
export type Blocks = Float32Array[];

/** The images behind one effect's test. */
export interface Scores {
  /** f: each subject's weighted residuals, 0 where missing. */
  residuals: Blocks;
  /** u = c f. Held only if values are missing, when c differs between locations. */
  shares?: Blocks;
}

/** Room for one effect's scores. It is half the size of the images, so all effects share it. */
export function allocateScores({ design, usable }: EffectsInput, hasMissing: boolean): Scores {
  const length = Math.ceil(design.rows.length / BLOCK);
  const allocate = (): Blocks =>
    Array.from({ length }, () => new Float32Array(BLOCK * usable.length));
  return { residuals: allocate(), ...(hasMissing && { shares: allocate() }) };
}

/** Every block of the scores. */
export function blocksOf({ residuals, shares = [] }: Scores): Blocks {
  return [...residuals, ...shares];
}

/**
 * Writes each subject's share tau c_i e_i of an effect's score, and returns the system
 * D + nu (I + phi H) that turns their sum into the smoothed map. c and e are the covariate and the
 * values, each less its regression on the other covariates, and D = tau c'c.
 *
 * tau comes from e, as if there were no effect. The fitted tau would give most weight to the
 * locations where the covariate happens to fit, which no sign flip imitates.
 */
export async function scoreSubjects(
  input: EffectsInput,
  regression: LocationRegression,
  { effect, prior, scores }: { effect: number; prior: FieldPrior; scores: Scores },
  breathe: () => Promise<void>,
): Promise<RidgeSystem> {
  const n = input.design.rows.length;
  const size = input.usable.length;
  for (const block of blocksOf(scores)) block.fill(0);
  // The covariate is measured in units that give the complete c a length of 1.
  const complete = regression.complete.estimators[effect];
  const unitSquared = dot(complete, complete);
  const nu = prior.nu * unitSquared;
  const ridge = new Float64Array(size).fill(nu);
  const scalesLocations = input.standardized && input.boxCox === "normalized";
  const e = new Float64Array(n);

  for (let row = 0; row < size; row++) {
    if (row % 128 === 0) await breathe();
    const projection = regression.fit(row);
    if (!projection) continue;
    const w = projection.estimators[effect];
    const information = 1 / dot(w, w);
    const fitted = information * dot(w, regression.transformed);
    for (let i = 0; i < n; i++) e[i] = regression.residuals[i] + fitted * w[i];
    const sd = Math.sqrt(dot(e, e) / (projection.count - projection.basis.length + 1));
    if (!(sd > 0)) continue;
    const modelSd = scalesLocations ? 1 : sd * regression.unit;
    ridge[row] += (unitSquared * information) / (modelSd * modelSd);
    store(scores.residuals, row, e, 1 / (sd * modelSd));
    if (!scores.shares) continue;
    for (let i = 0; i < n; i++) e[i] *= w[i];
    store(scores.shares, row, e, (Math.sqrt(unitSquared) * information) / (sd * modelSd));
  }
  return { laplacian: prior.laplacian, ridge, coupling: nu * prior.phi };
}

function store(blocks: Blocks, row: number, values: Float64Array, weight: number): void {
  for (let i = 0; i < values.length; i++)
    blocks[i >> 3][BLOCK * row + (i & 7)] = weight * values[i];
}

/** Leaves errors in z of about 0.0003. */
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
