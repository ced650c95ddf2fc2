// A user's program. The package check runs it as ESM and, with its imports rewritten, as CommonJS.
import assert from "node:assert/strict";
import { fitEiv, fitStm, InputError, lattice, summarize } from "ergodic";
import { readNifti, readTable } from "ergodic/io";

async function main() {
  const rows = Array.from({ length: 200 }, (_, i) => {
    const truth = Math.sin(i);
    return `${truth + 0.05 * Math.sin(7.3 * i)},${2 * truth + 0.1 * Math.cos(3.1 * i)}`;
  });
  const table = readTable(["x,y", ...rows].join("\n"));
  const pairs = { x: table.numbers("x"), y: table.numbers("y") };
  const fit = await fitEiv(pairs, { seed: 1, workers: 2, onWarning() {} });
  const [slope] = summarize({ slope: fit.draws.slope });
  assert.ok(Math.abs(slope.mean - 2) < 0.05, `the slope is ${slope.mean}`);
  assert.deepEqual(fit.draws, (await fitEiv(pairs, { seed: 1, workers: 0, onWarning() {} })).draws);

  const space = lattice({ shape: [3, 2] });
  const age = Array.from({ length: 40 }, (_, i) => i);
  const images = age.map((years) =>
    [1, 2, 3, 4, 5, 6].map((d) => 50 + years + Math.sin(d * years)),
  );
  const options = { seed: 1, workers: 2, onWarning() {} };
  const { maps } = await fitStm({ images, covariates: { age }, space }, options);
  assert.ok(maps.beta.age.mean.every((beta) => Math.abs(beta - 1) < 0.1));

  // One class, whichever entry throws it.
  await assert.rejects(readNifti(new Uint8Array(400)), InputError);
}

main();
