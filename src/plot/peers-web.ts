import { importPeer, type Peers } from "./peers";

/** A page has a document of its own, so linkedom stays out of its bundle. */
export async function loadPeers(): Promise<Peers> {
  if (typeof document === "undefined") {
    throw new Error("ergodic/plot needs a document: draw in the page, not in a worker");
  }
  return { Plot: await importPeer("@observablehq/plot", import("@observablehq/plot")), document };
}
