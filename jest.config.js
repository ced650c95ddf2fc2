export default {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  maxWorkers: 2,
  testTimeout: 120_000,
  transform: {
    "\\.ts$|stored-runs\\.mjs$|nifti-reader-js.*\\.js$": [
      "@swc/jest",
      {
        jsc: {
          parser: { syntax: "typescript" },
          target: "es2022",
          transform: { useDefineForClassFields: false },
        },
      },
    ],
  },
  // nifti-reader-js ships only ES modules, which jest loads only after a transform.
  transformIgnorePatterns: ["node_modules/(?!nifti-reader-js/)"],
  moduleNameMapper: {
    "^#plot-peers$": "<rootDir>/test/plot/peers.ts",
    "^#threads$": "<rootDir>/test/support/threads.ts",
    "^nifti-reader-js$": "<rootDir>/node_modules/nifti-reader-js/dist/nifti.js",
  },
  // Looking a global up through jest's sandbox makes numeric loops tens of times slower.
  sandboxInjectedGlobals: ["Math", "Infinity", "Number", "Float64Array", "performance"],
};
