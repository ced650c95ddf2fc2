import { evenlySpread, medianOf } from "../../../numeric/median";
import { demingLine, sumLine } from "./lines";
import { type Line, type Points, takePoints } from "./points";

const MAX_ROWS = 400;
const MAX_COUPLES = 1000;

/**
 * A line that wild rows cannot move. Its slope is the median of |dy / dx| over couples of rows,
 * which treats x and y alike, with the sign of Kendall's tau. It is 0 or not finite if x or y is
 * constant.
 */
export function resistantLine(points: Points, intercept: boolean): Line {
  const { x, y } = takePoints(points, evenlySpread(points.x.length, MAX_ROWS));
  const count = x.length;
  const sizes: number[] = [];
  let concordance = 0;
  const add = (dx: number, dy: number): void => {
    if (dx !== 0 || dy !== 0) sizes.push(Math.abs(dy / dx));
    concordance += Math.sign(dx) * Math.sign(dy);
  };
  if (intercept) {
    for (const gap of evenlySpread(count >> 1, Math.ceil(MAX_COUPLES / count))) {
      for (let i = 0, j = gap + 1; i < count; i++, j++)
        add(x[j % count] - x[i], y[j % count] - y[i]);
    }
  } else x.forEach((value, i) => add(value, y[i]));

  const size = medianOf(sizes);
  // Coarse rounding can tie most couples.
  const isTied = !(size > 0 && size < Infinity);
  const slope = isTied
    ? demingLine(sumLine(points, intercept)).slope
    : concordance < 0
      ? -size
      : size;
  if (!intercept) return { x: 0, y: 0, slope };
  const centre = medianOf(x);
  return { x: centre, y: medianOf(y.map((value, i) => value - slope * (x[i] - centre))), slope };
}
