/** A group's data, as far as the model sees them. Sums are about the means, or the origin. */
export interface GroupSums {
  /** Degrees of freedom: the pairs, less one for the means. Tempering scales it and the sums. */
  n: number;
  sxx: number;
  /** The least-squares slope, Sxy / Sxx; 0 where Sxx is 0. */
  fitted: number;
  /** Its residual sum of squares. Kept in place of Syy, from which it would cancel badly. */
  rss: number;
}

/** The sum of (y - slope x)^2. */
export function squaresAbout({ sxx, fitted, rss }: GroupSums, slope: number): number {
  return rss + sxx * (slope - fitted) * (slope - fitted);
}

/** Syy: the sum of y^2. */
export function squaresOfY(sums: GroupSums): number {
  return squaresAbout(sums, 0);
}

/** Var(y | x), given a group's slope and its three variances. */
export function residualVariance(
  slope: number,
  varTrue: number,
  varX: number,
  varY: number,
): number {
  return varY + slope * slope * varX * (varTrue / (varTrue + varX));
}

/** The correlation of x and y, given a group's slope and its three variances. */
export function correlationOf(slope: number, varTrue: number, varX: number, varY: number): number {
  return (slope * varTrue) / Math.sqrt((varTrue + varX) * (slope * slope * varTrue + varY));
}

/** A group's log likelihood with the true values integrated out, as p(x) p(y | x). */
export function logLikelihood(
  sums: GroupSums,
  slope: number,
  varTrue: number,
  varX: number,
  varY: number,
): number {
  const v = varTrue + varX;
  const b = (slope * varTrue) / v;
  const r = varY + b * slope * varX;
  return -0.5 * (sums.n * Math.log(v * r) + sums.sxx / v + squaresAbout(sums, b) / r);
}
