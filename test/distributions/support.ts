import { readFileSync } from "node:fs";

/** A fixture, with its "Infinity" and "NaN" strings as numbers. */
export function readFixture(name) {
  return JSON.parse(readFileSync(`${__dirname}/../fixtures/${name}.json`, "utf8"), (_, value) =>
    ["Infinity", "-Infinity", "NaN"].includes(value) ? Number(value) : value,
  );
}

/** Fails unless `actual` is within a relative tolerance of `expected`, or within `floor` of it. */
export function expectClose(actual, expected, tolerance, floor = 1e-300, label = "") {
  if (actual === expected || Object.is(actual, expected)) return;
  const allowed = Math.max(tolerance * Math.abs(expected), floor);
  if (Number.isFinite(expected) && Math.abs(actual - expected) <= allowed) return;
  throw new Error(`${label} is ${actual}, but should be ${expected} to within ${allowed}`);
}
