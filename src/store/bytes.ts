/*
 * Plain data as bytes, alike in every format version so far. Numbers are little-endian.
 *
 *   0  "ERGODIC" and a zero byte
 *   8  uint32   format version
 *  12  uint32   length of the outline, in bytes
 *  16  16 bytes `Hasher` words of all that follows
 *  32  outline: JSON of { buffers: lengths in bytes, value }, in UTF-8, padded with spaces
 *      the buffers behind the typed arrays, each padded with zeros
 *
 * Each part is padded to a multiple of 8 bytes. In the outline every array is a tagged list, so
 * that no user's label can be mistaken for a tag: ["list", ...items], ["number", "NaN"],
 * ["undefined"], or ["Float64Array", buffer, byteOffset, length].
 */
import { InputError, show } from "../input/errors";
import { isLiteral } from "../input/plain";
import { Hasher } from "../random/hash";
import { MAX_SAVED_BYTES } from "../run/checkpoint";

const MAGIC = "ERGODIC\0";
const HEADER_BYTES = 32;

const TYPED_ARRAYS = {
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
};
type TypedArrayName = keyof typeof TYPED_ARRAYS;

const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;

export function toBytes(fit: unknown, version: number): Uint8Array<ArrayBuffer> {
  const numbers = new Map<ArrayBufferLike, number>();
  const value = encode(fit, numbers, "fit");
  const buffers = [...numbers.keys()];
  const lengths = buffers.map((buffer) => buffer.byteLength);
  const outline = new TextEncoder().encode(JSON.stringify({ buffers: lengths, value }));
  const start = HEADER_BYTES + padded(outline.length);
  const size = lengths.reduce((sum, length) => sum + padded(length), start);
  if (size > MAX_SAVED_BYTES) {
    throw new InputError(
      `this fit takes ${size} bytes, and at most ${MAX_SAVED_BYTES} (2 GB) can be saved, since ` +
        "readFile opens no more. Keep fewer draws, or save chains apart by their chainNumbers",
    );
  }

  const bytes = new Uint8Array(size);
  bytes.set(new TextEncoder().encode(MAGIC));
  new Uint32Array(bytes.buffer, 8, 2).set([version, start - HEADER_BYTES]);
  bytes.fill(32, HEADER_BYTES, start).set(outline, HEADER_BYTES);
  let at = start;
  for (const buffer of buffers) {
    bytes.set(new Uint8Array(buffer), at);
    at += padded(buffer.byteLength);
  }
  new Int32Array(bytes.buffer, 16, 4).set(checksum(bytes));
  return bytes;
}

/** Refuses damaged bytes, and a version past `latest`. */
export function fromBytes(
  saved: Uint8Array | ArrayBuffer,
  latest: number,
): { version: number; value: unknown } {
  const bytes = alignedBytes(saved);
  if (new TextDecoder().decode(bytes.subarray(0, MAGIC.length)) !== MAGIC) {
    throw new InputError("these bytes are not a saved fit: they do not begin with ERGODIC");
  }
  const damaged = (): InputError =>
    new InputError("this saved fit is damaged or cut short: its checksum does not match");
  if (bytes.length < HEADER_BYTES || bytes.length % 8 !== 0) throw damaged();
  const header = new Int32Array(bytes.buffer, bytes.byteOffset + 8, 6);
  const [version, outlineBytes, ...stored] = header;
  if (version < 1 || version > latest) {
    throw new InputError(
      `this saved fit has format version ${version}, and this release reads 1 to ${latest}: ` +
        "it is from a later release, or damaged",
    );
  }
  if (!checksum(bytes).every((word, i) => word === stored[i])) throw damaged();

  let at = HEADER_BYTES + outlineBytes;
  const outline = JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER_BYTES, at))) as {
    buffers: number[];
    value: unknown;
  };
  const buffers = outline.buffers.map((length) => {
    const copy = new Uint8Array(bytes.subarray(at, at + length));
    at += padded(length);
    return copy.buffer;
  });
  return { version, value: decode(outline.value, buffers) };
}

function checksum(bytes: Uint8Array): Int32Array {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  return new Hasher()
    .words(words.subarray(0, 4))
    .words(words.subarray(HEADER_BYTES / 4))
    .squeeze();
}

/** The bytes where they can be read as 32-bit words: a Buffer may start anywhere in its pool. */
function alignedBytes(saved: Uint8Array | ArrayBuffer): Uint8Array {
  if (typeof saved?.byteLength !== "number") {
    throw new InputError(`loadFit takes the bytes that saveFit made, but got ${show(saved)}`);
  }
  if (!ArrayBuffer.isView(saved)) return new Uint8Array(saved);
  const bytes = new Uint8Array(saved.buffer, saved.byteOffset, saved.byteLength);
  return bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
}

function encode(value: unknown, buffers: Map<ArrayBufferLike, number>, path: string): unknown {
  if (value === undefined) return ["undefined"];
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (Object.is(value, -0)) return ["number", "-0"];
    return Number.isFinite(value) ? value : ["number", String(value)];
  }
  if (Array.isArray(value)) {
    return ["list", ...Array.from(value, (item) => encode(item, buffers, path))];
  }
  const type = (value as Float64Array)[Symbol.toStringTag];
  if (Object.hasOwn(TYPED_ARRAYS, type)) {
    const { buffer, byteOffset, length } = value as Float64Array;
    if (!buffers.has(buffer)) buffers.set(buffer, buffers.size);
    return [type, buffers.get(buffer), byteOffset, length];
  }
  if (typeof value !== "object" || !isLiteral(value)) {
    throw new InputError(
      `${path} holds ${show(value)} that is not plain data, so it cannot be saved`,
    );
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, encode(item, buffers, `${path}.${key}`)]),
  );
}

function decode(value: unknown, buffers: ArrayBuffer[]): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, decode(item, buffers)]),
    );
  }
  const [tag, ...items] = value;
  if (tag === "list") return items.map((item) => decode(item, buffers));
  if (tag === "number") return Number(items[0]);
  if (tag === "undefined") return undefined;
  return new TYPED_ARRAYS[tag as TypedArrayName](buffers[items[0]], items[1], items[2]);
}
