// Prints how far the heap grows over many leapfrog steps. nuts.bench.mjs runs it in a process of its
// own, with a young generation so large that nothing is collected meanwhile.
import { GCProfiler, getHeapStatistics } from "node:v8";
import { createKernel, createRng, hmc, nuts } from "ergodic";
import { problems } from "./nuts-problems.mjs";

const [name, kind] = process.argv.slice(2);
const { target } = problems[name];
// A tiny step makes trajectories long, so that what is done once for each of them hardly counts.
const sampler = { nuts, hmc }[kind]({ stepSize: 0.002 });
const position = new Float64Array(target.dimension).fill(0.1);
const kernel = createKernel(sampler, { target, position, rng: createRng(1), warmup: 200 });

function run(steps) {
  let leapfrogs = 0;
  for (let i = 0; i < steps; i++) {
    kernel.step();
    leapfrogs += kernel.stats.leapfrogs;
  }
  return leapfrogs;
}

run(200);
kernel.endWarmup();
run(2000);
globalThis.gc();
const profiler = new GCProfiler();
profiler.start();
const before = getHeapStatistics().used_heap_size;
const leapfrogs = run(500);
const bytes = getHeapStatistics().used_heap_size - before;
if (profiler.stop().statistics.length > 0) throw new Error("a collection spoilt the measurement");
console.log(JSON.stringify({ leapfrogs, bytes }));
