import { InputError, show } from "../../input/errors";
import type { Cells } from "./cells";
import { type DecimalMark, isNumeral, NO_NUMBER, parseNumeral } from "./numerals";

const UNIT = /^([-–—]|\(.*\)|\[.*\])$/;
const TOTAL =
  /^((grand |overall )?(totals?|sum|mean|average|avg)|all|overall|totale|totaal|summe|somme|suma|gesamt|mittelwert|moyenne|media|итого|合计|合計)\s?:?$/i;

/**
 * Refuses a row of units under the header, which would pass for one more observation wherever its
 * own cells are not read as numbers.
 */
export function checkNoUnits(cells: Cells, missing: ReadonlySet<string>): void {
  if (cells.rowCount < 2) return;
  const texts = cells.row(0);
  const isLabel = (text: string): boolean => !missing.has(text) && !NO_NUMBER.test(text);
  const unit = texts.find((text, column) => isLabel(text) && isNumeral(cells.get(1, column)));
  if (unit === undefined || texts.some(isNumeral)) return;
  const lacksId = texts[0] === "" && cells.get(1, 0) !== "";
  if (!lacksId && !texts.filter(Boolean).every((text) => UNIT.test(text))) return;
  const line = cells.lines[0];
  throw new InputError(
    `Line ${line}, with ${show(unit)} above a number, seems to give units. Pass ` +
      `{ skipLines: [${line}] } to leave it out, or { missing: [${show(unit)}] } if it is data`,
  );
}

/**
 * Refuses a spreadsheet's row of totals or averages among the last rows, where it would pass for
 * one more observation. A label is not enough, since "total" can name a scale or a parameter.
 */
export function checkNoTotals(cells: Cells): void {
  for (let row = Math.max(2, cells.rowCount - 6); row < cells.rowCount; row++) {
    const texts = cells.row(row);
    const first = texts.findIndex(Boolean);
    const labelled = TOTAL.test(texts[first]);
    if (!labelled && (first === 0 || row === 2)) continue;
    // A label, or the lack of one, that other rows share is a category.
    const column = labelled ? first : 0;
    if (cells.lines.some((_, at) => at < row && cells.get(at, column) === texts[column])) continue;
    const sums = (mark: DecimalMark): boolean => sumsUp(cells, row, mark, labelled);
    if (!sums(".") && !sums(",")) continue;
    throw new InputError(
      `Line ${cells.lines[row]}, with ${show(texts[first])}, seems to sum up the ` +
        `rows above it. Pass { lastLine: ${cells.lines[row] - 1} } to stop before it, or ` +
        `{ lastLine: ${cells.lines.at(-1)} } if it is data`,
    );
  }
}

/** Whether most of a row's numbers are the sum or, if labelled, the mean of those above them. */
function sumsUp(cells: Cells, row: number, mark: DecimalMark, labelled: boolean): boolean {
  let lead = 0;
  for (let column = 0; column < cells.rowLength(row); column++) {
    const value = parseNumeral(cells.get(row, column), mark);
    if (!Number.isFinite(value)) continue;
    let [sum, count] = [0, 0];
    for (let above = 0; above < row; above++) {
      const term = parseNumeral(cells.get(above, column), mark);
      if (Number.isNaN(term)) continue;
      sum += term;
      count++;
    }
    // A total is rounded for display, and so may its terms be.
    const rounding = 0.5 * 10 ** -(cells.get(row, column).split(mark)[1]?.length ?? 0);
    const isNear = (target: number): boolean =>
      Math.abs(value - target) <= Math.max(rounding, 0.001 * Math.abs(target));
    const agrees = labelled
      ? isNear(sum) || isNear(sum / count)
      : value !== 0 && Math.abs(value - sum) <= 1e-9 * Math.abs(sum);
    lead += count > 1 && agrees ? 1 : -1;
  }
  return lead > 0;
}
