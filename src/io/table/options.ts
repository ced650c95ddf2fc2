import { readList, type Vector } from "../../input/arrays";
import { checkBoolean, checkChoice, checkInteger, checkKeys } from "../../input/check";
import { InputError, show } from "../../input/errors";

const MISSING = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"];

/** Settles what a file leaves ambiguous. Lines count from 1, as in an editor. */
export interface ReadTableOptions {
  /** The character between cells. By default a comma, semicolon, tab or bar is found. */
  delimiter?: string;
  /** The decimal mark. The other of the two may then set thousands apart. */
  decimal?: "." | ",";
  /** Cells that are missing values, such as "-999", besides empty ones, NA, n/a and the like. */
  missing?: Vector<string>;
  /** Cells that are labels although they usually mean a missing value, such as "NA". */
  notMissing?: Vector<string>;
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

interface Settings extends Omit<ReadTableOptions, "missing" | "names" | "skipLines"> {
  missing: Set<string>;
  names: string[] | undefined;
  skipLines: Set<number>;
  ragged: boolean;
}

/** Checks the options and fills in their defaults. */
export function readOptions(options: ReadTableOptions): Settings {
  checkKeys("options", options, [
    "delimiter",
    "decimal",
    "missing",
    "notMissing",
    "headerLine",
    "names",
    "skipLines",
    "lastLine",
    "ragged",
  ]);
  const {
    delimiter,
    decimal,
    missing = [],
    notMissing = [],
    names,
    skipLines = [],
    ragged = false,
  } = options;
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
  const labels = readStrings("notMissing", notMissing);
  const usual = MISSING.filter((cell) => !labels.includes(cell));
  return {
    ...options,
    missing: new Set(["", ...usual, ...readStrings("missing", missing)]),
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
