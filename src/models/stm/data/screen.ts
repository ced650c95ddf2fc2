// Finds the scans and the zeros that hold no data, before anything is fitted or tested.

import { InputError, listSome, show } from "../../../input/errors";
import type { Run } from "../../../run/run";
import type { Warning } from "../../../run/types";
import { type Design, withoutRows } from "../design/design";
import { groupsOf } from "../design/groups";
import type { ImageQuality } from "../types";
import { imageDistances } from "./distance";
import type { MaskedImage } from "./grid-values";
import { blankZeros, type ZeroReading } from "./zeros";

/** Images are named from this distance on. */
const UNUSUAL = 3;
/** The most levels of a factor whose counts of zeros are worth reading. */
const MAX_LEVELS_SHOWN = 8;

export interface Screened {
  /** Of the images that are used. */
  design: Design;
  quality: ImageQuality[];
  counts: Float64Array;
  /** Whether any image or any zero was left out. */
  isChanged: boolean;
}

interface ScreeningInput {
  /** Every image, by row. Their zeros are blanked in place. */
  all: MaskedImage[];
  ids?: (string | number)[];
  design: Design;
  zeros: ZeroReading;
  maxDistance: number;
}

export async function screenImages(
  input: ScreeningInput,
  { warn, breathe }: Pick<Run<unknown>, "warn" | "breathe">,
): Promise<Screened> {
  const { all, ids, zeros } = input;
  const nameOf = (row: number): string => (ids ? `id ${show(ids[row])}` : `images[${row}]`);
  const { distances, wild } = await findWild(input, breathe);
  const kept = input.design.rows.filter((row) => !wild.has(row));
  const { blanked, locations } = await blankZeros(
    kept.map((row) => all[row]),
    zeros,
    breathe,
  );
  const blankedOf = new Map(kept.map((row, i) => [row, blanked[i]]));

  const tallies = all.map(tally);
  // A scan of nothing but zeros keeps a few, at the locations where other images come near 0.
  const empty = kept.filter((row) => {
    const { nonZero, zero } = tallies[row];
    return nonZero === 0 && (zero === 0 || blankedOf.get(row)! > zero);
  });
  const far = (row: number): string =>
    `${nameOf(row)} (distance ${Number(distances[row].toPrecision(3))})`;
  const leftOut = [...empty.map((row) => `${nameOf(row)} (no values)`), ...[...wild].map(far)];
  let { design } = input;
  if (leftOut.length > 0) {
    const summary = `Left out ${leftOut.length} of ${all.length} images: ${listSome(leftOut, 20)}.`;
    const advice =
      " A distance is how far an image is from the rest, where 1 is typical. To keep such images, raise maxDistance.";
    warn({ code: "images-left-out", message: summary + (wild.size > 0 ? advice : "") });
    try {
      design = withoutRows(design, new Set([...empty, ...wild]));
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      throw new InputError(`${summary} Without them, ${cause.message}`, { cause });
    }
  }

  const unusual = design.rows.filter((row) => distances[row] > UNUSUAL);
  if (unusual.length > 0) {
    const listed = listSome(unusual.sort((a, b) => distances[b] - distances[a]).map(far), 20);
    const message =
      `These images are far from the rest, where 1 is typical: ${listed}. They were kept, ` +
      "since real patients can be as far. Look at them for failed scans or registration.";
    warn({ code: "unusual-images", message });
  }
  const lostOf = (subject: number): number => blankedOf.get(design.rows[subject])!;
  if (design.rows.some((_, subject) => lostOf(subject) > 0))
    warn(describeZeros(design, lostOf, locations));

  const counts = new Float64Array(all[0].length).fill(design.rows.length);
  const used = new Set(design.rows);
  const quality = tallies.map(({ nonZero, zero }, row): ImageQuality => {
    const missing = counts.length - nonZero - zero;
    if (missing > 0 && used.has(row)) discount(all[row], counts);
    return { row, id: ids?.[row] ?? row, missing, distance: distances[row], used: used.has(row) };
  });
  return { design, quality, counts, isChanged: leftOut.length > 0 || locations > 0 };
}

/** The distance of every image, and the rows of those that are too far to be used. */
async function findWild(
  { all, design, zeros, maxDistance }: ScreeningInput,
  breathe: () => Promise<void>,
): Promise<{ distances: Float64Array; wild: Set<number> }> {
  // Which zeros are missing cannot be told while wild images are among the others.
  const skipZeros = (values: Float64Array): void => {
    if (zeros !== "data") for (let i = 0; i < values.length; i++) values[i] ||= NaN;
  };
  const distances = await imageDistances(all, skipZeros, breathe);
  const wild = new Set(design.rows.filter((row) => distances[row] > maxDistance));
  if (wild.size === 0) return { distances, wild };

  // The upper tail of skewed images is genuine, and is ordinary on the log scale.
  const takeLogs = (values: Float64Array): void => {
    skipZeros(values);
    if (values.some((value, row) => value <= 0 && !(distances[row] > maxDistance))) return;
    values.forEach((value, i) => (values[i] = value < 0 ? -Infinity : Math.log(value)));
  };
  const transformed = await imageDistances(all, takeLogs, breathe);
  for (const row of wild) if (!(transformed[row] > maxDistance)) wild.delete(row);

  // If a whole group is far, that is what the study is about.
  for (const groups of groupsOf(design)) {
    for (const members of groups?.rows ?? []) {
      const rows = members.map((subject) => design.rows[subject]);
      const isGroup = rows.length > 2 || groups!.rows.length === 2;
      if (isGroup && rows.every((row) => distances[row] > UNUSUAL))
        rows.forEach((row) => wild.delete(row));
    }
  }
  return { distances, wild };
}

function tally(image: MaskedImage): { nonZero: number; zero: number } {
  let [missing, zero] = [0, 0];
  for (let d = 0; d < image.length; d++) {
    if (image[d] === 0) zero++;
    else if (image[d] !== image[d]) missing++;
  }
  return { nonZero: image.length - missing - zero, zero };
}

function discount(image: MaskedImage, counts: Float64Array): void {
  for (let d = 0; d < image.length; d++) if (image[d] !== image[d]) counts[d]--;
}

function describeZeros(
  design: Design,
  lostOf: (subject: number) => number,
  locations: number,
): Warning {
  const count = (subjects: number[]): string => {
    const lost = subjects.map(lostOf).filter((zeros) => zeros > 0);
    return `${lost.reduce((sum, zeros) => sum + zeros, 0)} in ${lost.length} of ${subjects.length} images`;
  };
  const byGroup = groupsOf(design).map((groups) =>
    groups && groups.rows.length <= MAX_LEVELS_SHOWN
      ? ` By ${groups.name}: ${groups.rows.map((rows, i) => `${groups.labels[i]} has ${count(rows)}`).join("; ")}.`
      : "",
  );
  const message =
    `Zeros at ${locations} locations were taken for missing values, as where a scan did not reach: ` +
    `${count([...design.rows.keys()])}.${byGroup.join("")} If they are data, as after a ` +
    'resection, use zeros: "data".';
  return { code: "zeros-as-missing", message };
}
