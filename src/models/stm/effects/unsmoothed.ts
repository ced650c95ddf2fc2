import { dot } from "../../../numeric/vectors";
import type { LocationRegression } from "./regression";
import type { EffectMaps, EffectsInput, StmPredictor } from "./types";

/** Least-squares maps of every effect, the coefficients first, and what prediction needs. */
export async function fitUnsmoothed(
  input: EffectsInput,
  regression: LocationRegression,
  breathe: () => Promise<void>,
): Promise<{ maps: EffectMaps["unsmoothed"][]; predictor: StmPredictor }> {
  const { design, usable, lambda, shift } = input;
  const blank = (): Float64Array => new Float64Array(lambda.length).fill(NaN);
  const maps = regression.complete.estimators.map(() => ({ estimate: blank(), se: blank() }));
  const geometricMean = blank();
  // Raw coefficients change steeply with lambda, so their posterior means fit no single lambda.
  // Least squares at lambda's mean does.
  const isRaw = input.boxCox === "raw";
  const beta = isRaw ? input.beta.map(blank) : input.beta;

  for (let row = 0; row < usable.length; row++) {
    if (row % 128 === 0) await breathe();
    const projection = regression.fit(row);
    if (!projection) continue;
    const location = usable[row];
    const { transformed, residuals, unit, origin, geometricMean: g } = regression;
    geometricMean[location] = g;
    projection.estimators.forEach((estimator, effect) => {
      const estimate = dot(estimator, transformed);
      maps[effect].estimate[location] = unit * estimate + (effect === 0 ? origin : 0);
      maps[effect].se[location] = unit * robustError(estimator, residuals, projection.leverage);
      if (isRaw && effect < beta.length) {
        beta[effect][location] = g * estimate + (effect === 0 ? g - shift[location] : 0);
      }
    });
  }
  return { maps, predictor: { coding: design.coding, beta, lambda, shift, geometricMean } };
}

/** HC3: the root of the sum of (w e / (1 - h))^2. */
function robustError(w: Float64Array, residuals: Float64Array, leverage: Float64Array): number {
  let variance = 0;
  for (let i = 0; i < w.length; i++) {
    const free = 1 - leverage[i];
    if (free > 1e-10) variance += ((w[i] * residuals[i]) / free) ** 2;
    // A subject alone in a group has no residual, so nothing measures the error that they bring.
    else if (w[i] * w[i] > 1e-16 * dot(w, w)) return NaN;
  }
  return Math.sqrt(variance);
}
