// Stands in for "#threads" under jest, which runs the source: real worker threads, on a bundle of it.
import { buildSync } from "esbuild";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

let script;

/** Jest already fills the cores, so only tests that ask for workers, or change this, get them. */
export const host = {
  cores: 0,
  room: Infinity,
  spawn() {
    script ??= buildSync({
      entryPoints: [join(__dirname, "../../src/worker/main-node.ts")],
      bundle: true,
      platform: "node",
      write: false,
      logLevel: "error",
    }).outputFiles[0].text;
    return new Worker(script, { eval: true });
  },
};

export const coreCount = () => host.cores;
export const workerRoom = () => host.room;
export const spawnWorker = () => host.spawn();
