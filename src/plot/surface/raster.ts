import type { Triple } from "../../numeric/triples";
import type { Mesh } from "../../spatial/space";
import { triangleNormal } from "../../spatial/triangles";
import type { Camera } from "./views";

/** What is seen of a mesh at each pixel, row by row from the top. */
export interface Raster {
  /** The nearest corner of the front-most triangle, or -1. */
  vertex: Int32Array;
  /** From 0 for full light to 1 for none. */
  darkness: Float32Array;
}

/** A picture's grid of pixels, and where it lies in the mesh's space. */
export interface Viewport {
  columns: number;
  rows: number;
  /** The point at its middle. */
  centre: Triple;
  pixelsPerUnit: number;
}

/** The light, as seen from the camera: behind the eye, and a little above it and to its left. */
const LIGHT: Triple = [-0.25, 0.35, Math.sqrt(1 - 0.25 ** 2 - 0.35 ** 2)];
/** A pixel on an edge belongs to both triangles, or rounding would leave holes. */
const ON_EDGE = -1e-9;

/** Draws a mesh with a depth buffer. Both faces of a triangle are lit, so its winding is no matter. */
export function rasterize(space: Mesh, camera: Camera, viewport: Viewport): Raster {
  const { columns, rows, centre, pixelsPerUnit } = viewport;
  const { vertices, triangles } = space;
  const axes = [camera.right, camera.up, camera.eye];
  const along = (triples: Float64Array, [x, y, z]: Triple, origin: Triple): Float64Array =>
    new Float64Array(triples.length / 3).map(
      (_, i) =>
        x * (triples[3 * i] - origin[0]) +
        y * (triples[3 * i + 1] - origin[1]) +
        z * (triples[3 * i + 2] - origin[2]),
    );
  const [across, upward, zs] = axes.map((axis) => along(vertices, axis, centre));
  // Whole numbers are the centres of pixels.
  const xs = across.map((x) => (columns - 1) / 2 + x * pixelsPerUnit);
  const ys = upward.map((y) => (rows - 1) / 2 - y * pixelsPerUnit);

  const depth = new Float64Array(columns * rows).fill(-Infinity);
  const front = new Int32Array(columns * rows).fill(-1);
  const weights = new Float32Array(2 * columns * rows);
  for (let at = 0; at < triangles.length; at += 3) {
    const [a, b, c] = [triangles[at], triangles[at + 1], triangles[at + 2]];
    const [bx, by, cx, cy] = [xs[b] - xs[a], ys[b] - ys[a], xs[c] - xs[a], ys[c] - ys[a]];
    const area = bx * cy - by * cx;
    if (area === 0) continue;
    const left = Math.max(0, Math.ceil(Math.min(xs[a], xs[b], xs[c])));
    const right = Math.min(columns - 1, Math.max(xs[a], xs[b], xs[c]));
    const bottom = Math.min(rows - 1, Math.max(ys[a], ys[b], ys[c]));
    for (let y = Math.max(0, Math.ceil(Math.min(ys[a], ys[b], ys[c]))); y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const toB = ((x - xs[a]) * cy - (y - ys[a]) * cx) / area;
        const toC = ((y - ys[a]) * bx - (x - xs[a]) * by) / area;
        if (toB < ON_EDGE || toC < ON_EDGE || 1 - toB - toC < ON_EDGE) continue;
        const z = zs[a] + toB * (zs[b] - zs[a]) + toC * (zs[c] - zs[a]);
        const pixel = x + columns * y;
        if (z <= depth[pixel]) continue;
        depth[pixel] = z;
        front[pixel] = at;
        weights[2 * pixel] = toB;
        weights[2 * pixel + 1] = toC;
      }
    }
  }

  const normals = vertexNormals(space);
  const [nx, ny, nz] = axes.map((axis) => along(normals, axis, [0, 0, 0]));
  const vertex = new Int32Array(front.length).fill(-1);
  const darkness = new Float32Array(front.length);
  front.forEach((at, pixel) => {
    if (at < 0) return;
    const [toB, toC] = [weights[2 * pixel], weights[2 * pixel + 1]];
    let [x, y, z, heaviest] = [0, 0, 0, -1];
    for (let corner = 0; corner < 3; corner++) {
      const v = triangles[at + corner];
      const weight = corner === 0 ? 1 - toB - toC : corner === 1 ? toB : toC;
      if (weight > heaviest) [heaviest, vertex[pixel]] = [weight, v];
      const signed = x * nx[v] + y * ny[v] + z * nz[v] < 0 ? -weight : weight;
      [x, y, z] = [x + signed * nx[v], y + signed * ny[v], z + signed * nz[v]];
    }
    const lit = (Math.sign(z) * (x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2])) / Math.hypot(x, y, z);
    darkness[pixel] = 1 - Math.max(0, lit || 0);
  });
  return { vertex, darkness };
}

/** The unit normal at each vertex, from its triangles by area. It may point to either side. */
function vertexNormals(space: Mesh): Float64Array {
  const { vertices, triangles } = space;
  const sums = new Float64Array(vertices.length);
  for (let at = 0; at < triangles.length; at += 3) {
    const [x, y, z] = triangleNormal(space, at / 3);
    for (let corner = 0; corner < 3; corner++) {
      const i = 3 * triangles[at + corner];
      const sign = x * sums[i] + y * sums[i + 1] + z * sums[i + 2] < 0 ? -1 : 1;
      sums[i] += sign * x;
      sums[i + 1] += sign * y;
      sums[i + 2] += sign * z;
    }
  }
  for (let i = 0; i < sums.length; i += 3) {
    const length = Math.hypot(sums[i], sums[i + 1], sums[i + 2]) || 1;
    for (let axis = 0; axis < 3; axis++) sums[i + axis] /= length;
  }
  return sums;
}
