import { type ArrayView, readNumbers, type Vector } from "../../input/arrays";
import { checkChoice, checkInteger, checkKeys } from "../../input/check";
import { InputError, show } from "../../input/errors";
import { readAffine } from "../../numeric/affine";
import { affineOf, geometryOf, type NiftiGeometry } from "./geometry";

/** A grid and its place in space: an image from `readNifti`, or just a shape and an affine. */
export interface NiftiLike {
  readonly shape: Vector;
  readonly affine: ArrayLike<Vector> | ArrayView;
  readonly geometry?: NiftiGeometry;
}

/** Checks `like`. Its `geometry` counts only while it agrees with its `affine`. */
export function readLike(like: NiftiLike): { shape: number[]; geometry: NiftiGeometry } {
  if (typeof like !== "object" || like === null) {
    throw new InputError(
      `like must be an image from readNifti, or { shape, affine }, but is ${show(like)}`,
    );
  }
  const shape = Array.from(readNumbers("like.shape", like.shape), (extent, axis) =>
    checkInteger(`like.shape[${axis}]`, extent, { min: 1 }),
  );
  if (shape.length === 0) throw new InputError("like.shape must have at least one axis");
  const affine = readAffine("like.affine", like.affine);
  if (affine[3].join() !== "0,0,0,1") {
    throw new InputError(`like.affine[3] must be 0, 0, 0, 1, but is ${affine[3].join(", ")}`);
  }
  if (like.geometry === undefined) return { shape, geometry: geometryOf(affine) };

  const geometry = readGeometry(like.geometry);
  if (affineOf(geometry).join() === affine.join()) return { shape, geometry };
  const moved = geometryOf(affine);
  const spacing = [...moved.spacing.slice(0, 3), geometry.spacing[3]];
  return { shape, geometry: { ...moved, spacing, units: geometry.units } };
}

function readGeometry(geometry: NiftiGeometry): NiftiGeometry {
  const name = "like.geometry";
  checkKeys(name, geometry, ["spacing", "units", "qform", "sform"]);
  const { spacing, units, qform, sform } = geometry;
  const numbers = (key: string, list: Vector, length: number): number[] => {
    const values = Array.from(readNumbers(`${name}.${key}`, list));
    if (values.length === length) return values;
    throw new InputError(`${name}.${key} must have ${length} numbers, but has ${values.length}`);
  };
  const code = (key: string, value: number): number =>
    checkInteger(`${name}.${key}.code`, value, { min: 1, max: 32_767 });
  return {
    spacing: numbers("spacing", spacing, 4),
    units: checkInteger(`${name}.units`, units, { min: 0, max: 255 }),
    qform: qform && {
      code: code("qform", qform.code),
      quaternion: numbers("qform.quaternion", qform.quaternion, 3),
      shift: numbers("qform.shift", qform.shift, 3),
      qfac: checkChoice(`${name}.qform.qfac`, qform.qfac, [1, -1]),
    },
    sform: sform && {
      code: code("sform", sform.code),
      rows: [0, 1, 2].map((row) => numbers(`sform.rows[${row}]`, sform.rows?.[row], 4)),
    },
  };
}
