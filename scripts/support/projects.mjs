// Users' projects, in temporary folders, with the package installed as they would install it.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const manifest = JSON.parse(readFileSync("package.json", "utf8"));

export const PEERS = Object.entries(manifest.peerDependencies).map((peer) => peer.join("@"));

export function run(cwd, command, ...words) {
  execFileSync(command, words, { cwd, stdio: ["ignore", "inherit", "inherit"] });
}

/** Packs the package into `folder`, and returns the tarball's path. */
export function pack(folder, ...flags) {
  run(".", "npm", "pack", "--loglevel=error", "--pack-destination", folder, ...flags);
  return join(folder, `${manifest.name}-${manifest.version}.tgz`);
}

export function install(project, ...packages) {
  run(project, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", ...packages);
}

/** Makes the folder `project`, with a copy of `files` and these packages. */
export function createProject(project, files, ...packages) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true }');
  cpSync(files, project, { recursive: true });
  install(project, ...packages);
  return project;
}

/** Writes `program`.cjs: the same as `program`.mjs, with require for import. */
export function writeCommonJs(program) {
  const text = readFileSync(`${program}.mjs`, "utf8");
  const required = text.replace(/^import ([^;]+) from ("[^"]+");/gm, "const $1 = require($2);");
  writeFileSync(`${program}.cjs`, required);
}
