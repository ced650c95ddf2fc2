// The user's file, with their answers to the questions that reading it has raised.
import { readTable } from "ergodic/io";
import { isMeasurement, withoutUnits } from "./columns.js";
import { pause } from "./dom.js";
import { Problem } from "./problems.js";
import { spreadsheetRows } from "./rows.js";

const MAX_MEGABYTES = 100;
const KINDS = [
  [/\.(png|jpe?g|gif|bmp|tiff?|webp|heic|svg)$/i, "is a picture, not a table"],
  [/\.pdf$/i, "is a PDF, not a table"],
  [/\.(docx?|odt|rtf|pages|eml|msg)$/i, "is a letter or other document, not a table"],
  [/\.(xls[xmb]?|ods|numbers)$/i, "is a workbook, not a plain table"],
];
const SAVE_AS_CSV =
  "In a spreadsheet, save the sheet with the measurements as CSV, and choose that file.";

export class Source {
  encoding = "utf-8";
  /** What the user has answered, in words and as the options of `readTable`. */
  answers = [];
  options = { missing: [], skipLines: [] };
  /** Those that the user has said to take off the numbers. */
  units = [];
  /** Set by `read`, if it succeeds. */
  table;
  #rows = [];

  constructor(file) {
    this.file = file;
  }

  /** The row in which a spreadsheet shows a line of the file. */
  rowOf(line) {
    return this.#rows[line];
  }

  answer({ label, fix }) {
    if (fix.encoding) return void (this.encoding = fix.encoding);
    this.answers.push(label);
    if (fix.units) return void this.units.push(...fix.units);
    for (const [key, value] of Object.entries(fix)) {
      const adds = key === "missing" || key === "skipLines";
      this.options[key] = adds ? [...this.options[key], ...value] : value;
    }
  }

  async read(signal) {
    const { name, size } = this.file;
    this.table = undefined;
    const [, kind] = KINDS.find(([ending]) => ending.test(name)) ?? [];
    if (kind) throw new Problem(`${name} ${kind}. ${SAVE_AS_CSV}`);
    if (size > MAX_MEGABYTES * 1e6) {
      throw new Problem(`${name} is larger than the ${MAX_MEGABYTES} MB that this page reads.`);
    }
    const text = await readText(this.file, this.encoding);
    signal.throwIfAborted();
    if (!isTable(text)) {
      throw new Problem(
        `${name} is not a table of measurements: it has no columns of numbers with commas, ` +
          `semicolons or tabs between them. Is it a letter, a picture, a PDF or a workbook? ${SAVE_AS_CSV}`,
      );
    }
    this.#rows = spreadsheetRows(text);
    await pause(signal);
    this.table = readTable(withoutUnits(text, this.units), this.options);
    await pause(signal);
  }

  /** Refuses names with bytes that the encoding has no letters for, as they would label the figures. */
  checkNames(names) {
    const name = names.find((name) => name.includes("\uFFFD"));
    if (!name) return;
    throw new Problem(`The column "${name}" has letters that could not be read.`, [
      { encoding: "windows-1252" },
    ]);
  }
}

/** Unlike `file.text()`, a FileReader takes an encoding, and heeds the mark that starts UTF-16. */
function readText(file, encoding) {
  const changed = `${file.name} has changed or moved since you chose it. Choose it again.`;
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Problem(changed));
    reader.readAsText(file, encoding);
  });
}

/** Whether many lines have several cells, and a number among them. */
function isTable(text) {
  const lines = text.slice(0, 1e5).split(/[\r\n]+/);
  const rows = lines
    .map((line) => line.split(/[,;\t|]/))
    .filter((cells) => cells.length > 1 && cells.some(isMeasurement));
  return rows.length > Math.max(1, lines.length / 10) && !text.includes("\0");
}
