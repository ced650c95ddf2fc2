import { InputError, show } from "../../input/errors";
import type { TextRecord } from "./records";

/** Whether a record is a comment, and not a row of a table that is `width` cells wide. */
export type CommentTest = (record: TextRecord, width: number) => boolean;

/** With no word from the caller, only what can hardly be a row is a comment. */
export function commentTest(comments: boolean | undefined, missing: Set<string>): CommentTest {
  return ({ cells, isQuoted }, width) => {
    const [first] = cells;
    if (comments === false || first[0] !== "#" || missing.has(first)) return false;
    const isAlone = cells.findLastIndex(Boolean) === 0;
    // A spreadsheet saves a comment with a comma in quotes, and pads it with empty cells.
    if (isQuoted) return isAlone && width !== 1 && /^#+\s/.test(first);
    if (comments || /^#+\s/.test(first) || (isAlone && /^#+$/.test(first))) return true;
    // Words, and not an id in a row of the wrong length.
    return cells.length !== width && /^#\D/.test(first) && (isAlone || /\s/.test(first));
  };
}

/** For a line that starts with "#", as a comment does, but could be the header or a row. */
export function ambiguousComment({ cells, line }: TextRecord): InputError {
  return new InputError(
    `Line ${line} starts with ${show(cells[0])}. Pass { comments: true } if such lines are ` +
      `comments, or { comments: false } if they are part of the table`,
  );
}
