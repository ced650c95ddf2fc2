import { InputError, show } from "../../input/errors";
import { toByteString } from "../bytes";
import { decodeVoxels, type NiftiData } from "../nifti/voxels";
import { openSource, skip, take } from "../source";
import type { ArrayKind } from "./big-endian";
import { type ArrayMarkup, readMarkup } from "./gifti-markup";

/** The standard has only the first three, but programs write the others too. */
const TYPES: Record<string, ArrayKind<NiftiData>> = {
  NIFTI_TYPE_UINT8: Uint8Array,
  NIFTI_TYPE_INT32: Int32Array,
  NIFTI_TYPE_FLOAT32: Float32Array,
  NIFTI_TYPE_FLOAT64: Float64Array,
  NIFTI_TYPE_INT8: Int8Array,
  NIFTI_TYPE_INT16: Int16Array,
  NIFTI_TYPE_UINT16: Uint16Array,
  NIFTI_TYPE_UINT32: Uint32Array,
};
/** Beside the standard's words stand those that older versions of nibabel wrote. */
const ENCODINGS: Record<string, "text" | "base64" | "zipped"> = {
  ASCII: "text",
  Base64Binary: "base64",
  GZipBase64Binary: "zipped",
  GIFTI_ENCODING_ASCII: "text",
  GIFTI_ENCODING_B64BIN: "base64",
  GIFTI_ENCODING_B64GZ: "zipped",
};
const IS_LITTLE_ENDIAN = {
  LittleEndian: true,
  BigEndian: false,
  GIFTI_ENDIAN_LITTLE: true,
  GIFTI_ENDIAN_BIG: false,
};
const IS_BY_COLUMN = { RowMajorOrder: false, ColumnMajorOrder: true };
/** The longest text that is made into one string. */
const MAX_PAYLOAD_BYTES = 500_000_000;

/** One DataArray, as a table that has not been decoded yet. */
export interface GiftiArray {
  /** What it holds, such as "POINTSET". */
  intent: string;
  rows: number;
  columns: number;
  /** The size of one decoded value. */
  bytesEach: number;
  /** Its values, one row after another. */
  decode(): NiftiData;
}

/** The arrays of a GIFTI file, with their attributes checked. */
export function readGiftiArrays(file: Uint8Array): GiftiArray[] {
  return readMarkup(file).map((markup, index) => readArray(`The file's array ${index}`, markup));
}

function readArray(name: string, { attributes, payload }: ArrayMarkup): GiftiArray {
  const choose = <Meaning>(key: string, meanings: Record<string, Meaning>): Meaning => {
    const word = attributes[key] ?? "";
    if (Object.hasOwn(meanings, word)) return meanings[word];
    const known = Object.keys(meanings).filter((other) => !other.startsWith("GIFTI_"));
    throw new InputError(`${name} has the ${key} ${show(word)}, not one of ${known.join(", ")}`);
  };
  if (/^ExternalFileBinary$|_EXTBIN$/.test(attributes.Encoding ?? "")) {
    throw new InputError(
      `${name} is stored in an external file, ${show(attributes.ExternalFileName)}, which cannot ` +
        `be read. Save the GIFTI file with its data inside, as GZipBase64Binary`,
    );
  }
  if (payload.length > MAX_PAYLOAD_BYTES) {
    throw new InputError(`${name} is longer than the limit of ${MAX_PAYLOAD_BYTES} characters`);
  }
  const [array, encoding] = [choose("DataType", TYPES), choose("Encoding", ENCODINGS)];
  const [rows, columns] = readDimensions(name, attributes);
  const count = rows * columns;
  const size = array.BYTES_PER_ELEMENT;
  const isByColumn = rows > 1 && columns > 1 && choose("ArrayIndexingOrder", IS_BY_COLUMN);
  const littleEndian = encoding === "text" || choose("Endian", IS_LITTLE_ENDIAN);
  return {
    intent: (attributes.Intent ?? "").replace("NIFTI_INTENT_", ""),
    rows,
    columns,
    bytesEach: size,
    decode() {
      const text = toByteString(payload);
      if (encoding === "text") {
        const values = parseNumbers(name, text, array, count);
        return isByColumn && !hasRowALine(text, rows, columns) ? transpose(values, rows) : values;
      }
      const bytes = decodeBytes(name, text, encoding === "zipped", count * size);
      const type = { size, array };
      const values = decodeVoxels(bytes, { type, littleEndian, slope: 1, intercept: 0 });
      return isByColumn ? transpose(values, rows) : values;
    },
  };
}

/** A list is one column, whichever of its axes is the long one. */
function readDimensions(name: string, attributes: ArrayMarkup["attributes"]): [number, number] {
  const count = (key: string, most = Infinity): number => {
    const value = /^\s*\d{1,15}\s*$/.test(attributes[key] ?? "") ? Number(attributes[key]) : NaN;
    if (value <= most) return value;
    throw new InputError(`${name} is damaged: its ${key} is ${show(attributes[key])}`);
  };
  const shape = Array.from({ length: count("Dimensionality", 6) }, (_, axis) =>
    count(`Dim${axis}`),
  );
  const long = shape.filter((extent) => extent !== 1);
  if (shape.length > 0 && long.length <= 2) return [long[0] ?? 1, long[1] ?? 1];
  throw new InputError(`${name} has the shape [${shape.join(", ")}], and is no list or table`);
}

function decodeBytes(
  name: string,
  base64: string,
  isZipped: boolean,
  length: number,
): Uint8Array<ArrayBuffer> {
  let characters: string;
  try {
    characters = atob(base64);
  } catch (cause) {
    throw new InputError(`${name} is damaged: its data are not base64`, { cause });
  }
  const stored = new Uint8Array(characters.length);
  for (let i = 0; i < stored.length; i++) stored[i] = characters.charCodeAt(i);
  // Despite its name, the encoding has zlib's header. A few programs do write gzip's.
  const source = openSource(name, stored, isZipped);
  const bytes = length <= source.maxLength ? take(source, length) : undefined;
  if (bytes?.length === length && skip(source, 1) === 0) return bytes;
  const amount = bytes?.length === length ? "more" : "fewer";
  throw new InputError(`${name} is damaged: it has ${amount} than the ${length} bytes it claims`);
}

function parseNumbers(
  name: string,
  text: string,
  array: ArrayKind<NiftiData>,
  count: number,
): NiftiData {
  const miscounted = (amount: string): InputError =>
    new InputError(`${name} is damaged: it has ${amount} than the ${count} numbers it claims`);
  if (2 * count - 1 > text.length) throw miscounted("fewer");
  const values = new array(new ArrayBuffer(count * array.BYTES_PER_ELEMENT));
  const isWhole = array !== Float32Array && array !== Float64Array;
  let i = 0;
  for (const [word] of text.matchAll(/[^ \t\r\n]+/g)) {
    if (i === count) throw miscounted("more");
    const value = parseWord(word);
    values[i] = value ?? 0;
    if (value === undefined || (isWhole && values[i] !== value)) {
      throw new InputError(`${name} has ${show(word)}, which is no number of its DataType`);
    }
    i++;
  }
  if (i < count) throw miscounted("fewer");
  return values;
}

/** A number as C prints it. */
function parseWord(word: string): number | undefined {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) return Number(word);
  if (/^[+-]?inf(inity)?$/i.test(word)) return word[0] === "-" ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(word) ? NaN : undefined;
}

/** nibabel writes and reads text with a row on each line, even where it says ColumnMajorOrder. */
function hasRowALine(text: string, rows: number, columns: number): boolean {
  let lines = 0;
  for (const [line] of text.matchAll(/\S.*/g)) {
    if (line.trimEnd().split(/\s+/, columns + 1).length !== columns) return false;
    lines++;
  }
  return lines === rows;
}

/** From one column after another to one row after another. */
function transpose(values: NiftiData, rows: number): NiftiData {
  const columns = values.length / rows;
  return values.map((_, i) => values[(i % columns) * rows + Math.floor(i / columns)]);
}
