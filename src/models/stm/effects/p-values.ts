import { studentT } from "../../../distributions/student-t";
import { normalLogCdf, normalLogPdf, normalQuantile } from "../../../numeric/normal";
import { dot } from "../../../numeric/vectors";
import type { Projection } from "./regression";

/**
 * Turns T = sum u / sqrt(sum u^2) into z and p. T^2 / n is like a squared partial correlation, so
 * T sqrt((n - p) / (n - T^2)) is a t on n - p degrees of freedom: exactly so for normal errors and
 * two equal groups.
 */
export function pointwiseTest(
  { count: n, basis, leverage, estimators }: Projection,
  effect: number,
): (statistic: number) => { z: number; p: number } {
  const df = n - basis.length;
  // A residual's variance is short by its leverage h on the other covariates. The degrees of
  // freedom allow for the mean of 1 - h; the denominator of T has that mean weighted by c^2.
  const w = estimators[effect];
  const total = dot(w, w);
  const shares = w.map((value) => (value * value) / total);
  const weighted = 1 - dot(shares, leverage) + dot(shares, shares);
  const scale = (df * weighted) / ((df + 1) / n);
  const reference = studentT({ df });
  return (statistic) => {
    const rest = Math.max(n - statistic * statistic, n * Number.EPSILON);
    const logTail = reference.logcdf(-Math.abs(statistic) * Math.sqrt(scale / rest));
    return { z: Math.sign(statistic) * normalScore(logTail), p: 2 * Math.exp(logTail) };
  };
}

/** The z whose upper tail has this logarithm, also where the tail itself underflows. */
export function normalScore(logTail: number): number {
  if (logTail > -600) return Math.abs(normalQuantile(Math.exp(logTail)));
  let z = Math.sqrt(-2 * logTail);
  for (let newton = 0; newton < 4; newton++) {
    const reached = normalLogCdf(-z);
    z += (reached - logTail) * Math.exp(reached - normalLogPdf(z));
  }
  return z;
}

/** The share of the flips, and the data as they are, whose largest T^2 reaches that of a statistic. */
export function familywiseTest(largest: Float64Array): (statistic: number) => number {
  const sorted = largest.toSorted();
  return (statistic) => {
    // A flip of no subject, or of all, ties with the data but for rounding.
    const reach = statistic * statistic * (1 - 1e-5);
    let [below, above] = [0, sorted.length];
    while (below < above) {
      const middle = (below + above) >> 1;
      if (sorted[middle] < reach) below = middle + 1;
      else above = middle;
    }
    return (sorted.length - below + 1) / (sorted.length + 1);
  };
}
