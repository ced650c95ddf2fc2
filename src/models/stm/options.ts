import type { DistributionDescription } from "../../distributions/distribution";
import { fromDescription, readDescription } from "../../distributions/from-description";
import { readNumbers, type Vector } from "../../input/arrays";
import { checkChoice, checkKeys, checkNumber, isList, type Limits } from "../../input/check";
import { InputError, show } from "../../input/errors";
import {
  isSpatialKernel,
  readSpatialKernel,
  type SpatialKernel,
} from "../../spatial/spatial-kernel";
import type { Space } from "../../spatial/space";
import type { StmModelOptions, StmPriors } from "./types";

export const MODEL_OPTIONS: readonly (keyof StmModelOptions)[] = [
  "preset",
  "boxCox",
  "lambdaRange",
  "lambda",
  "shift",
  "phi",
  "kernel",
  "priors",
  "interactions",
];

export interface GammaPrior {
  shape: number;
  rate: number;
}

/** The prior of every tau and nu, on the sampler's scale, unless the caller gives another. */
export const VAGUE_GAMMA: GammaPrior = { shape: 0.0005, rate: 0.0005 };

/** Past this, rounding in beta' H beta would rival beta' beta / phi. */
const LARGEST_PHI = 1e9;
const LAMBDA_LIMITS: Limits = { min: -20, max: 20 };

/** Without a distribution, phi is log-uniform on its range. */
export interface PhiPrior {
  range: [number, number];
  distribution?: DistributionDescription;
}

/** The model's options, checked and with defaults filled in. */
export interface ModelSettings {
  preset: "default" | "paper";
  boxCox: "normalized" | "raw";
  lambdaRange: [number, number];
  /** Its fixed value or map, if lambda is not sampled. */
  lambda?: number | Float64Array;
  shift: number | Float64Array | "auto";
  /** One for each coefficient. */
  phi: (number | "sample")[];
  /** One for each coefficient. Those that are alike are one object. */
  kernel: SpatialKernel[];
  priors: { tau?: GammaPrior; nu: GammaPrior; phi: PhiPrior };
}

export function readModelSettings(
  options: StmModelOptions,
  space: Space,
  names: readonly string[],
): ModelSettings {
  const { preset = "default", priors = {} } = options;
  const isPaper = checkChoice("preset", preset, ["default", "paper"]) === "paper";
  const { boxCox = isPaper ? "raw" : "normalized" } = options;
  const { lambdaRange, lambda } = readLambda(options, space);
  // Values that are not transformed need not be positive.
  const { shift = isPaper || lambda === 1 ? 0 : "auto" } = options;
  const isOnePhi = typeof options.phi !== "object";
  const phi = byCoefficient("phi", options.phi, isOnePhi, names, readPhi);
  const isOneKernel = typeof options.kernel !== "object" || isSpatialKernel(options.kernel);
  const kernels = byCoefficient("kernel", options.kernel, isOneKernel, names, (name, value) =>
    readSpatialKernel(name, value, space),
  );
  const texts = kernels.map((kernel) => JSON.stringify(kernel));
  return {
    preset,
    boxCox: checkChoice("boxCox", boxCox, ["normalized", "raw"]),
    lambdaRange,
    lambda,
    shift: shift === "auto" ? shift : readNumberOrMap("shift", shift, space),
    phi,
    kernel: texts.map((text) => kernels[texts.indexOf(text)]),
    priors: readPriors(priors, phi.includes("sample")),
  };
}

function readLambda(
  { lambda, lambdaRange }: StmModelOptions,
  space: Space,
): Pick<ModelSettings, "lambda" | "lambdaRange"> {
  if (lambda !== undefined && lambdaRange !== undefined) {
    throw new InputError("lambda fixes what lambdaRange would sample; give only one of them");
  }
  const ends = readNumbers("lambdaRange", lambdaRange === undefined ? [-3, 3] : lambdaRange);
  if (ends.length !== 2) {
    throw new InputError(`lambdaRange must be [lowest, highest], but has ${ends.length} values`);
  }
  const lowest = checkNumber("lambdaRange[0]", ends[0], LAMBDA_LIMITS);
  const highest = checkNumber("lambdaRange[1]", ends[1], { ...LAMBDA_LIMITS, min: lowest });
  if (lowest === highest) lambda = lowest;
  return {
    lambdaRange: [lowest, highest],
    lambda: lambda === undefined ? lambda : readNumberOrMap("lambda", lambda, space, LAMBDA_LIMITS),
  };
}

/** A map may hold NaN, as an earlier fit's does at the locations that it left out. */
function readNumberOrMap(
  name: string,
  value: number | Vector,
  space: Space,
  limits?: Limits,
): number | Float64Array {
  if (typeof value !== "object") return checkNumber(name, value, limits);
  const map = readNumbers(name, value, { missing: true });
  if (map.length !== space.size) {
    throw new InputError(
      `${name} has ${map.length} values, but the space has ${space.size} locations`,
    );
  }
  map.forEach((item, d) => Number.isNaN(item) || checkNumber(`${name}[${d}]`, item, limits));
  return map;
}

/** The value of a number or map at a location that is fitted. */
export function valueAt(name: string, value: number | Float64Array, location: number): number {
  return typeof value === "number" ? value : checkNumber(`${name}[${location}]`, value[location]);
}

function byCoefficient<T>(
  name: string,
  value: unknown,
  isOneForAll: boolean,
  names: readonly string[],
  read: (name: string, value: unknown) => T,
): T[] {
  if (isOneForAll) return new Array<T>(names.length).fill(read(name, value));
  if (isList(value)) {
    throw new InputError(
      `${name} must be one value, or an object with a value by coefficient, but is ${show(value)}`,
    );
  }
  checkKeys(name, value, names);
  const given = new Map(Object.entries(value as object));
  return names.map((key) => read(`${name}.${key}`, given.get(key)));
}

function readPhi(name: string, value: unknown = 10): number | "sample" {
  if (value === "sample") return value;
  if (typeof value === "number") return checkNumber(name, value, { min: 0, max: LARGEST_PHI });
  throw new InputError(`${name} must be a number or "sample", but is ${show(value)}`);
}

function readPriors(priors: StmPriors, samplesPhi: boolean): ModelSettings["priors"] {
  checkKeys("priors", priors, ["tau", "nu", "phi"]);
  if (priors.phi !== undefined && !samplesPhi) {
    throw new InputError('priors.phi has no effect unless phi is "sample"');
  }
  return {
    tau: readGamma("priors.tau", priors.tau),
    nu: readGamma("priors.nu", priors.nu) ?? VAGUE_GAMMA,
    phi: readPhiPrior(priors.phi),
  };
}

function readGamma(name: string, value: unknown): GammaPrior | undefined {
  if (value === undefined) return undefined;
  const { family, parameters } = readDescription(name, value);
  if (family === "gamma" || family === "exponential") {
    const { shape = 1, rate } = parameters as Record<string, number>;
    return { shape, rate };
  }
  throw new InputError(`${name} must be a gamma distribution, but is ${family}`);
}

function readPhiPrior(value: unknown): PhiPrior {
  if (value === undefined) return { range: [0.01, 1000] };
  const distribution = readDescription("priors.phi", value);
  const [least, most] = fromDescription(distribution).support;
  const range: [number, number] = [Math.max(least, 1 / LARGEST_PHI), Math.min(most, LARGEST_PHI)];
  if (range[0] < range[1]) return { range, distribution };
  throw new InputError(
    `priors.phi must allow values between 0 and ${LARGEST_PHI}, but spans ${least} to ${most}`,
  );
}
