import type { Mesh } from "../../spatial/space";
import { triangleNormal } from "../../spatial/triangles";
import type { Extent } from "../axis";
import { SIDES } from "../maps/geometry";

export type Hemisphere = "left" | "right";

/** Some triangles that are drawn together. */
export interface MeshPart {
  triangles: Int32Array;
  hemisphere?: Hemisphere;
  /** What showed which hemisphere it is. */
  clue?: "position" | "shape" | "mask";
}

/** No part of a head is this many mm from its midline. */
const BEYOND_A_HEAD = 100;
/** A hemisphere is longer than this, and the structures within it are shorter. */
const SHORTEST_CORTEX = 90;
/** White, pial and inflated fsaverage have 0.13 or more for both moments; an ellipsoid has 0. */
const MIN_MOMENT = 0.07;
const MAX_PIECES = 64;

/** The least and the greatest coordinate of the triangles' corners, along each axis. */
export function boxOf({ vertices, triangles }: Mesh): Extent[] {
  return [0, 1, 2].map((axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (const vertex of triangles) {
      low = Math.min(low, vertices[3 * vertex + axis]);
      high = Math.max(high, vertices[3 * vertex + axis]);
    }
    return [low, high];
  });
}

/** Whether the origin could be in the middle of a head. Voxel indices are all above 0. */
export function isAroundOrigin(box: readonly Extent[]): boolean {
  return box.some(([low]) => low <= 0) && Math.abs(box[0][0] + box[0][1]) / 2 < BEYOND_A_HEAD;
}

/**
 * A mesh as its left and right hemispheres, or else whole, with its side if that can be told.
 *
 * @param hasMidline Whether x is 0 between the hemispheres.
 */
export function findHemispheres(space: Mesh, hasMidline: boolean): MeshPart[] {
  const judge = (triangles: Int32Array): MeshPart => judgeSide({ ...space, triangles }, hasMidline);
  const pieces = piecesOf(space).map(judge);
  const sides = (["left", "right"] as const).map((side) =>
    pieces.filter(({ hemisphere }) => hemisphere === side),
  );
  if (pieces.length === 1) return pieces;
  if (pieces.some(({ hemisphere }) => !hemisphere) || sides.some(({ length }) => length === 0)) {
    return [judge(space.triangles)];
  }
  return sides.map((side) => ({
    ...side[0],
    triangles: Int32Array.from(side.flatMap(({ triangles }) => [...triangles])),
  }));
}

/** The triangles of each connected piece, or none if the mesh is in fragments. */
function piecesOf({ shape: [count], triangles }: Mesh): Int32Array[] {
  const parents = new Int32Array(count).map((_, vertex) => vertex);
  const rootOf = (vertex: number): number => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  triangles.forEach((vertex, at) => (parents[rootOf(vertex)] = rootOf(triangles[at - (at % 3)])));
  const roots = triangles.map(rootOf);
  const distinct = [...new Set(roots)];
  if (distinct.length > MAX_PIECES) return [];
  return distinct.map((root) => triangles.filter((_, at) => roots[at] === root));
}

/** Each clue is positive if the midline lies toward +x, as it does from the left hemisphere. */
function judgeSide(piece: Mesh, hasMidline: boolean): MeshPart {
  const box = boxOf(piece);
  const [[low, high]] = box;
  const isAside = hasMidline && Math.abs(low + high) > (high - low) / 2;
  const clues = [
    ["position", () => (isAside ? -(low + high) : 0)],
    ["shape", () => bowOf(piece, box)],
    ["mask", () => wallOf(piece, box)],
  ] as const;
  for (const [clue, measure] of clues) {
    const sign = measure();
    if (sign) return { triangles: piece.triangles, hemisphere: sign > 0 ? "left" : "right", clue };
  }
  return { triangles: piece.triangles };
}

/**
 * An inflated hemisphere is centred on 0, but keeps two marks of its side. Its poles bend toward
 * the midline, so x rises with y^2; and its medial face is the flat one, so x is skewed away from it.
 */
function bowOf(piece: Mesh, box: readonly Extent[]): number {
  const [width, length, height] = box.map(([low, high]) => high - low);
  if (length < Math.max(SHORTEST_CORTEX, width, height)) return 0;
  const { vertices, triangles } = piece;
  const areas = new Float64Array(triangles.length / 3).map((_, i) =>
    Math.hypot(...triangleNormal(piece, i)),
  );
  const total = areas.reduce((sum, area) => sum + area);
  const average = (of: (triangle: number) => number): number =>
    areas.reduce((sum, area, i) => sum + area * of(i), 0) / total;
  const [x, y] = [0, 1].map((axis) => {
    const values = areas.map((_, i) => vertices[3 * triangles[3 * i] + axis]);
    const mean = average((i) => values[i]);
    const sd = Math.sqrt(average((i) => (values[i] - mean) ** 2));
    return values.map((value) => (value - mean) / sd);
  });
  const [bow, skew] = [average((i) => x[i] * y[i] ** 2), average((i) => x[i] ** 3)];
  return bow * skew < 0 && Math.min(Math.abs(bow), Math.abs(skew)) > MIN_MOMENT ? bow : 0;
}

/** A mask that leaves out a small part of the mesh, far to one side, leaves out the medial wall. */
function wallOf(
  { shape, cells, vertices, triangles }: Mesh,
  [[low, high]]: readonly Extent[],
): number {
  const isInside = new Uint8Array(shape[0]);
  for (const cell of cells) isInside[cell] = 1;
  const outside = triangles.filter((vertex) => !isInside[vertex]);
  const share = outside.length / triangles.length;
  const x = outside.reduce((sum, vertex) => sum + vertices[3 * vertex], 0) / outside.length;
  const offset = (2 * x - low - high) / (high - low);
  return share > 0.02 && share < 0.25 && Math.abs(offset) > 0.6 ? offset : 0;
}

/** The vertices in the frame where x, y and z grow to the right, front and top. */
export function toRas(vertices: Float64Array, axes: string): Float64Array {
  const from = SIDES.map((ends) => [...axes].findIndex((end) => ends.includes(end)));
  const signs = from.map((axis) => ("RAS".includes(axes[axis]) ? 1 : -1));
  return vertices.map((_, i) => signs[i % 3] * vertices[i - (i % 3) + from[i % 3]]);
}
