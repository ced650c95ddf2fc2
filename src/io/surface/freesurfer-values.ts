import { InputError, show } from "../../input/errors";
import { toByteString } from "../bytes";
import type { NiftiData } from "../nifti/voxels";
import { openSource, take } from "../source";
import type { ArrayKind, BigEndianReader } from "./big-endian";
import { checkClaim } from "./limits";
import { placeAtVertices } from "./sparse";

const MGH_HEADER_BYTES = 284;
const MGH_TYPES: Record<number, ArrayKind<NiftiData> | undefined> = {
  0: Uint8Array,
  1: Int32Array,
  3: Float32Array,
  4: Int16Array,
  10: Uint16Array,
};
/** Room for some five million vertices. */
const MAX_LABEL_BYTES = 2 ** 28;

/** The frames of an MGH file, each with its first axis fastest. */
export function* readMgh(reader: BigEndianReader): Generator<void, NiftiData[]> {
  const header = reader.numbers(Int32Array, MGH_HEADER_BYTES / 4, "its header");
  const [, width, height, depth, frames, type] = header;
  const array = MGH_TYPES[type];
  if (!array) {
    const known = Object.keys(MGH_TYPES).join(", ");
    throw new InputError(`The file's MGH type is ${type}; only ${known} can be read`);
  }
  if (Math.min(width, height, depth) < 1) {
    throw new InputError(`The file is damaged: its shape is ${width} x ${height} x ${depth}`);
  }
  const count = width * height * depth;
  checkClaim(count, frames, array.BYTES_PER_ELEMENT);
  const values: NiftiData[] = [];
  for (let frame = 0; frame < frames; frame++) {
    values.push(
      reader.numbers(array, count, `frame ${frame} of ${frames}, each of ${count} values`),
    );
    yield;
  }
  return values;
}

/** A file such as lh.thickness, which FreeSurfer calls "curv" whatever it measures. */
export function readCurv(reader: BigEndianReader): NiftiData[] {
  reader.bytes(3, "its header");
  const [count] = reader.numbers(Int32Array, 3, "its header");
  checkClaim(count, 1, 4);
  return [reader.numbers(Float32Array, count, `its ${count} values`)];
}

/** Its older form, in hundredths. */
export function readOldCurv(reader: BigEndianReader): NiftiData[] {
  const [count] = reader.threeByteNumbers(2, "its header");
  const hundredths = reader.numbers(Int16Array, count, `its ${count} values`);
  return [Float64Array.from(hundredths, (value) => value / 100)];
}

/** Each vertex's region in a file such as lh.aparc.annot, as the number that packs its colour. */
export function readAnnotation(reader: BigEndianReader): NiftiData[] {
  const [count] = reader.numbers(Int32Array, 1, "its header");
  checkClaim(count, 1, 8);
  const pairs = reader.numbers(Int32Array, 2 * count, `its ${count} labels`);
  const [listed, labels] = [0, 1].map((part) => pairs.filter((_, i) => i % 2 === part));
  return [placeAtVertices(listed, labels, new Int32Array(count))];
}

/** 1 at the vertices that a file such as lh.cortex.label lists, and 0 at the others. */
export function readLabel(bytes: Uint8Array, vertexCount?: number): NiftiData[] {
  if (vertexCount === undefined) {
    throw new InputError(
      "The file is a FreeSurfer label, which lists some vertices but does not say how many the " +
        "mesh has: pass { vertexCount }",
    );
  }
  const content = take(openSource("The file", bytes), MAX_LABEL_BYTES);
  if (content.length === MAX_LABEL_BYTES) {
    throw new InputError(`The file is a label beyond the limit of ${MAX_LABEL_BYTES} bytes`);
  }
  const lines = toByteString(content).matchAll(/\S.*/g);
  const nextLine = (): string | undefined => lines.next().value?.[0].trim();
  nextLine();
  const count = nextLine();
  const listed: number[] = [];
  for (let line = nextLine(); line !== undefined; line = nextLine()) {
    if (!/^-?\d+(\s+\S+){4}$/.test(line)) {
      throw new InputError(`The label's row ${show(line)} is not a vertex, x, y, z and a value`);
    }
    listed.push(parseInt(line));
  }
  if (count !== String(listed.length)) {
    throw new InputError(`The label claims ${show(count)} vertices, but lists ${listed.length}`);
  }
  const inside = [...new Set(listed)];
  return [
    placeAtVertices(inside, new Uint8Array(inside.length).fill(1), new Uint8Array(vertexCount)),
  ];
}
