import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { InputError, mesh } from "../../src";
import { readNifti, readSurface, readSurfaceValues, writeGifti, writeNifti } from "../../src/io";
import { niftiBytes } from "./nifti-bytes";
import {
  annotationFile,
  curvFile,
  dataArray,
  FACES,
  gifti,
  giftiSurface,
  labelFile,
  mghFile,
  oldCurvFile,
  POINTS,
  quadFile,
  triangleFile,
} from "./surface-bytes";

const SURFACE = {
  vertices: Float64Array.from(POINTS.flat()),
  triangles: Int32Array.from(FACES.flat()),
};
const FRAMES = [
  [1, 2, 3],
  [40, 50, 60],
];
const FORMATS = ["ASCII", "Base64Binary", "GZipBase64Binary"].flatMap((Encoding) =>
  ["LittleEndian", "BigEndian"].flatMap((Endian) =>
    ["RowMajorOrder", "ColumnMajorOrder"].map((ArrayIndexingOrder) => ({
      Encoding,
      Endian,
      ArrayIndexingOrder,
    })),
  ),
);
const valuesOf = async (...given) => (await readSurfaceValues(...given)).map((frame) => [...frame]);
const oneArray = (...given) => gifti([dataArray(...given)]);

describe("GIFTI", () => {
  test.each(FORMATS)("%j", async (format) => {
    expect(await readSurface(giftiSurface(format))).toEqual(SURFACE);
    for (const type of ["Uint8", "Int16", "Int32", "Float32", "Float64"]) {
      const stack = gifti(FRAMES.map((frame) => dataArray(frame, { ...format, type })));
      expect(await valuesOf(stack)).toEqual(FRAMES);
    }
    const byVertex = FRAMES[0].map((value, i) => [value, FRAMES[1][i]]);
    expect(await valuesOf(oneArray(byVertex, format))).toEqual(FRAMES);
  });

  test("a list may be one row or one column", async () => {
    expect(await valuesOf(oneArray([[1, 2, 3]]))).toEqual([[1, 2, 3]]);
    expect(await valuesOf(oneArray([[1], [2], [3]]))).toEqual([[1, 2, 3]]);
  });

  test("text by column may have a column on each line or, from nibabel, a row", async () => {
    const format = { Encoding: "ASCII", ArrayIndexingOrder: "ColumnMajorOrder", Dim0: 3, Dim1: 2 };
    for (const text of ["\n1 2 3\n40 50 60\n", " 1 40\r\n 2 50\r\n 3 60"]) {
      expect(await valuesOf(oneArray([[]], { ...format, text }))).toEqual(FRAMES);
    }
  });

  test("reads what programs really write", async () => {
    const text = "nan -nan 1e-3 inf -Infinity";
    expect(
      await valuesOf(oneArray(Array(5).fill(0), { Encoding: "ASCII", text, type: "Float64" })),
    ).toEqual([[NaN, NaN, 0.001, Infinity, -Infinity]]);
    const file = oneArray([1, 2], { Encoding: "Base64Binary", text: "AACA\r\n PwAAAEA=\n" });
    for (const bytes of [
      file,
      gzipSync(file),
      Buffer.from(`\ufeff${file}`),
      oneArray([1, 2], { zip: gzipSync }),
      oneArray([1, 2], { Encoding: "ASCII", text: "<![CDATA[1 2]]>" }),
      oneArray([1, 2], { Encoding: "ASCII", text: "1&#10;<!-- <Data>7</Data> -->2" }),
      gifti([dataArray([1, 2])], { note: "<![CDATA[<Data>9 9</Data> 🧠 <Data>]]>" }),
    ]) {
      expect(await valuesOf(bytes)).toEqual([[1, 2]]);
    }
  });

  test("a file with a mesh and values serves both readers", async () => {
    const file = gifti([
      dataArray([5, 6, 7, 8], { intent: "SHAPE" }),
      dataArray(FACES, { intent: "TRIANGLE", type: "Int32" }),
      dataArray(POINTS, { intent: "VECTOR" }),
      dataArray(POINTS, { intent: "POINTSET" }),
    ]);
    expect(mesh(await readSurface(file)).size).toBe(4);
    expect(await valuesOf(file)).toEqual([[5, 6, 7, 8]]);
  });

  test("a sparse file's values go to the vertices that it lists", async () => {
    const sparse = (nodes) =>
      gifti([dataArray(nodes, { intent: "NODE_INDEX", type: "Int32" }), dataArray([7, 8])]);
    expect(await valuesOf(sparse([1, 0]))).toEqual([[8, 7]]);
    expect(await valuesOf(sparse([3, 1]), { vertexCount: 4 })).toEqual([[NaN, 8, NaN, 7]]);
    await expect(valuesOf(sparse([3, 1]))).rejects.toThrow("pass { vertexCount }");
    await expect(valuesOf(sparse([1, 1]))).rejects.toThrow("vertex 1 twice");
  });

  test.each([
    ['[<!ENTITY two "2">]', "&two;"],
    ['[<!ENTITY two SYSTEM "two.txt">]', "&two;"],
  ])("never expands the entity %s", async (doctype, reference) => {
    const file = (text) => gifti([dataArray([1, 2], { Encoding: "ASCII", text })], { doctype });
    expect(await valuesOf(file("1 2"))).toEqual([[1, 2]]);
    await expect(valuesOf(file(`1 ${reference}`))).rejects.toThrow(/entity isn't defined: &two;/);
  });
});

describe("FreeSurfer", () => {
  test("surfaces", async () => {
    for (const file of [
      triangleFile(),
      triangleFile("one line end\n"),
      triangleFile("\n\n"),
      gzipSync(triangleFile()),
      quadFile(true),
      quadFile(false),
    ]) {
      expect(await readSurface(file)).toEqual(SURFACE);
    }
    const { triangles } = await readSurface(quadFile(true, [1, 2, 3, 0]));
    expect([...triangles]).toEqual([1, 2, 3, 1, 3, 0]);
  });

  test("values, annotations and labels", async () => {
    expect(await valuesOf(curvFile([2.5, -1]))).toEqual([[2.5, -1]]);
    expect(await valuesOf(oldCurvFile([251, -7]))).toEqual([[2.51, -0.07]]);
    // These counts start the file as MGH and NIfTI do.
    for (const length of [3, 257, 348]) {
      const labels = Array.from({ length }, (_, i) => 1000 * i);
      expect(await valuesOf(annotationFile(labels))).toEqual([labels]);
    }
    expect(await valuesOf(labelFile([3, 0, 3]), { vertexCount: 5 })).toEqual([[1, 0, 0, 1, 0]]);
  });

  test.each(["Uint8", "Int16", "Uint16", "Int32", "Float32"])("MGH of %s", async (type) => {
    expect(await valuesOf(mghFile(FRAMES, { type }))).toEqual(FRAMES);
    expect(await valuesOf(mghFile(FRAMES, { type, zip: true, version: 0x201 }))).toEqual(FRAMES);
  });

  test.each([
    [40_962, { shape: [-1, 1, 1, 2], glmin: 40_962 }],
    [40_962, { shape: [-1, 1, 1, 2], glmin: 40_962, littleEndian: false }],
    [163_842, { shape: [27_307, 1, 6, 2] }],
  ])("a long vector of %i in NIfTI", async (length, header) => {
    const values = Array.from({ length: 2 * length }, (_, i) => i % 97);
    const file = niftiBytes({ values, ...header });
    expect((await readNifti(file)).shape).toEqual([length, 1, 1, 2]);
    const frames = await readSurfaceValues(file);
    expect(frames.map((frame) => frame.length)).toEqual([length, length]);
    expect(frames[1].every((value, i) => value === (length + i) % 97)).toBe(true);
  });
});

test("reads a slice of a pool, and neither changes nor keeps it", async () => {
  for (const file of [mghFile(FRAMES), gifti(FRAMES.map((frame) => dataArray(frame)))]) {
    const pool = Buffer.concat([Buffer.alloc(3), file]);
    const pending = valuesOf(pool.subarray(3));
    expect(pool.subarray(3)).toEqual(file);
    pool.fill(0);
    expect(await pending).toEqual(FRAMES);
  }
});

async function expectRefusal(pending, message) {
  const error = await pending.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
}

test.each([
  [readSurface, oneArray([1, 2]), /GIFTI with values.*readSurfaceValues/],
  [readSurface, curvFile([1]), /values by vertex.*readSurfaceValues/],
  [readSurface, mghFile(FRAMES, { zip: true }), /MGH or MGZ.*readSurfaceValues/],
  [readSurface, niftiBytes(), /NIfTI image.*readNifti/],
  [readSurface, Buffer.from("id,age\n1,30\n"), /text.*readTable/],
  [readSurface, Buffer.from("<!DOCTYPE html><p>Not found"), /web page/],
  [readSurface, Buffer.from("/annex/objects/MD5E-s1--0.gii\n"), /git-annex pointer/],
  [readSurface, "lh.white", /must be a file's content/],
  [readSurfaceValues, giftiSurface(), /GIFTI mesh.*with readSurface$/],
  [readSurfaceValues, triangleFile(), /FreeSurfer surface.*with readSurface$/],
  [readSurfaceValues, quadFile(false), /FreeSurfer surface.*with readSurface$/],
  [readSurfaceValues, niftiBytes({ shape: [1, 3, 1] }), /1 x 3 x 1 voxels.*readNifti/],
  [readSurfaceValues, niftiBytes({ version: 2, intent_code: 3006 }), /CIFTI/],
  [readNifti, giftiSurface(), /GIFTI.*readSurface/],
  [readNifti, mghFile(FRAMES), /MGH.*readSurfaceValues/],
  [readNifti, triangleFile(), /FreeSurfer surface.*readSurface/],
])("a file of the wrong kind is told what it is: %#", (read, file, message) =>
  expectRefusal(read(file), message),
);

describe("refuses", () => {
  const text = (words, type) => oneArray([1, 2], { Encoding: "ASCII", text: words, type });
  const mgz = mghFile(FRAMES, { zip: true });
  const zeros = deflateSync(Buffer.alloc(1e7)).toString("base64");
  const external = { Encoding: "ExternalFileBinary", ExternalFileName: "a.dat", text: "" };
  const stack = gifti(FRAMES.map((frame) => dataArray(frame))).toString();

  test.each([
    ["external data", oneArray([1], external), /external file, "a.dat"/],
    ["cut data", Buffer.from(stack.slice(0, -40)), /cut short/],
    ["cut tags", Buffer.from(stack.slice(0, -5)), /XML is damaged or cut short/],
    ["a lost array", Buffer.from(stack.replace('Arrays="2"', 'Arrays="3"')), /claims "3".*has 2/],
    ["deep tags", gifti([], { note: "<a>".repeat(50_000) }), /XML is damaged/],
    ["endless tags", gifti([], { note: "x".repeat(2 ** 24) }), /limit.*bytes of XML/],
    ["unlike arrays", gifti([dataArray([1]), dataArray([1, 2])]), /differ in length: 1 and 2/],
    ["too few bytes", oneArray([1, 2], { Dim0: 3 }), /fewer than the 12 bytes/],
    ["too many bytes", oneArray([1, 2], { text: zeros }), /more than the 8 bytes/],
    ["gigabytes", oneArray([1, 2], { Dim0: 3e7 }), /fewer than/],
    ["terabytes", oneArray([[1]], { Dim0: 1e7, Dim1: 1e5 }), /100000 x 10000000.*limits/],
    ["a negative length", oneArray([1], { Dim0: -1 }), /Dim0 is "-1"/],
    ["bad base64", oneArray([1], { text: "AA*A" }), /not base64/],
    ["no byte order", oneArray([1], { Endian: "constructor" }), /Endian "constructor"/],
    ["complex numbers", oneArray([1], { DataType: "NIFTI_TYPE_COMPLEX64" }), /DataType/],
    ["too few numbers", text("1     "), /fewer than the 2 numbers/],
    ["too many numbers", text("1 2 3"), /more than the 2 numbers/],
    ["a decimal comma", text("1,5 2"), /"1,5"/],
    ["an integer out of range", text("1 256", "Uint8"), /"256"/],
    ["a cut MGH", mghFile(FRAMES).subarray(0, 300), /cut short.*frame 1 of 2/],
    ["a wrong checksum", mgz.with(-8, mgz.at(-8) ^ 1), /damaged/],
    ["a vast MGH", mghFile(FRAMES, { shape: [163_842, 1, 1, 1e6] }), /limits/],
    ["countless frames", mghFile(FRAMES, { shape: [1, 1, 1, 1e9] }), /limits/],
    ["a negative MGH", mghFile(FRAMES, { shape: [-3, -1, 1, 2] }), /-3 x -1 x 1/],
    ["an MGH of longs", mghFile(FRAMES, { type: "Uint32" }), /MGH type is 2/],
    ["cut values", curvFile([1, 2], 3), /cut short.*3 values/],
    ["a label alone", labelFile([1]), /pass \{ vertexCount \}/],
    ["a long vector of no length", niftiBytes({ shape: [-1, 1, 1] }), /glmin.*is 0/],
  ])("%s", (_, file, message) => expectRefusal(readSurfaceValues(file), message));

  test.each([
    [labelFile([1, 5]), /vertex 5, which is not one of 5/],
    [labelFile([1], 2), /claims "2" vertices, but lists 1/],
    [curvFile([1, 2]), /values for 2 vertices, but vertexCount is 5/],
  ])("what does not fit the mesh: %#", (file, message) =>
    expectRefusal(readSurfaceValues(file, { vertexCount: 5 }), message),
  );

  test.each([
    [triangleFile().subarray(0, -9), /cut short.*2 triangles/],
    [triangleFile(undefined, [1e8, 2]), /100000000 vertices.*limits/],
    [oneArray(POINTS, { intent: "POINTSET" }), /has 1 and 0/],
    [giftiSurface({ Dim1: 4 }), /3 columns, but has 4/],
  ])("a damaged mesh: %#", (file, message) => expectRefusal(readSurface(file), message));
});

test("a mutated file gives well-formed arrays or an InputError", async () => {
  const meshes = [triangleFile(), quadFile(true), quadFile(false), ...FORMATS.map(giftiSurface)];
  const stacks = [
    mghFile(FRAMES),
    curvFile([1, 2, 3]),
    oldCurvFile([1, 2, 3]),
    annotationFile([1, 2, 3]),
    labelFile([0, 2]),
    niftiBytes({ shape: [-1, 1, 1], glmin: 3 }),
    gifti([dataArray([2, 0], { intent: "NODE_INDEX", type: "Int32" }), dataArray([7, 8])]),
  ];
  const tables = FORMATS.map((format) => oneArray(POINTS.slice(1), format));
  const byte = fc.oneof(fc.constantFrom(0, 1, 255, ...Buffer.from('<>&"-09 ')), fc.nat(255));
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(40), fc.nat(900)), byte), { maxLength: 3 });
  const mutate = (bytes, changes) =>
    changes.reduce((copy, [at, value]) => copy.with(at % copy.length, value), bytes);
  const outcomes = { read: 0, refused: 0 };
  const property = fc.asyncProperty(
    fc.oneof(...[meshes, stacks, tables].map((files) => fc.constantFrom(...files))),
    edits,
    fc.constantFrom("plain", "plain", "cut", "then gzipped", "gzipped first"),
    fc.nat(900),
    async (valid, changes, how, length) => {
      let bytes = mutate(how === "gzipped first" ? gzipSync(valid) : valid, changes);
      if (how === "cut") bytes = bytes.subarray(0, length % bytes.length);
      if (how === "then gzipped") bytes = gzipSync(bytes);
      try {
        if (meshes.includes(valid)) {
          const { vertices, triangles } = await readSurface(bytes);
          expect([vertices.length % 3, triangles.length % 3]).toEqual([0, 0]);
          expect(vertices.length + triangles.length).toBeLessThan(valid.length);
        } else {
          const frames = await readSurfaceValues(bytes, { vertexCount: 3 });
          expect(new Set(frames.map((frame) => frame.length))).toEqual(new Set([3]));
        }
        outcomes.read++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.refused++;
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(500);
});

test("a signature counts for more than a length that an old curv file could have", async () => {
  const padded = (start, fill) => {
    const file = Buffer.alloc(6 + 2 * Buffer.from(start).readUIntBE(0, 3), fill);
    file.set(Buffer.from(start));
    return file;
  };
  expect(await valuesOf(padded(labelFile([2]), 10), { vertexCount: 3 })).toEqual([[0, 0, 1]]);
  expect(await valuesOf(padded(await writeGifti([1, 2, 3]), 10))).toEqual([[1, 2, 3]]);
  expect(await valuesOf(padded(mghFile([[1, 2]], { version: 0x123401 }), 0))).toEqual([[1, 2]]);
  // With 40,962 vertices and 81,920 faces, its first word is also that of an MGH file.
  const curv = Buffer.alloc(6 + 2 * 40_962, 1);
  curv.writeUIntBE(40_962, 0, 3);
  curv.writeUIntBE(81_920, 3, 3);
  expect((await readSurfaceValues(curv))[0][7]).toBe(2.57);
});

test("values that are folded into a volume are read if their number is given", async () => {
  const values = Array.from({ length: 24 }, (_, i) => i);
  const affine = [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 0, 1],
  ];
  const file = await writeNifti(values, { like: { shape: [2, 3, 4], affine } });
  expect(await valuesOf(file, { vertexCount: 24 })).toEqual([values]);
  await expect(readSurfaceValues(file)).rejects.toThrow("pass { vertexCount: 24 }");
  await expect(readSurfaceValues(file, { vertexCount: 8 })).rejects.toThrow("readNifti");
});
