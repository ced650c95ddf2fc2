// Builds files from the field tables of nifti1.h and nifti2.h, without the code under test.

/** Each field's offset and type in NIfTI-1, then in NIfTI-2. */
const FIELDS = {
  dim: [40, "Int16", 16, "BigInt64"],
  datatype: [70, "Int16", 12, "Int16"],
  bitpix: [72, "Int16", 14, "Int16"],
  pixdim: [76, "Float32", 104, "Float64"],
  vox_offset: [108, "Float32", 168, "BigInt64"],
  scl_slope: [112, "Float32", 176, "Float64"],
  scl_inter: [116, "Float32", 184, "Float64"],
  xyzt_units: [123, "Uint8", 500, "Int32"],
  glmin: [144, "Int32"],
  intent_code: [68, "Int16", 504, "Int32"],
  qform_code: [252, "Int16", 344, "Int32"],
  sform_code: [254, "Int16", 348, "Int32"],
  quatern: [256, "Float32", 352, "Float64"],
  qoffset: [268, "Float32", 376, "Float64"],
  srow: [280, "Float32", 400, "Float64"],
};

export const DATATYPES = {
  Uint8: 2,
  Int16: 4,
  Int32: 8,
  Float32: 16,
  Float64: 64,
  Int8: 256,
  Uint16: 512,
  Uint32: 768,
  BigInt64: 1024,
  BigUint64: 1280,
};

const sizeOf = (type) => type.match(/\d+/)[0] / 8;

function put(bytes, offset, type, values, littleEndian) {
  const view = new DataView(bytes.buffer);
  [values].flat().forEach((value, i) => {
    const stored = type.startsWith("Big") ? BigInt(value) : value;
    view[`set${type}`](offset + i * sizeOf(type), stored, littleEndian);
  });
}

/** A single file, or `{ header, image }`. Other keys are header fields. */
export function niftiBytes({
  values = [1, 2, 3],
  shape = [values.length, 1, 1],
  type = "Int16",
  version = 1,
  littleEndian = true,
  pair = false,
  gap = 0,
  ...given
} = {}) {
  const size = version === 1 ? 348 : 540;
  const start = (pair ? 0 : size + 4) + gap;
  const image = new Uint8Array(start + values.length * sizeOf(type));
  image.fill(0xee, start - gap, start);
  put(image, start, type, values, littleEndian);

  const header = pair ? new Uint8Array(size) : image;
  put(header, 0, "Int32", size, littleEndian);
  const magic = `n${pair ? "i" : "+"}${version}\0${version === 2 ? "\r\n\x1a\n" : ""}`;
  header.set(Buffer.from(magic), version === 1 ? 344 : 4);
  if (gap > 0 && !pair) header[size] = 1;
  const fields = {
    dim: [shape.length, ...shape],
    datatype: DATATYPES[type],
    bitpix: 8 * sizeOf(type),
    pixdim: [1, 1, 1, 1],
    vox_offset: start,
    ...given,
  };
  for (const [name, value] of Object.entries(fields)) {
    const [offset, fieldType] = FIELDS[name].slice(2 * version - 2);
    put(header, offset, fieldType, value, littleEndian);
  }
  return pair ? { header, image } : image;
}

/** The first `count` numbers of a field of a little-endian NIfTI-1 file. */
export function fieldOf(bytes, name, count = 1) {
  const [offset, type] = FIELDS[name];
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return Array.from({ length: count }, (_, i) =>
    view[`get${type}`](offset + i * sizeOf(type), true),
  );
}

/** A third of a turn about (1, 1, 1), which takes x to y, y to z and z to x, with k mirrored. */
export const QFORM = {
  qform_code: 2,
  quatern: [0.5, 0.5, 0.5],
  qoffset: [10, 20, 30],
  pixdim: [-1, 2, 3, 4, 1.5],
  xyzt_units: 10,
};
export const QFORM_AFFINE = [
  [0, 0, -4, 10],
  [2, 0, 0, 20],
  [0, 3, 0, 30],
  [0, 0, 0, 1],
];

export const SFORM_AFFINE = [
  [-2, 0.25, 0, 90],
  [0, 3, 0, -126],
  [0, 0, 4, -72],
  [0, 0, 0, 1],
];
export const SFORM = { sform_code: 1, srow: SFORM_AFFINE.slice(0, 3).flat() };
