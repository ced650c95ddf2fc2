// What a table's columns hold: measurements, perhaps with units, or text, or the samples' numbers.
import { Problem } from "./problems.js";

/** A number, in either convention, and then any unit. `readTable` decides what the number is. */
const MEASUREMENT =
  /^"?\s*([-+−]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?)\s*([%‰°\p{L}][^\s"]{0,15}(?: [^\s"]{1,9})?)?\s*"?$/iu;
const ID_NAME =
  /(^|[^a-z])(id|no|nr|num|number|index|row|code|barcode)([^a-z]|$)|^(sample|patient|subject|specimen|item|case|#)$/i;
/** The first rows show what a column holds. */
const ROWS = 1000;

export const isMeasurement = (cell) => MEASUREMENT.test(cell);

/** The first cells of a column, each as `{ cell, value, unit }`. */
function readCells(table, name) {
  return table
    .text(name)
    .slice(0, ROWS)
    .map((cell) => {
      const [, number, unit] = MEASUREMENT.exec(cell ?? "") ?? [];
      return { cell, value: parseFloat(number?.replace(",", ".").replace("−", "-")), unit };
    });
}

const isNumeric = (cells) =>
  2 * cells.filter(({ value }) => !Number.isNaN(value)).length >
  cells.filter(({ cell }) => cell).length;

/** The two methods' columns, if no others could be meant. A wrong guess would be worse than none. */
export function guessMethods(table) {
  const columns = table.names.flatMap((name) => {
    try {
      const cells = readCells(table, name);
      const isId = ID_NAME.test(name.replace(/(?<=[a-z])(?=ID|Id|No)/g, " "));
      return isNumeric(cells) && !isId ? { name, values: cells.map(({ value }) => value) } : [];
    } catch {
      // A column that cannot be read is refused if it is chosen.
      return [];
    }
  });
  const isCounter = ({ values }) =>
    values.every((value, row) => Number.isInteger(value) && !(value <= values[row - 1]));
  const areMethods = columns.length === 2 && !columns.some(isCounter) && goTogether(...columns);
  return areMethods ? columns.map(({ name }) => name) : undefined;
}

/** Whether two columns rise together in three of four couples of rows. */
function goTogether({ values: x }, { values: y }) {
  const signs = x.flatMap((_, i) =>
    [1, 7, x.length >> 1]
      .map((gap) => Math.sign((x[i] - x[i - gap]) * (y[i] - y[i - gap])))
      .filter(Boolean),
  );
  return signs.reduce((sum, sign) => sum + sign, 0) > signs.length / 2;
}

/** Refuses, as a whole, a column of text, or one with a unit in most of its cells. */
export function checkMeasurements(table, names) {
  const units = names.flatMap((name) => {
    const cells = readCells(table, name).filter(({ cell }) => cell);
    if (cells.length > 0 && !isNumeric(cells)) {
      const { cell } = cells.find(({ value }) => Number.isNaN(value));
      throw new Problem(
        `The column "${name}" holds text, such as "${cell}", and not measurements. Choose a column of numbers.`,
      );
    }
    const own = cells.flatMap(({ unit }) => unit ?? []);
    if (2 * own.length <= cells.length) return [];
    const other = own.find((unit) => unit !== own[0]);
    if (!other) return { name, unit: own[0] };
    throw new Problem(
      `The column "${name}" mixes units, such as "${own[0]}" and "${other}". Convert it to one unit.`,
    );
  });
  if (units.length === 0) return;
  const found = units.map(({ name, unit }) => `"${unit}" in the column "${name}"`).join(", and ");
  throw new Problem(`The numbers are followed by ${found}.`, [
    { units: [...new Set(units.map(({ unit }) => unit))] },
  ]);
}

/** A file's text, less some units wherever they end a cell's number. */
export function withoutUnits(text, units) {
  return units.reduce((left, unit) => {
    const literal = unit.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return left.replace(
      new RegExp(`(?<=\\d)[ \\u00a0\\u202f]*${literal}(?= *(?:[",;\\t|]|$))`, "gm"),
      "",
    );
  }, text);
}

/** Two names for a figure's axes. Long ones lose the words that they share at either end. */
export function shortNames(first, second) {
  if (Math.max(first.length, second.length) <= 18) return [first, second];
  const [a, b] = [first, second].map((name) => name.split(/(?<=[\s_/-])/));
  let [start, end] = [0, 0];
  const room = Math.min(a.length, b.length) - 1;
  while (start < room && a[start] === b[start]) start++;
  while (start + end < room && a.at(-1 - end) === b.at(-1 - end)) end++;
  return [a, b].map(
    (words) =>
      `${start > 0 ? "…" : ""}${words
        .slice(start, words.length - end)
        .join("")
        .trim()}${end > 0 ? "…" : ""}`,
  );
}
