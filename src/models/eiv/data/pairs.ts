import { readList, readNumbers } from "../../../input/arrays";
import { InputError, listSome, show } from "../../../input/errors";
import { Hasher } from "../../../random/hash";
import type { Warning } from "../../../run/types";
import type { EivData, GroupLabel } from "../types";

/** Each row's group. */
export interface Grouping {
  /** In order of first appearance. */
  labels: GroupLabel[];
  /** Each row's place in `labels`, or -1 for a row that is left out. */
  group: Int32Array;
}

/** The caller's rows, checked and copied, after any transform. */
export interface Pairs extends Grouping {
  x: Float64Array;
  y: Float64Array;
}

export function checkSameLength(name: string, length: number, other: string, rows: number): void {
  if (length !== rows) {
    throw new InputError(`${name} has ${length} values, but ${other} has ${rows}`);
  }
}

/** Numbers the groups of the `rows` rows of the argument `beside`. */
export function readGrouping(given: EivData["group"], beside: string, rows: number): Grouping {
  const group = new Int32Array(rows);
  if (given === undefined) return { labels: ["all"], group };
  const list = readList("group", given);
  checkSameLength("group", list.length, beside, rows);
  const places = new Map<GroupLabel, number>();
  for (let i = 0; i < rows; i++) {
    const label = list[i];
    if (i > 0 && label === list[i - 1]) group[i] = group[i - 1];
    else if (label == null || Number.isNaN(label)) group[i] = -1;
    else if (typeof label === "string" || Number.isFinite(label)) {
      if (!places.has(label)) places.set(label, places.size);
      group[i] = places.get(label)!;
    } else {
      throw new InputError(`group[${i}] must be text or a finite number, but is ${show(label)}`);
    }
  }
  return { labels: [...places.keys()], group };
}

/** A copy of measurements, with NaN where one is missing, that `transform` can be applied to. */
export function readMeasurements(
  name: string,
  given: EivData["x"],
  transform: "none" | "log",
): Float64Array {
  const values = readNumbers(name, given, { missing: true });
  const bad = transform === "log" ? values.findIndex((value) => value <= 0) : -1;
  if (bad < 0) return values;
  throw new InputError(
    `${name}[${bad}] must be above 0 for transform: "log", but is ${values[bad]}`,
  );
}

/** Checks the data, and marks incomplete rows. The fingerprint is of the values as given. */
export function readPairs(
  data: EivData,
  transform: "none" | "log",
  warn: (warning: Warning) => void,
): Pairs & { fingerprint: string } {
  const x = readMeasurements("x", data.x, transform);
  const y = readMeasurements("y", data.y, transform);
  checkSameLength("y", y.length, "x", x.length);
  if (x.length === 0) throw new InputError("x and y are empty");
  const { labels, group } = readGrouping(data.group, "x", x.length);
  const hasher = new Hasher().numbers(x).numbers(y).words(group).text(JSON.stringify(labels));

  const incomplete: number[] = [];
  for (let i = 0; i < x.length; i++) {
    if (group[i] < 0 || Number.isNaN(x[i]) || Number.isNaN(y[i])) {
      group[i] = -1;
      incomplete.push(i);
    } else if (transform === "log") {
      x[i] = Math.log(x[i]);
      y[i] = Math.log(y[i]);
    }
  }
  if (incomplete.length === x.length) {
    throw new InputError(`every one of the ${x.length} rows lacks its x, its y or its group`);
  }
  if (incomplete.length > 0) {
    warn({
      code: "rows-left-out",
      message:
        `Left out ${incomplete.length} of ${x.length} rows for a missing x, y or group ` +
        `(counting from 0: ${listSome(incomplete)}).`,
    });
  }
  return { x, y, labels, group, fingerprint: hasher.digest() };
}
