// Gathers the licence of every package that the build copied into dist/.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// esbuild heads each module that it bundles with a comment that gives its path.
const BUNDLED = /^\/\/ (\S*node_modules\/((?:@[^/]+\/)?[^/]+))\//gm;

export function writeNotices() {
  const folders = new Map();
  for (const file of readdirSync("dist", { recursive: true })) {
    if (!/\.c?js$/.test(file)) continue;
    for (const [, folder, name] of readFileSync(join("dist", file), "utf8").matchAll(BUNDLED)) {
      folders.set(name, folder);
    }
  }
  const notices = [...folders]
    .sort()
    .map(([name, folder]) => `== ${name} ==\n\n${licenceIn(folder).trim()}\n`);
  const heading = "The files in this folder include code from these packages.\n";
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", [heading, ...notices].join("\n"));
}

/** A package's licence file, or else that section of its README. */
function licenceIn(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file ?? "README.md"), "utf8");
  const licence = file ? text : /^licen[cs]e\b.*\n-+\n[^]+/im.exec(text)?.[0];
  if (!licence) throw new Error(`${folder} is bundled, but has no licence`);
  return licence;
}
