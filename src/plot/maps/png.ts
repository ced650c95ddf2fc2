const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];

/** A PNG as a data URL, from rows of places in a palette of "#rrggbb" colours. */
export async function toPngUrl(
  pixels: Uint8Array,
  columns: number,
  palette: readonly string[],
): Promise<string> {
  const rows = pixels.length / columns;
  // Each row starts with its filter, here none.
  const lines = new Uint8Array(rows * (columns + 1));
  for (let row = 0; row < rows; row++) {
    lines.set(pixels.subarray(row * columns, (row + 1) * columns), row * (columns + 1) + 1);
  }
  const deflated = new Blob([lines]).stream().pipeThrough(new CompressionStream("deflate"));
  const colors = palette.flatMap((color) => bigEndian(parseInt(color.slice(1), 16)).slice(1));
  const bytes = SIGNATURE.concat(
    // Eight bits a pixel, into a palette.
    chunk("IHDR", [...bigEndian(columns), ...bigEndian(rows), 8, 3, 0, 0, 0]),
    chunk("PLTE", colors),
    chunk("IDAT", new Uint8Array(await new Response(deflated).arrayBuffer())),
    chunk("IEND", []),
  );
  return `data:image/png;base64,${btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""))}`;
}

function bigEndian(word: number): number[] {
  return [24, 16, 8, 0].map((shift) => (word >>> shift) & 255);
}

/** Its length, type, contents and CRC-32. */
function chunk(type: string, contents: Uint8Array | number[]): number[] {
  const checked = [...new TextEncoder().encode(type), ...contents];
  let crc = -1;
  for (const byte of checked) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return bigEndian(contents.length).concat(checked, bigEndian(~crc));
}
