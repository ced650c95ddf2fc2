import { parentPort } from "node:worker_threads";
import { serve } from "./serve";

if (!parentPort)
  throw new Error("ergodic/worker is the script of a worker, not a module to import");
const port = parentPort;
port.on(
  "message",
  serve((reply) => port.postMessage(reply)),
);
