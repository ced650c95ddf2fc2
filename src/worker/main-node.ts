import { parentPort } from "node:worker_threads";
import { serve, serveWebWorker } from "./serve";

const port = parentPort;
if (port) {
  const answer = serve((reply) => port.postMessage(reply));
  port.on("message", answer);
} else if ("WorkerGlobalScope" in globalThis) {
  // Deno loads Node's script into its Web Workers too.
  serveWebWorker();
} else {
  throw new Error("ergodic/worker is the script of a worker, not a module to import");
}
