import { defineConfig } from "tsup";

export default defineConfig({
  // One entry a module, so that a bundler can drop every module that a program does not use.
  entry: ["src/**/*.ts", "!src/**/*.d.ts"],
  dts: {
    entry: {
      index: "src/index.ts",
      "io/index": "src/io/index.ts",
      "plot/index": "src/plot/index.ts",
      "ndarray/index": "src/ndarray/index.ts",
    },
  },
  format: ["esm", "cjs"],
  target: "es2022",
  splitting: true,
  shims: true,
  clean: true,
  silent: true,
  external: ["#threads"],
});
