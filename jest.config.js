export default {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  maxWorkers: 2,
  testTimeout: 120_000,
  transform: {
    "\\.ts$": [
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
  moduleNameMapper: { "^#threads$": "<rootDir>/test/support/threads.ts" },
  // Looking a global up through jest's sandbox makes numeric loops tens of times slower.
  sandboxInjectedGlobals: ["Math", "Number", "Float64Array", "performance"],
};
