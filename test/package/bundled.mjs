// A user's program that a bundler has moved away from the worker's script.
import assert from "node:assert/strict";
import { Worker } from "node:worker_threads";
import { fitEiv, simulateEiv } from "ergodic";

// Large enough that workers are the default.
const { data } = simulateEiv({ groups: 130, pairs: 20, seed: 1 });
const fit = (options) => fitEiv(data, { seed: 1, preset: "paper", onWarning() {}, ...options });
const createWorker = () => new Worker(new URL("./bundled-worker.mjs", import.meta.url));

await assert.rejects(fit({ workers: 2 }), /pass createWorker/);
assert.deepEqual((await fit({ createWorker })).draws.slope, (await fit()).draws.slope);
