import type { MaskedImage } from "./grid-values";
import { readLocation } from "./images";
import { deviate } from "../../../numeric/median";

/** How an exact 0 is read: by the other values at its location, always as missing, or never. */
export type ZeroReading = "auto" | "missing" | "data";

/** Zeros are missing where this many other values have a median this many robust sds from 0... */
const MIN_OTHERS = 5;
const MIN_SDS = 4;
/** ...and none comes nearer to 0 than this share of that median. */
const MIN_SHARE = 0.25;
/** The sd of normal values over their median absolute deviation. */
const SD_PER_DEVIATION = 1.4826;

/** Turns the zeros that stand for no data into NaN. Counts those of each image, and their locations. */
export async function blankZeros(
  images: readonly MaskedImage[],
  reading: ZeroReading,
  breathe: () => Promise<void>,
): Promise<{ blanked: Int32Array; locations: number }> {
  const result = { blanked: new Int32Array(images.length), locations: 0 };
  if (reading === "data") return result;
  const hasZero = new Uint8Array(images[0].length);
  for (const image of images) {
    markZeros(image, hasZero);
    await breathe();
  }
  const values = new Float64Array(images.length);
  for (let d = 0; d < hasZero.length; d++) {
    if (d % 1024 === 1023) await breathe();
    if (!hasZero[d]) continue;
    readLocation(images, d, values);
    if (reading === "auto" && !staysClear(values)) continue;
    result.locations++;
    images.forEach((image, i) => {
      if (image[d] !== 0) return;
      image[d] = NaN;
      result.blanked[i]++;
    });
  }
  return result;
}

function markZeros(image: MaskedImage, hasZero: Uint8Array): void {
  for (let d = 0; d < image.length; d++) if (image[d] === 0) hasZero[d] = 1;
}

/** Whether the values other than 0 stay clear of it. Most being equal, as in a mask, they do not. */
function staysClear(values: Float64Array): boolean {
  const others = values.filter((value) => value < 0 || value > 0);
  if (others.length < MIN_OTHERS) return false;
  const { median, deviation } = deviate(others.slice());
  if (!(deviation > 0 && Math.abs(median) > MIN_SDS * SD_PER_DEVIATION * deviation)) return false;
  return others.every((value) => value / median > MIN_SHARE);
}
