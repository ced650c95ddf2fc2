import Papa from "papaparse";
import { readList, type Vector } from "../../input/arrays";
import { isList } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { oneOf, type OptionTable, readOptions } from "../../input/options";

/** Text that a spreadsheet would run as a formula. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

/** Options of {@link writeTable}. */
export interface WriteTableOptions {
  /** The character between cells: a comma by default, or a tab. */
  delimiter?: "," | "\t";
}

const WRITE_TABLE_OPTIONS = {
  delimiter: { check: oneOf(",", "\t"), default: "," },
} satisfies OptionTable<WriteTableOptions>;

/**
 * Writes rows as CSV, with a column for every key. Numbers keep all their digits. Text that a
 * spreadsheet would run as a formula gets an apostrophe in front, and so stays text.
 * @example
 * writeTable([{ name: "slope", mean: -0.25 }]); // "name,mean\nslope,-0.25\n"
 */
export function writeTable(rows: Vector<object>, options: WriteTableOptions = {}): string {
  const { delimiter } = readOptions("options", options, WRITE_TABLE_OPTIONS);
  const list = Array.from(readList("rows", rows));
  const keys = new Set<string>();
  list.forEach((row, i) => {
    if (typeof row !== "object" || row === null || isList(row)) {
      throw new InputError(`rows[${i}] must be an object of named cells, but is ${show(row)}`);
    }
    for (const key of Object.keys(row)) keys.add(key);
  });
  if (keys.size === 0) return "";

  const names = [...keys];
  const body = list.map((row, i) => {
    const cells = names.map((name) => writeCell(row, i, name));
    // Readers skip a row with nothing in it.
    return cells.some(Boolean) ? cells : cells.fill("NA");
  });
  const lines = [names.map(escapeFormula), ...body];
  // Quoting every possible delimiter leaves a reader only one way to split the lines.
  const quotes = (cell: string): boolean => /[,;\t|]/.test(cell);
  return `${Papa.unparse(lines, { delimiter, newline: "\n", quotes })}\n`;
}

function writeCell(row: object, index: number, name: string): string {
  const value: unknown = Object.hasOwn(row, name) ? row[name as keyof object] : null;
  if (value === null || value === undefined) return "";
  if (typeof value === "string") return escapeFormula(value);
  if (Object.is(value, -0)) return "-0";
  if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
  throw new InputError(
    `rows[${index}][${show(name)}] must be a number, text, a boolean or null, but is ${show(value)}`,
  );
}

function escapeFormula(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}
