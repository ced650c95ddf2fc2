import type { WorkerLike } from "../run/types";

export { coreCount, workerRoom } from "./spawn-web";

/**
 * For esbuild, which sets neither of the conditions `development` and `production`. Vite 7's
 * development server has it move this code away from the worker's script, and can then find that
 * only by name.
 */
export function spawnWorker(): WorkerLike {
  return new Worker(new URL("ergodic/worker", import.meta.url), { type: "module" });
}
