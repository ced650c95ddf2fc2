import type { WorkerLike } from "../run/types";

export function coreCount(): number {
  return globalThis.navigator?.hardwareConcurrency ?? 1;
}

export function workerRoom(): number {
  return Infinity;
}

export function spawnWorker(): WorkerLike {
  // Bundlers look for exactly this form.
  return new Worker(new URL("./main-web.js", import.meta.url), { type: "module" });
}
