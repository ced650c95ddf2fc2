import { InputError, listSome, show } from "../../input/errors";
import type { CommentTest } from "./comments";
import { isNumeral, NO_NUMBER } from "./numerals";
import { forEachRecord, type TextRecord } from "./records";

const DELIMITERS = [",", ";", "\t", "|"];

/** The lines that may stand above a table. */
type Above = "titles and comments" | "comments" | "nothing";

/** How the top of a file looks when it is split at one delimiter. */
interface Layout {
  readonly delimiter: string;
  /** The titles above the table. */
  readonly preamble: readonly TextRecord[];
  /** The line above the table, be it a title or a comment. */
  readonly previous?: TextRecord;
  /** The table's first records, its header included. */
  readonly records: readonly TextRecord[];
}

/**
 * Finds the delimiter under which the first lines make the most regular table, and the line on
 * which that table starts.
 */
export function findLayout(
  text: string,
  given: string | undefined,
  above: Above,
  isComment: CommentTest,
): Layout {
  const top = firstLines(text);
  const read = (delimiter: string): Layout => readTop(top, delimiter, above, isComment);
  if (given !== undefined) return read(given);
  const [best, second] = DELIMITERS.filter((delimiter) => top.includes(delimiter))
    .map(read)
    .filter(hasColumns)
    .sort((a, b) => regularity(b) - regularity(a));
  if (second && regularity(second) === regularity(best)) {
    const [a, b] = [show(best.delimiter), show(second.delimiter)];
    throw new InputError(
      `From line ${best.records[0].line}, cells could be separated by ${a} or by ${b}. ` +
        `Pass { delimiter: ${a} } or { delimiter: ${b} }`,
    );
  }
  // What is left is one column, in which a comma is part of a cell.
  return best ?? read("\t");
}

/** 200 lines that are not empty, or as few as 10 if they are long. */
function firstLines(text: string): string {
  let end = 0;
  for (let lines = 0; end < text.length && lines < (end < 100_000 ? 200 : 10);) {
    if (text[end] !== "\n") lines++;
    end = text.indexOf("\n", end) + 1;
  }
  return text.slice(0, end);
}

function readTop(top: string, delimiter: string, above: Above, isComment: CommentTest): Layout {
  const all: TextRecord[] = [];
  forEachRecord(top, delimiter, (record) => all.push(record));
  const filled = ({ cells }: TextRecord): number => cells.filter(Boolean).length;
  const uncommented = all.filter((record) => !isComment(record, NaN));
  const width = uncommented.at(-1)?.cells.length ?? NaN;
  const fullest = Math.max(...uncommented.map(filled));
  // A header names most of the columns, but may leave out the first, which then holds row names.
  const isTitle = (record: TextRecord): boolean =>
    2 * filled(record) + (record.cells[0] === "" ? 1 : 0) <= fullest;
  const isAbove = (record: TextRecord): boolean =>
    isComment(record, width) || (above === "titles and comments" && isTitle(record));
  const start = above === "nothing" ? 0 : all.findIndex((record) => !isAbove(record));
  const records = start < 0 ? [] : all.slice(start);
  return {
    delimiter,
    preamble: all.slice(0, start).filter((record) => !isComment(record, width)),
    previous: all[start - 1],
    records: records.filter((record, i) => i === 0 || !isComment(record, records[0].cells.length)),
  };
}

/** Whether the delimiter makes columns, and does not just occur in a few cells of one column. */
function hasColumns({ preamble, records }: Layout): boolean {
  if (records.length === 0 || records[0].cells.length === 1) return false;
  const split = records.filter(({ cells }) => cells.length > 1).length;
  return preamble.length === 0 || (split > 1 && 2 * split > records.length);
}

/** The records as wide as the first, less the others. */
function regularity({ records }: Layout): number {
  const width = records[0].cells.length;
  return records.reduce((sum, { cells }) => sum + (cells.length === width ? 1 : -1), 0);
}

/** Refuses a first record that looks like data: taking it for names would lose a row. */
export function checkHeader({ preamble, previous, records }: Layout): void {
  const [{ cells, line }, ...rows] = records;
  const numerals = cells.filter(isNumeral);
  if (numerals.length === 0) return;
  if (preamble.length === 0) {
    const namesNumbers = (cell: string, column: number): boolean =>
      /\p{L}/u.test(cell) &&
      !NO_NUMBER.test(cell) &&
      !isNumeral(cell) &&
      2 * rows.filter((row) => isNumeral(row.cells[column] ?? "")).length > rows.length;
    const countsColumns =
      numerals.length > 1 &&
      numerals.length < cells.length &&
      numerals.every((cell, i) => Number(cell) === Number(numerals[0]) + i);
    if (countsColumns || cells.some(namesNumbers)) return;
  }
  const title = preamble.at(-1) ?? previous;
  throw new InputError(
    `Line ${line} should name the columns, but has numbers: ${listSome(cells.map(show))}. ` +
      `Pass { headerLine: ${line} } if these are the names, or { names: [...] } if there are none` +
      (title
        ? `, or { headerLine: ${title.line} } if they start with ${show(title.cells[0])}`
        : ""),
  );
}
