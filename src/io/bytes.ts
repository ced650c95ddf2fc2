import { InputError, show } from "../input/errors";

/** Deflate spends at least 2 bits on a run of 258 bytes. */
const MAX_DEFLATE_RATIO = 1032;
/** A decompressor inflates all that it is given, so it is given little at a time. */
const FEED_SIZE = 32_768;

/** The bytes of a file: a `Uint8Array`, a Node `Buffer` or an `ArrayBuffer`. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** A file's content, read from front to back. */
export interface ByteSource {
  readonly compressed: boolean;
  /** The content cannot be longer than this. */
  readonly maxLength: number;
  /** At most `count` further bytes, and none only at the end. They may be the caller's own. */
  next(count: number): Promise<Uint8Array>;
  close(): Promise<void>;
}

/** Whether `value` is bytes, of this realm or another. */
function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || /ArrayBuffer]$/.test(Object.prototype.toString.call(value));
}

/** A view of exactly the caller's bytes, which may be a slice of a larger buffer. */
export function viewBytes(name: string, value: Bytes): Uint8Array {
  if (!isBytes(value)) {
    throw new InputError(
      `${name} must be a file's content, as a Uint8Array or an ArrayBuffer, but is ${show(value)}`,
    );
  }
  if (value.byteLength === 0) throw new InputError(`${name} is empty`);
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

/** Whether the bytes start as gzip does. */
export function looksGzipped(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
}

/** Lends a file's content to `use`. Gzip is inflated only as far as it is read. */
export async function withSource<T>(
  name: string,
  bytes: Uint8Array,
  compressed: boolean,
  use: (source: ByteSource) => Promise<T>,
): Promise<T> {
  const source = compressed ? inflatingSource(name, bytes) : plainSource(bytes);
  try {
    return await use(source);
  } finally {
    await source.close();
  }
}

function plainSource(bytes: Uint8Array): ByteSource {
  let position = 0;
  return {
    compressed: false,
    maxLength: bytes.length,
    next: async (count) => bytes.subarray(position, (position += count)),
    close: async () => {},
  };
}

function inflatingSource(name: string, bytes: Uint8Array): ByteSource {
  const { readable, writable } = new DecompressionStream("gzip");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // Whatever makes a write or a cancel fail also fails the read, and is reported there.
  const ignore = (): void => {};
  const feed = async (): Promise<void> => {
    for (let at = 0; at < bytes.length; at += FEED_SIZE) {
      // A copy, since streams refuse shared memory.
      await writer.write(bytes.slice(at, at + FEED_SIZE));
    }
    await writer.close();
  };
  feed().catch(ignore);
  let unread: Uint8Array = new Uint8Array(0);
  return {
    compressed: true,
    maxLength: bytes.length * MAX_DEFLATE_RATIO,
    async next(count) {
      while (unread.length === 0) {
        const { done, value } = await reader.read().catch((cause: unknown) => {
          throw new InputError(`${name} is gzip data that is damaged or cut short`, { cause });
        });
        if (done) break;
        unread = value;
      }
      const piece = unread.subarray(0, count);
      unread = unread.subarray(piece.length);
      return piece;
    },
    close: () => reader.cancel().catch(ignore),
  };
}

/** The next `count` bytes in a buffer of their own, or fewer if the content ends first. */
export async function take(source: ByteSource, count: number): Promise<Uint8Array<ArrayBuffer>> {
  let taken = new Uint8Array(0);
  let length = 0;
  while (length < count) {
    const piece = await source.next(count - length);
    if (piece.length === 0) return taken.subarray(0, length);
    if (length + piece.length > taken.length) {
      // The count comes from a header that may be wrong, so memory follows what has arrived.
      // Growing through count / 4^k keeps the peak at 1.25 times the final size.
      let capacity = count;
      while (capacity / 4 >= length + piece.length) capacity /= 4;
      const larger = new Uint8Array(Math.ceil(capacity));
      larger.set(taken.subarray(0, length));
      taken = larger;
    }
    taken.set(piece, length);
    length += piece.length;
  }
  return taken;
}

/** Passes over `count` bytes, or fewer if the content ends first. */
export async function skip(source: ByteSource, count: number): Promise<void> {
  for (let left = count; left > 0;) {
    const { length } = await source.next(left);
    if (length === 0) return;
    left -= length;
  }
}

/** The bytes as a gzip file. */
export async function gzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
