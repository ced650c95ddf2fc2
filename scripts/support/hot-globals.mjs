// Jest looks each global up through its sandbox, which makes numeric loops many times slower.
export const HOT_GLOBALS = [
  "Array",
  "Float32Array",
  "Float64Array",
  "Infinity",
  "Int32Array",
  "Math",
  "NaN",
  "Number",
  "Object",
  "Uint8Array",
];
