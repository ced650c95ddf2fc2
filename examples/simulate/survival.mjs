// Writes survival.csv, the simulated file of docs/worked-survival.md, to the current folder.
import { writeFile } from "node:fs/promises";
import { createRng, weibull } from "ergodic";

const rng = createRng("survival");
const rows = Array.from({ length: 300 }, (_, i) => {
  const isTreated = i % 2 === 1;
  const lifetime = weibull({ shape: 1.5, scale: isTreated ? 28 : 20 }).sample(rng);
  // Patients joined over two years, and the trial ended three years after it began.
  const followed = 12 + 24 * rng.uniform();
  const months = Math.min(lifetime, followed).toFixed(2);
  return [i + 1, isTreated ? "drug" : "placebo", months, Number(lifetime <= followed)];
});

const lines = [
  "# Simulated data: months to death in a trial. In truth, the drug lengthens life by a factor of 1.4.",
  "patient,arm,months,died",
  ...rows.map((row) => row.join(",")),
];
await writeFile("survival.csv", `${lines.join("\n")}\n`);
console.log(`Wrote survival.csv: ${rows.length} simulated patients.`);
