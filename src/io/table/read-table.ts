import { readList, type Vector } from "../../input/arrays";
import { checkBoolean, checkChoice, checkInteger, checkKeys } from "../../input/check";
import { InputError, listSome, show } from "../../input/errors";
import { Cells } from "./cells";
import { Columns } from "./columns";
import { checkHeader, findLayout } from "./layout";
import { forEachRecord, isComment, type TextRecord } from "./records";
import { createTable, type Table } from "./table";
import { keepLines, prepareText } from "./text";
import { checkNoTotals } from "./totals";
import { Values } from "./values";

const MAX_COLUMNS = 1_000_000;
const MISSING = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"];

/** Settles what a file leaves ambiguous. Lines count from 1, as in an editor. */
export interface ReadTableOptions {
  /** The character between cells. By default a comma, semicolon, tab or bar is found. */
  delimiter?: string;
  /** The decimal mark. The other of the two may then set thousands apart. */
  decimal?: "." | ",";
  /** The cells that are missing values, in place of NA, n/a and the like. Empty ones always are. */
  missing?: Vector<string>;
  /** The line that names the columns. Everything above it is left out. */
  headerLine?: number;
  /** Names for a file that has none or, with `headerLine`, in place of its own. */
  names?: Vector<string>;
  /** Lines to leave out, such as a row of units. */
  skipLines?: Vector<number>;
  /** The last line of data. Everything below it is left out. */
  lastLine?: number;
  /** Whether rows may leave out, or add, empty cells at their end. */
  ragged?: boolean;
}

/**
 * Reads CSV or TSV text as spreadsheets, R, pandas and people save it. Where a file could mean two
 * things, an `InputError` names the line, the value and the option that settles it.
 * @example
 * const table = readTable("id\tage\n007\t31.5\n008\tn/a\n");
 * table.text("id"); // ["007", "008"]
 * table.numbers("age"); // Float64Array [31.5, NaN]
 */
export function readTable(text: string, options: ReadTableOptions = {}): Table {
  const { delimiter, decimal, missing, headerLine, names, skipLines, lastLine, ragged } =
    readOptions(options);
  let content = prepareText(text);
  if (headerLine || lastLine || skipLines.size > 0) {
    const [first, last] = [headerLine ?? 1, lastLine ?? Infinity];
    content = keepLines(content, (line) => line >= first && line <= last && !skipLines.has(line));
  }

  const isHeaderGiven = headerLine !== undefined || names !== undefined;
  const layout = findLayout(content, delimiter, isHeaderGiven);
  const top = layout.records.at(0);
  if (headerLine && top?.line !== headerLine) {
    throw new InputError(`headerLine is ${headerLine}, but that line is empty or left out`);
  }
  if (!top) throw new InputError("text has no table in it: it is empty, or only comments");
  if (!isHeaderGiven) checkHeader(layout);
  const header = names ?? top.cells;
  if (header.length > MAX_COLUMNS) {
    throw new InputError(`The table has ${header.length} columns; the limit is ${MAX_COLUMNS}`);
  }

  const cells = new Cells();
  const firstLine = names && !headerLine ? top.line : top.line + 1;
  const fitRow = rowFitter(header, layout.delimiter, ragged);
  forEachRecord(content, layout.delimiter, (record) => {
    if (record.strayQuote) throw strayQuoteError(record);
    if (record.line < firstLine || isComment(record, header.length)) return;
    cells.addRow(fitRow(record), record.line);
  });
  if (!lastLine) checkNoTotals(cells);

  const columns = new Columns(header, cells);
  const spelling = { delimiter: layout.delimiter, decimal, missing };
  const rows = new Uint32Array(cells.rowCount).map((_, row) => row);
  return createTable(columns, new Values(cells, columns.labels, spelling), rows);
}

interface Settings extends Omit<ReadTableOptions, "missing" | "names" | "skipLines"> {
  missing: Set<string>;
  names: string[] | undefined;
  skipLines: Set<number>;
  ragged: boolean;
}

function readOptions(options: ReadTableOptions): Settings {
  checkKeys("options", options, [
    "delimiter",
    "decimal",
    "missing",
    "headerLine",
    "names",
    "skipLines",
    "lastLine",
    "ragged",
  ]);
  const { delimiter, decimal, missing = MISSING, names, skipLines = [], ragged = false } = options;
  const isCharacter = typeof delimiter === "string" && /^[^"\r\n\uFEFF]$/.test(delimiter);
  if (delimiter !== undefined && !isCharacter) {
    throw new InputError(
      `delimiter must be one character, and no quote or line end, but is ${show(delimiter)}`,
    );
  }
  if (decimal !== undefined) checkChoice("decimal", decimal, [".", ","]);
  for (const key of ["headerLine", "lastLine"] as const) {
    if (options[key] !== undefined) checkInteger(key, options[key], { min: 1 });
  }
  return {
    ...options,
    missing: new Set(["", ...readStrings("missing", missing)]),
    names: names === undefined ? undefined : readStrings("names", names),
    skipLines: new Set(
      Array.from(readList("skipLines", skipLines), (line, i) =>
        checkInteger(`skipLines[${i}]`, line, { min: 1 }),
      ),
    ),
    ragged: checkBoolean("ragged", ragged),
  };
}

function readStrings(name: string, list: Vector<string>): string[] {
  return Array.from(readList(name, list), (item, i) => {
    if (typeof item === "string") return item;
    throw new InputError(`${name}[${i}] must be a string, but is ${show(item)}`);
  });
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
  let usualLength: number | undefined;
  return ({ cells, line }) => {
    usualLength ??= cells.length;
    if (cells.length <= header.length && (ragged || cells.length >= named)) return cells;
    const overflows = cells.findLastIndex(Boolean) >= header.length;
    const isPadded = cells.length > header.length && (ragged || cells.length === usualLength);
    if (isPadded && !overflows) return cells.slice(0, header.length);
    const fix = overflows
      ? `Put quotes around a value that has ${show(delimiter)} in it, or pass { delimiter } if ` +
        `that is not what separates cells, or name every column with { headerLine, names }`
      : `Pass { ragged: true } if only empty cells at its end differ`;
    throw new InputError(
      `Line ${line} has ${cells.length} cell${cells.length === 1 ? "" : "s"} ` +
        `(${listSome(cells.slice(0, 6).map(show), 6)}${cells.length > 6 ? ", ..." : ""}), but the ` +
        `header has ${header.length}. ${fix}. If the line is not data, pass { skipLines: [${line}] }`,
    );
  };
}

function strayQuoteError({ cells, line }: TextRecord): InputError {
  const cell = cells.find((text) => /["\n]/.test(text)) ?? cells.at(-1);
  return new InputError(
    `Line ${line} has a quote that is not closed at the end of its cell, before ${show(cell)}. ` +
      `Remove it, or put the whole cell in quotes and double those inside it`,
  );
}
