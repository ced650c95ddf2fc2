import Papa from "papaparse";
import { countLines } from "./text";

/** One row of a file. A quoted cell may hold line ends, so a record may span several lines. */
export interface TextRecord {
  /** Without their quotes and the white space around them. */
  readonly cells: readonly string[];
  /** The line on which it starts, from 1. */
  readonly line: number;
  /** Whether its first cell was in quotes. */
  readonly isQuoted: boolean;
  /** Whether a quote was left open, so that `cells` cannot be trusted. */
  readonly strayQuote: boolean;
}

/** Visits each record that has anything in it. */
export function forEachRecord(
  text: string,
  delimiter: string,
  visit: (record: TextRecord) => void,
): void {
  let [line, start] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    // The fast mode would hold every line in memory at once.
    fastMode: false,
    step({ data, errors, meta }) {
      const lines = countLines(text, start, meta.cursor);
      const strayQuote =
        errors.length > 0 || (lines > 1 && data.some((cell) => joinsDittoMarks(cell, delimiter)));
      const cells = data.map(cleanCell);
      const isQuoted = text[start] === '"';
      // In a table of one column, "" tells a missing value from a blank line.
      const isQuotedBlank = cells.length === 1 && isQuoted;
      if (strayQuote || isQuotedBlank || cells.some(Boolean))
        visit({ cells, line, isQuoted, strayQuote });
      line += lines;
      start = meta.cursor;
    },
  });
}

/** Two cells that are each a lone quote make valid CSV: one cell that swallows the rows between. */
function joinsDittoMarks(cell: string, delimiter: string): boolean {
  const edges = [delimiter, "\n"];
  return (
    edges.includes(cell[0]) &&
    edges.includes(cell[cell.length - 1]) &&
    edges.every((edge) => cell.includes(edge))
  );
}

function cleanCell(raw: string): string {
  const cell = raw.trim();
  // The parser takes a quote that follows a space, as in `1, "a"`, for part of the text.
  const stillQuoted = raw[0] === " " && cell.length > 1 && cell[0] === '"' && cell.endsWith('"');
  return stillQuoted ? cell.slice(1, -1).replaceAll('""', '"').trim() : cell;
}
