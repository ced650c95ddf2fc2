import type { WorkerLike } from "../run/types";

export function coreCount(): number {
  return typeof Worker === "function" ? navigator.hardwareConcurrency : 0;
}

export function spawnWorker(): WorkerLike {
  // Bundlers look for exactly this form.
  return new Worker(new URL("./main-web.js", import.meta.url), { type: "module" });
}

export function listen(
  worker: WorkerLike,
  onMessage: (message: unknown) => void,
  onFailure: (error: Error) => void,
): void {
  const target = worker as Worker;
  target.addEventListener("message", (event) => onMessage(event.data));
  target.addEventListener("messageerror", () => onFailure(new Error("a worker's reply was lost")));
  target.addEventListener("error", (event) => {
    onFailure(new Error(`a worker failed: ${event.message ?? "its script did not load"}`));
  });
}
