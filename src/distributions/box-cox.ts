import { checkArity } from "../input/arity";
import { checkNumber } from "../input/check";
import { InputError, show } from "../input/errors";

/** Below this |lambda t|, the series in lambda has nothing after its first term. */
const NEGLIGIBLE = 1e-17;

/** The Box-Cox transform of exp(`logY`), unchecked, for loops that keep their logarithms. */
export function boxCoxOfLog(logY: number, lambda: number): number {
  const exponent = lambda * logY;
  return lambda === 0 || Math.abs(exponent) < NEGLIGIBLE ? logY : Math.expm1(exponent) / lambda;
}

function checkedLog(y: number, lambda: number): number {
  checkNumber("lambda", lambda);
  if (typeof y === "number" && !(y < 0)) return Math.log(y);
  throw new InputError(`y must be a number of at least 0, but is ${show(y)}`);
}

/**
 * The Box-Cox transform (y^lambda - 1) / lambda, which passes smoothly through log y at lambda = 0.
 * It gives its limit at y = 0, and NaN for NaN. A negative y is an `InputError`.
 *
 * @example
 * boxCox(4, 0.5); // 2
 */
export function boxCox(y: number, lambda: number): number {
  checkArity("boxCox", arguments, 2);
  return boxCoxOfLog(checkedLog(y, lambda), lambda);
}

/**
 * The y that {@link boxCox} takes to z: (1 + lambda z)^(1 / lambda), or exp z at lambda = 0.
 * A z with 1 + lambda z < 0 comes from no y, and is an `InputError`.
 *
 * @example
 * inverseBoxCox(2, 0.5); // 4
 */
export function inverseBoxCox(z: number, lambda: number): number {
  checkArity("inverseBoxCox", arguments, 2);
  checkNumber("lambda", lambda);
  if (typeof z !== "number") throw new InputError(`z must be a number, but is ${show(z)}`);
  const product = lambda * z;
  if (product < -1) {
    const limit = `${lambda > 0 ? "at least" : "at most"} ${-1 / lambda}`;
    throw new InputError(`z must be ${limit} when lambda is ${lambda}, but is ${z}`);
  }
  return Math.exp(
    lambda === 0 || Math.abs(product) < NEGLIGIBLE ? z : Math.log1p(product) / lambda,
  );
}

/**
 * The logarithm of the derivative of {@link boxCox} in y: (lambda - 1) log y. Add it to the log
 * density of the transformed value to get the log density of y.
 *
 * @example
 * normal({ mean: 0, sd: 1 }).logpdf(boxCox(4, 0.5)) + boxCoxLogJacobian(4, 0.5);
 */
export function boxCoxLogJacobian(y: number, lambda: number): number {
  checkArity("boxCoxLogJacobian", arguments, 2);
  const logY = checkedLog(y, lambda);
  return lambda === 1 && !Number.isNaN(y) ? 0 : (lambda - 1) * logY;
}
