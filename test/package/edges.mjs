// A user's program for the entries that need other packages: plots, with their peers, and ndarray.
import assert from "node:assert/strict";
import { fitEiv, simulateEiv } from "ergodic";
import { drawsToNdarray } from "ergodic/ndarray";
import { plotTraces } from "ergodic/plot";

async function main() {
  const { slope } = (await fitEiv(simulateEiv({ seed: 1 }).data, { seed: 1 })).draws;
  assert.match(await plotTraces({ slope }), /^<svg[^]*slope[^]*<\/svg>\s*$/);
  assert.equal(drawsToNdarray(slope).size, 4000);
}

main();
