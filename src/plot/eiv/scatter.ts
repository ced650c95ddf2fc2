import type { Markish } from "@observablehq/plot";
import type { Extent } from "../axis";
import { GREY, PALE } from "../colors";
import type { Figure } from "../figure";
import { thinScatter } from "../thin";

/** The most dots in each of a figure's panels. */
function dotsInEach(panels: number): number {
  return Math.min(4000, Math.floor(16_000 / panels));
}

/** The dots of one of a figure's `panels`, thinned if there are too many. */
export function scatter(
  { Plot }: Figure,
  x: Float64Array,
  y: Float64Array,
  extents: [Extent, Extent],
  panels: number,
): Markish {
  const { sample, fringe } = thinScatter(x, y, extents, dotsInEach(panels));
  const isCrowded = sample.length > 400;
  const r = (isCrowded ? 1.5 : 2.2) * (panels > 4 ? 0.8 : 1);
  return [
    Plot.dot(fringe, { r: 1, fill: PALE }),
    Plot.dot(sample, { r, fill: GREY, fillOpacity: isCrowded ? 0.5 : 0.6 }),
  ];
}

/** Says so if a panel was thinned, given the number of points in each. */
export function addThinningNote(figure: Figure, counts: readonly number[]): void {
  if (Math.max(...counts) <= dotsInEach(counts.length)) return;
  figure.note(
    "Dark dots are an even sample, and pale ones show how far the rest reach. The lines use every pair.",
  );
}
