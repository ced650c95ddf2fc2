import { gaussLegendreMean } from "../numeric/gauss-legendre";
import { log1mExp } from "../numeric/log-scale";
import type { Distribution } from "./distribution";

/** Over more counts than this, the difference of two tails keeps enough digits. */
const MAX_TERMS = 1000;

/** log P(from < X <= to). For counts, both are whole numbers or infinite. */
export function logMassBetween(base: Distribution, from: number, to: number): number {
  if (from >= to) return -Infinity;
  const [below, above] = [base.logcdf(to), base.logsf(from)];
  const logTail = Math.min(below, above);
  if (logTail === -Infinity) return logTail;
  const logOutside = (below < above ? base.logcdf(from) : base.logsf(to)) - logTail;
  const difference = logTail + log1mExp(logOutside);
  if (logOutside < -0.01) return difference;

  // The two tails nearly cancel, so the density is added up instead.
  const level = base.logpdf(to);
  const relative = (x: number): number => Math.exp(base.logpdf(x) - level);
  if (base.discrete) {
    if (to - from > MAX_TERMS) return difference;
    let sum = 0;
    for (let k = 0; k < to - from; k++) sum += relative(to - k);
    return level + Math.log(sum);
  }
  // Unless the tails are very heavy, it is nearly level.
  if ([from, from / 2 + to / 2].some((x) => !(Math.abs(relative(x) - 1) <= 0.1))) return difference;
  // The rule needs a smooth density, and the Laplace's has a corner at its mean.
  const corner = base.mean > from && base.mean < to ? base.mean : to;
  const integral = (a: number, b: number): number =>
    a < b ? (b - a) * gaussLegendreMean(relative, a, b) : 0;
  return level + Math.log(integral(from, corner) + integral(corner, to));
}
