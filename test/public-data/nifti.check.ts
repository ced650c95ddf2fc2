import { readFileSync } from "node:fs";
import { readNifti, writeNifti } from "../../src/io";
import { affineOf } from "../../src/io/nifti/geometry";
import { lattice } from "../../src/spatial/lattice";
import { publicData } from "../support/public-data";

const bytesOf = (name) => readFileSync(publicData(`nifti/${name}`));
const expected = JSON.parse(bytesOf("expected.json").toString());

function read(name) {
  if (!name.includes("pair")) return readNifti(bytesOf(name));
  return readNifti({ header: bytesOf("made_pair.hdr"), image: bytesOf("made_pair.img") });
}

function largestGap(a, b) {
  return Math.max(...a.flat().map((entry, i) => Math.abs(entry - b.flat()[i])));
}

describe.each(Object.entries(expected))("%s", (name, facts) => {
  test("has nibabel's values", async () => {
    const { data, shape, stride, offset } = await read(name);
    expect(shape).toEqual(facts.shape);
    const known = Array.from(data).filter((value) => !Number.isNaN(value));
    expect(data.length - known.length).toBe(facts.nan_count);
    expect(known.reduce((a, b) => a + b) / facts.sum).toBeCloseTo(1, 11);
    expect(known.reduce((a, b) => Math.min(a, b))).toBe(facts.min);
    expect(known.reduce((a, b) => Math.max(a, b))).toBe(facts.max);
    for (const { index, value } of facts.voxels) {
      expect(data[index.reduce((at, i, axis) => at + i * stride[axis], offset)]).toBe(value ?? NaN);
    }
  });

  test("has nibabel's geometry", async () => {
    const { affine, voxelSize, geometry } = await read(name);
    expect(voxelSize).toEqual(facts.zooms.slice(0, 3));
    expect(geometry.spacing.slice(0, facts.zooms.length)).toEqual(facts.zooms);
    expect(geometry.qform?.code ?? 0).toBe(facts.qform_code);
    expect(geometry.sform?.code ?? 0).toBe(facts.sform_code);
    // With neither form, nibabel centres and mirrors the image. The standard only scales it.
    const [x, y, z] = facts.zooms;
    const scaling = [x, y, z, 1].map((side, i) => [0, 0, 0, 0].with(i, side));
    const hasForm = facts.qform_code > 0 || facts.sform_code > 0;
    expect(largestGap(affine, hasForm ? facts.affine : scaling)).toBeLessThan(1e-9);
    if (facts.qform_code > 0) {
      // The examples' rotation is near 180 degrees, where a stored quaternion is ill-conditioned.
      const tolerance = name.startsWith("example") ? 1e-3 : 1e-9;
      const qform = affineOf({ ...geometry, sform: null });
      expect(largestGap(qform, facts.qform)).toBeLessThan(tolerance);
    }
  });

  test("is the same after it is written", async () => {
    const image = await read(name);
    const again = await readNifti(await writeNifti(image, { like: image, gzip: true }));
    expect(again.shape).toEqual(image.shape);
    expect(again.data.every((value, i) => Object.is(value, image.data[i]))).toBe(true);
    expect(largestGap(again.affine, image.affine)).toBeLessThan(1e-5);
    expect(again.geometry.qform?.code).toBe(image.geometry.qform?.code);
    expect(again.geometry.sform?.code).toBe(image.geometry.sform?.code);
    expect(again.geometry.units).toBe(image.geometry.units);
  });
});

test("a whole-brain mask makes a lattice", async () => {
  const mask = await readNifti(readFileSync(publicData("stm/aomic_vbm_3d/mask_2mm.nii.gz")));
  const space = lattice({ shape: mask.shape, mask });
  expect(space.size).toBe(196_314);
  expect(space.voxelSize).toEqual([2, 2, 2]);
});
