import type { Space } from "../../spatial/space";
import { type Extent, extentOf } from "../axis";
import { DIVERGING, PALE } from "../colors";
import type { Figure, Key } from "../figure";
import { place } from "../svg";
import { hexOf } from "./png";
import { countPassing, type ShownMap, type Threshold } from "./read-map";

/** A map as colours. */
export interface Layer {
  /** For each cell of the whole image, its place in `palette`. */
  shades: Uint8Array;
  /** Blank, then the grey of what misses the threshold, then the colours of the bar. */
  palette: string[];
  /** The values that the bar's colours share out evenly. */
  range: Extent;
  label?: string;
}

/** An odd number, so that 0 has the middle one. */
const LEVELS = 63;
export const BLANK = 0;
export const GREYED = 1;
const FIRST_LEVEL = 2;
export const BAR_HEIGHT = 58;

/** Colours a map. Values beyond the range take the colour of its end, and NaN stays blank. */
export function colorMap(
  { Plot }: Figure,
  { shape, cells }: Space,
  { values, threshold, scale, range, label }: ShownMap,
): Layer {
  const isDiverging = scale ? scale === "diverging" : threshold || values.some((x) => x < 0);
  let [low, high] = range ?? extentOf([values]);
  const reach = Math.max(-low, high);
  if (isDiverging && range === undefined) [low, high] = [-reach, reach];

  // A diverging scale keeps its neutral colour at 0, even if the range is lopsided.
  const { apply } = Plot.scale({
    color: isDiverging
      ? { type: "linear", domain: [-1, -0.5, 0, 0.5, 1], range: DIVERGING, interpolate: "lab" }
      : { type: "linear", domain: [0, 1], scheme: "viridis" },
  });
  const colors = Array.from({ length: LEVELS }, (_, level) => {
    const share = (level + 0.5) / LEVELS;
    return toHex(apply(isDiverging ? (low + share * (high - low)) / reach : share));
  });

  const shades = new Uint8Array(shape.reduce((product, extent) => product * extent));
  values.forEach((value, location) => {
    if (Number.isNaN(value)) return;
    const level = Math.floor((LEVELS * (value - low)) / (high - low));
    const isShown = !threshold || threshold.pValues[location] <= threshold.level;
    shades[cells[location]] = isShown
      ? FIRST_LEVEL + Math.min(LEVELS - 1, Math.max(0, level))
      : GREYED;
  });
  return { shades, palette: ["#ffffff00", PALE, ...colors], range: [low, high], label };
}

/** Plot's schemes give "#rrggbb", and its interpolation "rgb(r, g, b)". */
function toHex(color: string): string {
  if (color.startsWith("#")) return color;
  return `#${color
    .match(/\d+/g)!
    .map((part) => hexOf(Number(part)))
    .join("")}`;
}

/** A colour bar `width` pixels wide and {@link BAR_HEIGHT} high. */
export function drawColorBar(
  figure: Figure,
  { palette, range, label }: Layer,
  width: number,
): string {
  const edge = (level: number): number => range[0] + (level / LEVELS) * (range[1] - range[0]);
  const steps = figure.Plot.rect(palette.slice(FIRST_LEVEL), {
    x1: (_, level) => edge(level),
    x2: (_, level) => edge(level + 1),
    y1: 0,
    y2: 1,
    fill: (color) => color,
    shapeRendering: "crispEdges",
  });
  const x = { domain: range, label: label || " " };
  return figure.render(
    { x, y: { domain: [0, 1], hidden: true }, marks: [steps] },
    width,
    BAR_HEIGHT,
    16,
  );
}

/** Adds a colour bar in the middle of the figure. */
export function addColorBar(figure: Figure, layer: Layer): void {
  const width = Math.min(figure.width, 400);
  figure.add(place((figure.width - width) / 2, 0, drawColorBar(figure, layer, width)), BAR_HEIGHT);
}

/** Adds a key to the `grey` of what misses a threshold and to any `others`, and says what passes. */
export function explainThreshold(
  figure: Figure,
  threshold: Threshold | undefined,
  grey: string | undefined,
  others: readonly Key[] = [],
): void {
  const keys = [...others];
  if (threshold && grey) {
    keys.unshift({ label: `${threshold.by} above ${threshold.level}`, color: grey, shape: "area" });
  }
  if (keys.length > 0) figure.legend(keys);
  if (!threshold) return;
  const { by, level, pValues } = threshold;
  const rule = grey ? "" : `, ${by} ≤ ${level}`;
  figure.note(
    `${countPassing(threshold)} of ${pValues.length} locations pass the threshold${rule}.`,
  );
}
