import { InputError } from "../../input/errors";
import type { NiftiData } from "../nifti/voxels";
import { type GiftiArray, readGiftiArrays } from "./gifti-arrays";
import { checkClaim, checkMeshClaim } from "./limits";
import { placeAtVertices } from "./sparse";
import type { Surface } from "./surface";

/** Arrays whose columns are not subjects or frames. */
const NOT_VALUES = ["POINTSET", "TRIANGLE", "NODE_INDEX", "VECTOR", "RGB_VECTOR", "RGBA_VECTOR"];

/** The mesh in a GIFTI file. */
export function readGiftiSurface(file: Uint8Array): Surface {
  const arrays = readGiftiArrays(file);
  const [points, faces] = ["POINTSET", "TRIANGLE"].map((wanted) =>
    arrays.filter(({ intent }) => intent === wanted),
  );
  if (points.length + faces.length === 0 && arrays.length > 0) {
    throw new InputError(
      "The file is GIFTI with values and no mesh: read it with readSurfaceValues",
    );
  }
  if (points.length !== 1 || faces.length !== 1) {
    throw new InputError(
      `A GIFTI surface has one array of points and one of triangles, but the file has ` +
        `${points.length} and ${faces.length}`,
    );
  }
  checkMeshClaim(countTriples(points[0]), countTriples(faces[0]));
  const corners = faces[0].decode();
  const triangles = new Int32Array(corners);
  const at = triangles.findIndex((corner, i) => corner !== corners[i]);
  if (at >= 0) throw new InputError(`The file's triangles have ${corners[at]} as a vertex`);
  return { vertices: new Float64Array(points[0].decode()), triangles };
}

function countTriples({ intent, rows, columns }: GiftiArray): number {
  if (columns === 3 || rows * columns === 3) return (rows * columns) / 3;
  throw new InputError(`The file's ${intent} array must have 3 columns, but has ${columns}`);
}

/** Each column of each array of values in a GIFTI file. The markup is read at once, and the values in steps. */
export function readGiftiValues(
  file: Uint8Array,
  vertexCount?: number,
): Generator<void, NiftiData[]> {
  const all = readGiftiArrays(file);
  const arrays = all.filter(({ intent }) => !NOT_VALUES.includes(intent));
  if (arrays.length === 0) {
    throw new InputError(
      all.some(({ intent }) => intent === "POINTSET" || intent === "TRIANGLE")
        ? "The file is a GIFTI mesh with no values: read it with readSurface"
        : "The file is GIFTI, but has no array of values: vectors and colours cannot be read",
    );
  }
  const nodes = all.find(({ intent }) => intent === "NODE_INDEX");
  const { rows } = nodes ?? arrays[0];
  const odd = arrays.find((array) => array.rows !== rows);
  if (odd) throw new InputError(`The file's arrays differ in length: ${rows} and ${odd.rows}`);
  const count = arrays.reduce((sum, { columns }) => sum + columns, 0);
  const bytesEach = arrays.reduce((most, array) => Math.max(most, array.bytesEach), 0);
  checkClaim(rows, count, bytesEach);
  if (nodes) checkClaim(vertexCount ?? rows, count, 8);

  const listed = nodes && readNodes(nodes, vertexCount);
  const place = (frame: NiftiData): NiftiData =>
    listed
      ? placeAtVertices(listed, frame, new Float64Array(vertexCount ?? rows).fill(NaN))
      : frame;
  return decodeFrames(arrays, place);
}

function* decodeFrames(
  arrays: readonly GiftiArray[],
  place: (frame: NiftiData) => NiftiData,
): Generator<void, NiftiData[]> {
  const frames: NiftiData[] = [];
  for (const { rows, columns, decode } of arrays) {
    const values = decode();
    for (let column = 0; column < columns; column++) {
      const frame =
        columns > 1
          ? values.subarray(0, rows).map((_, row) => values[row * columns + column])
          : values;
      frames.push(place(frame));
      yield;
    }
  }
  return frames;
}

/** The vertices that the rows of a sparse file belong to. */
function readNodes({ rows, columns, decode }: GiftiArray, vertexCount?: number): NiftiData {
  if (columns !== 1) throw new InputError(`The file's NODE_INDEX array has ${columns} columns`);
  const listed = decode();
  if (vertexCount !== undefined || listed.every((vertex) => vertex < rows)) return listed;
  throw new InputError(
    `The file has values for ${rows} listed vertices, but does not say how many the mesh has: ` +
      `pass { vertexCount }`,
  );
}
