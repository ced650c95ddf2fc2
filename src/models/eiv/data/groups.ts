import { InputError, show } from "../../../input/errors";
import { medianOf } from "../../../numeric/median";
import type { Warning } from "../../../run/types";
import { type EivSettings, isStated } from "../options";
import { findBends } from "../screening/bend";
import type { Misfit } from "../screening/guards";
import * as report from "../screening/reports";
import { resistantLine } from "../screening/resistant-line";
import {
  allowForSerial,
  areSorted,
  findSorting,
  INDEPENDENT_ROWS,
  lagCorrelation,
  type SerialAllowance,
} from "../screening/serial";
import type { EivScatter, GroupLabel } from "../types";
import { sumReplicates } from "./items";
import {
  demingLine,
  gainOf,
  type GroupLine,
  levelsAlong,
  type LineSums,
  residualsAbout,
  shareOfX,
  sumLine,
} from "./lines";
import {
  type ErrorCovariance,
  type Line,
  mapCovariance,
  type Points,
  varianceAbout,
} from "./points";
import { learnReplicateErrors } from "./replicates";
import { judgeErrors, typicalErrors } from "./stated-errors";
import {
  measureWidening,
  normalizeNoise,
  type UnevenNoise,
  weightsOf,
  type Widening,
} from "./weights";
import { fitYork } from "./york";

/** A group without its wild rows. */
export interface KeptGroup {
  label: GroupLabel;
  rows: Points;
  /** The rows, or the means of their items. */
  points: Points;
  line: GroupLine;
  noise?: UnevenNoise;
  /** These, and the places of `misfits`, are the caller's row numbers. */
  outliers: number[];
  misfits: Misfit[];
  /** Of one row, where errors are stated or learnt. `points.errors` then has each point's. */
  errors?: ErrorCovariance;
  /** What else learnt errors might be, and what turns one row's into each point's. */
  replicates?: { draws: ErrorCovariance[]; shares: ErrorCovariance<Float64Array> };
}

/** A group, and what its points count for. */
export interface StudyGroup extends KeptGroup {
  /** The line in the middle of what the errors allow, through the centre of the weighted points. */
  middle: Line;
  /** The sum of the weights. */
  weight: number;
  /** The plain sums, but that points with very large stated errors count for little. */
  spread: LineSums;
  widening: Widening;
  serial: SerialAllowance;
}

/** A point counts for less in a group's spread if its variance is this many times the median. */
const VAGUE = 10;

/** Finds what each group's points count for, and warns of what their residuals say against a line. */
export function weighGroups(
  kept: readonly KeptGroup[],
  settings: EivSettings,
  scatter: EivScatter | undefined,
  warn: (warning: Warning) => void,
): { groups: StudyGroup[]; reducedChiSquare?: number } {
  const { intercept, robust, errors, transform } = settings;
  let groups = kept.map((group): KeptGroup => {
    const { noise, points } = group;
    return noise ? { ...group, noise: normalizeNoise(points, noise, intercept) } : group;
  });
  if (isStated(errors))
    groups = groups.map((g) => ({ ...g, errors: typicalErrors(g.rows.errors!) }));
  else if (scatter) groups = withReplicateErrors(groups, intercept, scatter);

  const isChecked = robust || settings.preset !== "paper";
  const fits = groups.map((group) =>
    fitMiddle(group, settings, scatter, isChecked || settings.serial),
  );
  const order = fits.map(({ lags }, g) => {
    const { points } = groups[g];
    return { ...lags, count: points.x.length, sorted: findSorting(points, transform) };
  });
  const serial = settings.serial ? allowForSerial(order) : [];
  if (isChecked) {
    const isSorted = areSorted(order);
    const bends = findBends(
      fits.map(({ middle, weights }, g) => {
        const mayBeSerial = !isSorted[g] && (settings.serial || !robust);
        return { points: groups[g].points, line: middle, weights, mayBeSerial };
      }),
      intercept,
    );
    report.bends(groups, bends, transform).forEach(warn);
  }

  const weighed = groups.map((group, g): StudyGroup => {
    const { middle, weight, spread, widening } = fits[g];
    return { ...group, middle, weight, spread, widening, serial: serial[g] ?? INDEPENDENT_ROWS };
  });
  if (!scatter) return { groups: weighed };
  const exact = weighed.map(({ points, middle, noise }) => {
    const weights = noise && weightsOf(points, noise, 0.5);
    return fitYork(points, { intercept, start: middle.slope, weights });
  });
  const { reducedChiSquare, warnings } = judgeErrors(exact, scatter, isStated(errors));
  warnings.forEach(warn);
  return { groups: weighed, reducedChiSquare };
}

/** Learns the errors of one row from the replicates, and gives each item those of its means. */
function withReplicateErrors(
  groups: readonly KeptGroup[],
  intercept: boolean,
  scatter: EivScatter,
): KeptGroup[] {
  const learnt = learnReplicateErrors(
    groups.map(({ rows, points, noise }) => {
      const weights = noise && weightsOf(points, noise, 0.5);
      const sums = sumLine(points, intercept, weights);
      const slope = demingLine(sums).slope;
      const mean = (values: Float64Array): number => values.reduce((a, b) => a + b) / values.length;
      return {
        within: sumReplicates(rows, weights),
        slope,
        squares: sums.rss + sums.sxx * (slope - sums.fitted) * (slope - sums.fitted),
        degrees: sums.n - 1,
        shares: mapCovariance(points.errors!, mean),
      };
    }),
  );
  return groups.map((group, g) => {
    const { estimate, draws } = learnt[g];
    if (scatter === "none" && estimate.xx + estimate.yy === 0) {
      throw new InputError(
        `scatter: "none" needs replicates that differ, but group ${show(group.label)} has too few`,
      );
    }
    const shares = group.points.errors!;
    const errors = mapCovariance(shares, (own, name) => own.map((share) => share * estimate[name]));
    const points = { ...group.points, errors };
    return { ...group, points, errors: estimate, replicates: { draws, shares } };
  });
}

type MiddleFit = Pick<StudyGroup, "middle" | "weight" | "spread" | "widening"> & {
  weights?: Float64Array;
  lags: { ofLevels: number; ofResiduals: number };
};

/** Fits a group's middle line, and unless nothing needs them, measures its residuals. */
function fitMiddle(
  group: KeptGroup,
  { intercept, errors, robust }: EivSettings,
  scatter: EivScatter | undefined,
  needsResiduals: boolean,
): MiddleFit {
  const { points, line, noise } = group;
  const ratio = typeof errors === "object" && "ratio" in errors ? errors.ratio : undefined;
  const profiled =
    noise && weightsOf(points, noise, shareOfX(noise.line.slope, ratio ?? noise.line.slope));
  const sums = profiled ? sumLine(points, intercept, profiled) : line;
  const middle = demingLine(sums, ratio);
  const fit: MiddleFit = {
    middle: line.flatX ? { ...middle, slope: 0 } : middle,
    weight: sums.weight,
    spread: line,
    widening: { slope: 1, centre: 1 },
    weights: profiled,
    lags: { ofLevels: 0, ofResiduals: 0 },
  };
  let levels: Float64Array;
  if (scatter) {
    const start = line.flatX ? 0 : resistantLine(points, intercept).slope || 0;
    const gain = Math.abs(start) || gainOf(line);
    const angle = { unknown: gain, y: Infinity, none: undefined }[scatter];
    const york = fitYork(points, { intercept, start, ratio: angle, weights: profiled });
    if (Number.isFinite(york.line.slope + york.line.y)) fit.middle = york.line;
    ({ levels, weights: fit.weights } = york);
    const { xx, xy, yy } = group.errors!;
    fit.weight = york.weights.reduce((a, b) => a + b);
    fit.weight *= varianceAbout(york.line.slope, xx, xy, yy) + york.scatter;
    if (isStated(errors)) fit.spread = spreadOfStated(points, york.weights, intercept) ?? line;
  } else if (needsResiduals) {
    levels = levelsAlong(points, fit.middle, shareOfX(fit.middle.slope, ratio ?? fit.middle.slope));
  } else return fit;

  const residuals = residualsAbout(points, fit.middle);
  const { weights } = fit;
  if (robust && scatter !== "none" && !line.collinear) {
    fit.widening = measureWidening(levels, residuals, weights, intercept);
  }
  for (let i = 0; i < levels.length; i++) {
    const root = weights ? Math.sqrt(weights[i]) : 1;
    levels[i] = root * (levels[i] - fit.middle.x);
    residuals[i] *= root;
  }
  fit.lags = { ofLevels: lagCorrelation(levels), ofResiduals: lagCorrelation(residuals) };
  return fit;
}

function spreadOfStated(
  points: Points,
  precisions: Float64Array,
  intercept: boolean,
): LineSums | undefined {
  const least = medianOf(precisions) / VAGUE;
  if (!precisions.some((precision) => precision < least)) return undefined;
  return sumLine(
    points,
    intercept,
    precisions.map((precision) => Math.min(1, precision / least)),
  );
}
