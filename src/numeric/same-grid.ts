import { stepLength } from "./affine";
import type { Affine } from "./triples";

/** In voxels. Files store affines in single precision, which moves a voxel by far less. */
const TOLERANCE = 0.01;

/** Whether two affines put every voxel of a grid of this shape in the same place. */
export function isSameGrid(a: Affine, b: Affine, shape: readonly number[]): boolean {
  const axes = [0, 1, 2];
  const gaps = axes.map((row) =>
    axes.reduce(
      (gap, axis) => gap + Math.abs(a[row][axis] - b[row][axis]) * ((shape[axis] ?? 1) - 1),
      Math.abs(a[row][3] - b[row][3]),
    ),
  );
  return Math.hypot(...gaps) <= TOLERANCE * Math.min(...axes.map((axis) => stepLength(a, axis)));
}
