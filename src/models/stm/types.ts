import type { Chains } from "../../diagnostics/chains";
import type { DistributionDescription } from "../../distributions/distribution";
import type { ArrayView, Vector } from "../../input/arrays";
import type { FitBase, RunOptions } from "../../run/types";
import type { Sampler } from "../../samplers/sampler";
import type { SpatialKernel } from "../../spatial/spatial-kernel";
import type { Space } from "../../spatial/space";
import type { Interactions } from "./design/coding";
import type { Contrasts } from "./design/contrasts";
import type { Covariates } from "./design/factor";
import type { EffectMaps, StmPredictor } from "./effects/types";

/**
 * One subject's values over the full grid, first axis fastest, or a view such as `readNifti` gives.
 * NaN and null are missing values.
 */
export type SubjectImage = Vector<number | null | undefined>;

/** An image, alone or with the id that pairs it with a row of the covariates. */
export type ImageEntry = SubjectImage | { id: string | number; image: SubjectImage };

/** What {@link fitStm} fits. */
export interface StmData {
  /** One entry a subject, read one at a time; or a single view with subjects on its last axis. */
  images: Iterable<ImageEntry> | AsyncIterable<ImageEntry> | ArrayView<number | null | undefined>;
  /** A column for each name, with a row for each subject. An intercept is always added. */
  covariates?: Covariates;
  /** An id for each row of the covariates. */
  ids?: Vector<string | number | null>;
  space: Space;
}

/** One value for all coefficients, or values by coefficient; those left out keep the default. */
export type ByCoefficient<T> = T | Readonly<Record<string, T>>;

/** Each prior describes its parameter as the fit reports it. */
export interface StmPriors {
  /** A gamma distribution for each location's residual precision. */
  tau?: DistributionDescription;
  /** A gamma distribution for the precision of each coefficient's field. */
  nu?: DistributionDescription;
  /** For each phi that is sampled: log-uniform on (0.01, 1000) by default. */
  phi?: DistributionDescription;
}

/** The published sampler, from {@link singleSiteGibbs}. */
export interface SingleSiteGibbs {
  readonly kind: "singleSiteGibbs";
}

/** The options of the Box-Cox transform. */
export interface StmTransformOptions {
  /** The ends of lambda's range: [-3, 3] by default. */
  lambdaRange?: Vector;
  /** Fixes lambda, at one value or at a map of them. 1 is no transform. */
  lambda?: number | Vector;
  /** Added to every value before the transform: a number, a map, or "auto". */
  shift?: number | Vector | "auto";
}

/** The options that say which model is fitted. */
export interface StmModelOptions extends StmTransformOptions {
  /** "paper" is the published model: raw Box-Cox, no automatic shift, and the units as given. */
  preset?: "default" | "paper";
  /** "normalized" keeps beta in the units of y; "raw" is (y^lambda - 1) / lambda. */
  boxCox?: "normalized" | "raw";
  /** How strongly neighbours are tied: 10 by default. */
  phi?: ByCoefficient<number | "sample">;
  /** The weights of neighbours: Gaussian within two steps by default. */
  kernel?: ByCoefficient<SpatialKernel>;
  priors?: StmPriors;
  /** Products of covariates, such as `[["age", "sex"]]`. */
  interactions?: Interactions;
}

/** The options of {@link fitStm}. It runs 4 chains of 200 warm-up sweeps and 500 draws by default. */
export interface StmOptions extends StmModelOptions, RunOptions {
  /** The collapsed sampler by default. */
  sampler?: SingleSiteGibbs | Sampler;
  /** Weighted sums of coefficients to map, such as `{ aVsB: { "group[a]": 1, "group[b]": -1 } }`. */
  contrasts?: Contrasts;
  /** Sign flips behind `pFwe`: 999 by default, and 0 skips it. */
  permutations?: number;
  /** The locations whose draws are kept: by default at most 1,024, evenly spread. */
  trace?: Vector | "all";
}

/** The posterior of one parameter: a value for each location inside the mask, in grid order. */
export interface PosteriorMaps {
  mean: Float64Array;
  sd: Float64Array;
  /** The Monte Carlo standard error of `mean`. */
  mcse: Float64Array;
  /** Split R-hat, not rank-normalised. */
  rhat: Float64Array;
}

/** The maps of a coefficient or a contrast. The intercept is not tested, so its tests are NaN. */
export interface CoefficientMaps extends PosteriorMaps, EffectMaps {
  /** `mean` / `sd`, the published map. It flags too much: test with `z`, `p` and `pFwe`. */
  standardized: Float64Array;
}

/** How well the chains agree on one map. */
export interface MapConvergence {
  /** "lambda", "tau", or "beta." and a coefficient's name. */
  name: string;
  /** The share of locations whose R-hat is below 1.05. */
  rhatPassRate: number;
  /** The median over locations of (sd / mcse)^2. */
  medianEss: number;
  /** The share of the traced locations' chains whose Geweke |z| is below 1.96. */
  gewekePassRate: number;
  /** The five locations with the largest R-hat, worst first. */
  worst: { location: number; rhat: number }[];
}

/** How well the chains agree on one nu or phi. */
export interface FieldConvergence {
  /** "nu." or "phi.", and a coefficient's name. */
  name: string;
  rhat: number;
  essBulk: number;
  essTail: number;
}

/** The convergence report of a whole image, as rows for `console.table`. */
export interface StmConvergence {
  maps: MapConvergence[];
  fields: FieldConvergence[];
}

/** A fitted spatial transformation model. Locations that could not be fitted are NaN in every map. */
export interface StmFit extends FitBase {
  space: Space;
  /** The subjects used, in the order of the covariates: their ids, or else their row numbers. */
  subjects: (string | number)[];
  /** "intercept", then the other coefficients. */
  coefficients: string[];
  /** What was added to each location's values before the transform. */
  shift: Float64Array;
  maps: {
    beta: Record<string, CoefficientMaps>;
    contrasts: Record<string, CoefficientMaps>;
    lambda: PosteriorMaps;
    tau: PosteriorMaps;
  };
  /** The traced locations: `draws.lambda[i]` belongs to location `traced[i]`. */
  traced: Int32Array;
  draws: {
    /** On the scale that the prior smooths: by default, standardised effects. */
    nu: Record<string, Chains>;
    /** Of the coefficients whose phi is sampled. */
    phi?: Record<string, Chains>;
    lambda: Chains[];
    tau: Chains[];
    beta: Record<string, Chains[]>;
  };
  convergence: StmConvergence;
  /** What `predictMedian` reads. */
  predictor: StmPredictor;
}
