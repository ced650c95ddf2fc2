// Stands in for "#threads" under jest: real worker threads, running a bundle of the source.
import { buildSync } from "esbuild";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

export { listen } from "../../src/worker/listen-node";

let script;

export function coreCount() {
  // Jest already fills the cores, so only tests that ask for workers get them.
  return 0;
}

export function spawnWorker() {
  script ??= buildSync({
    entryPoints: [join(__dirname, "../../src/worker/main-node.ts")],
    bundle: true,
    platform: "node",
    write: false,
    logLevel: "error",
  }).outputFiles[0].text;
  return new Worker(script, { eval: true });
}
