// nilearn as a peer. NILEARN_PYTHON names a Python that has it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const hasNilearn = () => Boolean(process.env.NILEARN_PYTHON);

/** `permuted_ols` of a tested column beside some others: its corrected p-values and CPU seconds. */
export function permutedOls({ images, space }, tested, others, permutations) {
  const folder = mkdtempSync(join(tmpdir(), "ergodic-"));
  const write = (name, width, value) => {
    const values = new Float64Array(images.length * width);
    for (let at = 0; at < values.length; at++)
      values[at] = value(Math.floor(at / width), at % width);
    writeFileSync(join(folder, `${name}.bin`), values);
  };
  try {
    write("images", space.size, (i, d) => images[i][space.cells[d]]);
    write("tested", 1, (i) => tested[i]);
    write("others", others.length, (i, k) => others[k][i]);
    const script = fileURLToPath(new URL("permuted-ols.py", import.meta.url));
    const printed = execFileSync(process.env.NILEARN_PYTHON, [
      script,
      folder,
      images.length,
      permutations,
    ]);
    const pFwe = new Float64Array(new Uint8Array(readFileSync(join(folder, "p.bin"))).buffer);
    return { pFwe, seconds: Number(String(printed)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
