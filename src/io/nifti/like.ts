import { type ArrayView, readNumbers, type Vector } from "../../input/arrays";
import { checkInteger, checkObject } from "../../input/check";
import { InputError } from "../../input/errors";
import { anInteger, anObject, oneOf, type OptionTable, readOptions } from "../../input/options";
import { readAffine } from "../../numeric/affine";
import { affineOf, geometryOf, type NiftiGeometry, unitsInMillimetres } from "./geometry";

/** A grid and its place in space: an image from `readNifti`, or just a shape and an affine. */
export interface NiftiLike {
  readonly shape: Vector;
  readonly affine: ArrayLike<Vector> | ArrayView;
  readonly geometry?: NiftiGeometry;
}

type Qform = NonNullable<NiftiGeometry["qform"]>;
type Sform = NonNullable<NiftiGeometry["sform"]>;

const CODE = { check: anInteger({ min: 1, max: 32_767 }), required: true } as const;

const readQform = anObject({
  code: CODE,
  quaternion: { check: someNumbers(3), required: true },
  shift: { check: someNumbers(3), required: true },
  qfac: { check: oneOf<number[]>(1, -1), required: true },
} satisfies OptionTable<Qform>);

const readSform = anObject({
  code: CODE,
  rows: {
    check: (name, rows: Sform["rows"]) =>
      [0, 1, 2].map((row) => someNumbers(4)(`${name}[${row}]`, rows?.[row])),
    required: true,
  },
} satisfies OptionTable<Sform>);

const GEOMETRY = {
  spacing: { check: someNumbers(4), required: true },
  units: { check: anInteger({ min: 0, max: 255 }), required: true },
  qform: { check: (name, qform: Qform | null) => qform && readQform(name, qform), required: true },
  sform: { check: (name, sform: Sform | null) => sform && readSform(name, sform), required: true },
} satisfies OptionTable<NiftiGeometry>;

/** Checks `like`. Its `geometry` counts only while it agrees with its `affine`. */
export function readLike(like: NiftiLike): { shape: number[]; geometry: NiftiGeometry } {
  checkObject("like", like, "an image from readNifti, or { shape, affine }");
  const shape = Array.from(readNumbers("like.shape", like.shape), (extent, axis) =>
    checkInteger(`like.shape[${axis}]`, extent, { min: 1 }),
  );
  if (shape.length === 0) throw new InputError("like.shape must have at least one axis");
  const affine = readAffine("like.affine", like.affine);
  if (affine[3].join() !== "0,0,0,1") {
    throw new InputError(`like.affine[3] must be 0, 0, 0, 1, but is ${affine[3].join(", ")}`);
  }
  if (like.geometry === undefined) return { shape, geometry: geometryOf(affine) };

  const geometry = readOptions("like.geometry", like.geometry, GEOMETRY, "like.geometry.");
  if (affineOf(geometry).join() === affine.join()) return { shape, geometry };
  const moved = geometryOf(affine);
  const spacing = [...moved.spacing.slice(0, 3), geometry.spacing[3]];
  return { shape, geometry: { ...moved, spacing, units: unitsInMillimetres(geometry) } };
}

function someNumbers(length: number): (name: string, list: readonly number[]) => number[] {
  return (name, list) => {
    const values = Array.from(readNumbers(name, list));
    if (values.length === length) return values;
    throw new InputError(`${name} must have ${length} numbers, but has ${values.length}`);
  };
}
