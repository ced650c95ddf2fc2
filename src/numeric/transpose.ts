/** Writes each column of a flat matrix along a row of `out`, whose rows are `stride` apart. Four go at once. */
export function transposeInto(
  matrix: Float64Array,
  rows: number,
  width: number,
  out: Float64Array,
  stride: number,
): void {
  let j = 0;
  for (; j + 4 <= width; j += 4) {
    for (
      let k = 0, from = j, to = j * stride;
      k < rows;
      k++, from = (from + width) | 0, to = (to + 1) | 0
    ) {
      out[to] = matrix[from];
      out[(to + stride) | 0] = matrix[(from + 1) | 0];
      out[(to + 2 * stride) | 0] = matrix[(from + 2) | 0];
      out[(to + 3 * stride) | 0] = matrix[(from + 3) | 0];
    }
  }
  for (; j < width; j++) for (let k = 0; k < rows; k++) out[j * stride + k] = matrix[k * width + j];
}
