import { InputError, show } from "../../input/errors";
import { type Bytes, isBytes, viewBytes } from "../bytes";

const MAX_LINES = 20_000_000;
const MAX_LINE_LENGTH = 25_000_000;
/** A little under the longest string that V8 allows. */
const MAX_BYTES = 500_000_000;

/** A table's text, without a byte-order mark, and with every line ending in "\n". */
export function prepareText(file: string | Bytes, decoder?: TextDecoder): string {
  if (typeof file === "string" && decoder) {
    throw new InputError("encoding is for bytes, but the file is text that is already decoded");
  }
  const decoded = typeof file === "string" ? file : decode(file, decoder);
  if (decoded.slice(0, 16).includes("\0")) {
    throw new InputError(
      "The file does not start as text does. A workbook, picture or archive is not a table: save " +
        'it as CSV. For "Unicode text", pass its bytes with { encoding: "utf-16" }',
    );
  }
  // A CRLF written through a Windows text stream becomes CR CR LF.
  let text = decoded.replace(/^\uFEFF+/, "").replace(/\r\r?\n|\r/g, "\n");
  if (!text.endsWith("\n")) text += "\n";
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

function decode(file: Bytes, decoder = new TextDecoder()): string {
  if (!isBytes(file)) throw new InputError(`The file must be text or bytes, but is ${show(file)}`);
  if (file.byteLength > MAX_BYTES) throw new InputError(`The file has over ${MAX_BYTES} bytes`);
  // Without `stream`, some versions of Node take windows-1252 for Latin-1.
  return decoder.decode(viewBytes("The file", file), { stream: true }) + decoder.decode();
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
