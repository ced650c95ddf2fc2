import { type Points, sumOf } from "../data/points";

/** What the order of a group's rows says. */
export interface SerialEvidence {
  count: number;
  /** The correlations of neighbouring levels, and of neighbouring residuals. */
  ofLevels: number;
  ofResiduals: number;
  /** For each way to sort a table, whether the rows are in that order. */
  sorted: boolean[];
}

/** What a group's rows count for, when their errors follow each other. */
export interface SerialAllowance {
  correlation: number;
  /** What multiplies the group's sums and degrees of freedom. */
  share: number;
  /** What multiplies the variance of its mean residual. */
  centreWidening: number;
}

export const INDEPENDENT_ROWS: SerialAllowance = { correlation: 0, share: 1, centreWidening: 1 };

const MIN_ROWS = 4;
/** Fewer rows than this may be in order by chance. */
const MIN_SORTED_ROWS = 8;
const MAX_CORRELATION = 0.97;
/** Fewer degrees of freedom than this would leave the priors to set the slope. */
const MIN_DEGREES = 3;

/** The correlation of neighbours about 0, with what centring takes from it added back. */
export function lagCorrelation(values: Float64Array): number {
  let [products, squares] = [0, values[0] * values[0]];
  for (let i = 1; i < values.length; i++) {
    products += values[i] * values[i - 1];
    squares += values[i] * values[i];
  }
  const correlation = products / squares || 0;
  return correlation + (1 + 3 * correlation) / values.length;
}

/**
 * The variance of the sum of products of two autoregressive series, over that for independent rows.
 * Products k rows apart have the correlation (p q)^k, and those add up to (1 + p q) / (1 - p q).
 */
export function serialWidening(p: number, q: number): number {
  const product = Math.min(MAX_CORRELATION, Math.max(0, p * q));
  return (1 + product) / (1 - product);
}

/** Whether the rows rise or fall in x, in y, or in their sum, difference, its size, or their ratio. */
export function findSorting({ x, y }: Points, transform: "none" | "log"): boolean[] {
  const undo = transform === "log" ? Math.exp : (value: number): number => value;
  const keys: ((x: number, y: number) => number)[] = [
    (x) => x,
    (_, y) => y,
    (x, y) => x + y,
    (x, y) => y - x,
    (x, y) => Math.abs(y - x),
    (x, y) => y / x,
  ];
  return keys.map((key) => {
    let [rises, falls] = [false, false];
    for (let i = 1; i < x.length && !(rises && falls); i++) {
      const was = key(undo(x[i - 1]), undo(y[i - 1]));
      const is = key(undo(x[i]), undo(y[i]));
      // Differences of rounded values tie only to within rounding.
      const tolerance = 1e-9 * Math.abs(is);
      rises ||= !(is <= was + tolerance);
      falls ||= !(is >= was - tolerance);
    }
    return !(rises && falls);
  });
}

/** Whether each group's rows were sorted, so that they are in no order of time. */
export function areSorted(groups: readonly Pick<SerialEvidence, "count" | "sorted">[]): boolean[] {
  const areAll = groups[0].sorted.some((_, key) => groups.every(({ sorted }) => sorted[key]));
  return groups.map(
    ({ count, sorted }) => areAll || (count >= MIN_SORTED_ROWS && sorted.includes(true)),
  );
}

/** Allows for serial correlation in the groups whose residuals show it, by two standard errors. */
export function allowForSerial(groups: readonly SerialEvidence[]): SerialAllowance[] {
  const isSorted = areSorted(groups);
  const counts = groups.map(({ count }, g) => (count < MIN_ROWS || isSorted[g] ? 0 : count));
  const ofLevels = shrink(
    groups.map((group) => group.ofLevels),
    counts,
  );
  const ofResiduals = shrink(
    groups.map((group) => group.ofResiduals),
    counts,
  );
  return groups.map(({ count }, g) => {
    const { mean, variance } = ofResiduals[g];
    if (isSorted[g] || !(mean > 2 * Math.sqrt(variance))) return INDEPENDENT_ROWS;
    const correlation = Math.min(mean, MAX_CORRELATION);
    const share = 1 / serialWidening(ofLevels[g].mean, correlation);
    return {
      correlation,
      share: Math.min(1, Math.max(share, MIN_DEGREES / (count - 1))),
      centreWidening: Math.min(count, (1 + correlation) / (1 - correlation)),
    };
  });
}

/**
 * Draws correlations, each of variance 1 / count, towards their common mean, by as much as their
 * spread allows (DerSimonian and Laird's estimate of it). One of count 0 becomes that mean.
 */
function shrink(values: number[], counts: number[]): { mean: number; variance: number }[] {
  const used = counts.flatMap((count, g) => (count > 0 ? { count, value: values[g] } : []));
  const total = sumOf(used, ({ count }) => count);
  const common = sumOf(used, ({ count, value }) => count * value) / total;
  const excess = sumOf(used, ({ count, value }) => count * (value - common) ** 2) - used.length + 1;
  const room = total - sumOf(used, ({ count }) => count * count) / total;
  const between = used.length > 1 ? Math.max(0, excess / room) : 0;
  return counts.map((count, g) => {
    const borrowed = 1 / (1 + count * between);
    return {
      mean: common + (count > 0 ? (1 - borrowed) * (values[g] - common) : 0),
      variance: borrowed * between + (borrowed * borrowed) / total,
    };
  });
}
