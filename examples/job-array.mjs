// Runs each chain in a process of its own, as the tasks of a job array do, and merges the results.
//
//   node examples/job-array.mjs FOLDER 0      and likewise 1, 2 and 3, on any machines
//   node examples/job-array.mjs FOLDER merge
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fitStm, lattice, loadFit, mergeFits, saveFit, simulateStm } from "ergodic";
import { writeWhole } from "./support/write-whole.mjs";

const CHAINS = [0, 1, 2, 3];
const [folder, task] = process.argv.slice(2);
if (!task) {
  console.error("Usage: node examples/job-array.mjs FOLDER CHAIN|merge");
  process.exit(1);
}
const pathOf = (chain) => join(folder, `chain-${chain}.fit`);

// Every process reads the same data. Here they are simulated.
const { data } = simulateStm({ space: lattice({ shape: [6, 6] }), subjects: 60, seed: 1 });

if (task === "merge") {
  const parts = await Promise.all(CHAINS.map(async (i) => loadFit(await readFile(pathOf(i)))));
  const fit = await mergeFits(parts, data);
  await writeWhole(join(folder, "merged.fit"), saveFit(fit));
  console.table(fit.convergence.fields);
} else {
  // The merge does the resampling, once.
  const part = await fitStm(data, {
    seed: 1,
    chains: CHAINS.length,
    chainNumbers: [Number(task)],
    permutations: 0,
  });
  await writeWhole(pathOf(task), saveFit(part));
}
