import type { Formula } from "../graph/formula";
import { LOG_PI, LOG_ROOT_TWO_PI } from "../numeric/constants";

/** The log of a normal density, plus `logFactor`. */
export function normalLogpdf(
  x: Formula,
  mean: Formula | number,
  sd: Formula,
  logFactor = 0,
): Formula {
  return x.apply("normalExponent", mean, sd, x.of(logFactor - LOG_ROOT_TWO_PI).sub(sd.log()));
}

/** The log of a Cauchy density, plus `logFactor`. */
export function cauchyLogpdf(
  x: Formula,
  location: Formula,
  scale: Formula,
  logFactor = 0,
): Formula {
  const logPeak = x.of(logFactor - LOG_PI).sub(scale.log());
  return logPeak.sub(x.sub(location).div(scale).square().log1p());
}

/** d logpdf / dx of Student's t, at a signed distance from its centre, without overflow. */
export function studentDerivative(df: number, distance: number, scale: number): number {
  const z = distance / scale;
  return -(df + 1) / (df / z + z) / scale;
}

/** The log of a gamma density. */
export function gammaLogpdf(x: Formula, shape: Formula, rate: Formula): Formula {
  const logFactor = shape.mul(rate.log()).sub(shape.logGamma());
  return x.log().mul(shape.sub(1)).sub(x.mul(rate)).add(logFactor);
}

export function logFactorial(k: Formula): Formula {
  return k.add(1).logGamma();
}

/** k log p + (n - k) log(1 - p); for p = logistic(u), that is k u - n log(1 + exp(u)). */
export function logOutcome(k: Formula, trials: Formula | number, p: Formula): Formula {
  const logit = p.argumentOf("logistic");
  if (logit) return k.mul(logit).sub(logit.log1pExp().mul(trials));
  return k.apply("xLogY", p).add(k.of(trials).sub(k).apply("xLogY", p.of(1).sub(p)));
}
