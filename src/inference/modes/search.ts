import { InputError, listSome } from "../../input/errors";
import type { Rng } from "../../random/rng";
import type { Warning } from "../../run/types";
import { ascend, GAIN, type Summit } from "./ascend";
import type { Terrain } from "./terrain";

/** Climbs from near the best point, which must come back to it. */
const RETURNS = 2;
const MAX_RETURNS = 10;
/** In units of {@link reachOf}: how far those start from it, and how far off they may end. */
const JITTER = 0.5;
const NEAR = 0.02;
/** A mode that is lower than the best by less than this may hold some of the posterior. */
const RIVAL = 10;
/** A parameter is at a limit if its coordinates are past this, and their change does not move it. */
const DEEP = 6;
const UNMOVED = 1e-3;

/** The highest mode that was found, and the reasons to doubt it. */
export interface FoundMode {
  summit: Summit;
  warnings: Warning[];
}

/** How hard to look. */
export interface Effort {
  starts: number;
  maxIterations: number;
}

/** Climbs from several starts, and judges the highest end. Throws if the density has no mode to find. */
export function* searchForMode(
  terrain: Terrain,
  { starts, maxIterations }: Effort,
  rng: Rng,
): Generator<void, FoundMode> {
  const ends: Summit[] = [];
  for (let k = 0; k < starts; k++)
    ends.push(yield* ascend(terrain, yield* terrain.start(rng), maxIterations));
  const highest = (): Summit | undefined => {
    const bounded = ends.filter(({ far }) => far.length === 0);
    const worth = ({ value, isTop }: Summit): number => value + (isTop ? GAIN : 0);
    const best = bounded.sort((a, b) => worth(b) - worth(a))[0];
    return best?.isTop || bounded.length === ends.length ? best : undefined;
  };
  for (let k = 0, settled = 0; k < MAX_RETURNS && settled < RETURNS; k++) {
    const best = highest();
    if (!best) break;
    const from = best.position.map((x) => x + JITTER * reachOf(x) * rng.normal());
    if (!Number.isFinite(terrain.valueAt(from))) continue;
    const end = yield* ascend(terrain, from, maxIterations);
    ends.push(end);
    settled = end.far.length === 0 && end.value > best.value + GAIN ? 0 : settled + 1;
  }

  const summit = highest();
  const [runaway] = ends.filter(({ far }) => far.length > 0).sort((a, b) => b.value - a.value);
  if (!summit) throw noMode(terrain, runaway.position, runaway.far);
  const short = ends.filter(({ isTop, value }) => isTop && summit.value - value > 100 * GAIN);
  const lower: Summit[] = [];
  for (const end of short) if (yield* hasValley(terrain, end, summit)) lower.push(end);
  // Climbs that stop on the way to the summit were caught at kinks, and so may it have been, if none agrees.
  if (
    lower.length < short.length &&
    ends.filter(({ value }) => summit.value - value < GAIN).length < 2
  )
    summit.isTop = false;
  const warnings = summit.isTop
    ? judgeLevel(terrain, summit, ends)
    : [notConverged(terrain, summit)];
  if (runaway && runaway.value > summit.value) {
    warnings.push({
      code: "no-highest-mode",
      message:
        "This mode is only a local one: the density is higher, and still rising, " +
        `at ${terrain.describeSome(runaway.position, runaway.far)}.`,
    });
  }
  const gap = Math.min(...lower.map(({ value }) => summit.value - value));
  const hits = ends.slice(0, starts).filter(({ value }) => summit.value - value <= 100 * GAIN);
  if (gap < RIVAL || (gap < Infinity && starts > 1 && hits.length < 2)) {
    warnings.push({
      code: "several-modes",
      message:
        `The density has several modes. This is the highest that was found, by ${gap.toPrecision(3)} ` +
        "in log density; more starts may find a higher one.",
    });
  }
  return { summit, warnings };
}

/** Whether the density dips on the way from a lower end to a higher, as it must between two modes. */
function* hasValley(terrain: Terrain, from: Summit, to: Summit): Generator<void, boolean> {
  for (const share of [0.5, 0.25, 0.1, 0.03, 0.01, 0.001]) {
    const between = from.position.map((x, i) => x + share * (to.position[i] - x));
    if (!(terrain.valueAt(between) >= from.value)) return true;
    yield;
  }
  return false;
}

/** A unit of distance for a coordinate whose scale is not known. */
function reachOf(x: number): number {
  return 1 + 0.02 * Math.abs(x);
}

/** Climbs that end as high as the summit, but elsewhere, show a limit, a ridge, a twin or an endless slope. */
function judgeLevel(terrain: Terrain, { position, value }: Summit, ends: Summit[]): Warning[] {
  const twins = ends.filter((end) => Math.abs(end.value - value) < GAIN);
  const values = [position, ...twins.map((twin) => twin.position)].map(terrain.valuesAt);
  const [atLimit, loose]: number[][] = [[], []];
  terrain.coordinates.forEach((own, k) => {
    const moved = own.filter((i) =>
      twins.some((twin) => Math.abs(twin.position[i] - position[i]) > NEAR * reachOf(position[i])),
    );
    const isDeep = moved.some((i) => terrain.transformed[i] && Math.abs(position[i]) > DEEP);
    const stays = values.every((other) =>
      other[k].every((x, j) => Math.abs(x - values[0][k][j]) < UNMOVED * (1 + Math.abs(x))),
    );
    for (const i of moved) (isDeep && stays ? atLimit : loose).push(i);
  });
  const warnings: Warning[] = [];
  if (loose.length > 0) {
    const holdsAt = (factor: number): boolean => {
      const scaled = position.slice();
      for (const i of loose) scaled[i] *= factor;
      return terrain.valueAt(scaled) > value - GAIN;
    };
    if (holdsAt(2) && !holdsAt(0)) throw noMode(terrain, position, loose);
    warnings.push({
      code: "mode-not-unique",
      message:
        `Other values of ${listSome(terrain.namesOf(loose))} have as high a density, so these are ` +
        "arbitrary. The data may not tell them apart, labels may be free to swap, or the mode may lie " +
        "at infinity. Give them priors, or an order; and centre any predictor that is far from 0.",
    });
  }
  if (atLimit.length > 0) {
    warnings.push({
      code: "at-limit",
      message:
        `The mode is at a limit of ${listSome(terrain.namesOf(atLimit))}, and may be far from typical ` +
        "of the posterior.",
    });
  }
  return warnings;
}

function noMode(terrain: Terrain, position: Float64Array, coordinates: number[]): InputError {
  return new InputError(
    `no mode was found: the density is still rising at ${terrain.describeSome(position, coordinates)}. ` +
      "That happens where a scale can shrink to 0 around its own effects, or a flat prior meets data " +
      "that set no bound. Use a prior that falls off there, or use sample",
  );
}

function notConverged(terrain: Terrain, { position }: Summit): Warning {
  return {
    code: "not-converged",
    message:
      `This is not a mode: the search stopped short, at ${terrain.describe(position)}. The density may ` +
      "have a kink or an edge there; if not, raise maxIterations, give init, or rescale the parameters.",
  };
}
