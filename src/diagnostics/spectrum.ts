import { dot } from "../numeric/vectors";
import { centre } from "./moments";

/** The spectral density at frequency zero: n times the variance of the mean of n draws. */
export interface SpectralDensity {
  spectrum: number;
  /** The order of the autoregression behind it. */
  order: number;
}

/**
 * The spectrum at zero of an autoregression, fitted by Yule-Walker with its order chosen by AIC,
 * as in coda's `spectrum0.ar`. Centres `series` in place. Values on a straight line give 0, and
 * as any two lie on one, fewer than three give NaN.
 */
export function spectrumAtZero(series: Float64Array): SpectralDensity {
  const n = series.length;
  centre(series, 0, n);
  const squares = dot(series, series);
  if (n < 3 || !(squares >= 0)) return { spectrum: NaN, order: 0 };
  if (squaresAboutLine(series) <= Number.EPSILON * squares) return { spectrum: 0, order: 0 };

  const highest = Math.min(n - 1, Math.floor(10 * Math.log10(n)));
  const covariances = Array.from(
    { length: highest + 1 },
    (_, lag) => dot(series.subarray(lag), series) / n,
  );
  let best = { spectrum: NaN, order: 0 };
  let [variance, lowestAic] = [covariances[0], Infinity];
  let weights: number[] = [];
  for (let order = 0; order <= highest; order++) {
    if (order > 0) {
      // The Levinson-Durbin recursion, from the weights of the order before.
      const explained = weights.reduce((sum, w, j) => sum + w * covariances[order - 1 - j], 0);
      const partial = (covariances[order] - explained) / variance;
      weights = [...weights.map((w, j, old) => w - partial * old[order - 2 - j]), partial];
      variance *= 1 - partial * partial;
    }
    const aic = n * Math.log(variance) + 2 * order;
    if (aic < lowestAic) {
      lowestAic = aic;
      const gain = weights.reduce((rest, w) => rest - w, 1);
      best = { spectrum: (variance * n) / (n - order - 1) / gain ** 2, order };
    }
  }
  return best;
}

/** The residual sum of squares of centred values about their least-squares line in time. */
function squaresAboutLine(centred: Float64Array): number {
  const n = centred.length;
  const middle = (n - 1) / 2;
  let [slope, squares] = [0, 0];
  for (let i = 0; i < n; i++) slope += (i - middle) * centred[i];
  slope /= (n * (n * n - 1)) / 12;
  for (let i = 0; i < n; i++) squares += (centred[i] - slope * (i - middle)) ** 2;
  return squares;
}
