import fc from "fast-check";
import { InputError } from "../../src/input/errors";
import { loadFit, saveFit } from "../../src/store/saved";

const checkpoint = { fingerprints: {}, chainNumbers: [], chains: [] };
const holding = (value) => ({ checkpoint, value });

test("any plain value comes back as it was", () => {
  const leaf = fc.oneof(
    fc.double(),
    fc.string({ unit: "binary" }),
    fc.constantFrom(null, undefined, true, -0, NaN, -Infinity, "list", "number"),
    fc.float64Array(),
    fc.float32Array(),
    fc.uint8Array(),
    fc.int32Array(),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie("tree"), { maxLength: 4 }),
      fc.dictionary(fc.string(), tie("tree"), { maxKeys: 4 }),
    ),
  }));
  fc.assert(
    fc.property(tree, (value) => {
      expect(loadFit(saveFit(holding(value)))).toEqual(holding(value));
    }),
    { seed: 1 },
  );
});

test("a key called __proto__ stays a key", () => {
  const { value } = loadFit(saveFit(holding(Object.fromEntries([["__proto__", { a: 1 }]]))));
  expect(Object.keys(value)).toEqual(["__proto__"]);
  expect(value.a).toBeUndefined();
});

test("views of one buffer are stored once", () => {
  const all = new Float64Array(1000).fill(2);
  const bytes = saveFit(holding([all, all.subarray(10), all.subarray(0, 500)]));
  expect(bytes.length).toBeLessThan(8400);
  expect(loadFit(bytes).value.map((view) => view.length)).toEqual([1000, 990, 500]);
});

test("bytes at an odd place in a pool open, and the fit does not share them", () => {
  const bytes = saveFit(holding(Float64Array.of(1, 2)));
  for (const offset of [3, 8]) {
    const pool = Buffer.alloc(bytes.length + 20);
    pool.set(bytes, offset);
    const { value } = loadFit(pool.subarray(offset, offset + bytes.length));
    pool.fill(0);
    expect([...value]).toEqual([1, 2]);
  }
  expect([...loadFit(bytes.buffer).value]).toEqual([1, 2]);
});

test("a change to any byte, and a cut at any length, is refused", () => {
  const bytes = saveFit(holding(Float64Array.of(1, 2, 3)));
  for (let i = 0; i < bytes.length; i++) {
    expect(() => loadFit(bytes.with(i, bytes[i] ^ (1 << (i % 8))))).toThrow(InputError);
    expect(() => loadFit(bytes.subarray(0, i))).toThrow(InputError);
  }
  expect(() => loadFit(bytes.with(8, 3))).toThrow(/format version 3.*later release/);
});

test("a file that readFile could not open is not made", () => {
  // Pages that are never written to take no memory.
  const halves = [new Uint8Array(2 ** 30), new Uint8Array(2 ** 30)];
  expect(() => saveFit(holding(halves))).toThrow(/at most 2147483647 .* readFile/);
});

test("what cannot be stored is an error, not a loss", () => {
  expect(() => saveFit(holding({ when: new Date(0) }))).toThrow(/fit.value.when holds/);
  expect(() => saveFit({ draws: {} })).toThrow(/must be a fit or a checkpoint/);
  expect(() => loadFit("study.fit")).toThrow(/takes the bytes/);
});
