// Saves a result with all that is needed to trace it and to repeat it.
import { writeTable } from "ergodic/io";
import { version } from "ergodic/package.json";
import { make } from "./dom.js";

/** Pairs of a heading and its text. */
export function recordOf({ record, warnings }) {
  const told = warnings.map((text) => ["Warning", text]);
  return [
    ...record,
    ["Program", `ergodic ${version}`],
    ...(told.length > 0 ? told : [["Warnings", "none"]]),
  ];
}

/** `writeTable` sees to it that a spreadsheet runs no name as a formula. */
export function saveTable(result, delimiter) {
  const rows = result.rows.map(({ cells, note, decimals = 0 }) => {
    const round = (value) => (typeof value === "number" ? Number(value.toFixed(decimals)) : value);
    const rounded = Object.entries(cells).map(([name, value]) => [name, round(value)]);
    return { ...Object.fromEntries(rounded), Note: note };
  });
  const [first] = Object.keys(rows[0]);
  const notes = [["About", result.text], ...recordOf(result)];
  rows.push(...notes.map(([heading, Note]) => ({ [first]: heading, Note })));
  // The byte-order mark tells Excel that this is UTF-8.
  download(`${result.name}-results.csv`, `\uFEFF${writeTable(rows, { delimiter })}`, "text/csv");
}

export async function saveFigure(result, { name, text, draw }) {
  const brief = (line) =>
    line.replace(
      /(rows (?:\d+(?: to \d+)?, ){100})[\d, to]+ and \d+(?: to \d+)?/,
      "$1and more, which the saved table lists",
    );
  const caption = [text, ...recordOf(result).map((entry) => brief(entry.join(": ")))].join("\n");
  download(`${result.name}-${name}.svg`, await draw({ caption }), "image/svg+xml");
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
