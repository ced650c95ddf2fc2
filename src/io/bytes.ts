import { InputError, show } from "../input/errors";

/** The bytes of a file: a `Uint8Array`, a Node `Buffer` or an `ArrayBuffer`. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** Whether `value` is bytes, of this realm or another. */
export function isBytes(value: unknown): value is Bytes {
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

/** For reading numbers from the bytes. */
export function dataViewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/** A character for each byte, with the byte's value as its code. */
export function toByteString(bytes: Uint8Array): string {
  const pieces: string[] = [];
  // A call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 8192) {
    pieces.push(String.fromCharCode.apply(null, bytes.subarray(at, at + 8192) as never));
  }
  return pieces.join("");
}

/** The bytes of the pieces, one after another. */
export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    joined.set(piece, at);
    at += piece.length;
  }
  return joined;
}
