import type { Lattice } from "../../spatial/space";

/** One axis of the grid, cropped to the mask. */
export interface GridAxis {
  /** The first and the last index inside the mask. */
  first: number;
  last: number;
  stride: number;
  voxelSize: number;
  /** The world's axis that it runs most nearly along, and whether it runs against it. */
  world: number;
  isReversed: boolean;
}

/** A lattice as three axes; those it lacks have one cell. */
export interface Volume {
  space: Lattice;
  axes: GridAxis[];
}

/** The cells at one index of an axis, as they are drawn. */
export interface Slice {
  columns: number;
  rows: number;
  /** Its size in the units of the voxels. */
  width: number;
  height: number;
  /** The cell of the whole image at a column from the left and a row from the top. */
  cellAt(column: number, row: number): number;
  /** Empty for a flat image, which is its only slice. */
  caption: string;
  /** With an affine, the anatomical directions of the left and the right edge. */
  sides?: string;
}

/** In NIfTI's world, x runs from left to right, y from posterior to anterior, and z upward. */
const SIDES = ["LR", "PA", "IS"];

export function describeVolume(space: Lattice): Volume {
  const { shape, voxelSize, affine, cells } = space;
  let stride = 1;
  const axes = [0, 1, 2].map((axis): GridAxis => {
    const extent = shape[axis] ?? 1;
    let [first, last] = [extent, 0];
    for (const cell of cells) {
      const index = Math.floor(cell / stride) % extent;
      first = Math.min(first, index);
      last = Math.max(last, index);
    }
    const sizes = affine?.slice(0, 3).map((row) => Math.abs(row[axis]));
    const world = sizes ? sizes.indexOf(Math.max(...sizes)) : axis;
    const isReversed = affine !== undefined && affine[world][axis] < 0;
    const own = { first, last, stride, voxelSize: voxelSize[axis] ?? 1, world, isReversed };
    stride *= extent;
    return own;
  });
  return { space, axes };
}

/** The number of cells along an axis, within the mask's bounds. */
export function countOf({ first, last }: GridAxis): number {
  return last - first + 1;
}

/** The index of a cell along each axis. */
export function indicesOf({ space, axes }: Volume, cell: number): number[] {
  return axes.map(({ stride }, axis) => Math.floor(cell / stride) % (space.shape[axis] ?? 1));
}

/** The axis that slices are cut across by default: one without depth, or else the most upright. */
export function defaultAxis({ axes }: Volume): number {
  const flat = axes.findLastIndex((axis) => countOf(axis) === 1);
  const upright = axes.findLastIndex(({ world }) => world === 2);
  return flat >= 0 ? flat : upright >= 0 ? upright : 2;
}

/** A slice, turned so that the world's coordinates grow to the right and upward. */
export function cutSlice({ space, axes }: Volume, axis: number, index: number): Slice {
  const [across, up] = axes.filter((_, other) => other !== axis).sort((a, b) => a.world - b.world);
  const [columns, rows] = [countOf(across), countOf(up)];
  const offset = ({ first, last, stride, isReversed }: GridAxis, steps: number): number =>
    stride * (isReversed ? last - steps : first + steps);
  return {
    columns,
    rows,
    width: columns * across.voxelSize,
    height: rows * up.voxelSize,
    cellAt: (column, row) =>
      index * axes[axis].stride + offset(across, column) + offset(up, rows - 1 - row),
    caption: (space.shape[axis] ?? 1) > 1 ? `${"ijk"[axis]} = ${index}` : "",
    sides: space.affine && SIDES[across.world],
  };
}
