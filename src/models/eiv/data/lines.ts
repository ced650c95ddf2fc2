import { InputError } from "../../../input/errors";
import type { GroupSums } from "../likelihood";
import type { Pairs } from "./pairs";

/** A group's least-squares line and its untempered sums, in the data's units. */
export interface GroupLine extends GroupSums {
  pairs: number;
  meanX: number;
  meanY: number;
  /** The point that the sums are taken about: the means, or the origin. */
  centreX: number;
  centreY: number;
  /** Whether x, and y, stay at the centre, and the pairs on the line, to within rounding. */
  flatX: boolean;
  flatY: boolean;
  collinear: boolean;
}

/** Differences below this share of the values themselves are taken for rounding. */
const ROUNDING = 16 * Number.EPSILON;
/** The greatest size of a value, and the inverse of the least, whose square sums safely. */
const GREATEST = 1e100;

/** Fits each group's line in a few passes over the rows, each about the results of the last. */
export function fitLines(pairs: Pairs, intercept: boolean): GroupLine[] {
  const lines = pairs.labels.map((): GroupLine => ({
    n: 0,
    sxx: 0,
    fitted: 0,
    rss: 0,
    pairs: 0,
    meanX: 0,
    meanY: 0,
    centreX: 0,
    centreY: 0,
    flatX: false,
    flatY: false,
    collinear: false,
  }));
  const { x, y, group } = pairs;
  for (const g of group) if (g >= 0) lines[g].pairs++;
  const [ofX, ofY] = [locate("x", x, group, lines), locate("y", y, group, lines)];
  lines.forEach((line, g) => {
    line.n = line.pairs - Number(intercept);
    line.meanX = ofX.mean[g];
    line.meanY = ofY.mean[g];
    line.centreX = intercept ? line.meanX : 0;
    line.centreY = intercept ? line.meanY : 0;
  });
  // The second pass regresses the residuals of the first, which removes its rounding error.
  regressResiduals(pairs, lines);
  regressResiduals(pairs, lines);
  lines.forEach((line, g) => {
    const [sizeX, sizeY] = [ofX.size[g], ofY.size[g]];
    const isRounding = (squares: number, size: number): boolean =>
      Math.sqrt(squares / line.pairs) <= ROUNDING * size;
    line.flatX = isRounding(line.sxx, sizeX);
    line.flatY = isRounding(line.rss + line.sxx * line.fitted ** 2, sizeY);
    line.collinear = isRounding(line.rss, sizeY + Math.abs(line.fitted) * sizeX);
  });
  return lines;
}

/** Each group's mean, corrected by a second pass, and its largest absolute value. */
function locate(
  name: string,
  values: Float64Array,
  group: Int32Array,
  lines: GroupLine[],
): { mean: Float64Array; size: Float64Array } {
  const [mean, size] = [new Float64Array(lines.length), new Float64Array(lines.length)];
  for (let pass = 0; pass < 2; pass++) {
    const excess = new Float64Array(lines.length);
    for (let i = 0; i < values.length; i++) {
      const g = group[i];
      if (g < 0) continue;
      excess[g] += values[i] - mean[g];
      size[g] = Math.max(size[g], Math.abs(values[i]));
    }
    lines.forEach((line, g) => (mean[g] += excess[g] / line.pairs));
  }
  const largest = size.reduce((a, b) => Math.max(a, b));
  if (largest > GREATEST || (largest > 0 && largest < 1 / GREATEST)) {
    throw new InputError(
      `the largest ${name} is ${largest} in size, outside ${1 / GREATEST} to ${GREATEST}; change its units`,
    );
  }
  return { mean, size };
}

/** Regresses the residuals about each line on x, and corrects the line by the result. */
function regressResiduals({ x, y, group }: Pairs, lines: GroupLine[]): void {
  const [sxx, sxe, see] = [0, 1, 2].map(() => new Float64Array(lines.length));
  for (let i = 0; i < x.length; i++) {
    const g = group[i];
    if (g < 0) continue;
    const { centreX, centreY, fitted } = lines[g];
    const dx = x[i] - centreX;
    const residual = y[i] - centreY - fitted * dx;
    sxx[g] += dx * dx;
    sxe[g] += dx * residual;
    see[g] += residual * residual;
  }
  lines.forEach((line, g) => {
    const correction = sxx[g] > 0 ? sxe[g] / sxx[g] : 0;
    line.sxx = sxx[g];
    line.fitted += correction;
    line.rss = Math.max(0, see[g] - correction * sxe[g]);
  });
}

/**
 * The share of its pairs that each group counts for: the normal model's variance of the
 * least-squares slope over the sandwich (HC3) variance, at most 1, and never leaving n below 3.
 */
export function temperingWeights(
  { x, y, group }: Pairs,
  lines: GroupLine[],
  intercept: boolean,
): number[] {
  const sandwich = new Float64Array(lines.length);
  for (let i = 0; i < x.length; i++) {
    const g = group[i];
    if (g < 0) continue;
    const { centreX, centreY, fitted, sxx, pairs } = lines[g];
    const dx = x[i] - centreX;
    const share = (dx * dx) / sxx;
    const spare = 1 - share - (intercept ? 1 / pairs : 0);
    const leftOut = (y[i] - centreY - fitted * dx) / spare;
    // With no leverage to spare, one pair alone sets the slope, and nothing can vouch for it.
    sandwich[g] += spare > 1e-9 ? share * leftOut * leftOut : Infinity;
  }
  return lines.map(({ n, rss, collinear }, g) =>
    n <= 3 || collinear ? 1 : Math.min(1, Math.max(rss / (n - 1) / sandwich[g], 3 / n)),
  );
}
