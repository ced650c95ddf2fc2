import {
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from "pako";
import { InputError } from "../input/errors";

/** Deflate spends at least 2 bits on a run of 258 bytes. */
const MAX_DEFLATE_RATIO = 1032;
/** zlib's code for the largest window, behind either gzip's header or its own. */
const GZIP_OR_ZLIB = 15 + 32;
/** The size of the first buffer, at most, for content of uncertain length. */
const PIECE = 2 ** 16;

/** A file's content, read from front to back. */
export interface ByteSource {
  readonly compressed: boolean;
  /** The content cannot be longer than this. */
  readonly maxLength: number;
  /** Fills `out` with further bytes, and says how many. They are fewer only at the end. */
  fill(out: Uint8Array<ArrayBuffer>): number;
}

/** Whether the bytes start as gzip does. */
export function looksGzipped(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
}

/** A file's content. Compressed bytes are inflated only as far as they are read. */
export function openSource(
  name: string,
  bytes: Uint8Array,
  compressed = looksGzipped(bytes),
): ByteSource {
  return compressed ? inflatingSource(name, bytes) : plainSource(bytes);
}

function plainSource(bytes: Uint8Array): ByteSource {
  let position = 0;
  return {
    compressed: false,
    maxLength: bytes.length,
    fill(out) {
      const piece = bytes.subarray(position, (position += out.length));
      out.set(piece);
      return piece.length;
    },
  };
}

/** Hosts' own DecompressionStreams disagree on what may follow a member of a gzip file. */
function inflatingSource(name: string, bytes: Uint8Array): ByteSource {
  const stream = Object.assign(new ZStream(), { input: bytes, avail_in: bytes.length });
  zlibInflateInit2(stream, GZIP_OR_ZLIB);
  let hasEnded = false;
  return {
    compressed: true,
    maxLength: bytes.length * MAX_DEFLATE_RATIO,
    fill(out) {
      Object.assign(stream, { output: out, next_out: 0, avail_out: out.length });
      while (stream.avail_out > 0 && !hasEnded) {
        const status = zlibInflate(stream, Z_NO_FLUSH);
        if (status === Z_OK) continue;
        if (status !== Z_STREAM_END) {
          throw new InputError(`${name} is gzip data that is damaged or cut short`);
        }
        // A member may be followed by zeros, which pad it, and by another. Anything else is ignored.
        for (; stream.avail_in > 0 && bytes[stream.next_in] === 0; stream.avail_in--) {
          stream.next_in++;
        }
        hasEnded = !looksGzipped(bytes.subarray(stream.next_in));
        zlibInflateReset(stream);
      }
      return stream.next_out;
    },
  };
}

/** The next `count` bytes in a buffer of their own, or fewer if the content ends first. */
export function take(source: ByteSource, count: number): Uint8Array<ArrayBuffer> {
  const most = Math.min(count, source.maxLength);
  // The count comes from a header that may be wrong, so memory follows what has arrived.
  // Growing through count / 4^k keeps the peak at 1.25 times the final size.
  let capacity = most;
  while (source.compressed && capacity > PIECE) capacity /= 4;
  for (let taken = new Uint8Array(0); ; capacity *= 4) {
    const larger = new Uint8Array(Math.ceil(capacity));
    larger.set(taken);
    const length = taken.length + source.fill(larger.subarray(taken.length));
    if (length < larger.length || length === most) return larger.subarray(0, length);
    taken = larger;
  }
}

/** Passes over `count` bytes, and says how many there were. At gzip's end, checks its checksum. */
export function skip(source: ByteSource, count: number): number {
  const scratch = new Uint8Array(Math.min(count, PIECE));
  let skipped = 0;
  while (skipped < count) {
    const length = source.fill(scratch.subarray(0, count - skipped));
    if (length === 0) break;
    skipped += length;
  }
  return skipped;
}
