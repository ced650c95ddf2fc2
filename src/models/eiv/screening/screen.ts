import { medianOf } from "../../../numeric/median";
import { type Line, placesByItem, type Points, sumOf } from "../data/points";
import type { EivNoiseProfile } from "../types";
import { GroupScreen } from "./group-screen";
import { findCodes, guard, type Misfit } from "./guards";
import { ProfilePrior } from "./profile";
import { resistantLine } from "./resistant-line";

/** What screening found in one group. */
export interface GroupFindings {
  /** 1 for each row that is left out. */
  wild: Uint8Array;
  misfits: Misfit[];
  /** Absent if x or y is constant. */
  line?: Line;
  /** Up to a factor. */
  profile?: EivNoiseProfile;
}

/** Smaller groups lose no rows. */
const MIN_ROWS = 8;
const MIN_DOUBTED_ROWS = 5;
/** At first rows are wild beyond this many resistant sds, and the profile expects heavy tails. */
const FIRST_LIMIT = 3.5;
const FIRST_DEGREES = 4;
const LATER_DEGREES = 30;
const LATER_ROUNDS = 3;
/** The share of wild rows that may be sound, on each side of the line. */
const FALSE_SHARE = 0.001;

/** Finds each group's wild rows and noise profile, in turns, from a line that neither can move. */
export function screenGroups(
  groups: readonly Points[],
  model: { intercept: boolean; transform: "none" | "log" },
): GroupFindings[] {
  const longest = groups.reduce((most, { x }) => Math.max(most, x.length), 0);
  const [levels, residuals, weights] = [0, 1, 2].map(() => new Float64Array(longest));
  const createScreen = (rows: Points): GroupScreen | undefined => {
    if (rows.x.length < 3) return undefined;
    const points = rows.item ? completeRows(rows, model.intercept) : rows;
    const line = resistantLine(points, model.intercept);
    if (!Number.isFinite(line.slope) || line.slope === 0) return undefined;
    const codes = rows.x.length < MIN_ROWS ? new Uint8Array(rows.x.length) : findCodes(points);
    return new GroupScreen(points, line, model, codes, { levels, residuals, weights });
  };
  const all = groups.map(createScreen);
  const screens = all.filter((screen) => screen !== undefined);
  const large = screens.filter(({ wild }) => wild.length >= MIN_ROWS);
  const prior = new ProfilePrior(screens.length);
  const learnProfiles = (degrees: number): void => {
    const logRatios = prior.logRatios(screens.map((screen) => screen.profileLikelihood(degrees)));
    screens.forEach((screen, g) => (screen.logRatio = logRatios[g]));
  };
  const refit = (): void => {
    for (const screen of screens) screen.refit();
    learnProfiles(LATER_DEGREES);
    for (const screen of screens) if (screen.logRatio !== 0) screen.refit();
  };

  learnProfiles(FIRST_DEGREES);
  for (const screen of large) screen.markBeyond(FIRST_LIMIT);
  refit();
  // Many wild rows tilt even the resistant line, which hides some of them.
  if (large.some(({ wild }) => wild.includes(1))) {
    for (const screen of large) screen.markBeyond(FIRST_LIMIT);
    refit();
  }
  for (let round = 0; round < LATER_ROUNDS && markWild(large); round++) refit();

  const misfits = new Map(guard(large, model.intercept).map((own, k) => [large[k], own]));
  if ([...misfits.values()].some((own) => own.length > 0)) refit();
  // A small group keeps a wild row, but not in silence.
  const limit = FALSE_SHARE / sumOf(groups, ({ x }) => x.length);
  const doubt = (rows: Points): Misfit[] => {
    const furthest = rows.x.length >= MIN_DOUBTED_ROWS && createScreen(rows)!.markFurthest();
    return furthest && furthest.chance < limit ? [{ cause: "few", places: [furthest.place] }] : [];
  };
  return all.map((screen, g) => ({
    wild: screen?.wild ?? new Uint8Array(groups[g].x.length),
    misfits: (screen && (misfits.get(screen) ?? doubt(groups[g]))) ?? [],
    line: screen?.line,
    profile: screen?.profile,
  }));
}

/**
 * Tests every row afresh, and tells whether any verdict changed. One row of n is wild at a chance
 * of FALSE_SHARE / n. By Benjamini and Hochberg's rule, k rows are at k times that, so that many
 * slips of a middling size do not hide each other.
 */
function markWild(screens: readonly GroupScreen[]): boolean {
  const step = FALSE_SHARE / sumOf(screens, ({ wild }) => wild.length);
  const suspects = screens
    .flatMap((screen) => screen.suspects().map((suspect) => ({ screen, ...suspect })))
    .sort((a, b) => a.chance - b.chance);
  while (suspects.length > 0 && !(suspects.at(-1)!.chance < suspects.length * step)) suspects.pop();
  const before = sumOf(screens, ({ wild }) => wild.reduce((a, b) => a + b));
  const isSame = before === suspects.length && suspects.every((s) => s.screen.wild[s.place]);
  for (const { wild } of screens) wild.fill(0);
  for (const { screen, place } of suspects) screen.wild[place] = 1;
  return !isSame;
}

/**
 * Gives a replicate that lacks one side the median of its item's readings on that side. Where two
 * readings are in the middle, either may be a slip, so it takes the one that suits it better.
 */
function completeRows(rows: Points, intercept: boolean): Points {
  const items = placesByItem(rows.item!);
  const [readingsX, readingsY] = [rows.x, rows.y].map((values) =>
    items.map((places) =>
      Float64Array.from(places, (i) => values[i])
        .filter((value) => !Number.isNaN(value))
        .sort(),
    ),
  );
  const [middleX, middleY] = [readingsX, readingsY].map((all) => Float64Array.from(all, medianOf));
  const firsts = Int32Array.from(items, ([first]) => first);
  const line = resistantLine({ x: middleX, y: middleY, rows: firsts }, intercept);
  const miss = (x: number, y: number): number => Math.abs(y - line.y - line.slope * (x - line.x));
  const typical = medianOf(middleX.map((x, j) => miss(x, middleY[j])));
  const partner = (readings: Float64Array, missWith: (value: number) => number): number => {
    const [a, b] = [readings[(readings.length - 1) >> 1], readings[readings.length >> 1]];
    const nearer = missWith(a) < missWith(b) ? a : b;
    // Always taking the nearer would make sound rows look closer to the line than they are.
    return missWith((a + b) / 2) > missWith(nearer) + 3 * typical ? nearer : (a + b) / 2;
  };
  const [x, y] = [rows.x.slice(), rows.y.slice()];
  items.forEach((places, j) => {
    for (const i of places) {
      if (Number.isNaN(x[i])) x[i] = partner(readingsX[j], (value) => miss(value, y[i]));
      if (Number.isNaN(y[i])) y[i] = partner(readingsY[j], (value) => miss(x[i], value));
    }
  });
  return { ...rows, x, y };
}
