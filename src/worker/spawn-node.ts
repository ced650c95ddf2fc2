import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { WorkerLike } from "../run/types";

export function coreCount(): number {
  return availableParallelism();
}

export function spawnWorker(): WorkerLike {
  // Flags such as --input-type and --test are meant for the caller's program, and break a worker.
  return new Worker(new URL("./main-node.js", import.meta.url), { execArgv: [] });
}

export { listen } from "./listen-node";
