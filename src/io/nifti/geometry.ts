import { NIFTI1 } from "nifti-reader-js";
import { stepLength } from "../../numeric/affine";

/** The fields of a NIfTI header that place an image in space. Plain data. */
export interface NiftiGeometry {
  /** The header's `pixdim[1]` to `pixdim[4]`: three voxel sizes, and the time between volumes. */
  readonly spacing: readonly number[];
  /** The header's `xyzt_units`: 2 is millimetres, and 10 is millimetres and seconds. */
  readonly units: number;
  /** A rotation (b, c, d), a shift, and `qfac` -1 for a mirrored third axis. Null if not set. */
  readonly qform: {
    readonly code: number;
    readonly quaternion: readonly number[];
    readonly shift: readonly number[];
    readonly qfac: number;
  } | null;
  /** The first three rows of a general affine. Null if not set. */
  readonly sform: { readonly code: number; readonly rows: readonly (readonly number[])[] } | null;
}

/** How many mm the header's unit of length is. One that is not stated is taken for mm. */
export function millimetresOf({ units }: NiftiGeometry): number {
  const length = units & NIFTI1.SPATIAL_UNITS_MASK;
  return length === NIFTI1.UNITS_METER ? 1000 : length === NIFTI1.UNITS_MICRON ? 0.001 : 1;
}

/** The header's units, with mm for any unit of length that it states. */
export function unitsInMillimetres({ units }: NiftiGeometry): number {
  const length = units & NIFTI1.SPATIAL_UNITS_MASK;
  return units - length + (length && NIFTI1.UNITS_MM);
}

/** What takes a voxel's indices to its position in mm. */
export function affineOf(geometry: NiftiGeometry): number[][] {
  const unit = millimetresOf(geometry);
  return statedAffine(geometry).map((row, i) => row.map((entry) => (i < 3 ? unit * entry : entry)));
}

/** The sform, or else the qform, or else a scaling by the voxel sizes, in the header's own units. */
export function statedAffine({ spacing, qform, sform }: NiftiGeometry): number[][] {
  if (sform) return [...sform.rows.map((row) => [...row]), [0, 0, 0, 1]];
  const [b, c, d] = qform?.quaternion ?? [0, 0, 0];
  const [x, y, z] = qform?.shift ?? [0, 0, 0];
  const [dx, dy, dz] = spacing;
  return (
    new NIFTI1()
      .convertNiftiQFormToNiftiSForm(b, c, d, x, y, z, dx, dy, dz, qform?.qfac ?? 1)
      // Adding 0 turns -0 into 0.
      .map((row) => row.map((entry) => entry + 0))
  );
}

/** The geometry that states an affine and nothing more. */
export function geometryOf(affine: readonly (readonly number[])[]): NiftiGeometry {
  const rows = affine.slice(0, 3);
  const sides = [0, 1, 2].map((axis) => stepLength(affine, axis));
  return {
    spacing: [...sides, 1],
    units: NIFTI1.UNITS_UNKNOWN,
    qform: null,
    sform: { code: NIFTI1.XFORM_ALIGNED_ANAT, rows },
  };
}
