import { InputError, show } from "../../input/errors";

/** An image's values: of the file's own type or, after scaling, floats wide enough to be exact. */
export type NiftiData =
  | Uint8Array
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;

/** How voxels are stored: as an array type of the platform's, or as wider numbers read one by one. */
export type VoxelType = { readonly size: number } & (
  | { readonly array: new (buffer: ArrayBuffer) => NiftiData }
  | { readonly read: (view: DataView, at: number) => number }
);

/** The type with a header's `datatype` code. */
export function voxelType(code: number): VoxelType {
  const types: Record<number, VoxelType | string> = {
    1: "single bits",
    2: { size: 1, array: Uint8Array },
    4: { size: 2, array: Int16Array },
    8: { size: 4, array: Int32Array },
    16: { size: 4, array: Float32Array },
    32: "complex numbers",
    64: { size: 8, array: Float64Array },
    128: "RGB colours",
    256: { size: 1, array: Int8Array },
    512: { size: 2, array: Uint16Array },
    768: { size: 4, array: Uint32Array },
    1024: { size: 8, read: (view, at) => Number(view.getBigInt64(at, true)) },
    1280: { size: 8, read: (view, at) => Number(view.getBigUint64(at, true)) },
    1536: { size: 16, read: readFloat128 },
    1792: "complex numbers",
    2048: "complex numbers",
    2304: "RGBA colours",
  };
  const type = types[code] ?? "unknown";
  if (typeof type !== "string") return type;
  throw new InputError(
    `The image's datatype is ${code} (${type}); only integers and real numbers can be read`,
  );
}

/** IEEE binary128: a sign, 15 bits of exponent and 112 of fraction. */
function readFloat128(view: DataView, at: number): number {
  const top = view.getUint16(at + 14, true);
  const [sign, exponent] = [top >> 15 ? -1 : 1, top & 0x7fff];
  const high = view.getBigUint64(at + 6, true);
  if (exponent === 0 && high === 0n) return sign * 0;
  if (exponent === 0x7fff) return high === 0n ? sign * Infinity : NaN;
  const magnitude = Number((1n << 64n) | high) * 2 ** -64 * 2 ** (exponent - 16383);
  if (magnitude > 0 && magnitude < Infinity) return sign * magnitude;
  // Some programs store x86's 80-bit numbers, padded, under the same code.
  throw new InputError(
    `Voxel ${at / 16} is not an IEEE 128-bit number within the range of a double. ` +
      `Save the image as float64`,
  );
}

/** What turns stored bytes into values: value = slope x stored + intercept. */
export interface VoxelCoding {
  readonly type: VoxelType;
  readonly littleEndian: boolean;
  readonly slope: number;
  readonly intercept: number;
}

/** The values of stored voxels. Takes over `bytes`, which must fill their buffer. */
export function decodeVoxels(bytes: Uint8Array<ArrayBuffer>, encoding: VoxelCoding): NiftiData {
  const { type, littleEndian, slope, intercept } = encoding;
  const wantsLittleEndian = "read" in type || isLittleEndianHost();
  if (littleEndian !== wantsLittleEndian) swapBytes(bytes, type.size);
  const stored = "read" in type ? readEach(bytes, type) : new type.array(bytes.buffer);
  const isScaled = slope !== 1 || intercept !== 0;
  if (!isScaled && "array" in type) return stored;
  const values = fitsFloat32(stored, slope, intercept)
    ? new Float32Array(stored.length)
    : stored.BYTES_PER_ELEMENT === 8
      ? stored
      : new Float64Array(stored.length);
  for (let i = 0; i < values.length; i++) values[i] = slope * stored[i] + intercept;
  return values;
}

/** The most bytes that a voxel can take once it is decoded. */
export function decodedSize({ type, slope, intercept }: VoxelCoding): number {
  if (!("array" in type)) return 8;
  if (slope === 1 && intercept === 0) return type.size;
  if (type.size > 2) return 8;
  const everyValue = new type.array(new ArrayBuffer(type.size * 256 ** type.size)).map((_, i) => i);
  return fitsFloat32(everyValue, slope, intercept) ? 4 : 8;
}

/** Returns `values` if each is a number or NaN. */
export function checkWritable(name: string, values: ArrayLike<number>): ArrayLike<number> {
  for (let i = 0; i < values.length; i++) {
    if (typeof values[i] === "number") continue;
    throw new InputError(`${name}[${i}] must be a number or NaN, but is ${show(values[i])}`);
  }
  return values;
}

/** Whether 32 bits hold every slope x value + intercept exactly. */
export function fitsFloat32(values: ArrayLike<number>, slope = 1, intercept = 0): boolean {
  for (let i = 0; i < values.length; i++) {
    const value = slope * values[i] + intercept;
    if (Math.fround(value) !== value && !Number.isNaN(value)) return false;
  }
  return true;
}

/** The byte order of typed arrays on this machine. */
export function isLittleEndianHost(): boolean {
  return new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
}

/** In place: a double is no wider than the number that it replaces. */
function readEach(
  { buffer }: Uint8Array<ArrayBuffer>,
  { size, read }: Extract<VoxelType, { read: unknown }>,
): Float64Array {
  const view = new DataView(buffer);
  const values = new Float64Array(buffer, 0, buffer.byteLength / size);
  for (let i = 0; i < values.length; i++) values[i] = read(view, i * size);
  return size === 8 ? values : values.slice();
}

function swapBytes(bytes: Uint8Array, size: number): void {
  for (let start = 0; start < bytes.length; start += size) {
    for (let low = start, high = start + size - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}
