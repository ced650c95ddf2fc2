import { type ArrayView, readNumbers, readRows, type Vector } from "../input/arrays";
import { InputError } from "../input/errors";

/** A checked copy of a matrix that takes a voxel's (i, j, k, 1) to its position (x, y, z, 1). */
export function readAffine(name: string, value: ArrayLike<Vector> | ArrayView): number[][] {
  const rows = readRows(name, value).map((row, i) => Array.from(readNumbers(`${name}[${i}]`, row)));
  if (rows.length === 4 && rows.every((row) => row.length === 4)) return rows;
  throw new InputError(`${name} must have 4 rows of 4 numbers`);
}

/** How far one step along a grid axis moves in space. */
export function stepLength(affine: readonly (readonly number[])[], axis: number): number {
  return Math.hypot(affine[0][axis], affine[1][axis], affine[2][axis]);
}
