// Installs the development dependencies if any is missing, so a fresh clone needs no other step.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const names = Object.keys({ ...dependencies, ...devDependencies });
if (!names.every((name) => existsSync(`node_modules/${name}/package.json`))) {
  console.log("Installing dependencies...");
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    stdio: "inherit",
  });
}
