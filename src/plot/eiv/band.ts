import type { Markish } from "@observablehq/plot";
import type { Extent } from "../axis";
import type { Figure } from "../figure";

/** The colour of an interval about a blue line. */
export const BAND = "#b3d5e8";
const BAND_POINTS = 41;

/** An estimate and its interval, at one place on the x axis. */
export interface BandPoint {
  x: number;
  low: number;
  middle: number;
  high: number;
}

/** Even steps across an extent, with both its ends. */
export function stepsAcross([left, right]: Extent): number[] {
  return Array.from({ length: BAND_POINTS }, (_, i) => {
    const share = i / (BAND_POINTS - 1);
    return left * (1 - share) + right * share;
  });
}

export function bandMark({ Plot }: Figure, band: readonly BandPoint[], fill = BAND): Markish {
  return Plot.areaY(band, { x: "x", y1: "low", y2: "high", fill });
}

export function endsOf(band: readonly BandPoint[]): number[] {
  return band.flatMap(({ low, high }) => [low, high]);
}
