import { orthonormalize } from "../../numeric/orthogonalize";
import type { MetricRoot } from "../hmc/metric";
import { balance, centred, difficulty } from "./balance";
import type { DrawWindow } from "./draw-window";
import { fromBasis, inBasis, principalAxes, type Rows } from "./rows";

/** The most draws whose positions and gradients span the subspace that is searched. */
const MAX_SPANNING = 32;
/** One draw in this many spans it. The rest measure it, and so are not fooled by its noise. */
const SPANNING_EVERY = 5;
/** What an axis must gain to be told from noise. */
const MIN_GAIN = 1.5;

/** The dimension of the subspace that `lowRankMetric` would search. */
export function searchedDimension({ count, dimension }: DrawWindow): number {
  return Math.min(dimension, 2 * Math.min(MAX_SPANNING, Math.floor(count / SPANNING_EVERY)));
}

/**
 * The longest and shortest axes of the scaled target, as many as pay for themselves, or nothing if
 * none does. Long axes stand out in the draws and short ones in the gradients, so both are sought
 * in the span of some of each. Time and memory are linear in the dimension.
 *
 * @param axisCost What an axis adds to the cost of a leapfrog step, as a share of it.
 */
export function lowRankMetric(
  window: DrawWindow,
  scale: Float64Array,
  axisCost: number,
): MetricRoot | undefined {
  const positions = centred(window, window.positions);
  const gradients = centred(window, window.gradients);
  for (const row of positions) for (let i = 0; i < row.length; i++) row[i] /= scale[i];
  for (const row of gradients) for (let i = 0; i < row.length; i++) row[i] *= scale[i];

  const spanning = searchedDimension(window) >> 1;
  const stride = Math.floor(window.count / spanning);
  const spans = (_: unknown, i: number): boolean => i % stride === 0 && i < stride * spanning;
  const basis = orthonormalize([...positions.filter(spans), ...gradients.filter(spans)]);
  if (basis.length < 4) return undefined;
  const project = (rows: Rows): Rows =>
    inBasis(
      rows.filter((row, i) => !spans(row, i)),
      basis,
    );
  const balanced = balance(project(positions), project(gradients), window.reach);
  if (!balanced) return undefined;

  const found = principalAxes(balanced);
  const typical = found[found.length >> 1].length;
  const lengths = found.map((axis) => axis.length / typical);
  const [long, short] = bestCounts(lengths, window.dimension, axisCost);
  if (long + short === 0) return undefined;
  const axes = [...found.slice(0, long), ...found.slice(found.length - short)].map((axis) => ({
    direction: fromBasis(axis.direction, basis),
    length: axis.length / typical,
  }));
  return { scale: scale.map((value) => value * typical), axes };
}

/**
 * How many to take from each end of the descending `lengths`. At least half are left, to stand for
 * the directions that were not searched: removing ten long axes gains nothing if there are thousands.
 */
function bestCounts(lengths: number[], dimension: number, axisCost: number): [number, number] {
  const cost = (long: number, short: number): number => {
    const left = lengths.slice(long, lengths.length - short);
    return difficulty(left, dimension - left.length) * (1 + (long + short) * axisCost);
  };
  let best: [number, number] = [0, 0];
  let least = cost(0, 0) / MIN_GAIN;
  for (let long = 0; long <= lengths.length / 4; long++) {
    for (let short = 0; short <= lengths.length / 4; short++) {
      if (!(cost(long, short) < least)) continue;
      least = cost(long, short);
      best = [long, short];
    }
  }
  return best;
}
