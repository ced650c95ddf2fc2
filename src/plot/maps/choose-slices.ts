import { checkInteger } from "../../input/check";
import { InputError } from "../../input/errors";
import { applyAffine, invertAffine } from "../../numeric/triples";
import { placementOf } from "../../spatial/placement";
import { countOf, indicesOf, millimetresOf, type Volume } from "./geometry";
import type { ShownMap } from "./read-map";

const NO_GEOMETRY = "mm needs a lattice with an affine or voxel sizes";

/** The grid indices of the value furthest from 0, among those that pass the threshold if any do. */
export function findPeak({ space }: Volume, { values, threshold }: ShownMap): number[] {
  let [peak, furthest, anyPasses] = [0, -1, false];
  values.forEach((value, location) => {
    if (Number.isNaN(value)) return;
    const passes = threshold !== undefined && threshold.pValues[location] <= threshold.level;
    if (passes === anyPasses ? Math.abs(value) > furthest : passes) {
      [peak, furthest, anyPasses] = [location, Math.abs(value), passes];
    }
  });
  return indicesOf(space, space.cells[peak]);
}

export function checkIndex(name: string, index: number, { space }: Volume, axis: number): number {
  return checkInteger(name, index, { min: 0, below: space.shape[axis] ?? 1 });
}

/** Returns `at` if it is a voxel's grid indices. */
export function checkVoxel(volume: Volume, at: number[]): number[] {
  const { length } = volume.space.shape;
  if (at.length !== length) {
    throw new InputError(`at needs ${length} indices, but has ${at.length}`);
  }
  return at.map((index, axis) => checkIndex(`at[${axis}]`, index, volume, axis));
}

/** The grid indices of the voxel around a point. */
export function voxelAround(volume: Volume, mm: number[]): number[] {
  const { space } = volume;
  const placement = placementOf(space);
  const inverse = placement && invertAffine(placement);
  if (!inverse) throw new InputError(NO_GEOMETRY);
  const length = space.affine ? 3 : space.shape.length;
  if (mm.length !== length)
    throw new InputError(`mm needs ${length} numbers, but has ${mm.length}`);
  const name = `mm is [${mm.join(", ")}]`;
  return applyAffine(inverse, mm).map((index, axis) => nearestIndex(name, index, volume, axis));
}

/** The indices of the slices nearest to some positions. */
export function slicesNear(volume: Volume, axis: number, mm: number[]): number[] {
  const [origin, next] = [0, 1].map((index) => millimetresOf(volume, axis, index));
  if (origin === undefined || next === undefined) throw new InputError(NO_GEOMETRY);
  return mm.map((position, i) =>
    nearestIndex(`mm[${i}] is ${position}`, (position - origin) / (next - origin), volume, axis),
  );
}

function nearestIndex(found: string, index: number, { space }: Volume, axis: number): number {
  const nearest = Math.round(index) + 0;
  if (nearest >= 0 && nearest < (space.shape[axis] ?? 1)) return nearest;
  throw new InputError(`${found}, which lies outside the grid`);
}

/** The indices in a list, or of that many slices spread evenly over the mask. */
export function chooseSlices(volume: Volume, axis: number, given: number | number[]): number[] {
  if (typeof given !== "number") {
    return given.map((index, i) => checkIndex(`slices[${i}]`, index, volume, axis));
  }
  const depth = countOf(volume.axes[axis]);
  const length = Math.min(depth, given);
  const { first } = volume.axes[axis];
  return Array.from({ length }, (_, i) => first + Math.floor(((i + 0.5) * depth) / length));
}
