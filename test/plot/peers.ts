import { buildSync } from "esbuild";

// Plot and linkedom need ES modules, which jest cannot load, so the real loader is bundled whole.
const { outputFiles } = buildSync({
  entryPoints: [`${__dirname}/../../src/plot/peers-node.ts`],
  bundle: true,
  platform: "node",
  format: "cjs",
  write: false,
});
const bundle = { exports: {} };
new Function("module", "require", outputFiles[0].text)(bundle, require);

export const { loadPeers } = bundle.exports;
