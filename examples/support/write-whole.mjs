import { rename, writeFile } from "node:fs/promises";

/** Replaces a file in one step, so that a crash leaves the old contents or the new, never a part. */
export async function writeWhole(path, bytes) {
  await writeFile(`${path}.part`, bytes, { flush: true });
  await rename(`${path}.part`, path);
}
