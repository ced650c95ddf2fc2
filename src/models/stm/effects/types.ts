import type { Seed } from "../../../random/rng";
import type { Laplacian } from "../../../spatial/laplacian";
import type { Coding } from "../design/coding";
import type { Contrast } from "../design/contrasts";
import type { Design } from "../design/design";

/** What the effect maps are made from. A map has one value for every location of the space. */
export interface EffectsInput {
  design: Design;
  contrasts: readonly Contrast[];
  /** The locations that were fitted, ascending. Row r of each Laplacian is location `usable[r]`. */
  usable: Int32Array;
  /**
   * Writes y + shift at location `usable[row]` for each row of the design, NaN where missing.
   * The values are above 0, unless lambda is exactly 1.
   */
  values(row: number, out: Float64Array): void;
  /** The map of shifts. */
  shift: Float64Array;
  /** The map of lambda's posterior mean. */
  lambda: Float64Array;
  /** For each coefficient, the map of its posterior mean, as reported. */
  beta: readonly Float64Array[];
  boxCox: "normalized" | "raw";
  /** Whether the sampler scaled the covariates, and under the normalised form each location. */
  standardized: boolean;
  /** For each coefficient, its prior at the posterior's centre (medians), in the sampler's units. */
  priors: readonly FieldPrior[];
  /** The number of random sign flips; 0 leaves `pFwe` as NaN. */
  permutations: number;
  seed: Seed;
}

/** The precision nu (I + phi H) of one coefficient's map. */
export interface FieldPrior {
  nu: number;
  phi: number;
  laplacian: Laplacian;
}

/** The tests and effect sizes of one coefficient or contrast. The intercept's tests are NaN. */
export interface EffectMaps {
  /** The sign-flip score test of the smoothed map, as a standard normal score. */
  z: Float64Array;
  /** Its two-sided p-value at each location. */
  p: Float64Array;
  /** Its p-value corrected for the search over all locations. */
  pFwe: Float64Array;
  /** Least squares on the transformed values, with HC3 standard errors. */
  unsmoothed: { estimate: Float64Array; se: Float64Array };
}

/** What {@link predictMedian} reads. */
export interface StmPredictor {
  coding: Coding;
  /** For each coefficient, its map under the normalised transform. */
  beta: readonly Float64Array[];
  lambda: Float64Array;
  shift: Float64Array;
  /** The geometric mean of each location's shifted values; unused where lambda is exactly 1. */
  geometricMean: Float64Array;
}

/** The maps of each coefficient and each contrast, in their order. */
export interface Effects {
  coefficients: EffectMaps[];
  contrasts: EffectMaps[];
  predictor: StmPredictor;
}
