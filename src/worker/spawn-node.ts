import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { WorkerLike } from "../run/types";
import { addressRoom, coreQuota } from "./limits-node";

export function coreCount(): number {
  return Math.min(availableParallelism(), coreQuota(readText));
}

export function workerRoom(): number {
  return addressRoom(readText);
}

export function spawnWorker(): WorkerLike {
  return new Worker(new URL("./main-node.js", import.meta.url), {
    // Flags such as --input-type and --test are meant for the caller's program, and break a worker.
    execArgv: [],
    // By default each worker reserves 512 MB of address space for compiled code.
    resourceLimits: { codeRangeSizeMb: 64 },
  });
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
