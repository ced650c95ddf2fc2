// Leaving rows out can itself mislead. These are the cases in which far rows stay in.

import { argsort } from "../../../numeric/argsort";
import { medianOf } from "../../../numeric/median";
import { describeLine, gainOf, sumLine } from "../data/lines";
import { placesWhere, type Points, rangeOf, sumOf, takePoints } from "../data/points";
import type { GroupScreen } from "./group-screen";

/** Why a group's far rows are no slips, and their places. */
export interface Misfit {
  cause: "top" | "bottom" | "many" | "exact" | "few";
  places: number[];
}

/** Rows beyond this score on one side can be part of a run at an end. */
const RUN_SCORE = 2.5;
const MIN_RUN = 3;
/** A run must hold this share of the wild rows on its side of the line, and lie no further out. */
const MIN_GATHERED = 0.7;
const MAX_EXCESS = 1;
/** It is tight if slips would lie so close on the other axis by this chance, and within this span. */
const CHANCE_OF_TIGHT = 0.02;
const MAX_SPAN = 0.6;
/** To be the tail of the levels it must be more complete and unbroken, nearer, and have these odds. */
const MIN_TAIL_SHARE = 0.82;
const MAX_TAIL_EXCESS = 0.25;
const MIN_TAIL_EVIDENCE = 1;
/** Among far rows that stay in, one this many times as far as the typical one is still a slip. */
const STILL_WILD = 10;

/** Rows on one side of the line that gather at one end of a group's x, or of its y. */
interface Run {
  g: number;
  places: number[];
  /** Those, and the others on that side that are not much further in. */
  near: number[];
  /** How many of `places` are wild, and how many of the whole group's rows on that side are. */
  gathered: number;
  alike: number;
  /** How many rows from the end it reaches. */
  reach: number;
  /** The log odds that they are the tail of the levels, and not slips that landed there. */
  evidence: number;
  /** How far its middle is past the other rows, over their range. */
  excess: number;
  /** The least and the greatest of their ranks by the other measurement, from 0 to 1. */
  ranks: [number, number];
}

const NO_RUN: Omit<Run, "g" | "alike"> = {
  places: [],
  near: [],
  gathered: 0,
  reach: 0,
  evidence: 0,
  excess: 0,
  ranks: [0, 0],
};

/** Takes back the wild rows that are not to be left out, and gives each group's reasons. */
export function guard(screens: readonly GroupScreen[], intercept: boolean): Misfit[][] {
  const misfits = screens.map((): Misfit[] => []);
  const troubled = screens.flatMap(({ wild }, g) => (wild.includes(1) ? g : []));
  const scores = new Map(troubled.map((g) => [g, screens[g].scores().slice()]));
  const wildIn = (g: number): number[] =>
    Array.from(placesWhere(screens[g].wild.length, (i) => screens[g].wild[i] === 1));
  const restore = (g: number, cause: Misfit["cause"], far: number[]): void => {
    const size = (i: number): number => Math.abs(scores.get(g)![i]);
    const limit = cause === "exact" ? Infinity : STILL_WILD * medianOf(far.map(size));
    const places = far.filter((i) => size(i) <= limit).sort((a, b) => a - b);
    if (!places.some((i) => screens[g].wild[i])) return;
    for (const i of places) screens[g].wild[i] = 0;
    misfits[g].push({ cause, places });
  };

  for (const side of ["x", "y"] as const) {
    const orders = troubled.map((g) => argsort(screens[g].points[side]));
    for (const end of ["bottom", "top"] as const) {
      for (const sign of [1, -1]) {
        const runs = troubled.map((g, k) => ({
          g,
          ...runAtEnd(screens[g], side, orders[k], (i) => sign * scores.get(g)![i]),
        }));
        // A method may fail in every group, or in one.
        const failures = isFailure(runs, 1)
          ? runs
          : runs.filter((run) => isFailure([run], runs.length));
        for (const { g, near } of failures) restore(g, end, near);
      }
      for (const order of orders) order.reverse();
    }
  }

  const rows = sumOf(screens, ({ wild }) => wild.length);
  const isCommon = sumOf(troubled, (g) => wildIn(g).length) > rows / 10;
  for (const g of troubled) {
    const { wild, points } = screens[g];
    // One group may have more than its share of a study's slips, by three standard errors.
    const allowed = wild.length / 10 + (isCommon ? 0 : 0.9 * Math.sqrt(wild.length));
    if (wildIn(g).length > Math.max(1, allowed)) restore(g, "many", wildIn(g));
    if (points.errors || points.item) continue;
    const kept = takePoints(
      points,
      placesWhere(wild.length, (i) => !wild[i]),
    );
    const { collinear, flatX } = describeLine(kept, intercept);
    if (collinear || flatX) restore(g, "exact", wildIn(g));
  }
  return misfits;
}

/** The rows with high scores among the first in `order`, for as long as they are half of them. */
function runAtEnd(
  { points, wild, line }: GroupScreen,
  side: "x" | "y",
  order: Int32Array,
  score: (place: number) => number,
): Omit<Run, "g"> {
  const [own, other] = side === "x" ? [points.x, points.y] : [points.y, points.x];
  const high: number[] = [];
  let [length, reach] = [0, 0];
  for (let k = 0; k < order.length / 2; k++) {
    if (!(score(order[k]) > RUN_SCORE)) continue;
    high.push(order[k]);
    if (2 * high.length >= k + 1) [length, reach] = [high.length, k + 1];
  }
  const places = high.slice(0, length);
  const alike = placesWhere(wild.length, (i) => wild[i] === 1 && score(i) > 0).length;
  if (length === 0) return { ...NO_RUN, alike };
  const members = new Set(places);
  const nearest = own[order.find((i) => !members.has(i))!];
  const farthest = own[order[order.length - 1]];
  // Were they slips, they could have been any rows, and the levels would spread less. Under a
  // normal law for the levels, those two terms are the odds.
  const mended = own.slice();
  for (const i of places) {
    mended[i] =
      side === "x"
        ? line.x + (other[i] - line.y) / line.slope
        : line.y + (other[i] - line.x) * line.slope;
  }
  const spreadRatio = gainOf(sumLine({ x: mended, y: own }, true));
  const logChoose = (count: number): number =>
    sumOf([...places.keys()], (j) => Math.log((count - j) / (j + 1)));
  const [low, top] = rangeOf(places.map((i) => other[i]));
  const share = (test: (value: number) => boolean): number =>
    other.reduce((count, value) => count + Number(test(value)), 0) / other.length;
  return {
    places,
    reach,
    near: Array.from(order.subarray(0, 2 * reach)).filter((i) => score(i) > RUN_SCORE),
    evidence: logChoose(own.length) - logChoose(reach) - own.length * Math.log(spreadRatio),
    excess: (own[places[length >> 1]] - nearest) / (nearest - farthest),
    gathered: places.filter((i) => wild[i]).length,
    alike,
    ranks: [share((value) => value <= low) - 1 / other.length, share((value) => value < top)],
  };
}

/**
 * Slips in x also gather at an end of x. But they tend to lie well past the other rows, and their
 * values of y are any of the study's. Rows where a method fails are the tail of the levels,
 * or, however skewed those are, neighbours on both axes.
 *
 * @param tries How many such sets of runs are tested.
 */
function isFailure(all: Run[], tries: number): boolean {
  const runs = all.filter(({ places }) => places.length > 0);
  const k = sumOf(runs, ({ places }) => places.length);
  if (k < MIN_RUN) return false;
  const gathered = sumOf(runs, (run) => run.gathered) / sumOf(all, ({ alike }) => alike);
  const excess = medianOf(runs.map((run) => run.excess));
  if (!(gathered > MIN_GATHERED && excess < MAX_EXCESS)) return false;
  const purity = k / sumOf(runs, ({ reach }) => reach);
  const mayBeTail =
    tries === 1 && Math.min(gathered, purity) > MIN_TAIL_SHARE && excess < MAX_TAIL_EXCESS;
  if (mayBeTail && sumOf(runs, (run) => run.evidence) > MIN_TAIL_EVIDENCE) return true;
  // Of many runs, the few that stray furthest are not counted.
  const ranks = [0, 1].map((end) => Float64Array.from(runs, (run) => run.ranks[end]).sort());
  const spare = Math.floor(runs.length / 10);
  const span = Math.max(0, ranks[1][runs.length - 1 - spare] - ranks[0][spare]);
  // The chance that k uniform ranks span no more than these do.
  return span < MAX_SPAN && tries * span ** (k - 1) * (k - (k - 1) * span) < CHANCE_OF_TIGHT;
}

/**
 * Marks rows that hold one far value in both columns, such as -999 for missing. Those lie on the
 * line of two methods that nearly agree, and would fix its slope at 1.
 */
export function findCodes({ x, y }: Points): Uint8Array {
  const codes = new Uint8Array(x.length);
  const tied = placesWhere(x.length, (i) => x[i] === y[i]);
  if (tied.length === 0) return codes;
  const sorted = x.slice().sort();
  const [lower, centre, upper] = [1, 2, 3].map((k) => sorted[(k * x.length) >> 2]);
  let reach = 0;
  for (let i = 0; i < x.length; i++) {
    if (x[i] === y[i]) continue;
    reach = Math.max(reach, Math.min(Math.abs(x[i] - centre), Math.abs(y[i] - centre)));
  }
  // Where ties are common, as in rounded data, one at the top of a skewed range is no surprise.
  const widths = tied.length > x.length / 4 ? 60 : 8;
  const limit = Math.max(2 * reach, widths * (upper - lower) || Infinity);
  for (const i of tied) codes[i] = Number(Math.abs(x[i] - centre) > limit);
  return codes;
}
