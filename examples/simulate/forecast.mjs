// Writes demand.csv, the simulated file of docs/worked-forecast.md, to the current folder.
import { writeFile } from "node:fs/promises";
import { createRng } from "ergodic";

const rng = createRng("demand");
const rows = [];
for (let month = 1, level = 5; month <= 60; month++) {
  level += 0.008 + 0.03 * rng.normal();
  const season = 0.15 * Math.sin((2 * Math.PI * month) / 12);
  rows.push([month, Math.exp(level + season + 0.05 * rng.normal()).toFixed(1)]);
}
rows[26][1] = "NA";

const lines = [
  "# Simulated data: tonnes sold each month. In truth, the logarithm drifts by 0.008 a month.",
  "month,tonnes",
  ...rows.map((row) => row.join(",")),
];
await writeFile("demand.csv", `${lines.join("\n")}\n`);
console.log(`Wrote demand.csv: ${rows.length} simulated months.`);
