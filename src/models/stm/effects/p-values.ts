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

/**
 * The factor that gives each flip's sum the variance of the observed one. The residuals have no
 * part along the other covariates, so a flipped covariate s c meets them only with the part of it
 * that is left after regression on those. Without this, small samples flag far too much.
 */
export function flipScales(
  { count: n, basis, estimators }: Projection,
  effect: number,
  flips: Uint8Array,
): Float64Array {
  const blocks = Math.ceil(n / 8);
  const length = Math.sqrt(dot(estimators[effect], estimators[effect]));
  const c = estimators[effect].map((value) => value / length);
  const flipped = new Float64Array(n);
  return new Float64Array(flips.length / blocks).map((_, flip) => {
    for (let i = 0; i < n; i++) {
      flipped[i] = (flips[flip * blocks + (i >> 3)] >> (i & 7)) & 1 ? -c[i] : c[i];
    }
    let left = 1 + dot(flipped, c) ** 2;
    for (const column of basis) left -= dot(flipped, column) ** 2;
    // If nothing is left, the flip says nothing, and counts against every location.
    return left > 1e-8 ? 1 / Math.sqrt(left) : Infinity;
  });
}

/** The share of the flips, and the data as they are, whose largest |T| reaches a given one. */
export function familywiseTest(
  largest: Float64Array,
  scales: Float64Array,
): (statistic: number) => number {
  const sorted = scales
    .map((scale, flip) => (scale < Infinity ? scale * largest[flip] : scale))
    .sort();
  return (statistic) => {
    // A flip of no subject, or of all, ties with the data but for rounding.
    const reach = Math.abs(statistic) * (1 - 1e-6);
    let [below, above] = [0, sorted.length];
    while (below < above) {
      const middle = (below + above) >> 1;
      if (sorted[middle] < reach) below = middle + 1;
      else above = middle;
    }
    return (sorted.length - below + 1) / (sorted.length + 1);
  };
}
