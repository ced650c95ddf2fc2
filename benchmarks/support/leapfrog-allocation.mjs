// Prints how much more the heap grows over long trajectories than over as many short ones, for each
// extra leapfrog step. nuts.bench.mjs runs it in a process of its own, with a young generation so
// large that nothing is collected meanwhile.
import { GCProfiler, getHeapStatistics } from "node:v8";
import { createKernel, createRng, hmc, nuts } from "ergodic";
import { problems } from "./nuts-problems.mjs";

const [name, kind, returned] = process.argv.slice(2);
const TRAJECTORIES = 30;

// Unless the engine inlines the target's function, it boxes the number that the function returns. It
// never boxes a small whole number, so with one of those only the sampler's own allocation is left.
const given = problems[name].target;
const whole = { ...given, logDensityGradient: (x, out) => given.logDensityGradient(x, out) | 0 };
const target = returned === "whole" ? whole : given;

function warmedUp(stepSize, steps) {
  const position = new Float64Array(target.dimension).fill(0.1);
  const sampler =
    kind === "nuts" ? nuts({ stepSize, maxDepth: 13 }) : hmc({ stepSize, maxSteps: 2 ** 14 });
  const kernel = createKernel(sampler, { target, position, rng: createRng(1), warmup: 20 });
  for (let i = 0; i < steps; i++) kernel.step();
  return kernel;
}

function measure(kernel) {
  globalThis.gc();
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  let leapfrogs = 0;
  for (let i = 0; i < TRAJECTORIES; i++) {
    kernel.step();
    leapfrogs += kernel.stats.leapfrogs;
  }
  const bytes = getHeapStatistics().used_heap_size - before;
  if (profiler.stop().statistics.length > 0) throw new Error("a collection spoilt the measurement");
  return { leapfrogs, bytes };
}

const kernels = [warmedUp(0.05, 5000), warmedUp(0.0002, 50)];
// The least of three leaves out what the engine allocates when it happens to recompile.
const rounds = Array.from({ length: 3 }, () => kernels.map(measure));
const [short, long] = kernels.map(
  (_, k) => rounds.map((round) => round[k]).sort((a, b) => a.bytes - b.bytes)[0],
);
console.log((long.bytes - short.bytes) / (long.leapfrogs - short.leapfrogs));
