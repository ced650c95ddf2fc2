import { InputError, listSome, show } from "../../input/errors";
import type { Cells } from "./cells";

/** A table's column names, and where each column is in its rows. */
export class Columns {
  readonly names: string[] = [];
  /** A name for every position in a row, those of the columns that are left out included. */
  readonly labels: readonly string[];
  private readonly exact = new Map<string, number[]>();
  private readonly loose = new Map<string, number[]>();

  /** A column without a name is left out if it is empty too, and otherwise called "column3". */
  constructor(
    header: readonly string[],
    private readonly cells: Cells,
  ) {
    this.labels = header.map((name, column) => name.normalize() || `column${column + 1}`);
    const kept = header.map(Boolean);
    if (kept.includes(false)) {
      for (let row = 0; row < cells.rowCount; row++) {
        for (let column = 0; column < cells.rowLength(row); column++) {
          kept[column] ||= cells.get(row, column) !== "";
        }
      }
    }
    this.labels.forEach((name, column) => {
      if (!kept[column]) return;
      this.names.push(name);
      append(this.exact, name, column);
      append(this.loose, looseName(name), column);
    });
  }

  /** Each name with its position. */
  *entries(): Generator<[name: string, column: number]> {
    for (const [name, [column]] of this.exact) yield [name, column];
  }

  /** The position of the column with this name or, failing that, with this name in another style. */
  find(name: unknown): number {
    if (typeof name !== "string") {
      throw new InputError(`A column's name must be a string, but is ${show(name)}`);
    }
    const found = this.exact.get(name) ?? this.loose.get(looseName(name));
    if (found?.length === 1) return found[0];
    if (found) {
      throw new InputError(
        `${show(name)} could mean any of columns ${listSome(found.map((column) => column + 1))}. ` +
          `Rename them in the file, or pass { names: [...] } along with { headerLine }`,
      );
    }
    throw new InputError(
      `The table has no column ${show(name)}; its columns are ` +
        `${listSome(this.names.map(show), 20)}${this.advise(name)}`,
    );
  }

  private advise(name: string): string {
    const { cells } = this;
    for (let row = 0; row < Math.min(cells.rowCount, 20); row++) {
      if (!cells.row(row).map(looseName).includes(looseName(name))) continue;
      const line = cells.lines[row];
      return `. If the names are on line ${line}, pass { headerLine: ${line} }`;
    }
    if (this.names.join().includes("\uFFFD"))
      return ". Pass the file's bytes, with its { encoding }";
    return this.names.length === 1 ? ". If it should have more, pass { delimiter }" : "";
  }
}

/** "Participant ID" and "participant_id" have one loose name. */
function looseName(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "_");
}

function append(positions: Map<string, number[]>, name: string, column: number): void {
  if (!positions.get(name)?.push(column)) positions.set(name, [column]);
}
