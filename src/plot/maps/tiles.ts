import { GREY } from "../colors";
import { type Figure, LINE } from "../figure";
import { element, textElement } from "../svg";
import type { Slice } from "./geometry";
import { BLANK, type Layer } from "./layer";
import { toPngUrl } from "./png";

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

/** Adds tiles in rows, all at one scale, each above its caption. */
export async function addTiles(
  figure: Figure,
  tiles: readonly Tile[],
  columns: number,
): Promise<void> {
  const room = figure.width / columns;
  const widest = Math.max(...tiles.map(({ slice }) => slice.width));
  const tallest = Math.max(...tiles.map(({ slice }) => slice.height));
  const zoom = Math.min((room - GAP) / widest, Math.max(TALLEST, 0.6 * room) / tallest);
  // A profile, one cell high, would be a hairline.
  const height = Math.max(LINE, zoom * tallest);
  const pictures = tiles.map(pixelsOf);
  const runs = pictures.reduce((sum, pixels) => sum + countRuns(pixels), 0);

  const panels: string[] = [];
  for (const [i, { slice, layer }] of tiles.entries()) {
    const [across, up] = [zoom * slice.width, slice.rows > 1 ? zoom * slice.height : height];
    const contents =
      runs <= MAX_PATH_RUNS
        ? drawPaths(pictures[i], slice.columns, layer.palette)
        : element("image", {
            width: slice.columns,
            height: slice.rows,
            "image-rendering": "pixelated",
            href: await toPngUrl(pictures[i], slice.columns, layer.palette),
          });
    const left = (room - across) / 2;
    const transform =
      `translate(${Math.round(left)},${Math.round((height - up) / 2)}) ` +
      `scale(${(across / slice.columns).toPrecision(5)},${(up / slice.rows).toPrecision(5)})`;
    const label = (text: string | undefined, x: number, anchor: string, fill?: string): string =>
      text ? textElement("text", text, { x, y: height + 12, "text-anchor": anchor, fill }) : "";
    // In a crowded row, one tile's R would stand next to its neighbour's L.
    const sides = columns <= 3 || i % columns === 0 ? slice.sides : undefined;
    panels.push(
      element("g", { transform, "shape-rendering": "crispEdges", "stroke-width": PEN }, contents) +
        label(slice.caption, room / 2, "middle") +
        label(sides?.[0], left + across / 12, "middle", GREY) +
        label(sides?.[1], left + (11 * across) / 12, "middle", GREY),
    );
  }
  const hasText = tiles.some(({ slice }) => slice.caption || slice.sides);
  figure.grid(panels, columns, height + (hasText ? LINE + 4 : 4));
}

/** A tile's shades, row by row from the top. */
function pixelsOf({ slice: { columns, rows, cellAt }, layer }: Tile): Uint8Array {
  return new Uint8Array(columns * rows).map(
    (_, i) => layer.shades[cellAt(i % columns, Math.floor(i / columns))],
  );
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
