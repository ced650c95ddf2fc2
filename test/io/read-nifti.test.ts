import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { InputError } from "../../src/input/errors";
import { readNifti } from "../../src/io";
import { openSource, take } from "../../src/io/source";
import { lattice } from "../../src/spatial/lattice";
import { niftiBytes, QFORM, QFORM_AFFINE, SFORM, SFORM_AFFINE } from "./nifti-bytes";

const read = (description) => readNifti(niftiBytes(description));
const valuesOf = async (file) => [...(await readNifti(file)).data];
const FORMATS = [1, 2].flatMap((version) =>
  [true, false].map((littleEndian) => ({ version, littleEndian })),
);

async function expectRefusal(file, message) {
  const error = await readNifti(file).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
}

describe.each(FORMATS)("NIfTI-$version, little-endian $littleEndian", (format) => {
  test.each([
    ["Uint8", [0, 1, 255], 1],
    ["Int8", [-128, 1, 127], 1],
    ["Int16", [-32768, 1, 32767], 2],
    ["Uint16", [0, 1, 65535], 2],
    ["Int32", [-(2 ** 31), 1, 2 ** 31 - 1], 4],
    ["Uint32", [0, 1, 2 ** 32 - 1], 4],
    ["BigInt64", [1 - 2 ** 53, -1, 2 ** 53 - 1], 8],
    ["BigUint64", [0, 2 ** 32 + 1, 2 ** 63], 8],
    ["BigInt64", [0, 1, -1], 4],
    ["Float32", [NaN, 2 ** -149, -Infinity], 4],
    ["Float64", [NaN, 1e-300, Math.PI], 8],
  ])("%s %j takes %i bytes a voxel", async (type, values, size) => {
    const { data } = await read({ ...format, type, values });
    expect([...data]).toEqual(values);
    expect(data.buffer.byteLength).toBe(3 * size);
  });

  test("128-bit floats", async () => {
    // The upper halves of 1, -2.5, 0, infinity and NaN.
    const tops = [0x3fff0n, 0xc0004n, 0n, 0x7fff0n, 0x7fff8n].map((top) => top << 44n);
    const values = tops.flatMap((top) => (format.littleEndian ? [0n, top] : [top, 0n]));
    const file = niftiBytes({ ...format, type: "BigUint64", datatype: 1536, shape: [5], values });
    expect(await valuesOf(file)).toEqual([1, -2.5, 0, Infinity, NaN]);
  });

  test("a pair, with either file gzipped", async () => {
    const { header, image } = niftiBytes({ ...format, pair: true, gap: 5 });
    expect(await valuesOf({ header, image })).toEqual([1, 2, 3]);
    expect(await valuesOf({ header: gzipSync(header), image })).toEqual([1, 2, 3]);
    expect(await valuesOf({ header, image: gzipSync(image) })).toEqual([1, 2, 3]);
  });

  test("passes over extensions, even faulty ones", async () => {
    const file = niftiBytes({ ...format, gap: 35 });
    expect(await valuesOf(file)).toEqual([1, 2, 3]);
    expect(await valuesOf(gzipSync(file))).toEqual([1, 2, 3]);
  });

  test("takes the sform, then the qform, then the voxel sizes", async () => {
    expect((await read({ ...format, ...QFORM, ...SFORM })).affine).toEqual(SFORM_AFFINE);
    const rotated = await read({ ...format, ...QFORM, ...SFORM, sform_code: 0 });
    expect(rotated.affine).toEqual(QFORM_AFFINE);
    expect(rotated.voxelSize).toEqual([2, 3, 4]);
    const { affine } = await read({ ...format, ...QFORM, qform_code: 0 });
    expect(affine).toEqual([2, 3, 4, 1].map((side, i) => [0, 0, 0, 0].with(i, side)));
  });
});

test.each([
  [0, 5, [1, 2, 3], 2],
  [NaN, NaN, [1, 2, 3], 2],
  [0.5, -10, [-9.5, -9, -8.5], 4],
  [1, 2 ** 24, [2 ** 24 + 1, 2 ** 24 + 2, 2 ** 24 + 3], 8],
])("slope %d and intercept %d give %j", async (scl_slope, scl_inter, values, size) => {
  const { data } = await read({ scl_slope, scl_inter });
  expect([...data]).toEqual(values);
  expect(data.BYTES_PER_ELEMENT).toBe(size);
});

test("an image is a view with its first axis fastest", async () => {
  const values = Array.from({ length: 48 }, (_, i) => i);
  const view = { shape: [2, 3, 4, 2], stride: [1, 2, 6, 24], offset: 0 };
  expect(await read({ values, shape: [2, 3, 4, 2] })).toMatchObject(view);
  expect(await read({ values, shape: [2, 3, 4, 1, 2] })).toMatchObject(view);
  expect((await read({ values, shape: [2, 24, 1, 1] })).shape).toEqual([2, 24, 1]);
});

test("an image is a mask, whose voxel sizes reach the lattice", async () => {
  const mask = await read({ ...QFORM, values: [0, 1, 0, 0, 1, 1, 0, 0], shape: [2, 2, 2] });
  const space = lattice({ shape: mask.shape, mask });
  expect([...space.cells]).toEqual([1, 4, 5]);
  expect(space.voxelSize).toEqual([2, 3, 4]);
});

test("reads a slice of a pool, and neither changes nor keeps it", async () => {
  for (const pack of [(bytes) => bytes, gzipSync]) {
    const file = pack(niftiBytes({ littleEndian: false }));
    const pool = Buffer.concat([Buffer.alloc(3, 9), file, Buffer.alloc(5, 9)]);
    const slice = pool.subarray(3, -5);
    const { data } = await readNifti(slice);
    expect([...slice]).toEqual([...file]);
    pool.fill(0);
    expect([...data]).toEqual([1, 2, 3]);
  }
});

test("reads an ArrayBuffer, shared or not", async () => {
  const file = gzipSync(niftiBytes());
  for (const buffer of [new ArrayBuffer(file.length), new SharedArrayBuffer(file.length)]) {
    new Uint8Array(buffer).set(file);
    expect(await valuesOf(buffer)).toEqual([1, 2, 3]);
  }
});

test("reads gzip of any length", async () => {
  for (const length of [1, 2, 3, 4, 5, 6, 7, 8, 2004, 2005, 30_011]) {
    const values = Array.from({ length }, (_, i) => Math.sin(i));
    const found = await valuesOf(gzipSync(niftiBytes({ values, type: "Float64" })));
    expect(found.join()).toBe(values.join());
  }
});

test("gzip may have several members, and anything after its end", async () => {
  const file = niftiBytes();
  const zeros = Buffer.alloc(700);
  for (const cut of [0, 2, 348, file.length - 1, file.length]) {
    const [first, second] = [file.subarray(0, cut), file.subarray(cut)].map((part) =>
      gzipSync(part),
    );
    for (const parts of [
      [first, second],
      [first, zeros, second, zeros],
      [first, second, Buffer.from("\n")],
    ]) {
      expect(await valuesOf(Buffer.concat(parts))).toEqual([1, 2, 3]);
    }
  }
});

test.each([{ quatern: [NaN, 0, 0] }, { qoffset: [0, Infinity, 0] }])(
  "a broken qform beside an sform is left out: %p",
  async (broken) => {
    const { affine, geometry } = await read({ ...QFORM, ...SFORM, ...broken });
    expect([affine, geometry.qform]).toEqual([SFORM_AFFINE, null]);
    await expectRefusal(niftiBytes({ ...QFORM, ...broken }), /not finite/);
  },
);

test("the limit of bytes counts voxels as they are after scaling", async () => {
  const large = { type: "Uint8", shape: [1000, 1000, 600] };
  await expectRefusal(
    niftiBytes({ ...large, scl_slope: 0.1, scl_inter: 7 }),
    /4800000000 bytes.*limits/,
  );
  await expectRefusal(niftiBytes({ ...large, scl_slope: 2 }), /cut short/);
});

test("an .img may start with gzip's signature", async () => {
  const values = [0x1f, 0x8b, 8, 0, 1];
  expect(await valuesOf(niftiBytes({ values, type: "Uint8", pair: true }))).toEqual(values);
});

describe("refuses", () => {
  const file = niftiBytes();
  const pair = niftiBytes({ pair: true });
  const zipped = gzipSync(file);
  // 1 as x86 stores it in 80 bits.
  const padded = { type: "BigUint64", values: [1n << 63n, 0x3fffn], shape: [1], datatype: 1536 };

  test.each([
    ["a path", "brain.nii", /must be a file's content.*"brain.nii"/],
    ["nothing", new Uint8Array(0), /is empty/],
    ["another format", Buffer.from("<html>Not found</html>"), /NIfTI header/],
    ["Analyze", file.with(344, 0).with(345, 0).with(346, 0), /Analyze/],
    ["a cut header", file.subarray(0, 100), /100 of 348/],
    ["cut voxels", file.subarray(0, -1), /cut short.*3 x 1 x 1/],
    ["cut voxels in whole gzip", gzipSync(file.subarray(0, -1)), /cut short.*3 x 1 x 1/],
    ["cut gzip", zipped.subarray(0, -3), /damaged or cut short/],
    ["a wrong checksum", zipped.with(-8, zipped.at(-8) ^ 1), /damaged/],
    ["terabytes", niftiBytes({ shape: [30000, 30000, 30000] }), /30000 x 30000.*limits/],
    ["gigabytes", niftiBytes({ shape: [1000, 1000, 1000] }), /cut short/],
    ["gigabytes in gzip", gzipSync(niftiBytes({ shape: [1000, 1000, 1000] })), /cut short/],
    ["gzip past its size", gzipSync(Buffer.concat([file, Buffer.alloc(1e7)])), /inflates past/],
    ["no axes", niftiBytes({ shape: [] }), /dim\[0\].*is 0/],
    ["a negative extent", niftiBytes({ shape: [3, -1, -1] }), /dim\[2\].*is -1/],
    ["complex numbers", niftiBytes({ datatype: 32 }), /32 \(complex/],
    ["80-bit floats", niftiBytes(padded), /Voxel 0.*float64/],
    ["a lost offset", niftiBytes({ vox_offset: NaN }), /vox_offset.*NaN/],
    ["a lost intercept", niftiBytes({ scl_slope: 2, scl_inter: NaN }), /scl_inter is NaN/],
    ["a lost sform", niftiBytes({ sform_code: 1, srow: [NaN] }), /sform.*NaN/],
    ["half a pair", pair.header, /pass \{ header, image \}/],
    ["a pair without its image", { header: pair.header }, /image must be/],
    ["a swapped pair", { header: pair.image, image: pair.header }, /header does not start/],
    ["a single file as a pair", { header: file, image: file }, /whole .nii/],
  ])("%s", (_, bytes, message) => expectRefusal(bytes, message));
});

test("memory follows the bytes that arrive, not the count that is asked for", () => {
  const zipped = gzipSync(Buffer.alloc(100_000, 7));
  const taken = take(openSource("file", zipped), 2 ** 31);
  expect(taken).toHaveLength(100_000);
  expect(taken.buffer.byteLength).toBeLessThanOrEqual(400_000);
});

test("a mutated file gives an image or an InputError", async () => {
  const values = Array.from({ length: 24 }, (_, i) => i);
  const files = FORMATS.map((format) =>
    niftiBytes({ ...format, ...QFORM, ...SFORM, values, shape: [2, 3, 2, 2], scl_slope: 2 }),
  );
  const byte = fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255));
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(124), fc.nat(600)), byte), { maxLength: 6 });
  const mutate = (bytes, changes) =>
    changes.reduce((copy, [at, value]) => copy.with(at % copy.length, value), bytes);
  const outcomes = { read: 0, refused: 0 };
  const property = fc.asyncProperty(
    fc.constantFrom(...files),
    edits,
    fc.constantFrom("plain", "cut", "then gzipped", "gzipped first"),
    fc.nat(600),
    async (valid, changes, how, length) => {
      let bytes = mutate(how === "gzipped first" ? gzipSync(valid) : valid, changes);
      if (how === "cut") bytes = bytes.subarray(0, length);
      if (how === "then gzipped") bytes = gzipSync(bytes);
      try {
        const { data, shape, affine } = await readNifti(bytes);
        expect(data).toHaveLength(shape.reduce((a, b) => a * b));
        expect(data.buffer.byteLength).toBeLessThanOrEqual(8 * valid.length);
        expect(affine.flat().every(Number.isFinite)).toBe(true);
        outcomes.read++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.refused++;
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 800 });
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});
