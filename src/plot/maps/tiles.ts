import { GREY } from "../colors";
import { type Figure, LINE } from "../figure";
import { CHARACTER_WIDTH, element, textElement } from "../svg";
import type { Slice } from "./geometry";
import { BLANK, GREYED, type Layer } from "./layer";
import { toPngUrl } from "./png";
import { GREYS, type Underlay } from "./underlay";

/** One slice of one map. */
export interface Tile {
  slice: Slice;
  layer: Layer;
}

/**
 * Paths stay sharp in every viewer and need no permission from a page's security policy, but take
 * about seven bytes a run of equal cells, where a PNG takes about one.
 */
const MAX_PATH_RUNS = 150_000;
/** A little over one cell, or rounding leaves seams between rows. */
const PEN = 1.02;
const GAP = 10;
const TALLEST = 480;
/** The most pixels of anatomy, at 6 bits each. With half as many paths, that is under 2 MB. */
const MAX_UNDERLAY_PIXELS = 800_000;

/** Adds tiles in rows, all at one scale, each above its caption. */
export function addTiles(
  figure: Figure,
  tiles: readonly Tile[],
  columns: number,
  beneath?: { underlay: Underlay; opacity: number },
): void {
  const room = figure.width / columns;
  const widest = Math.max(...tiles.map(({ slice }) => slice.width));
  const tallest = Math.max(...tiles.map(({ slice }) => slice.height));
  const zoom = Math.min((room - GAP) / widest, Math.max(TALLEST, 0.6 * room) / tallest);
  // A profile, one cell high, would be a hairline.
  const height = Math.max(LINE, zoom * tallest);
  const pictures = tiles.map((tile) => pixelsOf(tile, beneath ? BLANK : GREYED));
  const runs = pictures.reduce((sum, pixels) => sum + countRuns(pixels), 0);
  const fineness = Math.min(
    2,
    Math.sqrt(MAX_UNDERLAY_PIXELS / (tiles.length * zoom * widest * height)),
  );

  const panels = tiles.map(({ slice, layer }, i) => {
    const [across, up] = [zoom * slice.width, slice.rows > 1 ? zoom * slice.height : height];
    const [x, y] = [Math.round((room - across) / 2), Math.round((height - up) / 2)];
    const contents =
      runs <= MAX_PATH_RUNS / (beneath ? 2 : 1)
        ? drawPaths(pictures[i], slice.columns, layer.palette)
        : element("image", {
            width: slice.columns,
            height: slice.rows,
            "image-rendering": "pixelated",
            href: toPngUrl(pictures[i], slice.columns, layer.palette),
          });
    const style = {
      transform:
        `translate(${x},${y}) ` +
        `scale(${(across / slice.columns).toPrecision(5)},${(up / slice.rows).toPrecision(5)})`,
      "shape-rendering": "crispEdges",
      "stroke-width": PEN,
      opacity: beneath?.opacity,
    };
    const [fineColumns, fineRows] = [across, up].map((side) => Math.ceil(fineness * side));
    const anatomy =
      beneath &&
      element("image", {
        x,
        y,
        width: across,
        height: up,
        preserveAspectRatio: "none",
        href: toPngUrl(beneath.underlay.paint(slice, fineColumns, fineRows), fineColumns, GREYS),
      });
    return (
      (anatomy ?? "") +
      element("g", style, contents) +
      drawCaptions(slice, room, across, height, columns > 3)
    );
  });
  const hasText = tiles.some(({ slice }) => slice.caption || slice.sides);
  figure.grid(panels, columns, height + (hasText ? LINE + 4 : 4));
  const [{ sides }] = tiles.map(({ slice }) => slice);
  if (sides && columns > 3)
    figure.note(`In each slice, ${sides[0]} is on the left and ${sides[1]} on the right.`);
}

/**
 * The line under a picture `width` wide, in the middle of its `room`: the caption, and the
 * anatomical directions of its edges, unless the row is too crowded for them.
 */
export function drawCaptions(
  { caption, sides }: { caption: string; sides?: string },
  room: number,
  width: number,
  top: number,
  isCrowded = false,
): string {
  const label = (text: string | undefined, offset: number, fill?: string): string =>
    text
      ? textElement("text", text, {
          x: room / 2 + offset,
          y: top + 12,
          "text-anchor": "middle",
          fill,
        })
      : "";
  if (isCrowded) return label(caption, 0);
  const offset = Math.max((5 * width) / 12, (CHARACTER_WIDTH * (caption.length + 2)) / 2);
  return label(caption, 0) + label(sides?.[0], -offset, GREY) + label(sides?.[1], offset, GREY);
}

/** A tile's shades, row by row from the top, with `greyed` for what misses the threshold. */
function pixelsOf({ slice: { columns, rows, cellAt }, layer }: Tile, greyed: number): Uint8Array {
  return new Uint8Array(columns * rows).map((_, i) => {
    const cell = cellAt(i % columns, Math.floor(i / columns));
    if (cell < 0) return BLANK;
    return layer.shades[cell] === GREYED ? greyed : layer.shades[cell];
  });
}

function countRuns(pixels: Uint8Array): number {
  return pixels.reduce(
    (runs, shade, i) => (shade !== BLANK && shade !== pixels[i - 1] ? runs + 1 : runs),
    0,
  );
}

/** One path for each colour, which strokes its runs of cells with a pen one cell wide. */
function drawPaths(pixels: Uint8Array, columns: number, palette: readonly string[]): string {
  const pens = palette.map(() => ({ x: 0, y: 0, path: "" }));
  for (let start = 0, end = 0; start < pixels.length; start = end) {
    do end++;
    while (end % columns !== 0 && pixels[end] === pixels[start]);
    if (pixels[start] === BLANK) continue;
    const pen = pens[pixels[start]];
    const [x, y] = [start % columns, Math.floor(start / columns) + 0.5];
    pen.path += `m${x - pen.x} ${y - pen.y}h${end - start}`;
    [pen.x, pen.y] = [x + end - start, y];
  }
  return pens
    .map(
      ({ path }, shade) =>
        path && element("path", { stroke: palette[shade], fill: "none", d: path }),
    )
    .join("");
}
