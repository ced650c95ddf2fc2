/** The character between the whole and the fractional part of a number. */
export type DecimalMark = "." | ",";

/** Among numbers, these can only mean a missing value. In text, some could be a label. */
export const NO_NUMBER = /^(n\/?a|-?nan|null|none|\.)$/i;

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const INFINITY = /^[+-]?inf(inity)?$/i;
/** Thousands set apart by a comma, an apostrophe or any kind of space. */
const GROUPED = /^[+-]?[1-9]\d{0,2}([,'’\p{Zs}])\d{3}(\1\d{3}){0,100}(\.\d*)?$/u;

/** The number that a cell spells with the given decimal mark, or NaN. */
export function parseNumeral(cell: string, mark: DecimalMark): number {
  const text = mark === "." ? cell : swapMarks(cell);
  if (PLAIN.test(text)) return Number(text);
  if (INFINITY.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  if (GROUPED.test(text)) return Number(text.replace(/[^\d.-]/g, ""));
  return /^−[\d.]/.test(text) ? -parseNumeral(cell.slice(1), mark) : NaN;
}

function swapMarks(cell: string): string {
  if (!cell.includes(".")) return cell.replaceAll(",", ".");
  return cell.replace(/[.,]/g, (found) => (found === "." ? "," : "."));
}

/** Whether a cell spells a number with either decimal mark. */
export function isNumeral(cell: string): boolean {
  return !Number.isNaN(parseNumeral(cell, ".")) || !Number.isNaN(parseNumeral(cell, ","));
}

/** The mark in a cell such as 1.234 or 1,234, where it could also set the thousands apart. */
export function ambiguousMark(cell: string): DecimalMark | undefined {
  return /^[+−-]?[1-9]\d{0,2}[.,]\d{3}$/.test(cell) ? (cell.at(-4) as DecimalMark) : undefined;
}

/** The decimal mark that a cell proves, by being a number with that mark and not with the other. */
export function provenMark(cell: string): DecimalMark | undefined {
  if (!/[.,]/.test(cell) || ambiguousMark(cell)) return undefined;
  if (!Number.isNaN(parseNumeral(cell, "."))) return ".";
  return Number.isNaN(parseNumeral(cell, ",")) ? undefined : ",";
}
