import { evenlySpread } from "../../../numeric/median";
import { type EivSettings, ratioOf } from "../options";
import { findClearRange, type Limit, markOutside, MAX_LIMIT_ROWS } from "../screening/limits";
import { meansOfItems } from "./items";
import { shareOfX } from "./lines";
import { numberItems, placesWhere, type Points, sumOf, takePoints } from "./points";

/** The groups' rows that are clear of detection limits and ceilings. An item stays or goes whole. */
export function* keepClearRange(
  groups: readonly Points[],
  { errors, intercept }: EivSettings,
): Generator<void, { groups: Points[]; limits: Limit[]; beyond: number[] }> {
  const ratio = ratioOf(errors);
  const shareAt = (slope: number): number => (ratio === undefined ? 0.5 : shareOfX(slope, ratio));
  const units: Points[] = [];
  for (const rows of groups) units.push(rows.item ? yield* oneReadingEach(rows) : rows);
  const study =
    groups.length > 1 ? findClearRange(pool(units), undefined, intercept, shareAt) : undefined;

  const [kept, limits, beyond]: [Points[], Limit[], number[]] = [[], [], []];
  for (const [g, rows] of groups.entries()) {
    yield;
    const range = findClearRange(units[g], study, intercept, shareAt);
    if (!range) {
      kept.push(rows);
      continue;
    }
    limits.push(...range.limits);
    const outside = markOutside(rows.item ? yield* meansOfItems(rows) : rows, range);
    yield;
    const of = rows.item && numberItems(rows.item).of;
    const isOutside = (i: number): boolean => outside[of ? of[i] : i] === 1;
    rows.rows.forEach((row, i) => isOutside(i) && beyond.push(row));
    yield;
    kept.push(
      takePoints(
        rows,
        placesWhere(rows.x.length, (i) => !isOutside(i)),
      ),
    );
  }
  return { groups: kept, limits, beyond: Array.from(Int32Array.from(beyond).sort()) };
}

/** One reading of each side for each item, so that its replicates do not look like a pile. */
function* oneReadingEach(rows: Points): Generator<void, Points> {
  const { of, count } = numberItems(rows.item!);
  yield;
  const [x, y] = [rows.x, rows.y].map((values) => {
    const chosen = new Float64Array(count);
    for (let i = 0; i < of.length; i++) if (!Number.isNaN(values[i])) chosen[of[i]] = values[i];
    return chosen;
  });
  return { x, y, rows: new Int32Array(count) };
}

/** Evenly spread points from all groups together. */
function pool(groups: readonly Points[]): Points {
  const chosen = evenlySpread(
    sumOf(groups, ({ x }) => x.length),
    MAX_LIMIT_ROWS,
  );
  const [x, y] = [0, 1].map(() => new Float64Array(chosen.length));
  for (let k = 0, g = 0, first = 0; k < chosen.length; k++) {
    while (chosen[k] >= first + groups[g].x.length) first += groups[g++].x.length;
    [x[k], y[k]] = [groups[g].x[chosen[k] - first], groups[g].y[chosen[k] - first]];
  }
  return { x, y, rows: chosen };
}
