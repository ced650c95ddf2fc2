import type { MaskedImage } from "./grid-values";
import { readLocation } from "./images";
import { deviate, evenlySpread, medianOf } from "../../../numeric/median";

/** The locations that an image is judged on. A median of more would hardly differ. */
const MAX_SAMPLED = 2048;
/** With fewer values than this, a median says little of a location or of an image. */
const MIN_VALUES = 5;

/**
 * How unlike the others each image is: its median absolute robust z over locations, divided by that
 * of the typical image. NaN if there are too few values to tell.
 *
 * @param prepare May change a location's values, or make them NaN, before they are compared.
 */
export async function imageDistances(
  images: readonly MaskedImage[],
  prepare: (values: Float64Array) => void,
  breathe: () => Promise<void>,
): Promise<Float64Array> {
  const locations = evenlySpread(images[0].length, MAX_SAMPLED);
  const scores = images.map(() => new Float64Array(locations.length).fill(NaN));
  const values = new Float64Array(images.length);
  const counts = new Int32Array(images.length);
  const score = (at: number): void => {
    readLocation(images, locations[at], values);
    prepare(values);
    let present = 0;
    for (let i = 0; i < values.length; i++) if (values[i] === values[i]) present++;
    const { deviation } = deviate(values);
    if (present < MIN_VALUES || !(deviation > 0)) return;
    for (let i = 0; i < values.length; i++) {
      if (values[i] !== values[i]) continue;
      scores[i][at] = Math.min(values[i] / deviation, 1e100);
      counts[i]++;
    }
  };
  for (let at = 0; at < locations.length; at++) {
    if (at % 128 === 127) await breathe();
    score(at);
  }
  const medians = values.map((_, i) => (counts[i] < MIN_VALUES ? NaN : medianOf(scores[i])));
  const typical = medianOf(medians);
  return medians.map((median) => (typical > 0 ? median / typical : NaN));
}
