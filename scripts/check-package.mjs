// Installs the package as users do, from a tarball and from a git URL, and runs their programs.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { createProject, install, pack, PEERS, run, writeCommonJs } from "./support/projects.mjs";

const GEWEKE_BYTES = 5000;
/** Twice what it took in the first release, and far less than the graph would add. */
const NORMAL_BYTES = 2 * 4682;
const root = resolve(".");
const scratch = mkdtempSync(join(tmpdir(), "ergodic-package-"));

function tool(cwd, command, ...words) {
  run(cwd, join(root, "node_modules/.bin", command), ...words);
}

function runBothWays(project, program) {
  writeCommonJs(join(project, program));
  for (const extension of ["mjs", "cjs"]) run(project, process.execPath, `${program}.${extension}`);
}

function runTypeScript(project) {
  cpSync(join(project, "typed.mts"), join(project, "typed.cts"));
  const flags = ["--strict", "--module", "node16", "--target", "es2022"];
  tool(project, "tsc", ...flags, "typed.mts", "typed.cts");
  for (const extension of ["mjs", "cjs"]) run(project, process.execPath, `typed.${extension}`);
}

/** Bundling for a browser fails if any module imports one of Node's. */
function browserBundle(project, contents) {
  const options = { bundle: true, minify: true, format: "esm", platform: "browser", write: false };
  return buildSync({ stdin: { contents, resolveDir: project }, ...options }).outputFiles[0].text;
}

function checkBundles(project) {
  const geweke = browserBundle(project, 'export { geweke } from "ergodic";').length;
  console.log(`A bundle of geweke alone is ${geweke} bytes.`);
  assert.ok(geweke < GEWEKE_BYTES);
  const normal = browserBundle(project, 'export { normal } from "ergodic";').length;
  console.log(`A bundle of normal alone is ${normal} bytes.`);
  assert.ok(normal <= NORMAL_BYTES);
  const everything = browserBundle(project, 'export * from "ergodic"; export * from "ergodic/io";');
  assert.doesNotMatch(everything, /Math\.random|\beval\(|new Function\(/);
}

function runBundled(project) {
  buildSync({
    absWorkingDir: project,
    entryPoints: { bundled: "./bundled.mjs", "bundled-worker": "ergodic/worker" },
    outdir: "out",
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    platform: "node",
  });
  run(project, process.execPath, "out/bundled.mjs");
}

try {
  const tarball = pack(scratch);
  tool(root, "publint", "--strict", tarball);
  tool(root, "attw", tarball, "--format", "table-flipped");

  const sources = { tarball, git: `git+${pathToFileURL(root)}` };
  for (const [folder, source] of Object.entries(sources)) {
    const project = createProject(join(scratch, folder), "test/package", source);
    runBothWays(project, "program");
    runTypeScript(project);
    checkBundles(project);
    runBundled(project);
    install(project, ...PEERS);
    runBothWays(project, "edges");
    console.log(`Installed from ${folder}: ESM, CommonJS and strict TypeScript all work.`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
