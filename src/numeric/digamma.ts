import { polynomial } from "./polynomial";

/** B(2k) / 2k for the Bernoulli numbers B, from k = 7 down to 1. */
const SERIES = [1 / 12, -691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12];

/** The derivative of log Gamma(x), for x >= 0; NaN below 0. */
export function digamma(x: number): number {
  if (x < 0) return NaN;
  // psi(x) = psi(x + 1) - 1 / x leads to where the asymptotic series is exact to rounding.
  let shifted = 0;
  for (; x < 10; x++) shifted -= 1 / x;
  const square = 1 / (x * x);
  return shifted + Math.log(x) - 0.5 / x - square * polynomial(SERIES, square);
}

/** psi(x + step) - psi(x) for x > 1000, from the first terms of the series, each in a form that keeps its digits. */
export function digammaRise(x: number, step: number): number {
  const fall = step / x / (x + step);
  return Math.log1p(step / x) + fall * (0.5 + (1 / x + 1 / (x + step)) / 12);
}
