import type { Affine } from "../numeric/triples";
import type { Lattice } from "./space";

/**
 * What takes a lattice's indices to mm: its affine, or else its voxel sizes, from the first voxel.
 * A lattice with neither has no geometry.
 */
export function placementOf({ affine, voxelSize, isUnplaced }: Lattice): Affine | undefined {
  if (affine && !isUnplaced) return affine;
  if (voxelSize.every((side) => side === 1)) return undefined;
  return [0, 1, 2, 3].map((axis) => [0, 0, 0, 0].with(axis, voxelSize[axis] ?? 1));
}
