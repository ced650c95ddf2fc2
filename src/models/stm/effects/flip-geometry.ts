import { dot, removeComponent } from "../../../numeric/vectors";
import type { Projection } from "./regression";

/**
 * What the design does to flipped residuals s f. They are regressed on the other covariates again,
 * as the data were: with P that projection, the scores become s u - c P(s f). The sum is unchanged,
 * and the sum of squares is u'u - |a|^2 + |a - b|^2, where a_k is the product of s u with
 * `directions[k]`, and b_k that of s f with `refits[k]`.
 *
 * Leaving the sum of squares as it was is far cheaper, but wrong in the tail that `pFwe` reads when
 * groups differ in size and spread.
 */
export interface FlipGeometry {
  /** c, of length 1. */
  covariate: Float64Array;
  /** An orthonormal basis of the vectors c P x. */
  directions: Float64Array[];
  /** P (c `directions[k]`). */
  refits: Float64Array[];
  /** For each subject, the sum of their squared entries in `directions`. */
  leverage: Float64Array;
}

/** The geometry of one effect. */
export function flipGeometry({ basis, estimators }: Projection, effect: number): FlipGeometry {
  const length = Math.sqrt(dot(estimators[effect], estimators[effect]));
  const covariate = estimators[effect].map((value) => value / length);
  const timesCovariate = (x: Float64Array): Float64Array =>
    x.map((value, i) => value * covariate[i]);
  const project = (x: Float64Array): Float64Array => {
    const residual = x.slice();
    for (const column of basis) removeComponent(residual, column);
    const fitted = x.map((value, i) => value - residual[i]);
    removeComponent(fitted, covariate);
    return fitted;
  };

  const directions: Float64Array[] = [];
  for (const column of basis) {
    const direction = timesCovariate(project(column));
    for (const earlier of [...directions, ...directions]) removeComponent(direction, earlier);
    const left = Math.sqrt(dot(direction, direction));
    if (left > 1e-10) directions.push(direction.map((value) => value / left));
  }
  return {
    covariate,
    directions,
    refits: directions.map((direction) => project(timesCovariate(direction))),
    leverage: covariate.map((_, i) => directions.reduce((sum, own) => sum + own[i] ** 2, 0)),
  };
}
