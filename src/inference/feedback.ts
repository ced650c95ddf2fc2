// A series whose distribution depends on its own earlier values reaches a model twice: as `observed`,
// and as plain numbers, in a scan's rows or a column of lags. Only their values show them to be the same.
import type { NodeId } from "../graph/node";
import { isLoop } from "../graph/operations/table";
import type { Definition, Term } from "../language/definition";
import { ancestorsOf } from "./dependence";

/** How far ahead of a series a copy may start, and how far behind: a year of days. */
const MAX_LEAD = 4;
const MAX_LAG = 366;
/** Outside a loop, a column is a copy only if it leaves a straight line this often where the two overlap. */
const MIN_TURNS = 6;
/** With more pairs of columns than this, each is compared only with the one in its own place. */
const MAX_PAIRS = 10_000;

/** What a series is usually made into before it is fed back, as it is squared in GARCH. */
export const FEEDS = [
  { op: undefined, apply: (y: number): number => y },
  { op: "square", apply: (y: number): number => y * y },
  { op: "abs", apply: Math.abs },
  { op: "log", apply: Math.log },
] as const;

/** A column of a constant whose row r is row r - lag of a column of some observations, through one of {@link FEEDS}. */
export interface Copy {
  constant: NodeId;
  column: number;
  term: Term;
  source: number;
  lag: number;
  feed: number;
}

/** A column of a vector or a matrix. */
interface Column {
  rows: number;
  at(row: number): number;
}

/** The same model with its loops over data as they were written, so that what they were given can be seen. */
export function unfoldLoops(definition: Definition): Definition {
  const nodes = definition.nodes.slice();
  for (const [id, formula] of definition.foldedLoops) nodes[id] = formula;
  return { ...definition, nodes, foldedLoops: [] };
}

/**
 * The copies of the observations of `terms` on which the distributions of `terms` depend.
 *
 * @param isLoose Also finds those that are shifted, scaled, or through log1p, which cannot be simulated.
 */
export function findCopies({ nodes }: Definition, terms: readonly Term[], isLoose = false): Copy[] {
  const feeds = isLoose ? [...FEEDS, { apply: Math.log1p }] : FEEDS;
  const series = terms.filter(({ observed, data }) => data?.values && observed?.shape[0]);
  const upstream = ancestorsOf(
    nodes,
    series.flatMap(({ observed }) => observed!.law.inputs),
  );
  const loops = [...upstream].filter((id) => isLoop(nodes[id]));
  const looped = ancestorsOf(nodes, loops);
  const findSource = (constant: NodeId, column: number): Copy | [] => {
    const {
      values,
      shape: [rows, width = 1],
    } = nodes[constant];
    const copy: Column = { rows, at: (row) => values![row * width + column] };
    for (const [feed, { apply }] of feeds.entries()) {
      for (const term of series) {
        const [steps, stride = 1] = term.observed!.shape;
        const [from, to] =
          width * stride > MAX_PAIRS ? [column, Math.min(column + 1, stride)] : [0, stride];
        for (let source = from; source < to; source++) {
          const own = {
            rows: steps,
            at: (row: number) => apply(term.data!.values![row * stride + source]),
          };
          const lag = findLag(copy, own, looped.has(constant), isLoose);
          if (lag !== undefined) return { constant, column, term, source, lag, feed };
        }
      }
    }
    return [];
  };
  return [...upstream].flatMap((id) => {
    const {
      values,
      shape: [rows, width = 1],
    } = nodes[id];
    return values && rows > 1
      ? Array.from({ length: width }, (_, j) => findSource(id, j)).flat()
      : [];
  });
}

/** Makes a test of whether each pair of numbers lies on a sloping line with those that it was given before. */
function onOneLine(): (x: number, y: number) => boolean {
  let [x0, y0, slope] = [NaN, NaN, NaN];
  return (x, y) => {
    if (Number.isNaN(x0)) [x0, y0] = [x, y];
    if (x === x0) return y === y0;
    if (Number.isNaN(slope)) slope = (y - y0) / (x - x0);
    const rise = slope * (x - x0);
    return slope !== 0 && Math.abs(y - y0 - rise) <= 1e-6 * Math.abs(rise);
  };
}

function findLag(
  copy: Column,
  series: Column,
  isLooped: boolean,
  isLoose: boolean,
): number | undefined {
  if (2 * Math.min(copy.rows, series.rows) < Math.max(copy.rows, series.rows)) return undefined;
  const matches = (lag: number): boolean => {
    const [start, end] = [Math.max(0, lag), Math.min(copy.rows, series.rows + lag)];
    if (2 * (end - start) < Math.max(copy.rows, series.rows)) return false;
    let [shared, turns, last, rise] = [0, -2, NaN, NaN];
    let [isExact, isImage] = [true, isLoose];
    const isOnLine = onOneLine();
    for (let row = start; row < end; row++) {
      const value = series.at(row - lag);
      if (Number.isNaN(value)) continue;
      isExact &&= value === copy.at(row);
      isImage &&= isOnLine(value, copy.at(row));
      if (!isExact && !isImage) return false;
      shared++;
      if (!(Math.abs(value - last - rise) <= 1e-9 * Math.abs(rise))) turns++;
      [last, rise] = [value, value - last];
    }
    return isLooped && isExact ? shared >= 2 && (lag === 0 || turns >= 1) : turns >= MIN_TURNS;
  };
  const found: number[] = [];
  for (
    let lag = 0;
    lag <= Math.min(MAX_LAG, copy.rows / 2) && found.length < (isLooped ? 1 : 2);
    lag++
  ) {
    if (matches(lag)) found.push(lag);
    else if (isLooped && lag > 0 && lag <= MAX_LEAD && matches(-lag)) found.push(-lag);
  }
  if (isLooped) return found[0];
  // Outside a loop, a pattern that repeats is a design, and the series itself may be a count of trials.
  return found.length === 1 && (found[0] > 0 || copy.rows < series.rows) ? found[0] : undefined;
}
