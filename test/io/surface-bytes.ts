// Builds files from the formats' descriptions, without the code under test.
import { deflateSync, gzipSync } from "node:zlib";

/** Numbers of a DataView's `type`, or of three bytes each. */
export function pack(type, values, littleEndian = false) {
  if (type === "Uint24") return Buffer.from(values.flatMap((x) => [x >> 16, x >> 8, x]));
  const size = type.match(/\d+/)[0] / 8;
  const view = new DataView(new ArrayBuffer(size * values.length));
  values.forEach((value, i) => view[`set${type}`](i * size, value, littleEndian));
  return Buffer.from(view.buffer);
}

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

/** A DataArray of a list, or of a list of rows. Other keys are attributes. */
export function dataArray(
  table,
  { intent = "NONE", type = "Float32", text, zip = deflateSync, ...given } = {},
) {
  const isTable = Array.isArray(table[0]);
  const attributes = {
    Intent: `NIFTI_INTENT_${intent}`,
    DataType: `NIFTI_TYPE_${type.toUpperCase()}`,
    ArrayIndexingOrder: "RowMajorOrder",
    Dimensionality: isTable ? 2 : 1,
    Dim0: table.length,
    ...(isTable && { Dim1: table[0].length }),
    Encoding: "GZipBase64Binary",
    Endian: "LittleEndian",
    ...given,
  };
  const values =
    isTable && attributes.ArrayIndexingOrder === "ColumnMajorOrder"
      ? table[0].flatMap((_, column) => table.map((row) => row[column]))
      : table.flat();
  const bytes = pack(type, values, attributes.Endian === "LittleEndian");
  const data =
    attributes.Encoding === "ASCII"
      ? values.join(" ")
      : (attributes.Encoding === "Base64Binary" ? bytes : zip(bytes)).toString("base64");
  const tags = Object.entries(attributes).map(([key, value]) => `${key}="${value}"`);
  return `<DataArray ${tags.join(" ")}><MetaData/><Data>${text ?? data}</Data></DataArray>`;
}

export function gifti(arrays, { doctype = 'SYSTEM "gifti.dtd"', note = "" } = {}) {
  return Buffer.from(
    `<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE GIFTI ${doctype}>\n` +
      `<GIFTI Version="1.0" NumberOfDataArrays="${arrays.length}">\n` +
      `<MetaData><MD><Name>note</Name><Value>${note}</Value></MD></MetaData>\n` +
      `${arrays.join("\n")}\n</GIFTI>\n`,
  );
}

export const POINTS = [
  [0, 0, 0.5],
  [10, 0, -1.25],
  [10, 20, 3],
  [-7.5, 20, 4],
];
export const FACES = [
  [0, 1, 3],
  [2, 3, 1],
];

export const giftiSurface = (format = {}) =>
  gifti([
    dataArray(POINTS, { intent: "POINTSET", ...format }),
    dataArray(FACES, { intent: "TRIANGLE", type: "Int32", ...format }),
  ]);

export const triangleFile = (comment = "created by a test\n\n", counts = [4, 2]) =>
  join(
    [255, 255, 254],
    comment,
    pack("Int32", counts),
    pack("Float32", POINTS.flat()),
    pack("Int32", FACES.flat()),
    "tags",
  );

export const quadFile = (isNew, corners = [0, 1, 2, 3]) =>
  join(
    pack("Uint24", [isNew ? 0xfffffd : 0xffffff, 4, 1]),
    isNew
      ? pack("Float32", POINTS.flat())
      : pack(
          "Int16",
          POINTS.flat().map((x) => 100 * x),
        ),
    pack("Uint24", corners),
  );

export const curvFile = (values, count = values.length) =>
  join([255, 255, 255], pack("Int32", [count, 0, 1]), pack("Float32", values));

export const oldCurvFile = (hundredths) =>
  join(pack("Uint24", [hundredths.length, 81_920]), pack("Int16", hundredths));

export const annotationFile = (labels) =>
  pack("Int32", [labels.length, ...labels.flatMap((label, i) => [i, label]), 0]);

export const labelFile = (vertices, count = vertices.length) =>
  Buffer.from(
    `#!ascii label  , from subject fsaverage vox2ras=TkReg\n${count}\n` +
      vertices.map((vertex) => `${vertex}  -1.852  -107.983  22.770 0.0000000000\n`).join(""),
  );

const MGH_CODES = { Uint8: 0, Int32: 1, Float32: 3, Int16: 4, Uint16: 10, Uint32: 2 };

export function mghFile(frames, { type = "Float32", version = 1, shape, zip = false } = {}) {
  const header = Buffer.alloc(284);
  const dims = shape ?? [frames[0].length, 1, 1, frames.length];
  pack("Int32", [version, ...dims, MGH_CODES[type]]).copy(header);
  const bytes = join(header, pack(type, frames.flat()), Buffer.alloc(20), "tags");
  return zip ? gzipSync(bytes) : bytes;
}
