import { boxCoxOfLog } from "../../../distributions/box-cox";
import type { MaskedImage } from "../data/grid-values";
import { readLocation } from "../data/images";
import type { Locations } from "../data/locations";

/** Writes boxCox(y / g, lambda) at the model's location d, with NaN where a value is missing. */
export function transformedAt(
  images: readonly MaskedImage[],
  { usable, lift, logMean }: Locations,
  d: number,
  lambda: number,
  out: Float64Array,
): void {
  readLocation(images, usable[d], out);
  for (let i = 0; i < out.length; i++)
    out[i] = boxCoxOfLog(Math.log(out[i] + lift[d]) - logMean[d], lambda);
}
