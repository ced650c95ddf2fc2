import { LOG_ROOT_TWO_PI } from "./constants";
import { logGamma, STIRLING_START, stirlingError } from "./log-gamma";
import { log1pExp, log1pMinusX, logistic } from "./log-scale";

/*
 * The powers that the gamma, beta, Poisson and binomial distributions share. For large shapes, their
 * logarithms are small differences of huge terms, so they are written around the mean instead. Each
 * takes the logarithm of its point too, which is still known where the point itself underflows.
 */

/** a log(a / x) + x - a, given excess = x - a: how far a log x - x lies below its peak at x = a. */
function deviance(a: number, excess: number, logX: number): number {
  const relative = excess / a;
  if (relative > -0.9 && relative < 1e300) return -a * log1pMinusX(relative);
  return excess - a * (logX - Math.log(a));
}

/** log(x^a exp(-x) / Gamma(a)). Pass `excess`, x - a, where it is known better than x is. */
export function logGammaPowers(a: number, x: number, logX: number, excess = x - a): number {
  if (x === Infinity) return -Infinity;
  if (a < STIRLING_START) return a * logX - x - logGamma(a);
  return 0.5 * Math.log(a) - LOG_ROOT_TWO_PI - stirlingError(a) - deviance(a, excess, logX);
}

/** A point x of [0, 1] and its complement y = 1 - x, each to full relative accuracy. */
export interface UnitPoint {
  readonly x: number;
  readonly y: number;
  readonly logX: number;
  readonly logY: number;
}

/** The point at an x that is known exactly. */
export function unitPoint(x: number): UnitPoint {
  return { x, y: 1 - x, logX: Math.log(x), logY: Math.log1p(-x) };
}

/** log(x^a y^b / B(a, b)). Pass `excess`, (a + b) x - a, where it is known better than x is. */
export function logBetaPowers(
  a: number,
  b: number,
  { x, y, logX, logY }: UnitPoint,
  excess = b * x - a * y,
): number {
  const logSum = Math.log(a + b);
  const peak = 0.5 * (Math.log(a) + Math.log(b) - logSum) - LOG_ROOT_TWO_PI;
  const errors = stirlingError(a) + stirlingError(b) - stirlingError(a + b);
  return peak - errors - deviance(a, excess, logSum + logX) - deviance(b, -excess, logSum + logY);
}

/** The point whose log odds, log(x / y), are known exactly. */
export function pointOfLogit(logit: number): UnitPoint {
  return {
    x: logistic(logit),
    y: logistic(-logit),
    logX: -log1pExp(-logit),
    logY: -log1pExp(logit),
  };
}
