import { InputError, show } from "../../input/errors";

const MAX_LINES = 20_000_000;
const MAX_LINE_LENGTH = 25_000_000;

/** What a wrong decoder leaves behind, and what it says about the file. */
const WRONG_DECODINGS: readonly (readonly [RegExp, string])[] = [
  [
    /\0/,
    'a NUL character. Decode a UTF-16 file with new TextDecoder("utf-16"), and save a workbook ' +
      "as CSV first",
  ],
  [
    /\uFFFD/,
    "bytes that could not be decoded. Save the file as UTF-8, or decode it in its own encoding, " +
      'as with new TextDecoder("windows-1252")',
  ],
  [
    /ï»¿|Ã[\u0080-\u009f¡-¿]|Â[°±²³µ]|â[€\u0080]/,
    "UTF-8 that was decoded as Latin-1. Decode the file as UTF-8",
  ],
];

/** Checks a table's text, and returns it without a byte-order mark, every line ending in "\n". */
export function prepareText(input: unknown): string {
  if (typeof input !== "string") {
    throw new InputError(
      `text must be a string, but is ${show(input)}. For bytes, use new TextDecoder().decode(bytes)`,
    );
  }
  // A CRLF written through a Windows text stream becomes CR CR LF.
  let text = input.replace(/^\uFEFF+/, "").replace(/\r\r?\n|\r/g, "\n");
  if (!text.endsWith("\n")) text += "\n";
  for (const [pattern, cause] of WRONG_DECODINGS) {
    const at = text.search(pattern);
    if (at < 0) continue;
    const near = text.slice(Math.max(text.lastIndexOf("\n", at) + 1, at - 20), at + 10);
    throw new InputError(
      `Line ${countLines(text, 0, at) + 1}, near ${show(near.split("\n")[0])}, has ${cause}`,
    );
  }
  for (let line = 1, start = 0; start < text.length; line++) {
    const end = text.indexOf("\n", start);
    if (line > MAX_LINES) throw new InputError(`text has more than ${MAX_LINES} lines`);
    if (end - start > MAX_LINE_LENGTH) {
      throw new InputError(`Line ${line} has more than ${MAX_LINE_LENGTH} characters`);
    }
    start = end + 1;
  }
  return text;
}

/** The number of line ends in text[start, end). */
export function countLines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; count++) {
    at = text.indexOf("\n", at) + 1;
    if (at === 0 || at > end) break;
  }
  return count;
}

/** Empties the lines that are not kept, so that the others keep their numbers. */
export function keepLines(text: string, keep: (line: number) => boolean): string {
  let line = 0;
  return text.replace(/[^\n]*\n/g, (content) => (keep(++line) ? content : "\n"));
}
