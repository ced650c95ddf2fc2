import { readList, type Vector } from "../input/arrays";
import { checkChoice, checkInteger, checkKeys, checkNumber } from "../input/check";
import { InputError, show } from "../input/errors";

/** What `nuts` and `hmc` share. */
export interface HamiltonianOptions {
  /**
   * What warm-up learns of the target's shape. "auto", the default, learns the scales, and the
   * correlations too where that pays. "diagonal" learns only the scales, "dense" the correlations
   * whether or not they pay, and "unit" nothing.
   */
  metric?: "auto" | "diagonal" | "dense" | "unit";
  /**
   * The mean acceptance that the step size is tuned to: 0.85. Raise it to cure divergences. Warm-up
   * itself raises it, as far as 0.95, if a dense or low-rank metric meets large energy errors.
   */
  targetAcceptance?: number;
  /** Fixes the step size, in the metric's units. Learnt by default. */
  stepSize?: number;
}

export interface NutsOptions extends HamiltonianOptions {
  /** A trajectory has at most 2^maxDepth - 1 leapfrog steps: 10 by default. */
  maxDepth?: number;
}

export interface HmcOptions extends HamiltonianOptions {
  /** Fixes the mean of step size times steps, in the metric's units. Learnt by default. */
  pathLength?: number;
  /** The most leapfrog steps of a path: 1,024 by default. */
  maxSteps?: number;
}

/** The options of {@link slice}. */
export interface SliceOptions {
  /** "auto", the default, learns directions that undo strong correlations; "axes" does not. */
  directions?: "auto" | "axes";
  /** The first width, for all coordinates or for each: 1 by default. Warm-up then learns it. */
  width?: number | Vector;
  /** Limits of the support, for all coordinates or for each. No point beyond them is tried. */
  lower?: number | Vector;
  upper?: number | Vector;
}

/** The options with these defaults filled in. */
type Filled<Options, Defaults extends keyof Options> = Options & Required<Pick<Options, Defaults>>;
export type HamiltonianSettings = Filled<HamiltonianOptions, "metric" | "targetAcceptance">;
export type NutsSettings = HamiltonianSettings & Filled<NutsOptions, "maxDepth">;
export type HmcSettings = HamiltonianSettings & Filled<HmcOptions, "maxSteps">;

/** One number for all coordinates, or one for each. */
export type PerCoordinate = number | number[];
export interface SliceSettings {
  directions: "auto" | "axes";
  width: PerCoordinate;
  lower?: PerCoordinate;
  upper?: PerCoordinate;
}

const HAMILTONIAN_KEYS = ["metric", "targetAcceptance", "stepSize"];
const MAX_DEPTH = 20;

function readHamiltonianOptions(options: HamiltonianOptions): HamiltonianSettings {
  const { metric = "auto", targetAcceptance = 0.85, stepSize } = options;
  return {
    metric: checkChoice("metric", metric, ["auto", "diagonal", "dense", "unit"]),
    targetAcceptance: checkNumber("targetAcceptance", targetAcceptance, { above: 0, below: 1 }),
    ...(stepSize !== undefined && { stepSize: checkNumber("stepSize", stepSize, { above: 0 }) }),
  };
}

export function readNutsOptions(options: NutsOptions): NutsSettings {
  checkKeys("the options object of nuts", options, [...HAMILTONIAN_KEYS, "maxDepth"]);
  const { maxDepth = 10 } = options;
  checkInteger("maxDepth", maxDepth, { min: 1, max: MAX_DEPTH });
  return { ...readHamiltonianOptions(options), maxDepth };
}

export function readHmcOptions(options: HmcOptions): HmcSettings {
  checkKeys("the options object of hmc", options, [...HAMILTONIAN_KEYS, "pathLength", "maxSteps"]);
  const { pathLength, maxSteps = 1024 } = options;
  checkInteger("maxSteps", maxSteps, { min: 1, max: 2 ** MAX_DEPTH });
  const settings: HmcSettings = { ...readHamiltonianOptions(options), maxSteps };
  if (pathLength !== undefined) {
    settings.pathLength = checkNumber("pathLength", pathLength, { above: 0 });
  }
  return settings;
}

export function readSliceOptions(options: SliceOptions): SliceSettings {
  checkKeys("the options object of slice", options, ["directions", "width", "lower", "upper"]);
  const { directions = "auto", width = 1, lower, upper } = options;
  return {
    directions: checkChoice("directions", directions, ["auto", "axes"]),
    width: readEach("width", width, (name, value) => checkNumber(name, value, { above: 0 })),
    ...(lower !== undefined && { lower: readEach("lower", lower, checkLimit) }),
    ...(upper !== undefined && { upper: readEach("upper", upper, checkLimit) }),
  };
}

function readEach(
  name: string,
  value: number | Vector,
  check: (name: string, value: number) => number,
): PerCoordinate {
  if (typeof value !== "object") return check(name, value);
  return Array.from(readList(name, value), (item, i) => check(`${name}[${i}]`, item));
}

function checkLimit(name: string, value: number): number {
  if (typeof value === "number" && !Number.isNaN(value)) return value;
  throw new InputError(`${name} must be a number or an infinity, but is ${show(value)}`);
}

/** A slice option's value for each coordinate. */
export function spread(name: string, value: PerCoordinate, dimension: number): Float64Array {
  if (typeof value === "number") return new Float64Array(dimension).fill(value);
  if (value.length === dimension) return Float64Array.from(value);
  throw new InputError(`${name} has ${value.length} values, but slice has ${dimension} to sample`);
}

/** Where each coordinate may lie. */
export interface Support {
  lower: Float64Array;
  upper: Float64Array;
}

/** The limits that slice's options give, or none. */
export function readSupport(limits: Partial<SliceSettings>, dimension: number): Support {
  const lower = spread("lower", limits.lower ?? -Infinity, dimension);
  const upper = spread("upper", limits.upper ?? Infinity, dimension);
  const i = lower.findIndex((limit, i) => limit >= upper[i]);
  if (i < 0) return { lower, upper };
  throw new InputError(
    `lower must be less than upper, but at index ${i} they are ${lower[i]} and ${upper[i]}`,
  );
}
