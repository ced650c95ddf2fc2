// Some of what `writeTable` writes looks like a spreadsheet's extras: a last row called "sd", say. It
// then puts quotes, which any reader of CSV drops, round the first name alone. Spreadsheets quote only
// what needs it, and R and pandas can quote all text; so this marks a table as nothing but its rows.
import { isNumeral, NO_NUMBER } from "./numerals";

const MARKED = /^"[^"\n,;\t|#]*"([,;\t\n])([^"\n,;\t]+)/;

/** Whether a table has the mark. */
export function isMarkedLiteral(text: string, delimiter: string): boolean {
  const [, after, next] = MARKED.exec(text) ?? [];
  // In a file of one column, it is the first cell that shows that not all text is quoted.
  return after === delimiter || (after === "\n" && !isNumeral(next) && !NO_NUMBER.test(next));
}

/** Adds the mark to a table whose first name has no quotes. */
export function markLiteral(text: string): string {
  return text.replace(/^[^"\n,;\t]*(?=[,;\t\n])/, (name) => `"${name}"`);
}
