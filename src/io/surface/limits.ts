import { InputError } from "../../input/errors";

/** Two hundred times as many as the finest mesh in common use has. */
export const MAX_VERTICES = 2 ** 25;
const MAX_FRAMES = 2 ** 20;
const MAX_BYTES = 2 ** 32;

/** Refuses a header that claims no values, or more than can be read. */
export function checkClaim(vertices: number, frames: number, bytesEach: number): void {
  const claim = `The file claims ${frames} x ${vertices} values`;
  if (!(vertices > 0 && frames > 0)) throw new InputError(`${claim}: it is empty or damaged`);
  if (vertices > MAX_VERTICES || frames > MAX_FRAMES || vertices * frames * bytesEach > MAX_BYTES) {
    throw new InputError(
      `${claim}; the limits are ${MAX_FRAMES} frames, ${MAX_VERTICES} vertices and ` +
        `${MAX_BYTES} bytes`,
    );
  }
}

/** Refuses a mesh that claims no vertices, or is larger than can be read. */
export function checkMeshClaim(vertices: number, triangles: number): void {
  if (vertices > 0 && vertices <= MAX_VERTICES && triangles >= 0 && triangles <= 2 * MAX_VERTICES) {
    return;
  }
  throw new InputError(
    `The file claims ${vertices} vertices and ${triangles} triangles; the limits are 1 to ` +
      `${MAX_VERTICES} vertices and ${2 * MAX_VERTICES} triangles`,
  );
}
