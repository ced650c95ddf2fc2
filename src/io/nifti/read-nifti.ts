import { InputError } from "../../input/errors";
import { type OptionTable, readOptions } from "../../input/options";
import {
  type Bytes,
  type ByteSource,
  looksGzipped,
  skip,
  take,
  viewBytes,
  withSource,
} from "../bytes";
import { affineOf, type NiftiGeometry } from "./geometry";
import { type NiftiHeader, MAX_EXTENSION_BYTES, readHeader } from "./header";
import { decodeVoxels, type NiftiData } from "./voxels";

/** An image, shaped like an `ndarray`, with its place in space. Plain data. */
export interface NiftiImage {
  /** The values after scaling, first axis fastest. */
  data: NiftiData;
  shape: number[];
  stride: number[];
  offset: number;
  /** 4 rows of 4 that take a voxel's indices (i, j, k, 1) to its position (x, y, z, 1). */
  affine: number[][];
  /** The header's voxel size along each spatial axis, so at most three. */
  voxelSize: number[];
  /** What `writeNifti` copies so that a map lines up with this image in any viewer. */
  geometry: NiftiGeometry;
}

/** The contents of a `.hdr` file and its `.img` file. */
export interface NiftiPair {
  header: Bytes;
  image: Bytes;
}

const PAIR = {
  header: { check: viewBytes, required: true },
  image: { check: viewBytes, required: true },
} satisfies OptionTable<NiftiPair>;

/**
 * Reads a NIfTI-1 or NIfTI-2 image, gzipped or not. The result serves as a `mask`, as one of
 * `fitStm`'s `images` or, with four axes, as all of them.
 * @example
 * const mask = await readNifti(await readFile("mask.nii.gz"));
 * const space = lattice({ shape: mask.shape, mask });
 */
export async function readNifti(file: Bytes | NiftiPair): Promise<NiftiImage> {
  const isPair = typeof file === "object" && file !== null && ("header" in file || "image" in file);
  return isPair ? readPair(file) : readSingle(viewBytes("The file", file));
}

function readSingle(bytes: Uint8Array): Promise<NiftiImage> {
  const name = "The file";
  return withSource(name, bytes, looksGzipped(bytes), async (source) => {
    const header = await readHeader(name, source);
    if (header.isPair) {
      throw new InputError("The file is the .hdr of a pair: pass { header, image } with its .img");
    }
    return readImage(name, source, header, header.size);
  });
}

async function readPair(pair: NiftiPair): Promise<NiftiImage> {
  const { header: headerBytes, image: bytes } = readOptions("The pair", pair, PAIR);
  const header = await withSource(
    "header",
    headerBytes,
    looksGzipped(headerBytes),
    async (source) => {
      const read = await readHeader("header", source);
      // Gzip's checksum is verified at its end.
      await skip(source, MAX_EXTENSION_BYTES);
      return read;
    },
  );
  if (!header.isPair) {
    throw new InputError("header is a whole .nii file: pass its bytes alone, not as a pair");
  }
  const read = (compressed: boolean): Promise<NiftiImage> =>
    withSource("image", bytes, compressed, (source) => readImage("image", source, header, 0));
  if (!looksGzipped(bytes)) return read(false);
  // An .img starts with voxels, which can happen to spell gzip's signature.
  return read(true).catch((error: unknown) => {
    if (bytes.length === header.imageOffset + header.imageBytes) return read(false);
    throw error;
  });
}

/** Reads the voxels from a source of which `position` bytes have been read. */
async function readImage(
  name: string,
  source: ByteSource,
  { shape, imageOffset, imageBytes, encoding, geometry }: NiftiHeader,
  position: number,
): Promise<NiftiImage> {
  const claim = `${shape.join(" x ")} voxels, which end at byte ${imageOffset + imageBytes}`;
  const cutShort = (): InputError =>
    new InputError(`${name} is cut short: the header claims ${claim}`);
  if (imageOffset + imageBytes > source.maxLength) throw cutShort();
  await skip(source, imageOffset - position);
  const bytes = await take(source, imageBytes);
  if (bytes.length < imageBytes) throw cutShort();
  // Reading on to the end also verifies gzip's checksum.
  if (source.compressed && (await source.next(1)).length > 0) {
    throw new InputError(`${name} inflates past the size in its header: ${claim}`);
  }
  return {
    data: decodeVoxels(bytes, encoding),
    shape,
    stride: shape.map((_, axis) => shape.slice(0, axis).reduce((product, n) => product * n, 1)),
    offset: 0,
    affine: affineOf(geometry),
    voxelSize: geometry.spacing.slice(0, Math.min(shape.length, 3)),
    geometry,
  };
}
