import { InputError, show } from "../../input/errors";
import type { Cells } from "./cells";
import { type DecimalMark, parseNumeral } from "./numerals";

const LABEL =
  /^((grand |overall )?(totals?|sum|mean|average|avg)|all|overall|totale|totaal|summe|somme|suma|gesamt|mittelwert|moyenne|media|итого|合计|合計)\s?:?$/i;

/**
 * Refuses a spreadsheet's row of totals or averages among the last rows, where it would pass for
 * one more observation. A label is not enough, since "total" can name a scale or a parameter.
 */
export function checkNoTotals(cells: Cells): void {
  for (let row = Math.max(2, cells.rowCount - 6); row < cells.rowCount; row++) {
    const texts = Array.from({ length: cells.rowLength(row) }, (_, at) => cells.get(row, at));
    const label = texts.find((text) => LABEL.test(text));
    const lacksLabel = texts[0] === "" && row > 2 && cells.get(row - 1, 0) !== "";
    if (label === undefined && !lacksLabel) continue;
    const sums = (mark: DecimalMark): boolean => sumsUp(cells, row, mark, label !== undefined);
    if (!sums(".") && !sums(",")) continue;
    throw new InputError(
      `Line ${cells.lines[row]}, with ${show(label ?? texts.find(Boolean))}, seems to sum up the ` +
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
