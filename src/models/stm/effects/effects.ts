import { createRng } from "../../../random/rng";
import type { Run } from "../../../run/run";
import { BLOCK } from "../../../spatial/solve";
import { scaleDesign, scaleWeights } from "../design/scaling";
import { flipGeometry } from "./flip-geometry";
import { familywiseTest, pointwiseTest } from "./p-values";
import { LocationRegression } from "./regression";
import { allocateScores, type Blocks, blocksOf, scoreSubjects, smoothTask } from "./scores";
import { type FlipInput, type FlipOutput, flipTask } from "./sign-flips";
import type { EffectMaps, Effects, EffectsInput, FieldPrior } from "./types";
import { fitUnsmoothed } from "./unsmoothed";

type Workers = Pick<Run<unknown>, "each" | "breathe">;

/** Locations in one task of sign flips. */
const CHUNK = 4096;

/** The tests and effect sizes of every coefficient and contrast. */
export async function computeEffects(input: EffectsInput, run: Workers): Promise<Effects> {
  const { names, rows } = input.design;
  const effects = [
    ...names.map((name, k) => ({ name, weights: names.map((_, j) => (j === k ? 1 : 0)) })),
    ...input.contrasts,
  ];
  const regression = new LocationRegression(
    input,
    effects.map(({ weights }) => weights),
  );
  const { maps: unsmoothed, predictor } = await fitUnsmoothed(input, regression, run.breathe);
  const rng = createRng(input.seed, "sign flips");
  const flips = new Uint8Array(input.permutations * Math.ceil(rows.length / BLOCK)).map(() =>
    rng.integer(2 ** BLOCK),
  );

  const blank = (): Float64Array => new Float64Array(input.lambda.length).fill(NaN);
  const maps = unsmoothed.map((own): EffectMaps => ({
    z: blank(),
    p: blank(),
    pFwe: blank(),
    unsmoothed: own,
  }));
  const scores = allocateScores(input, regression.metMissing);
  const blocks = blocksOf(scores);
  for (let effect = 1; effect < effects.length; effect++) {
    const { name, weights } = effects[effect];
    const prior = priorOf(input, weights);
    const system = await scoreSubjects(input, regression, { effect, prior, scores }, run.breathe);
    await run.each({
      stage: `smoothing ${name}`,
      task: smoothTask,
      count: blocks.length,
      input: (b) => ({ system, block: blocks[b] }),
      output: (smoothed, b) => blocks[b].set(smoothed),
      seconds: 1.5e-7 * blocks.length * system.laplacian.weights.length,
    });
    const geometry = flipGeometry(regression.complete, effect);
    const { statistics, largest } = await flipSigns(name, { scores, geometry, flips }, run);

    const pointwise = pointwiseTest(regression.complete, effect);
    const familywise = familywiseTest(largest);
    for (let row = 0; row < statistics.length; row++) {
      if (row % 4096 === 0) await run.breathe();
      if (Number.isNaN(statistics[row])) continue;
      const location = input.usable[row];
      const { z, p } = pointwise(statistics[row]);
      maps[effect].z[location] = z;
      maps[effect].p[location] = p;
      if (flips.length > 0) maps[effect].pFwe[location] = Math.max(p, familywise(statistics[row]));
    }
  }
  return {
    coefficients: maps.slice(0, names.length),
    contrasts: maps.slice(names.length),
    predictor,
  };
}

/**
 * The prior of a weighted sum of coefficients. Their variances add; phi and the kernel are those of
 * the coefficient that adds most.
 */
function priorOf({ design, standardized, priors }: EffectsInput, weights: number[]): FieldPrior {
  const variances = scaleWeights(scaleDesign(design, standardized), weights).map((weight, k) =>
    weight === 0 ? 0 : (weight * weight) / priors[k].nu,
  );
  const main = priors[variances.indexOf(Math.max(...variances))];
  return { ...main, nu: 1 / variances.reduce((sum, variance) => sum + variance) };
}

/** Runs the flips over all locations, a chunk at a time. */
async function flipSigns(name: string, all: FlipInput, run: Workers): Promise<FlipOutput> {
  const { residuals, shares } = all.scores;
  const statistics = new Float64Array(residuals[0].length / BLOCK);
  const largest = new Float64Array(all.flips.length / residuals.length);
  const cut = (blocks: Blocks, chunk: number): Blocks =>
    blocks.map((block) => block.slice(chunk * CHUNK * BLOCK, (chunk + 1) * CHUNK * BLOCK));
  await run.each({
    stage: `sign flips of ${name}`,
    task: flipTask,
    count: Math.ceil(statistics.length / CHUNK),
    input: (chunk) => ({
      ...all,
      scores: { residuals: cut(residuals, chunk), shares: shares && cut(shares, chunk) },
    }),
    output(part, chunk) {
      statistics.set(part.statistics, chunk * CHUNK);
      part.largest.forEach((value, flip) => (largest[flip] = Math.max(largest[flip], value)));
    },
    seconds: 5e-8 * statistics.length * largest.length,
  });
  return { statistics, largest };
}
