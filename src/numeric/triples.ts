/** A point or a direction in three dimensions. */
export type Triple = [x: number, y: number, z: number];

export function dot3(a: Triple, b: Triple): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Triple, b: Triple): Triple {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Where an affine of 4 rows of 4 takes a point. Coordinates that are left out are 0. */
export function applyAffine(
  affine: readonly (readonly number[])[],
  [i = 0, j = 0, k = 0]: readonly number[],
): Triple {
  const along = (row: readonly number[]): number => row[0] * i + row[1] * j + row[2] * k + row[3];
  return [along(affine[0]), along(affine[1]), along(affine[2])];
}
