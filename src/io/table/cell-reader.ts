import { InputError, show } from "../../input/errors";
import type { Cells } from "./cells";
import {
  ambiguousMark,
  type DecimalMark,
  isNumeral,
  NO_NUMBER,
  parseNumeral,
  provenMark,
} from "./numerals";

/** A result beyond what an assay can measure. */
const CENSORED = /^[<>≤≥]|^(below|above) |^(b[dlq]l|blo?[dq]|[lu]?lo[dq]|n\.?d\.?|not detected)$/i;

/** How a file spells its values. */
export interface Spelling {
  readonly delimiter: string;
  readonly decimal: DecimalMark | undefined;
  readonly missing: ReadonlySet<string>;
}

/** Reads cells as text or numbers. The whole file decides a decimal mark, whatever rows are read. */
export class CellReader {
  private readonly columnMarks = new Map<number, DecimalMark | undefined>();
  private readonly numericColumns = new Map<number, boolean>();
  private tableMarks: Set<DecimalMark | "doubt" | undefined> | undefined;

  constructor(
    private readonly cells: Cells,
    private readonly names: readonly string[],
    private readonly spelling: Spelling,
  ) {}

  /** Composed (NFC), so that an accented label is one label whichever system saved it. */
  unchecked(row: number, column: number): string | null {
    const cell = this.cells.get(row, column);
    return this.spelling.missing.has(cell) ? null : cell.normalize();
  }

  text(row: number, column: number): string | null {
    const text = this.unchecked(row, column);
    if (text?.includes("\uFFFD")) throw this.refusal(row, column);
    return text;
  }

  number(row: number, column: number): number {
    const cell = this.cells.get(row, column);
    const { decimal, missing } = this.spelling;
    if (missing.has(cell)) return NaN;
    const mark = decimal ?? (/[.,]/.test(cell) ? this.columnMark(column) : ".");
    const value = mark ? parseNumeral(cell, mark) : NaN;
    const inDoubt = !decimal && (ambiguousMark(cell) ?? mark) !== mark;
    if (Number.isNaN(value) ? NO_NUMBER.test(cell) : !inDoubt) return value;
    throw this.refusal(row, column, mark);
  }

  /**
   * The text as written. A number that `Number` would misread, such as 1.234,5, is spelled for it
   * in a semicolon file or under `decimal`. Elsewhere it is refused, as "1,3" could be a list.
   */
  plainText(row: number, column: number): string | null {
    const text = this.text(row, column);
    if (text === null || !isNumeral(text) || !this.isNumeric(column)) return text;
    const { decimal, delimiter } = this.spelling;
    if (!decimal && delimiter !== ";" && Number.isNaN(Number(text))) {
      throw new InputError(
        `${this.describe(row, column)}, which Number() cannot read in a filter. Pass ` +
          `{ decimal: "," } if commas are decimal marks, and otherwise { decimal: "." }`,
      );
    }
    const value = decimal ? parseNumeral(text, decimal) : this.number(row, column);
    return Number.isNaN(value) || value === Number(text) ? text : String(value);
  }

  private isNumeric(column: number): boolean {
    if (!this.numericColumns.has(column)) {
      // By majority: the rows that a filter is there to drop may hold anything.
      let lead = 0;
      for (let row = 0; row < this.cells.rowCount; row++) {
        const cell = this.cells.get(row, column);
        if (!this.spelling.missing.has(cell)) lead += isNumeral(cell) ? 1 : -1;
      }
      this.numericColumns.set(column, lead > 0);
    }
    return this.numericColumns.get(column) === true;
  }

  private columnMark(column: number): DecimalMark | undefined {
    if (!this.columnMarks.has(column)) this.columnMarks.set(column, this.findMark(column));
    return this.columnMarks.get(column);
  }

  /** The column's own cells decide, then the other columns, then the custom for the delimiter. */
  private findMark(column: number): DecimalMark | undefined {
    let [hasHundreds, hasCommas] = [false, false];
    for (let row = 0; row < this.cells.rowCount; row++) {
      const cell = this.cells.get(row, column);
      if (this.spelling.missing.has(cell)) continue;
      const mark = provenMark(cell);
      if (mark) return mark;
      hasHundreds ||= /^-?\d{3}$/.test(cell);
      hasCommas ||= cell.includes(",");
    }
    const { delimiter } = this.spelling;
    // Beside 980, 1,250 is likely to be 1250. So is 1.250 in the places that semicolons come from.
    if (hasHundreds && (hasCommas || delimiter === ";")) return undefined;
    const marks = (this.tableMarks ??= this.findTableMarks());
    if (marks.has(",")) return marks.has(".") ? undefined : ",";
    if (marks.has("doubt")) return undefined;
    if (marks.has(".") || delimiter === ",") return ".";
    return delimiter === ";" || hasHundreds ? undefined : ".";
  }

  private findTableMarks(): Set<DecimalMark | "doubt" | undefined> {
    const marks = new Set<DecimalMark | "doubt" | undefined>();
    // Outside a semicolon file, "1,3" could be a list as well as a decimal.
    const isList = (cell: string): boolean =>
      this.spelling.delimiter !== ";" && /^[1-9]\d*,\d+$/.test(cell);
    for (let row = 0; row < this.cells.rowCount; row++) {
      for (const cell of this.cells.row(row))
        marks.add(isList(cell) && provenMark(cell) ? "doubt" : provenMark(cell));
    }
    return marks;
  }

  private describe(row: number, column: number): string {
    const cell = show(this.cells.get(row, column));
    return `Line ${this.cells.lines[row]} has ${cell} in column ${show(this.names[column])}`;
  }

  private refusal(row: number, column: number, mark?: DecimalMark): InputError {
    const cell = this.cells.get(row, column);
    const line = this.cells.lines[row];
    const found = this.describe(row, column);
    // A decoder puts this for bytes that it cannot read, so two labels could have become one.
    if (cell.includes("\uFFFD")) {
      return new InputError(
        `${found}, which was not decoded rightly. Pass the file's bytes with their encoding, ` +
          `such as { encoding: "windows-1252" }`,
      );
    }
    if (CENSORED.test(cell)) {
      return new InputError(
        `${found}, which is a censored value: a limit, and not a measurement. It must not be ` +
          `dropped or marked missing, since that biases a fit. Enter the measured value, or read ` +
          `the column with text() and model the limit`,
      );
    }
    if (ambiguousMark(cell)) {
      return new InputError(
        `${found}. Pass { decimal: "." } if that is ${parseNumeral(cell, ".")}, ` +
          `or { decimal: "," } if it is ${parseNumeral(cell, ",")}`,
      );
    }
    if (isNumeral(cell)) {
      return new InputError(
        `${found}, whose decimal mark is otherwise ${show(mark)}. Use one mark in the column`,
      );
    }
    return new InputError(
      `${found}, which is not a number. Correct it, or pass { missing: [${show(cell)}] } ` +
        `if it marks a missing value, or { skipLines: [${line}] } if the line is not data`,
    );
  }
}
