import { InputError } from "../../input/errors";
import { dataViewOf, joinBytes } from "../bytes";
import type { BigEndianReader } from "./big-endian";
import { checkMeshClaim } from "./limits";
import type { Surface } from "./surface";

const MAX_COMMENT = 2 ** 16;
const NEWLINE = 10;

/** FreeSurfer's usual surface, such as lh.pial. */
export function readTriangles(reader: BigEndianReader): Surface {
  reader.bytes(3, "its header");
  // A comment ends in one or two line ends. No allowed count of vertices starts with text.
  let [previous, byte] = [0, 0];
  for (let length = 0; previous !== NEWLINE || byte >= NEWLINE; length++) {
    if (length > MAX_COMMENT) throw new InputError("The file is damaged: its comment has no end");
    [previous, byte] = [byte, reader.bytes(1, "its header")[0]];
  }
  const counts = dataViewOf(joinBytes([Uint8Array.of(byte), reader.bytes(7, "its header")]));
  const [count, faces] = [counts.getInt32(0), counts.getInt32(4)];
  checkMeshClaim(count, faces);
  const vertices = reader.numbers(Float32Array, 3 * count, `its ${count} vertices`);
  const triangles = reader.numbers(Int32Array, 3 * faces, `its ${faces} triangles`);
  return { vertices: new Float64Array(vertices), triangles };
}

/** The older surface, of quadrangles. Each is cut in two, along the diagonal that nibabel takes. */
export function readQuadrangles(reader: BigEndianReader): Surface {
  const [magic, count, faces] = reader.threeByteNumbers(3, "its header");
  checkMeshClaim(count, 2 * faces);
  const what = `its ${count} vertices`;
  const vertices =
    magic === 0xffffff
      ? Float64Array.from(reader.numbers(Int16Array, 3 * count, what), (x) => x / 100)
      : new Float64Array(reader.numbers(Float32Array, 3 * count, what));
  const corners = reader.threeByteNumbers(4 * faces, `its ${faces} quadrangles`);
  const triangles = new Int32Array(6 * faces);
  for (let face = 0; face < faces; face++) {
    const [a, b, c, d] = corners.subarray(4 * face, 4 * face + 4);
    triangles.set(a % 2 === 0 ? [a, b, d, c, d, b] : [a, b, c, a, c, d], 6 * face);
  }
  return { vertices, triangles };
}
