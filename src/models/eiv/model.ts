import type { DistributionDescription } from "../../distributions/distribution";
import { InputError } from "../../input/errors";
import type { PairedStudy } from "./data/study";
import { type GroupSums, squaresOfY } from "./likelihood";
import type { EivSettings } from "./options";
import type { EivFit } from "./types";

/** A prior in the data's units, for a parameter of which one working unit is `unit` of those. */
export interface PriorSpec {
  description: DistributionDescription;
  unit: number;
}

/** A standard deviation that each group has, and the shares of its square in the three variances. */
export interface ScaleSpec {
  name: string;
  prior: PriorSpec;
  inTrue: number;
  inX: number;
  inY: number;
}

/** One way for the errors to be. It fixes a posterior. */
export interface ErrorForm {
  kind: "independent" | "angle" | "known";
  /** sigmaTrue; then sigmaX and sigmaY, or the noise, or nothing. */
  scales: ScaleSpec[];
  /** The error variances that are known, else 0. */
  knownX: number;
  knownY: number;
}

/** A group in working units, with its sums tempered. */
export interface ModelGroup extends GroupSums {
  pairs: number;
  centreX: number;
  centreY: number;
}

/** All that a chain needs, as plain data, in working units: x / unitX and y / unitY. */
export interface EivModel {
  groups: ModelGroup[];
  intercept: boolean;
  unitX: number;
  unitY: number;
  slopePrior: PriorSpec;
  /** Absent with one group, which has no hierarchy. */
  slopeSdPrior?: PriorSpec;
  /** The posterior is the equal mixture of one fit for each of these. */
  forms: ErrorForm[];
}

const ANGLES = 32;
/** How far from 1 a size in working units may be: samplers multiply a dozen of them. */
const WIDEST = 1e15;

/** Builds the model. `angle` stands in for the mixture over angles that unknown errors call for. */
export function buildModel(
  study: PairedStudy,
  settings: EivSettings,
  angle?: number,
): { model: EivModel; priors: EivFit["priors"] } {
  const [spreadX, spreadY] = pooledSpreads(study);
  const [unitX, unitY] = settings.preset === "paper" ? [1, 1] : [spreadX, spreadY];
  checkSize('the spread of x, which preset: "paper" takes as given,', spreadX / unitX);
  checkSize('the spread of y, which preset: "paper" takes as given,', spreadY / unitY);
  const groups = study.lines.map((line, g): ModelGroup => {
    const weight = study.weights[g];
    return {
      n: weight * line.n,
      sxx: line.flatX ? 0 : (weight * line.sxx) / unitX ** 2,
      fitted: line.flatX ? 0 : (line.fitted * unitX) / unitY,
      rss: (weight * (line.flatX ? squaresOfY(line) : line.rss)) / unitY ** 2,
      pairs: line.pairs,
      centreX: line.centreX / unitX,
      centreY: line.centreY / unitY,
    };
  });
  const angles = Array.from({ length: ANGLES }, (_, j) => ((j + 0.5) * Math.PI) / (2 * ANGLES));
  const tangents = (angle === undefined ? angles : [angle]).map(Math.tan);
  const priors = fillPriors(settings, unitX, unitY, groups.length);
  const unit = unitY / unitX;
  const model: EivModel = {
    groups,
    intercept: settings.intercept,
    unitX,
    unitY,
    slopePrior: { description: priors.slope, unit },
    slopeSdPrior: priors.slopeSd && { description: priors.slopeSd, unit },
    forms: errorForms(settings, priors, unitX, unitY, tangents),
  };
  return { model, priors };
}

/** The pooled within-group sds of x and y, from the tempered sums. */
function pooledSpreads({ lines, weights }: PairedStudy): [number, number] {
  const total = (term: (sums: GroupSums) => number): number =>
    lines.reduce((sum, line, g) => sum + weights[g] * term(line), 0);
  const n = total((sums) => sums.n);
  return [Math.sqrt(total((sums) => sums.sxx) / n), Math.sqrt(total(squaresOfY) / n)];
}

function checkSize(what: string, size: number): number {
  if (size >= 1 / WIDEST && size <= WIDEST) return size;
  throw new InputError(`${what} is ${size}, outside ${1 / WIDEST} to ${WIDEST}`);
}

/** The caller's priors over the defaults, all in the data's units. */
function fillPriors(
  { preset, errors, priors: given }: EivSettings,
  unitX: number,
  unitY: number,
  groups: number,
): EivFit["priors"] {
  const halfCauchy = (scale: number): DistributionDescription => ({
    family: "halfCauchy",
    parameters: { location: 0, scale },
  });
  const size = preset === "paper" ? 0.2 : 1;
  const priors: EivFit["priors"] = {
    slope: { family: "normal", parameters: { mean: 0, sd: (2 * unitY) / unitX } },
    slopeSd: halfCauchy(unitY / unitX),
    sigmaTrue: halfCauchy(size * unitX),
  };
  if (errors === "unknown") priors.noise = halfCauchy(size * unitX);
  else if (errors === "independent") {
    priors.sigmaX = halfCauchy(size * unitX);
    priors.sigmaY = halfCauchy(size * unitY);
  } else if ("ratio" in errors && !given.sigmaY) {
    // The half-Cauchy on the noise, as seen by sigmaX = noise cos(angle).
    priors.sigmaX = halfCauchy((size * unitX) / Math.hypot(1, (errors.ratio * unitX) / unitY));
  }
  Object.assign(priors, given);
  if (groups === 1) delete priors.slopeSd;
  return priors;
}

function errorForms(
  { errors }: EivSettings,
  priors: EivFit["priors"],
  unitX: number,
  unitY: number,
  unknownTangents: number[],
): ErrorForm[] {
  const scale = (name: keyof typeof priors, unit: number, inX = 0, inY = 0): ScaleSpec => {
    const prior = { description: priors[name]!, unit };
    return { name, prior, inTrue: name === "sigmaTrue" ? 1 : 0, inX, inY };
  };
  const form = (kind: ErrorForm["kind"], ...scales: ScaleSpec[]): ErrorForm => ({
    kind,
    scales: [scale("sigmaTrue", unitX), ...scales],
    knownX: 0,
    knownY: 0,
  });
  const atAngle = (tangent: number): ErrorForm => {
    const cos = 1 / Math.hypot(1, tangent);
    const sin = tangent * cos;
    const shares = [cos * cos, sin * sin];
    if (priors.sigmaX) return form("angle", scale("sigmaX", unitX * cos, ...shares));
    if (priors.sigmaY) return form("angle", scale("sigmaY", unitY * sin, ...shares));
    return form("angle", scale("noise", unitX, ...shares));
  };
  if (errors === "unknown") return unknownTangents.map(atAngle);
  if (errors === "independent") {
    return [form("independent", scale("sigmaX", unitX, 1, 0), scale("sigmaY", unitY, 0, 1))];
  }
  if ("ratio" in errors) {
    const tangent = (errors.ratio * unitX) / unitY;
    return [atAngle(checkSize("errors.ratio, relative to the data's spreads,", tangent))];
  }
  const [x, y] = [errors.x / unitX, errors.y / unitY];
  checkSize("the larger of errors.x and errors.y, relative to the data's spread,", Math.max(x, y));
  return [{ ...form("known"), knownX: x * x, knownY: y * y }];
}
