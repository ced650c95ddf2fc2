import { gunzipSync } from "node:zlib";
import { InputError } from "../../src/input/errors";
import { readNifti, writeNifti } from "../../src/io";
import { fieldOf, niftiBytes, QFORM, QFORM_AFFINE, SFORM, SFORM_AFFINE } from "./nifti-bytes";

const VALUES = [1, 2, 3, 4, 5, 6];
const source = (fields) => niftiBytes({ values: VALUES, shape: [3, 2, 1], ...fields });
const grid = { shape: [3, 2, 1], affine: SFORM_AFFINE };

function geometryFields(bytes) {
  const counts = { pixdim: 5, xyzt_units: 1, qform_code: 1, sform_code: 1, quatern: 3, qoffset: 3 };
  return Object.entries(counts).map(([name, count]) => [name, fieldOf(bytes, name, count)]);
}

test.each([
  ["a qform", QFORM, QFORM_AFFINE],
  ["an sform", { ...SFORM, pixdim: [1, 2, 3, 4, 1] }, SFORM_AFFINE],
  ["two forms that differ", { ...QFORM, ...SFORM }, SFORM_AFFINE],
  ["no form", { pixdim: [1, 2, 2, 2, 1] }, [2, 2, 2, 1].map((d, i) => [0, 0, 0, 0].with(i, d))],
])("keeps %s, from any kind of source", async (_, fields, affine) => {
  for (const format of [{}, { version: 2, littleEndian: false, scl_slope: 3 }]) {
    const like = structuredClone(await readNifti(source({ ...fields, ...format })));
    const bytes = await writeNifti(VALUES, { like });
    expect(geometryFields(bytes)).toEqual(geometryFields(source(fields)));
    expect(fieldOf(bytes, "srow", 12)).toEqual(affine.slice(0, 3).flat());
    expect([...(await readNifti(bytes)).data]).toEqual(VALUES);
  }
});

test.each([
  [[NaN, -Infinity, 0.5, -0, 1, 2], 16, Float32Array],
  [[NaN, 1e-300, 0.05, 1 - 1e-12, 1e300, 2], 64, Float64Array],
])("writes %j exactly, as datatype %i", async (values, datatype, Floats) => {
  const bytes = await writeNifti(values, { like: grid });
  expect(Buffer.from(bytes.subarray(344, 352)).toString()).toBe("n+1\0\0\0\0\0");
  expect(fieldOf(bytes, "dim", 8)).toEqual([3, 3, 2, 1, 1, 1, 1, 1]);
  expect(fieldOf(bytes, "datatype")).toEqual([datatype]);
  expect(fieldOf(bytes, "bitpix")).toEqual([8 * Floats.BYTES_PER_ELEMENT]);
  expect(fieldOf(bytes, "vox_offset")).toEqual([352]);
  expect([...new Floats(bytes.buffer, 352)]).toEqual(values);
  expect([...gunzipSync(await writeNifti(values, { like: grid, gzip: true }))]).toEqual([...bytes]);
});

test("a 4-D image serves for one volume, for all, or for a view of any number", async () => {
  const like = await readNifti(source({ values: [...VALUES, ...VALUES], shape: [3, 2, 1, 2] }));
  const shapeOf = async (values) => (await readNifti(await writeNifti(values, { like }))).shape;
  expect(await shapeOf(VALUES)).toEqual([3, 2, 1]);
  expect(await shapeOf(like.data)).toEqual([3, 2, 1, 2]);
  const repeated = { data: VALUES, shape: [3, 2, 1, 5], stride: [1, 3, 6, 0], offset: 0 };
  expect(await shapeOf(repeated)).toEqual([3, 2, 1, 5]);
});

test("a view is written first axis fastest", async () => {
  const view = { data: [0, ...VALUES], shape: [3, 2], stride: [2, 1], offset: 1 };
  const { data } = await readNifti(await writeNifti(view, { like: grid }));
  expect([...data]).toEqual([1, 3, 5, 2, 4, 6]);
});

test("an affine that the caller gives or changes is the one written", async () => {
  const image = await readNifti(source(SFORM));
  for (const like of [grid, image].map((base) => ({ ...base, affine: QFORM_AFFINE }))) {
    const { affine, voxelSize } = await readNifti(await writeNifti(VALUES, { like }));
    expect(affine).toEqual(QFORM_AFFINE);
    expect(voxelSize).toEqual([2, 3, 4]);
  }
});

test.each([
  ["a map of a mask", [1, 2], { like: grid }, /2 numbers.*3 x 2 x 1.*toGrid/],
  [
    "a transposed view",
    { data: VALUES, shape: [2, 3], stride: [1, 2], offset: 0 },
    { like: grid },
    /shape 2 x 3/,
  ],
  ["null", VALUES.with(4, null), { like: grid }, /values\[4\].*null/],
  ["no grid", VALUES, {}, /like must be/],
  ["no affine", VALUES, { like: { shape: [6] } }, /like.affine/],
  ["a long axis", new Float32Array(40_000), { like: { ...grid, shape: [40_000] } }, /32767/],
  ["an unknown option", VALUES, { like: grid, zip: true }, /unknown key "zip"/],
])("refuses %s", async (_, values, options, message) => {
  const error = await writeNifti(values, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
