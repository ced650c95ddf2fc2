/** A point or a direction in three dimensions. */
export type Triple = [x: number, y: number, z: number];

/** 4 rows of 4 that take a voxel's (i, j, k, 1) to its position (x, y, z, 1). */
export type Affine = readonly (readonly number[])[];

function dot3(a: Triple, b: Triple): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Triple, b: Triple): Triple {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Where an affine takes a point. Coordinates that are left out are 0. */
export function applyAffine(affine: Affine, [i = 0, j = 0, k = 0]: readonly number[]): Triple {
  const along = (row: readonly number[]): number => row[0] * i + row[1] * j + row[2] * k + row[3];
  return [along(affine[0]), along(affine[1]), along(affine[2])];
}

/** How far, and which way, one step along a grid axis moves in space. */
function stepOf(affine: Affine, axis: number): Triple {
  return [affine[0][axis], affine[1][axis], affine[2][axis]];
}

/** The volume of a voxel, which is negative if the grid is mirrored. */
export function determinantOf(affine: Affine): number {
  return dot3(stepOf(affine, 0), cross(stepOf(affine, 1), stepOf(affine, 2)));
}

/** The affine that undoes another, by Cramer's rule. There is none if its voxels have no volume. */
export function invertAffine(affine: Affine): Affine | undefined {
  const determinant = determinantOf(affine);
  if (determinant === 0) return undefined;
  const rows = [0, 1, 2].map((axis) => {
    const normal = cross(stepOf(affine, (axis + 1) % 3), stepOf(affine, (axis + 2) % 3));
    return [...normal, -dot3(normal, stepOf(affine, 3))].map((entry) => entry / determinant);
  });
  return [...rows, [0, 0, 0, 1]];
}
