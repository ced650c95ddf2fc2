import { applyAffine, type Triple } from "../../numeric/triples";
import { placementOf } from "../../spatial/placement";
import type { Lattice } from "../../spatial/space";
import { type Extent, formatNumbers } from "../axis";

/** One axis of the grid, cropped to the mask. */
export interface GridAxis {
  /** The first and the last index inside the mask. */
  first: number;
  last: number;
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
  /** The grid indices at a column from the left and a row from the top, which need not be whole. */
  indicesAt(column: number, row: number): Triple;
  /** The cell of the whole image there, or -1 beyond the grid. */
  cellAt(column: number, row: number): number;
  /** Empty for a flat image that has no place in the world. */
  caption: string;
  /** With an affine, the anatomical directions of the left and the right edge. */
  sides?: string;
}

/** In NIfTI's world, x runs from left to right, y from posterior to anterior, and z upward. */
export const SIDES = ["LR", "PA", "IS"];
/** The most cells by which an underlay widens the view on each side. */
const MAX_MARGIN = 400;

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
    stride *= extent;
    const sizes = affine?.slice(0, 3).map((row) => Math.abs(row[axis]));
    const world = sizes ? sizes.indexOf(Math.max(...sizes)) : axis;
    const isReversed = affine !== undefined && affine[world][axis] < 0;
    return { first, last, voxelSize: voxelSize[axis] ?? 1, world, isReversed };
  });
  return { space, axes };
}

/** The volume with its axes stretched to take in `bounds`, which may lie beyond the grid. */
export function widen({ space, axes }: Volume, bounds: readonly Extent[]): Volume {
  const widened = axes.map(({ first, last, ...rest }, axis) => ({
    ...rest,
    first: Math.max(first - MAX_MARGIN, Math.min(first, Math.round(bounds[axis][0]))),
    last: Math.min(last + MAX_MARGIN, Math.max(last, Math.round(bounds[axis][1]))),
  }));
  return { space, axes: widened };
}

/** The number of cells along an axis, within the mask's bounds. */
export function countOf({ first, last }: GridAxis): number {
  return last - first + 1;
}

/** The index of a cell along each axis. */
export function indicesOf({ shape: [nx, ny = 1] }: Lattice, cell: number): Triple {
  return [cell % nx, Math.floor(cell / nx) % ny, Math.floor(cell / (nx * ny))];
}

/** The axis that slices are cut across by default: one without depth, or else the most upright. */
export function defaultAxis({ axes }: Volume): number {
  const flat = axes.findLastIndex((axis) => countOf(axis) === 1);
  const upright = axes.findLastIndex(({ world }) => world === 2);
  return flat >= 0 ? flat : upright >= 0 ? upright : 2;
}

/** The mm of the middle of a slice, along the world's axis that crosses it. Undefined without any. */
export function millimetresOf(
  { space, axes }: Volume,
  axis: number,
  index: number,
): number | undefined {
  const placement = placementOf(space);
  const middle = axes.map(({ first, last }) => (first + last) / 2).with(axis, index);
  return placement && applyAffine(placement, middle)[axes[axis].world];
}

/**
 * A slice, turned so that the world's coordinates grow to the right and upward.
 *
 * @param frame What is in view, if that is more than the mask.
 */
export function cutSlice(volume: Volume, axis: number, index: number, frame = volume): Slice {
  const { space, axes } = frame;
  const [across, up] = [0, 1, 2]
    .filter((other) => other !== axis)
    .sort((a, b) => axes[a].world - axes[b].world);
  const [columns, rows] = [countOf(axes[across]), countOf(axes[up])];
  const along = ({ first, last, isReversed }: GridAxis, steps: number): number =>
    isReversed ? last - steps : first + steps;
  const indicesAt = (column: number, row: number): Triple => {
    const indices: Triple = [index, index, index];
    indices[across] = along(axes[across], column);
    indices[up] = along(axes[up], rows - 1 - row);
    return indices;
  };
  const [nx, ny = 1, nz = 1] = space.shape;
  return {
    columns,
    rows,
    width: columns * axes[across].voxelSize,
    height: rows * axes[up].voxelSize,
    indicesAt,
    cellAt(column, row) {
      const [i, j, k] = indicesAt(column, row);
      return Math.min(i, j, k) >= 0 && i < nx && j < ny && k < nz ? i + nx * (j + ny * k) : -1;
    },
    caption: captionOf(volume, axis, index),
    sides: space.affine && SIDES[axes[across].world],
  };
}

function captionOf(volume: Volume, axis: number, index: number): string {
  const { space, axes } = volume;
  const { world } = axes[axis];
  const row = space.affine?.[world];
  if ((space.shape[axis] ?? 1) === 1 && !row?.[axis]) return "";
  const position = millimetresOf(volume, axis, index);
  if (position === undefined) return `${"ijk"[axis]} = ${index}`;
  const step = Math.abs(row?.[axis] ?? axes[axis].voxelSize);
  const isOblique = axes.some(
    (other, i) => row && i !== axis && Math.abs(row[i]) * countOf(other) > step / 2,
  );
  // To a tenth of a mm, or finer if the voxels are.
  const unit = Math.min(0.1, 10 ** Math.floor(Math.log10(step / 4)));
  const [text] = formatNumbers([Math.round(position / unit) * unit], 12);
  return `${"xyz"[world]} ${isOblique ? "≈" : "="} ${text} mm`;
}
