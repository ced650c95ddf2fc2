// Says why there is no result, in terms of the page's controls and of a spreadsheet's rows.
import { InputError } from "ergodic";
import { TableError } from "ergodic/io";

/** A fault that the page itself has found. `fixes` are as in a TableError, or name `units` to take off. */
export class Problem extends Error {
  constructor(message, fixes = []) {
    super(message);
    this.fixes = fixes;
  }
}

/** By the code of an InputError. */
const STUDIES = {
  "no-pairs":
    "No sample has a reading by both methods, with a label in each column that you chose. " +
    "Check the columns, Item and Group.",
  "no-slope":
    "No line can be fitted. That takes three or more samples at different levels, which do not " +
    "lie exactly on a line, as they do if one column was worked out from the other. If you chose " +
    "a Group, each group needs several samples: a sample's own label belongs under Item.",
  "too-few-items":
    "The column under Item must name the sample that each row measures, and there must be three or " +
    "more samples. If it holds the number of a replicate or a run, choose another column, or None.",
  "only-between-groups":
    "The two methods go together between the groups, but not within them. If a group's rows are " +
    "repeated readings of one sample, choose that column under Item, and not under Group.",
};

const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };

/** What a button that applies a fix says. */
function labelOf(fix, source) {
  const row = (line) => `row ${source.rowOf(line)}`;
  if (fix.units)
    return `Read the numbers without ${fix.units.map((unit) => `"${unit}"`).join(" and ")}`;
  if (fix.encoding) return `Read it as ${fix.encoding === "utf-16" ? "UTF-16" : "Windows-1252"}`;
  if (fix.names) return fix.headerLine ? "The first column has no name" : "It has no names";
  if (fix.headerLine) return `The names are in ${row(fix.headerLine)}`;
  if (fix.lastLine) return `The data end with ${row(fix.lastLine)}`;
  if (fix.skipLines) return `Leave out ${row(fix.skipLines[0])}`;
  if (fix.missing) return `Take "${fix.missing[0]}" as missing`;
  if (fix.decimal) return `The decimal mark is a ${fix.decimal === "." ? "point" : "comma"}`;
  if (fix.delimiter) return `Cells are separated by ${DELIMITERS[fix.delimiter]}`;
  if (fix.ragged) return "Rows may lack their last cells";
  return `Rows that start with # are ${fix.comments ? "comments" : "data"}`;
}

function wordsOf(error, source) {
  if (error instanceof Problem) return error.message;
  if (error instanceof TableError) {
    return `${error.line ? `Row ${source.rowOf(error.line)}` : source.file.name} ${error.problem}.`;
  }
  if (error instanceof InputError)
    return STUDIES[error.code] ?? `No fit was made: ${error.message}.`;
  console.error(error);
  return "Something failed in the page, and not in your file. Reload the page, and try again.";
}

/** The words for an error, and the choices that would settle it. */
export function explain(error, source) {
  const fixes = error.fixes ?? [];
  const more = fixes.some((fix) => fix.encoding) ? " There are more choices under Encoding." : "";
  return {
    text: wordsOf(error, source) + more,
    choices: fixes.map((fix) => ({ label: labelOf(fix, source), fix })),
  };
}
