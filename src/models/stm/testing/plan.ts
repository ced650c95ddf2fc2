// How each hypothesis is to be resampled. That depends on the design and the space, never on the images.

import { InputError, listSome } from "../../../input/errors";
import { columnsOf } from "../../../numeric/least-squares";
import { type Blocking, RobustWald } from "../../../numeric/robust-wald";
import { dot } from "../../../numeric/vectors";
import type { Warning } from "../../../run/types";
import { medianOf } from "../../../numeric/median";
import type { Design } from "../design/design";
import { groupsOf } from "../design/groups";
import type { ImageStudy } from "../study";
import {
  findBlocks,
  type FoundBlocks,
  hasOwnMean,
  joinRows,
  MAX_LEVEL_ROWS,
  MIN_LEVELS,
  rowsOfBlocks,
  typicalSize,
} from "./blocks";
import type { Hypothesis, DesignTerm } from "./hypotheses";
import { LocalDesign, type SplitDesign, splitDesign } from "./split-design";
import type { TestSummary } from "./types";

/** With fewer carriers than this, who stand out from the rest by this much, flips have no power. */
const FEW_CARRIERS = 8;
const STANDING_OUT = 3;

/** What the estimate of a hypothesis needs. */
export interface EffectDesign {
  rows: ReturnType<typeof splitDesign>;
  blocks: FoundBlocks;
}

export interface TestPlan extends EffectDesign {
  hypothesis: Hypothesis;
  method: TestSummary["method"];
  carriers: number;
  /** Set if the means of these blocks are resampled, and not the rows. */
  averaged?: Blocking;
  /** The design of what is resampled: that of the rows, or of those means. */
  units: SplitDesign;
}

type Designed = Pick<ImageStudy, "design" | "blocks" | "space">;

export function effectDesign(
  { design, blocks }: Designed,
  weights: number[][],
): EffectDesign & { local: LocalDesign } {
  const rows = splitDesign(design, weights);
  const local = new LocalDesign(rows);
  return { rows, local, blocks: findBlocks(design, blocks, weights, local) };
}

/**
 * Plans what can be tested. A hypothesis that cannot is an error if the caller named it, or if it
 * leaves nothing and `needsOne`. Otherwise it is left out, with a warning.
 */
export function planTests(
  study: Designed,
  { hypotheses, isDefault }: { hypotheses: readonly Hypothesis[]; isDefault: boolean },
  { warn, needsOne }: { warn(warning: Warning): void; needsOne: boolean },
): TestPlan[] {
  const plans: TestPlan[] = [];
  const refusals = new Map<string, string[]>();
  const groups = groupsOf(study.design);
  for (const hypothesis of hypotheses) {
    const { name, impliedBy } = hypothesis;
    const isLabel = isDefault && impliedBy?.variables.some((i) => namesPeople(groups[i]?.rows));
    const plan = isLabel ? NAMES_PEOPLE : planTest(study, hypothesis);
    if (typeof plan !== "string") plans.push(plan);
    else if (!impliedBy) throw new InputError(`${name} cannot be tested: ${plan}`);
    else refusals.set(plan, [...(refusals.get(plan) ?? []), isLabel ? impliedBy.name : name]);
  }
  const reasons = [...refusals]
    .map(([reason, names]) => `${listSome([...new Set(names)])} cannot be tested: ${reason}`)
    .join(". ");
  const isLost = (term?: DesignTerm): boolean =>
    term !== undefined && !plans.some(({ hypothesis }) => hypothesis.impliedBy === term);
  const isEmpty = needsOne && plans.length === 0;
  if (isEmpty || (!isDefault && hypotheses.some(({ impliedBy }) => isLost(impliedBy)))) {
    throw new InputError(
      reasons || 'there is no covariate to test; test: ["intercept"] asks whether the mean is 0',
    );
  }
  if (reasons) warn({ code: "not-tested", message: `${reasons}.` });
  warnOfFactor(plans, warn);
  return plans;
}

const NAMES_PEOPLE =
  "its levels are so many and so small that it is taken to name people or pairs. Name what is to " +
  "be tested in the option test";

function namesPeople(levels: number[][] | undefined): boolean {
  if (!levels || levels.length < 3) return false;
  const most =
    levels.length > MAX_LEVEL_ROWS ? MAX_LEVEL_ROWS : levels.length >= MIN_LEVELS ? 3 : 2;
  return typicalSize(levels) <= most;
}

const OWN_BLOCKS =
  "If the rows of a level are independent, as at a site, say so with blocks: a label of its own for each row";

function warnOfFactor(plans: readonly TestPlan[], warn: (warning: Warning) => void): void {
  const guessed = plans.filter(({ blocks }) => blocks.factor);
  if (guessed.length === 0) return;
  const { count, factor } = guessed[0].blocks;
  warn({
    code: "blocks-from-factor",
    message:
      `The levels behind ${listSome(factor!, 3)} are small enough to be people or families, so ` +
      `the test of ${listSome(guessed.map(({ hypothesis }) => hypothesis.name))} has them as ` +
      `${count} blocks. That is safe, but has less power. ${OWN_BLOCKS}.`,
  });
}

/** The plan, or the reason that there is none. */
function planTest(study: Designed, hypothesis: Hypothesis): TestPlan | string {
  const { weights, direction } = hypothesis;
  const { rows, local, blocks } = effectDesign(study, weights);
  const { shares, carrying, isMeasured } = new RobustWald(local.fit.basis, local.tested, blocks);
  // The data and their mirror image are 2 of the 2^blocks flips, and that must be under 5% of them.
  const needed = Math.max(direction === 0 ? 6 : 5, weights.length + 2);
  const common = { hypothesis, rows, blocks };

  const n = study.design.rows.length;
  const inFactor = rowsOfBlocks(blocks.blockOf).filter(
    (own) => own.length > 1 && own.length < n && hasOwnMean(local, own),
  );
  if (weights.length === 1 && rows.isCentred && inFactor.flat().length < n / 2) {
    const given = joinRows(n, study.blocks ? rowsOfBlocks(study.blocks) : []);
    const averaged = given.count < n ? given : undefined;
    const units = averaged ? averageDesign(rows, averaged) : rows;
    const { tested, isEstimable } = averaged ? new LocalDesign(units) : local;
    const between = averaged ? shareBetween(local.tested[0], averaged) : 1;
    if (isEstimable && between > 0.5) {
      const squares = tested[0].map((c) => c * c);
      const carriers = 1 / dot(squares, squares);
      const standsOut = squares.reduce((a, b) => Math.max(a, b)) > STANDING_OUT * medianOf(squares);
      // Many covariates can tie most rows by chance, which shuffles do not mind.
      const isOverTied = carrying < needed && given.count > needed && blocks.count < given.count;
      // However large an effect, T^2 stops at the number of carriers, a third of the subjects for a
      // normal covariate. Noise reaches about 2 log(20 size) somewhere in one map of twenty.
      const isOutOfReach =
        carriers < 2 * Math.log(20 * study.space.size) &&
        between > 0.9 &&
        isContinuous(study.design, weights[0]);
      const isFew = carriers < FEW_CARRIERS && standsOut;
      if (isFew || isOverTied || isOutOfReach) {
        const method = isFew || isOverTied ? "shuffles" : "t-flips";
        return { ...common, method, carriers, averaged, units };
      }
    }
  }
  const unit = blocks.count < n ? "blocks" : "subjects";
  if (carrying < needed) {
    const cause = blocks.factor
      ? `. The blocks are the levels behind ${listSome(blocks.factor, 3)}. ${OWN_BLOCKS}`
      : "";
    return `it rests on ${carrying} independent ${unit}, and no result is significant with fewer than ${needed}${cause}`;
  }
  if (!isMeasured) return `one of the ${unit} is alone in its group, so nothing measures its error`;
  const carriers = weights.length ** 2 / dot(shares, shares);
  return { ...common, method: "flips", carriers, units: rows };
}

/** Whether a weighted sum has a column of more than two values. Groups keep their flips. */
function isContinuous({ matrix, names }: Design, weights: number[]): boolean {
  return columnsOf(matrix, names.length).some(
    (column, k) => weights[k] !== 0 && new Set(column).size > 2,
  );
}

/** Each block's mean of the values that are not NaN. */
export function averageByBlock({ blockOf, count }: Blocking, values: Float64Array): Float64Array {
  const [sums, counts] = [new Float64Array(count), new Int32Array(count)];
  values.forEach((value, i) => {
    if (Number.isNaN(value)) return;
    sums[blockOf[i]] += value;
    counts[blockOf[i]]++;
  });
  return sums.map((sum, g) => sum / counts[g]);
}

function averageDesign({ others, tested }: SplitDesign, blocks: Blocking): SplitDesign {
  // The columns have an sd of 1, and one that varies only within blocks must come to exactly 0.
  const average = (column: Float64Array): Float64Array =>
    averageByBlock(blocks, column).map((mean) => (Math.abs(mean) < 1e-9 ? 0 : mean));
  return { others: others.map(average), tested: tested.map(average) };
}

/** How much of the square of a unit vector lies between blocks. */
function shareBetween(unit: Float64Array, blocks: Blocking): number {
  const means = averageByBlock(blocks, unit);
  return blocks.blockOf.reduce((sum, g) => sum + means[g] ** 2, 0);
}
