import { importPeer, type Peers } from "./peers";

/** Plot is an ES module, which CommonJS can load only by `import()`. So every plot is async. */
export async function loadPeers(): Promise<Peers> {
  const Plot = await importPeer("@observablehq/plot", import("@observablehq/plot"));
  const { parseHTML } = await importPeer("linkedom", import("linkedom"));
  return { Plot, document: parseHTML("<!doctype html><html></html>").document };
}
