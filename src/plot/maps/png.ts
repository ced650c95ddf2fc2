import { deflate } from "pako";
import { joinBytes, toByteString } from "../../io/bytes";

const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);

/** A PNG as a data URL, from rows of places in a palette of "#rrggbb" or "#rrggbbaa" colours. */
export function toPngUrl(pixels: Uint8Array, columns: number, palette: readonly string[]): string {
  const rows = pixels.length / columns;
  // Each row starts with its filter, here none.
  const lines = new Uint8Array(rows * (columns + 1));
  for (let row = 0; row < rows; row++) {
    lines.set(pixels.subarray(row * columns, (row + 1) * columns), row * (columns + 1) + 1);
  }
  const colors = palette.map((color) => bigEndian(parseInt(color.slice(1).padEnd(8, "f"), 16)));
  const bytes = joinBytes([
    SIGNATURE,
    // Eight bits a pixel, into a palette.
    chunk("IHDR", Uint8Array.of(...bigEndian(columns), ...bigEndian(rows), 8, 3, 0, 0, 0)),
    chunk("PLTE", joinBytes(colors.map((color) => color.subarray(0, 3)))),
    chunk("tRNS", joinBytes(colors.map((color) => color.subarray(3)))),
    chunk("IDAT", deflate(lines)),
    chunk("IEND", new Uint8Array(0)),
  ]);
  return `data:image/png;base64,${btoa(toByteString(bytes))}`;
}

/** One byte as two hexadecimal digits. */
export function hexOf(byte: number): string {
  return Math.round(byte).toString(16).padStart(2, "0");
}

function bigEndian(word: number): Uint8Array {
  return Uint8Array.of(word >>> 24, word >>> 16, word >>> 8, word);
}

/** Its length, type, contents and CRC-32. */
function chunk(type: string, contents: Uint8Array): Uint8Array {
  const checked = joinBytes([Uint8Array.from(type, (letter) => letter.charCodeAt(0)), contents]);
  let crc = -1;
  for (const byte of checked) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return joinBytes([bigEndian(contents.length), checked, bigEndian(~crc)]);
}
