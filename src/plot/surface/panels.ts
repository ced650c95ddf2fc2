import type { Triple } from "../../numeric/triples";
import type { Mesh } from "../../spatial/space";
import { type Figure, LINE } from "../figure";
import { BLANK, GREYED, type Layer } from "../maps/layer";
import { hexOf, toPngUrl } from "../maps/png";
import { drawCaptions } from "../maps/tiles";
import { element } from "../svg";
import { boxOf } from "./hemispheres";
import { rasterize } from "./raster";
import { axisAlong, type Camera } from "./views";

/** One view of a mesh, or of a part of one. */
export interface SurfacePanel {
  space: Mesh;
  camera: Camera;
  caption: string;
  sides?: string;
}

/** The colour of vertices outside the mask, and of NaN. */
export const NO_VALUE = "#707070";

/** A pixel takes at most 6 bits of colour and 5 of shade, so that even noise stays under 2 MB. */
const MAX_PIXELS = 1_000_000;
/** Black, from clear to this opaque. */
const DEEPEST_SHADE = 0.7;
const SHADES = Array.from(
  { length: 32 },
  (_, i) => `#000000${hexOf((255 * DEEPEST_SHADE * i) / 31)}`,
);
const SULCUS = "#a0a0a0";
const GAP = 16;
const TALLEST = 420;

/**
 * Adds views in rows, all at one scale. Each is a picture of the colours under one of the shading.
 *
 * @param sulci The grey of what misses the threshold is darker where this is above 0.
 * @returns For each vertex, whether it was seen.
 */
export function addPanels(
  figure: Figure,
  panels: readonly SurfacePanel[],
  columns: number,
  layer: Layer,
  sulci?: Float64Array,
): Uint8Array {
  const palette = [...layer.palette, NO_VALUE, SULCUS];
  const colors = layer.shades.map((shade, vertex) => {
    if (shade === BLANK) return palette.length - 2;
    return shade === GREYED && sulci && sulci[vertex] > 0 ? palette.length - 1 : shade;
  });
  const boxes = panels.map(({ space }) => boxOf(space));
  const sizes = panels.map(({ camera }, i) =>
    [camera.right, camera.up].map((side) => {
      const [low, high] = boxes[i][axisAlong(side)];
      return high - low;
    }),
  );
  const room = figure.width / columns;
  const [widest, tallest] = [0, 1].map((side) => Math.max(...sizes.map((size) => size[side])));
  const zoom = Math.min((room - GAP) / widest, Math.max(TALLEST, 0.6 * room) / tallest);
  const area = sizes.reduce((sum, [width, height]) => sum + zoom ** 2 * width * height, 0);
  // Twice as fine as the figure where that fits, for smooth edges and sharp print.
  const pixelsPerUnit = zoom * Math.min(2, Math.sqrt(MAX_PIXELS / area));

  const isSeen = new Uint8Array(colors.length);
  for (let first = 0; first < panels.length; first += columns) {
    const height = zoom * Math.max(...sizes.slice(first, first + columns).map(([, up]) => up));
    const row = panels.slice(first, first + columns).map((panel, column) => {
      const centre = boxes[first + column].map(([low, high]) => (low + high) / 2) as Triple;
      const [across, up] = sizes[first + column].map(
        (side) => Math.ceil(side * pixelsPerUnit) || 1,
      );
      const viewport = { columns: across, rows: up, centre, pixelsPerUnit };
      const { vertex, darkness } = rasterize(panel.space, panel.camera, viewport);
      for (const seen of vertex) if (seen >= 0) isSeen[seen] = 1;
      const [w, h] = [across, up].map((pixels) => (pixels * zoom) / pixelsPerUnit);
      const frame = { x: (room - w) / 2, y: (height - h) / 2, width: w, height: h };
      const picture = (pixelAt: (pixel: number) => number, names: readonly string[]): string => {
        const pixels = new Uint8Array(vertex.length).map((_, pixel) => pixelAt(pixel));
        return element("image", { ...frame, href: toPngUrl(pixels, across, names) });
      };
      return (
        picture((pixel) => (vertex[pixel] < 0 ? BLANK : colors[vertex[pixel]]), palette) +
        picture((pixel) => Math.round((SHADES.length - 1) * darkness[pixel]), SHADES) +
        drawCaptions(panel, room, Math.max(w, 0.6 * room), height + 2)
      );
    });
    figure.grid(row, columns, height + LINE + 10);
  }
  return isSeen;
}
