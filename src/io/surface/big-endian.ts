import { InputError } from "../../input/errors";
import { MAX_EXTENSION_BYTES } from "../nifti/header";
import { decodeVoxels, type NiftiData } from "../nifti/voxels";
import { type ByteSource, openSource, skip, take } from "../source";

/** A kind of typed array. */
export interface ArrayKind<Values extends NiftiData> {
  new (buffer: ArrayBuffer): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** Reads the numbers of one of FreeSurfer's files, gzipped or not, from front to back. */
export class BigEndianReader {
  private readonly source: ByteSource;

  constructor(bytes: Uint8Array) {
    this.source = openSource("The file", bytes);
  }

  /** @param what What the bytes hold, for a message. */
  bytes(count: number, what: string): Uint8Array<ArrayBuffer> {
    const bytes = count <= this.source.maxLength ? take(this.source, count) : undefined;
    if (bytes?.length === count) return bytes;
    throw new InputError(`The file is cut short: it ends within ${what}`);
  }

  numbers<Values extends NiftiData>(array: ArrayKind<Values>, count: number, what: string): Values {
    const size = array.BYTES_PER_ELEMENT;
    const coding = { type: { size, array }, littleEndian: false, slope: 1, intercept: 0 };
    return decodeVoxels(this.bytes(count * size, what), coding) as Values;
  }

  /** Whole numbers of three bytes each. */
  threeByteNumbers(count: number, what: string): Int32Array {
    const bytes = this.bytes(3 * count, what);
    return new Int32Array(count).map(
      (_, i) => (bytes[3 * i] << 16) | (bytes[3 * i + 1] << 8) | bytes[3 * i + 2],
    );
  }

  /** Passes over the tags at a file's end, so that gzip's checksum is verified. */
  finish(): void {
    if (this.source.compressed && skip(this.source, MAX_EXTENSION_BYTES) === MAX_EXTENSION_BYTES) {
      throw new InputError("The file inflates far past the size in its header");
    }
  }
}
