import { isArrayView, readNumbers, type Vector } from "../input/arrays";
import { checkInteger, checkKeys, checkNumber } from "../input/check";
import { InputError } from "../input/errors";
import { readAffine, stepLength } from "../numeric/affine";
import { cellsInside, type Lattice, type Mask } from "./space";

/** The arguments of {@link lattice}. */
export interface LatticeOptions {
  /** The extent of each of 1 to 3 axes. By default, the shape of a mask that is a view. */
  shape?: Vector;
  /** A flat array with the first axis fastest, or a view such as `readNifti` returns. */
  mask?: Mask;
  /** The length of a step along each axis. By default from the mask's `affine`, or else all 1. */
  voxelSize?: Vector;
}

/**
 * A regular grid of 1 to 3 dimensions. Kernels measure distance on it in units of the shortest
 * side of a voxel.
 *
 * @example
 * lattice({ shape: [32, 32] });
 * lattice({ mask: await readNifti(bytes) }); // shape and voxel sizes from the file
 */
export function lattice(options: LatticeOptions): Lattice {
  checkKeys("lattice's argument", options, ["shape", "mask", "voxelSize"]);
  const { mask } = options;
  const shape = readShape(options.shape ?? (isArrayView(mask) ? mask.shape : undefined));
  const cells = cellsInside(shape, mask);
  const placed = (mask as { affine?: Vector[] } | undefined)?.affine;
  const affine = placed === undefined ? undefined : readAffine("mask.affine", placed);
  const voxelSize =
    options.voxelSize === undefined
      ? shape.map((extent, axis) => (affine && extent > 1 ? sideOf(affine, axis) : 1))
      : readVoxelSize(options.voxelSize, shape.length);
  return {
    kind: "lattice",
    size: cells.length,
    shape,
    cells,
    voxelSize,
    ...(affine && { affine }),
  };
}

function readShape(value: Vector | undefined): number[] {
  if (value === undefined) throw new InputError("lattice needs a shape, or a mask that has one");
  const shape = Array.from(readNumbers("shape", value), (extent, axis) =>
    checkInteger(`shape[${axis}]`, extent, { min: 1 }),
  );
  // Files often store one volume as a series of length 1.
  while (shape.length > 3 && shape.at(-1) === 1) shape.pop();
  if (shape.length >= 1 && shape.length <= 3) return shape;
  throw new InputError(`shape must have 1 to 3 axes, but is [${shape.join(", ")}]`);
}

function readVoxelSize(value: Vector, axes: number): number[] {
  const sides = readNumbers("voxelSize", value);
  if (sides.length !== axes) {
    throw new InputError(`voxelSize has ${sides.length} values, but shape has ${axes} axes`);
  }
  return Array.from(sides, (side, axis) => checkNumber(`voxelSize[${axis}]`, side, { above: 0 }));
}

function sideOf(affine: number[][], axis: number): number {
  const name = `the voxel size of mask.affine along axis ${axis}`;
  return checkNumber(name, stepLength(affine, axis), { above: 0 });
}
