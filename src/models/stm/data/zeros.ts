// Many programs write 0 where a scan did not reach, and in other images 0 is an ordinary value.

import { InputError } from "../../../input/errors";
import { deviate, evenlySpread, medianOf } from "../../../numeric/median";
import { Ranks } from "../../../numeric/ranks";
import type { MaskedImage } from "./grid-values";
import { readLocation } from "./images";

/** How an exact 0 is read: by the other values, always as missing, or never. */
export type ZeroReading = "auto" | "missing" | "data";

/** Zeros are missing where this many other values have a median this many robust sds from 0... */
const MIN_OTHERS = 5;
const MIN_SDS = 4;
/** ...and none comes nearer to 0 than this share of that median. */
const MIN_SHARE = 0.25;
/** The sd of normal values over their median absolute deviation. */
const SD_PER_DEVIATION = 1.4826;
/** Over this share of all values is too much to drop on that evidence. */
const MAX_DROPPED = 0.2;

/** The locations that show what kind of values the images hold. */
const MAX_SAMPLED = 2048;
/** Values under this share of the typical size are near 0. */
const NEAR_ZERO = 0.1;
/** Zeros are no accident if they are this many times as common as ties among the other values. */
const OVER_TIES = 10;

export interface BlankedZeros {
  /** How many in each image, and at how many locations. */
  blanked: Int32Array;
  locations: number;
  /** Whether the images as a whole overruled any location's own values. */
  isOverruled: boolean;
  /** The locations whose zeros were kept, though they stand apart from continuous values. */
  doubtful: number[];
}

/** Turns the zeros that stand for no data into NaN. */
export function* blankZeros(
  images: readonly MaskedImage[],
  reading: ZeroReading,
): Generator<void, BlankedZeros> {
  const blanked = new Int32Array(images.length);
  const result: BlankedZeros = { blanked, locations: 0, isOverruled: false, doubtful: [] };
  if (reading === "data") return result;
  const [zeros, others] = [0, 1].map(() => new Int32Array(images[0].length));
  for (const image of images) {
    for (let d = 0; d < image.length; d++) {
      if (image[d] === 0) zeros[d]++;
      else if (image[d] === image[d]) others[d]++;
    }
    yield;
  }
  let chosen = [...zeros.keys()].filter((d) => zeros[d] > 0);
  if (reading === "auto") {
    // A location that is 0 in every image is background, and says nothing of the rest.
    const mixed = chosen.filter((d) => others[d] > 0);
    const { clear, apart } = yield* sortByGap(images, mixed);
    const zerosAt = (some: number[]): number => some.reduce((sum, d) => sum + zeros[d], 0);
    const total = others.reduce((sum, count) => sum + count, zerosAt(mixed));
    const share = zerosAt(mixed) / total;
    if (share > 0.5) chosen = [];
    else if (zerosAt(mixed) > 1 && (yield* passThroughZero(images, others, share))) chosen = mixed;
    else if (zerosAt(clear) <= MAX_DROPPED * total) chosen = clear;
    else {
      throw new InputError(
        `${Math.round(100 * share)}% of the values are exactly 0, and the others stay clear of 0. ` +
          'Say what they are: zeros: "missing" if the scans did not reach there, or ' +
          'zeros: "data" if 0 is a value, as in a thresholded map',
      );
    }
    if (chosen === clear) result.doubtful = apart;
    result.isOverruled = chosen.length !== clear.length;
  }
  for (const d of chosen) {
    images.forEach((image, i) => {
      if (image[d] !== 0) return;
      image[d] = NaN;
      blanked[i]++;
    });
    if (++result.locations % 256 === 0) yield;
  }
  return result;
}

function nonZeroAt(images: readonly MaskedImage[], location: number): Float64Array {
  const values = new Float64Array(images.length);
  readLocation(images, location, values);
  return values.filter((value) => value < 0 || value > 0);
}

/**
 * The locations whose other values stay clear of 0, and those where they only leave a gap above it. Values
 * that are mostly equal, as in a mask, do neither, and nor does the gap between 0 and 1 in counts.
 */
function* sortByGap(
  images: readonly MaskedImage[],
  locations: readonly number[],
): Generator<void, Record<"clear" | "apart", number[]>> {
  const [clear, apart]: number[][] = [[], []];
  for (const [i, d] of locations.entries()) {
    if (i % 256 === 255) yield;
    const others = nonZeroAt(images, d);
    const { median, deviation } = deviate(others.slice());
    if (others.length < MIN_OTHERS || !(deviation > 0)) continue;
    const least = others.reduce((low, value) => Math.min(low, value / median), 1);
    const isFar = Math.abs(median) > MIN_SDS * SD_PER_DEVIATION * deviation;
    if (isFar && least > MIN_SHARE) clear.push(d);
    else if (least > NEAR_ZERO && !others.every(Number.isInteger)) apart.push(d);
  }
  return { clear, apart };
}

/**
 * Whether the values are continuous and run through 0 to both signs, as those of contrast maps do. They
 * are then never exactly 0. A thresholded map has a gap around 0, and resampling a map that ends at 0
 * leaves only slight values beyond it.
 */
function* passThroughZero(
  images: readonly MaskedImage[],
  counts: Int32Array,
  zeroShare: number,
): Generator<void, boolean> {
  const usable = [...counts.keys()].filter((d) => counts[d] > 1);
  const sample: Float64Array[] = [];
  const ranks = new Ranks(images.length);
  let ties = 0;
  for (const at of evenlySpread(usable.length, MAX_SAMPLED)) {
    sample.push(nonZeroAt(images, usable[at]));
    ties += ranks.tiedShare(sample.at(-1)!);
    yield;
  }
  if (!(zeroShare > (OVER_TIES * ties) / sample.length)) return false;
  const near = NEAR_ZERO * medianOf(sample.map((values) => medianOf(values.map(Math.abs))));
  const has = (test: (value: number) => boolean): boolean => sample.some((own) => own.some(test));
  return has((y) => y > near) && has((y) => y < -near) && has((y) => Math.abs(y) < near);
}
