import { checkArity } from "../../input/arity";
import { InputError, listSome, show } from "../../input/errors";
import { readOptions } from "../../input/options";
import type { Bytes } from "../bytes";
import { Cells } from "./cells";
import { Columns } from "./columns";
import { ambiguousComment, commentTest } from "./comments";
import { checkNoSummaries, checkNoUnits } from "./foreign-rows";
import { checkHeader, findLayout } from "./layout";
import { missingCells, READ_TABLE_OPTIONS, type ReadTableOptions } from "./options";
import { forEachRecord, type TextRecord } from "./records";
import { createTable, type Table } from "./table";
import { keepLines, prepareText } from "./text";
import { CellReader } from "./cell-reader";

const MAX_COLUMNS = 1_000_000;

/**
 * Reads CSV or TSV, as text or bytes, as spreadsheets, R, pandas and people save it. Where a file could mean two
 * things, an `InputError` names the line, the value and the option that settles it.
 * @example
 * const table = readTable("id\tage\n007\t31.5\n008\tn/a\n");
 * table.text("id"); // ["007", "008"]
 * table.numbers("age"); // Float64Array [31.5, NaN]
 */
export function readTable(file: string | Bytes, options: ReadTableOptions = {}): Table {
  checkArity("readTable", arguments, 2);
  const settings = readOptions("options", options, READ_TABLE_OPTIONS);
  const { comments, delimiter, decimal, headerLine, names, skipLines, lastLine, ragged } = settings;
  const missing = missingCells(settings);
  let content = prepareText(file, settings.encoding);
  if (headerLine || lastLine || skipLines.size > 0) {
    const [first, last] = [headerLine ?? 1, lastLine ?? Infinity];
    content = keepLines(content, (line) => line >= first && line <= last && !skipLines.has(line));
  }

  const isComment = commentTest(comments, missing);
  const above = headerLine ? "nothing" : names ? "comments" : "titles and comments";
  const layout = findLayout(content, delimiter, above, isComment);
  const top = layout.records.at(0);
  if (headerLine && top?.line !== headerLine) {
    throw new InputError(`headerLine is ${headerLine}, but that line is empty or left out`);
  }
  if (!top) throw new InputError("text has no table in it: it is empty, or only comments");
  if (!headerLine && !names) checkHeader(layout);
  const header = names ?? top.cells;
  if (header.length > MAX_COLUMNS) {
    throw new InputError(`The table has ${header.length} columns; the limit is ${MAX_COLUMNS}`);
  }

  const cells = new Cells();
  const firstLine = names && !headerLine ? top.line : top.line + 1;
  const fitRow = rowFitter(header, layout.delimiter, ragged);
  const isDoubtful = ({ cells: [first], isQuoted }: TextRecord): boolean =>
    comments === undefined && first[0] === "#" && !isQuoted && !missing.has(first);
  if (!headerLine && !names && header[0] !== "#" && isDoubtful(top)) throw ambiguousComment(top);
  // A mark that every row has is part of their ids, since a table is not all comments.
  let marked: TextRecord | undefined;
  let markedRows = 0;
  forEachRecord(content, layout.delimiter, (record) => {
    if (record.strayQuote) throw strayQuoteError(record);
    if (record.line < firstLine) return;
    const { length } = record.cells;
    if (isComment(record, ragged && length > 1 ? length : header.length)) return;
    if (isDoubtful(record) && markedRows++ === 0) marked = record;
    cells.addRow(fitRow(record), record.line);
  });
  if (marked && markedRows < Math.max(2, cells.rowCount)) throw ambiguousComment(marked);
  if (cells.rowCount === 0) checkEmpty(file, content, comments);
  checkNoUnits(cells, missing);
  if (!lastLine) checkNoSummaries(cells, header[0]);

  const columns = new Columns(header, cells);
  const spelling = { delimiter: layout.delimiter, decimal, missing };
  const rows = new Uint32Array(cells.rowCount).map((_, row) => row);
  return createTable(columns, new CellReader(cells, columns.labels, spelling), rows);
}

/** Refuses a table with no rows if it is a path, or if its rows were taken for comments. */
function checkEmpty(file: string | Bytes, content: string, comments?: boolean): void {
  if (typeof file === "string" && /^[^\r\n]*$|^.*\.(csv|tsv|txt)\s*$/i.test(file)) {
    throw new InputError(
      `The text ${show(file)} has no rows. If it is a path, pass the file's content instead`,
    );
  }
  if (comments === undefined && /\n#.*\n+$/.test(content)) {
    throw new InputError(
      'Every line under the header starts with "#": pass { comments: false } if they are rows',
    );
  }
}

/**
 * Returns a function that checks each row's length and drops the empty cells past the header's end.
 * Only a file whose rows all have those is safe: in a single row, they may have been pushed there
 * by a delimiter inside a value.
 */
function rowFitter(
  header: readonly string[],
  delimiter: string,
  ragged: boolean,
): (record: TextRecord) => readonly string[] {
  const named = header.findLastIndex(Boolean) + 1;
  let first: { line: number; length: number } | undefined;
  return ({ cells, line }) => {
    first ??= { line, length: cells.length };
    if (cells.length <= header.length && (ragged || cells.length >= named)) return cells;
    const overflows = cells.findLastIndex(Boolean) >= header.length;
    const isPadded = cells.length > header.length && (ragged || cells.length === first.length);
    if (isPadded && !overflows) return cells.slice(0, header.length);
    const fix = overflows
      ? `Put quotes around a value that has ${show(delimiter)} in it, or pass { delimiter } if ` +
        `that is not what separates cells, or name every column with { headerLine, names }`
      : `Pass { ragged: true } if only empty cells at its end differ`;
    const asHeader = line === first.line ? `; if it has the names, { headerLine: ${line} }` : "";
    throw new InputError(
      `Line ${line} has ${cells.length} cell${cells.length === 1 ? "" : "s"} ` +
        `(${listSome(cells.map(show))}), but the header has ${header.length}. ${fix}. ` +
        `If the line is not data, pass { skipLines: [${line}] }${asHeader}`,
    );
  };
}

function strayQuoteError({ cells, line }: TextRecord): InputError {
  const cell = cells.find((text) => /["\n]/.test(text)) ?? cells.at(-1);
  return new InputError(
    `Line ${line} has a quote that is not closed at the end of its cell, before ${show(cell)}. ` +
      `Remove it, or put the whole cell in quotes and double those inside it, or pass ` +
      `{ skipLines: [${line}] } if the line is not data`,
  );
}
