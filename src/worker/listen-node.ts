import type { Worker } from "node:worker_threads";
import type { WorkerLike } from "../run/types";

export function listen(
  worker: WorkerLike,
  onMessage: (message: unknown) => void,
  onFailure: (error: Error) => void,
): void {
  (worker as Worker)
    .on("message", onMessage)
    .on("messageerror", onFailure)
    .on("error", onFailure)
    .on("exit", (code) => onFailure(new Error(`a worker stopped early, with exit code ${code}`)));
}
