// Builds dist/ if it is missing or older than the source.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = readdirSync("src", { recursive: true }).map((file) => join("src", file));
const built = Math.min(changed("dist/index.js"), changed("dist/index.d.ts"));
if ([...sources, "tsup.config.js"].some((file) => changed(file) > built)) {
  console.log("Building...");
  execSync("npm run --silent build", { stdio: "inherit" });
}
