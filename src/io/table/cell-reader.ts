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
  private tableMarks: Set<DecimalMark | undefined> | undefined;

  constructor(
    private readonly cells: Cells,
    private readonly names: readonly string[],
    private readonly spelling: Spelling,
  ) {}

  /** Composed (NFC), so that an accented label is one label whichever system saved it. */
  text(row: number, column: number): string | null {
    const cell = this.cells.get(row, column);
    return this.spelling.missing.has(cell) ? null : cell.normalize();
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

  /** The text, but with a number such as 1.234,5 spelled so that `Number` reads it rightly. */
  plainText(row: number, column: number): string | null {
    const text = this.text(row, column);
    if (text === null || !this.isNumeric(column) || !isNumeral(text)) return text;
    const value = this.number(row, column);
    return value === Number(text) ? text : String(value);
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
    let hasHundreds = false;
    for (let row = 0; row < this.cells.rowCount; row++) {
      const cell = this.cells.get(row, column);
      const mark = this.spelling.missing.has(cell) ? undefined : provenMark(cell);
      if (mark) return mark;
      hasHundreds ||= /^-?\d{3}$/.test(cell);
    }
    const { delimiter } = this.spelling;
    const marks = (this.tableMarks ??= this.findTableMarks());
    if (marks.has(",")) return marks.has(".") ? undefined : ",";
    if (marks.has(".") || delimiter === ",") return ".";
    // Semicolons come from places that write 1.234 for 1234, and so does a column of 980 and 1.234.
    return delimiter === ";" || hasHundreds ? undefined : ".";
  }

  private findTableMarks(): Set<DecimalMark | undefined> {
    const marks = new Set<DecimalMark | undefined>();
    for (let row = 0; row < this.cells.rowCount; row++) {
      for (let column = 0; column < this.cells.rowLength(row); column++) {
        marks.add(provenMark(this.cells.get(row, column)));
      }
    }
    return marks;
  }

  private refusal(row: number, column: number, mark: DecimalMark | undefined): InputError {
    const cell = this.cells.get(row, column);
    const line = this.cells.lines[row];
    const found = `Line ${line} has ${show(cell)} in column ${show(this.names[column])}`;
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
