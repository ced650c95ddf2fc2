import type { Markish } from "@observablehq/plot";
import { readNumbers, type Vector } from "../../input/arrays";
import { listSome } from "../../input/errors";
import type { OptionTable } from "../../input/options";
import { checkSameLength } from "../../models/eiv/data/pairs";
import { type Extent, extentOf } from "../axis";
import { VERMILION } from "../colors";
import type { Figure, Key } from "../figure";

/** A row that a fit left out, where a chart would put it. */
export interface WildMark {
  row: number;
  x: number;
  y: number;
}

/** The options of the plots that mark wild rows. */
export interface WildOptions {
  /** The number by which to call each row, such as a table's `lines`. By default they count from 0. */
  rowNumbers?: Vector;
}

export const WILD_OPTIONS = {
  rowNumbers: { check: (name, numbers: Vector) => readNumbers(name, numbers) },
} satisfies OptionTable<WildOptions>;

/** What to call each of `count` rows. */
export function numberRows(
  numbers: Float64Array | undefined,
  count: number,
): (row: number) => number {
  if (numbers) checkSameLength("rowNumbers", numbers.length, "x", count);
  return (row) => numbers?.[row] ?? row;
}

/** A view grows by at most this share of itself, each way, to take in wild rows. */
const MAX_GROWTH = 0.6;
/** More than this many in a panel go without their numbers, and past the next are thinned. */
const MAX_NUMBERED = 8;
const MAX_MARKED = 500;

export const WILD_KEY: Key = { label: "left out as wild", color: VERMILION, shape: "cross" };

/** The extent of `kept`, and of the wild values that are near it. One slip must not shrink the rest. */
export function viewOf(
  kept: readonly ArrayLike<number>[],
  wild: readonly number[],
  margin: number,
): Extent {
  const [low, high] = extentOf(kept);
  const reach = MAX_GROWTH * (high - low);
  return extentOf([[low, high], wild.filter((v) => v > low - reach && v < high + reach)], margin);
}

/** Crosses, with their rows' numbers. One beyond the view is an arrowhead at its edge. */
export function wildMarks(
  { Plot }: Figure,
  wild: readonly WildMark[],
  view: [Extent, Extent],
): Markish {
  const stride = Math.ceil(wild.length / MAX_MARKED);
  const marks = wild
    .filter((_, i) => i % stride === 0)
    .map(({ row, x, y }) => {
      const [right, up] = directionOf({ row, x, y }, view);
      const [across, height] = [x, y].map((value, k) => {
        const [low, high] = view[k];
        const inset = 0.02 * (high - low);
        return Math.min(high - inset, Math.max(low + inset, value));
      });
      const isBeyond = right !== 0 || up !== 0;
      const isLeft = across < (view[0][0] + view[0][1]) / 2;
      const rotate = (Math.atan2(right, up) * 180) / Math.PI;
      return { x: across, y: height, text: String(row), isBeyond, isLeft, rotate };
    });
  const at = { x: "x", y: "y" };
  const numbers = (isLeft: boolean): Markish =>
    Plot.text(wild.length > MAX_NUMBERED ? [] : marks.filter((mark) => mark.isLeft === isLeft), {
      ...at,
      text: "text",
      fill: VERMILION,
      dx: isLeft ? 8 : -8,
      textAnchor: isLeft ? "start" : "end",
    });
  return [
    Plot.dot(
      marks.filter(({ isBeyond }) => !isBeyond),
      { ...at, symbol: "times", r: 4, stroke: VERMILION },
    ),
    Plot.dot(
      marks.filter(({ isBeyond }) => isBeyond),
      { ...at, symbol: "triangle", r: 4, rotate: "rotate", fill: VERMILION },
    ),
    numbers(true),
    numbers(false),
  ];
}

/** Names the wild rows of some charts, each with its view. */
export function addWildNote(
  figure: Figure,
  charts: readonly { wild: readonly WildMark[]; view: [Extent, Extent] }[],
  { rowNumbers }: WildOptions,
): void {
  const rows = charts.flatMap(({ wild }) => wild.map(({ row }) => row)).sort((a, b) => a - b);
  if (rows.length === 0) return;
  const hasArrows = charts.some(({ wild, view }) =>
    wild.some((mark) => directionOf(mark, view).some(Boolean)),
  );
  const arrows = hasArrows ? " An arrowhead points to one beyond the axes." : "";
  const named = `${rows.length > 1 ? "rows" : "row"} ${listSome(rows, 12)}`;
  figure.note(`Left out as wild: ${named}${rowNumbers ? "" : ", counting from 0"}.${arrows}`);
}

/** For each axis: -1 if a mark is below the view, 1 if it is above, and else 0. */
function directionOf({ x, y }: WildMark, view: [Extent, Extent]): number[] {
  return [x, y].map((value, k) => Number(value > view[k][1]) - Number(value < view[k][0]));
}
