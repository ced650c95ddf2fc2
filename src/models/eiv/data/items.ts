import { type ErrorCovariance, placesByItem, type Points } from "./points";

/** Weighted sums about each item's own means, and their degrees of freedom. */
export interface ReplicateSums {
  squares: ErrorCovariance;
  degrees: ErrorCovariance;
  /** The squares of x and of y in the complete rows alone, which `squares.xy` is from. */
  paired: { xx: number; yy: number };
}

/** The rows of each item that has both an x and a y. */
function wholeItems({ x, y, item }: Points): number[][] {
  const has = (values: Float64Array, places: number[]): boolean =>
    places.some((i) => !Number.isNaN(values[i]));
  return placesByItem(item!).filter((places) => has(x, places) && has(y, places));
}

/**
 * The means of each item, with the covariance of their errors. If the rows' errors are not stated,
 * that is for rows whose covariance is all ones: times that of a replicate, it is the item's.
 */
export function meansOfItems(rows: Points): Required<Omit<Points, "item">> {
  const items = wholeItems(rows);
  const [x, y, xx, xy, yy] = [0, 1, 2, 3, 4].map(() => new Float64Array(items.length));
  items.forEach((places, j) => {
    const inX = sharesInMean(places, rows.x, rows.errors?.xx);
    const inY = sharesInMean(places, rows.y, rows.errors?.yy);
    places.forEach((i, k) => {
      if (inX[k] > 0) x[j] += inX[k] * rows.x[i];
      if (inY[k] > 0) y[j] += inY[k] * rows.y[i];
      xx[j] += inX[k] * inX[k] * (rows.errors?.xx[i] ?? 1);
      xy[j] += inX[k] * inY[k] * (rows.errors?.xy[i] ?? 1);
      yy[j] += inY[k] * inY[k] * (rows.errors?.yy[i] ?? 1);
    });
  });
  const firsts = Int32Array.from(items, (places) => rows.rows[places[0]]);
  return { x, y, rows: firsts, errors: { xx, xy, yy } };
}

/** In proportion to precision, unless a reading has no stated error. */
function sharesInMean(places: number[], values: Float64Array, variances?: Float64Array): number[] {
  const isKnown = variances && places.every((i) => variances[i] > 0 || Number.isNaN(values[i]));
  const weights = places.map((i) => (Number.isNaN(values[i]) ? 0 : isKnown ? 1 / variances[i] : 1));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** @param weights For each item of {@link meansOfItems}. */
export function sumReplicates(rows: Points, weights?: Float64Array): ReplicateSums {
  const [squares, degrees] = [0, 1].map(() => ({ xx: 0, xy: 0, yy: 0 }));
  const paired = { xx: 0, yy: 0 };
  const { x, y } = rows;
  wholeItems(rows).forEach((places, j) => {
    const products = (a: Float64Array, b: Float64Array, among: number[]): number => {
      // Measured from the first reading, equal readings give exactly 0.
      const [da, db] = [a, b].map((values) => among.map((i) => values[i] - values[among[0]]));
      const [meanA, meanB] = [da, db].map((d) => d.reduce((s, v) => s + v, 0) / among.length);
      return (weights?.[j] ?? 1) * da.reduce((s, v, k) => s + (v - meanA) * (db[k] - meanB), 0);
    };
    const [withX, withY] = [x, y].map((values) => places.filter((i) => !Number.isNaN(values[i])));
    const both = withX.filter((i) => !Number.isNaN(y[i]));
    squares.xx += products(x, x, withX);
    squares.xy += products(x, y, both);
    squares.yy += products(y, y, withY);
    paired.xx += products(x, x, both);
    paired.yy += products(y, y, both);
    degrees.xx += withX.length - 1;
    degrees.xy += Math.max(0, both.length - 1);
    degrees.yy += withY.length - 1;
  });
  return { squares, degrees, paired };
}
