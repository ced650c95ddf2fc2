// Runs benchmarks/NAME.KIND.mjs, each in a process of its own: `run.mjs KIND [NAME [arguments]]`.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const [kind, chosen, ...rest] = process.argv.slice(2);
const suffix = `.${kind}.mjs`;
const names = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length))
  // The large tier takes longest by far.
  .sort((a, b) => Number(a === "large") - Number(b === "large"));
if (chosen && !names.includes(chosen)) {
  console.error(`There is no ${kind} called ${chosen}. Choose from: ${names.join(", ")}`);
  process.exit(1);
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}`);
for (const name of chosen ? [chosen] : names) {
  console.log(`\n== ${name}`);
  const script = fileURLToPath(new URL(name + suffix, import.meta.url));
  const { status } = spawnSync(process.execPath, [script, ...rest], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
