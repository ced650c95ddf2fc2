// examples/cortex.mjs, from files to figures, on a simulated study of 163,842 vertices and 100 subjects.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRng, mesh } from "ergodic";
import { readSurface } from "ergodic/io";
import { plotSurface } from "ergodic/plot";
import { cpuTime, round, verdict } from "./support/measure.mjs";

const example = (name) => new URL(`../examples/${name}.mjs`, import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "ergodic-"));
try {
  execFileSync(process.execPath, [fileURLToPath(example("simulate-cortex")), folder, "7", "100"]);
  const [mask, ...paths] = [
    "lh.cortex.label",
    "lh.white",
    "lh.thickness.mgh",
    "participants.csv",
    "out",
  ].map((name) => join(folder, name));
  const words = "--factor group --number age --test group".split(" ");
  process.argv.splice(2, Infinity, ...paths, "--mask", mask, ...words);
  const start = performance.now();
  const whole = await cpuTime(() => import(example("cortex")));
  const seconds = (performance.now() - start) / 1000;
  // maxRSS is in units of 1,024 bytes, and covers the workers.
  const peakGB = (process.resourceUsage().maxRSS * 1024) / 1e9;

  const space = mesh(await readSurface(readFileSync(paths[0])));
  const rng = createRng(1);
  const noise = new Float64Array(space.size).map(() => rng.uniform());
  const figure = await cpuTime(() => plotSurface(space, noise));
  const megabytes = figure.result.length / 1e6;
  const row = (what, value, most) => ({
    what,
    value: round(value),
    ...(most && { target: `under ${most}`, verdict: verdict(value < most) }),
  });
  console.table([
    row("the example, seconds", seconds),
    row("the example, CPU seconds", whole.seconds),
    row("the example, peak GB", peakGB, 2),
    row("a figure of noise, CPU seconds", figure.seconds, 5),
    row("a figure of noise, MB", megabytes, 2),
  ]);
} finally {
  rmSync(folder, { recursive: true });
}
