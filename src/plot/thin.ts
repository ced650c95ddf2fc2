import type { Extent } from "./axis";
import type { Point } from "./density";

/**
 * A series against its index, cut into at most `buckets` runs of which only the lowest and the
 * highest point are kept. It looks as the whole would, spikes included. A gap is NaN.
 */
export function thinLine(series: ArrayLike<number>, buckets: number): Point[] {
  const step = Math.ceil(series.length / buckets);
  const points: Point[] = [];
  for (let start = 0; start < series.length; start += step) {
    let lowest = start;
    let highest = start;
    for (let i = start; i < Math.min(start + step, series.length); i++) {
      if (!Number.isFinite(series[i])) continue;
      if (series[i] < series[lowest] || !Number.isFinite(series[lowest])) lowest = i;
      if (series[i] > series[highest] || !Number.isFinite(series[highest])) highest = i;
    }
    for (const i of new Set([Math.min(lowest, highest), Math.max(lowest, highest)])) {
      points.push([i, Number.isFinite(series[i]) ? series[i] : NaN]);
    }
  }
  return points;
}

/**
 * At most about `most` points of a scatter. The `sample` is taken at even steps, and shows the
 * density. The `fringe` has a point for each cell of a grid that the sample missed, and shows how
 * far the others reach.
 */
export function thinScatter(
  x: ArrayLike<number>,
  y: ArrayLike<number>,
  [[left, right], [bottom, top]]: [Extent, Extent],
  most: number,
): { sample: Point[]; fringe: Point[] } {
  if (x.length <= most) return { sample: Array.from(x, (value, i) => [value, y[i]]), fringe: [] };
  const side = Math.floor(Math.sqrt(most / 2));
  const filled = new Uint8Array((side + 1) * (side + 1));
  const cellOf = (i: number): number =>
    Math.floor((side * (x[i] - left)) / (right - left)) * (side + 1) +
    Math.floor((side * (y[i] - bottom)) / (top - bottom));
  const take = (i: number): Point => {
    filled[cellOf(i)] = 1;
    return [x[i], y[i]];
  };
  const length = most >> 1;
  const sample = Array.from({ length }, (_, k) => take(Math.floor((k * x.length) / length)));
  const fringe: Point[] = [];
  for (let i = 0; i < x.length; i++) if (!filled[cellOf(i)]) fringe.push(take(i));
  return { sample, fringe };
}
