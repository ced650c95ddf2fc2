import { inflateSync } from "node:zlib";
import fc from "fast-check";
import { readSurfaceValues, writeGifti } from "../../src/io";

const textOf = async (...given) => Buffer.from(await writeGifti(...given)).toString();

test("writes the standard's attributes, and floats behind zlib's header", async () => {
  const text = await textOf([1, -2.5, NaN], { hemisphere: "right" });
  expect(text).toMatch(/<GIFTI Version="1.0" NumberOfDataArrays="1">/);
  expect(text).toMatch(/<Name>AnatomicalStructurePrimary<\/Name><Value>CortexRight</);
  expect(text).toMatch(/FLOAT32" ArrayIndexingOrder="RowMajorOrder" Dimensionality="1" Dim0="3"/);
  const bytes = inflateSync(Buffer.from(text.match(/<Data>(.*)<\/Data>/)[1], "base64"));
  expect([0, 4, 8].map((at) => bytes.readFloatLE(at))).toEqual([1, -2.5, NaN]);
});

test("keeps every value of every map, unless asked to round", async () => {
  const maps = fc.array(fc.array(fc.double(), { minLength: 4, maxLength: 4 }), { minLength: 1 });
  const property = fc.asyncProperty(maps, fc.boolean(), async (given, float32) => {
    const found = await readSurfaceValues(await writeGifti(given, { float32 }));
    const expected = float32 ? given.map((map) => map.map(Math.fround)) : given;
    expect(found.map((map) => [...map])).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});

test("names stay text", async () => {
  const view = { data: [9, 1, 9, 2], shape: [2], stride: [2], offset: 1 };
  const maps = { "age <Data> & ]]>": view, length: [3, 4] };
  expect(await textOf(maps)).toContain("<Value>age &lt;Data&gt; &amp; ]]&gt;</Value>");
  expect(await readSurfaceValues(await writeGifti(maps))).toEqual([
    Float32Array.of(1, 2),
    Float32Array.of(3, 4),
  ]);
});

test.each([
  [[], /maps is empty/],
  [{}, /maps is empty/],
  [[1, null], /maps\[1\] must be a number or NaN/],
  [{ z: [1, 2], p: [1] }, /maps.p has 1 values, but maps.z has 2/],
  [{ z: [1], unsmoothed: { se: [1] } }, /maps.unsmoothed must be an array/],
  [new Map([["z", [1]]]), /plain object/],
])("refuses %p", (maps, message) => expect(writeGifti(maps)).rejects.toThrow(message));
