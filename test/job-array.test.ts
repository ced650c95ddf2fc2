import { buildSync } from "esbuild";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { fitStm, lattice, saveFit, simulateStm } from "../src";

test("chains from separate processes merge into the very bytes of one run", async () => {
  const folder = mkdtempSync(join(tmpdir(), "ergodic-"));
  try {
    const outfile = join(folder, "job.mjs");
    buildSync({
      entryPoints: [join(__dirname, "../examples/job-array.mjs")],
      alias: { ergodic: join(__dirname, "../src/index.ts") },
      tsconfig: join(__dirname, "../tsconfig.json"),
      bundle: true,
      platform: "node",
      format: "esm",
      outfile,
    });
    const run = (task) => promisify(execFile)(process.execPath, [outfile, folder, task]);
    await Promise.all(["3", "1", "0", "2"].map(run));
    await run("merge");

    const { data } = simulateStm({ space: lattice({ shape: [6, 6] }), subjects: 60, seed: 1 });
    const whole = await fitStm(data, { seed: 1, onWarning() {} });
    expect(Buffer.compare(readFileSync(join(folder, "merged.fit")), saveFit(whole))).toBe(0);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
