import { checkChoice, checkKeys } from "../input/check";
import { InputError, show } from "../input/errors";
import { bernoulli } from "./bernoulli";
import { beta } from "./beta";
import { binomial } from "./binomial";
import { cauchy } from "./cauchy";
import type { Distribution, DistributionDescription } from "./distribution";
import { exponential } from "./exponential";
import { gamma } from "./gamma";
import { halfCauchy } from "./half-cauchy";
import { halfNormal } from "./half-normal";
import { logNormal } from "./log-normal";
import { normal } from "./normal";
import { poisson } from "./poisson";
import { studentT } from "./student-t";
import { truncated } from "./truncated";
import { uniform } from "./uniform";

function truncatedFrom(parameters: {
  distribution: DistributionDescription;
  min?: number;
  max?: number;
}): Distribution {
  checkKeys("truncated's parameters", parameters, ["distribution", "min", "max"]);
  const { distribution, ...limits } = parameters;
  return truncated(fromDescription(distribution), limits);
}

const FAMILIES: Record<string, (parameters: never) => Distribution> = {
  normal,
  halfNormal,
  cauchy,
  halfCauchy,
  studentT,
  gamma,
  uniform,
  beta,
  exponential,
  logNormal,
  bernoulli,
  binomial,
  poisson,
  truncated: truncatedFrom,
};

/** Builds the distribution of one number that a description stands for. */
export function fromDescription(description: DistributionDescription): Distribution {
  const family = checkChoice("family", description?.family, Object.keys(FAMILIES));
  return FAMILIES[family](description.parameters as never);
}

/** Checks a caller's continuous distribution, or its description, and returns the description. */
export function readDescription(name: string, value: unknown): DistributionDescription {
  if (typeof value !== "object" || value === null || !("family" in value)) {
    throw new InputError(
      `${name} must be a distribution, such as normal({ mean: 0, sd: 1 }), but is ${show(value)}`,
    );
  }
  try {
    const { family, parameters, discrete } = fromDescription(value as DistributionDescription);
    if (discrete)
      throw new InputError(`a continuous distribution is needed, but ${family} is discrete`);
    return { family, parameters };
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  }
}

/** d logpdf / dx inside the support, for a description from {@link readDescription}. */
export function logpdfDerivative({
  family,
  parameters,
}: DistributionDescription): (x: number) => number {
  const { mean, sd, location, scale, df, shape, rate, alpha, beta, meanLog, sdLog } =
    parameters as Record<string, number>;
  const powerTail = (df: number) => (x: number) => {
    const z = (x - location) / scale;
    return -(df + 1) / (df / z + z) / scale;
  };
  switch (family) {
    case "normal":
      return (x) => (mean - x) / sd / sd;
    case "halfNormal":
      return (x) => -x / sd / sd;
    case "cauchy":
    case "halfCauchy":
      return powerTail(1);
    case "studentT":
      return powerTail(df);
    case "gamma":
      return (x) => (shape - 1) / x - rate;
    case "uniform":
      return () => 0;
    case "beta":
      return (x) => (alpha - 1) / x - (beta - 1) / (1 - x);
    case "exponential":
      return () => -rate;
    case "logNormal":
      return (x) => ((meanLog - Math.log(x)) / sdLog / sdLog - 1) / x;
    case "truncated":
      return logpdfDerivative(parameters.distribution as DistributionDescription);
    default:
      throw new InputError(`the ${family} distribution has no derivative in x`);
  }
}
