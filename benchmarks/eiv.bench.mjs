// Errors-in-variables regression: effective draws per CPU second beside CmdStan, and how cost grows.
import { readFileSync } from "node:fs";
import { fitEiv, simulateEiv } from "ergodic";
import { compileStan, hasCmdStan, runStan } from "./support/cmdstan.mjs";
import {
  cpuTime,
  efficiency,
  median,
  round,
  smallestEss,
  timed,
  verdict,
} from "./support/measure.mjs";

const quiet = { onWarning() {} };
/** `node benchmarks/eiv.bench.mjs --full` adds the slowest of the Stan runs, which take minutes each. */
const isFull = process.argv.includes("--full");
const TARGETS = { study: 25, alike: 5, dense: 100 };

function readCase(name) {
  const file = new URL(`../test/fixtures/eiv/eiv-${name}.json`, import.meta.url);
  return JSON.parse(readFileSync(file, "utf8")).data;
}

/** The data as each of the two Stan programs takes them. */
function stanData({ x, y, group }) {
  const groups = [...new Set(group)].map((label) =>
    group.flatMap((own, i) => (own === label ? [[x[i], y[i]]] : [])),
  );
  const sums = (a, b) => groups.map((pairs) => pairs.reduce((sum, p) => sum + p[a] * p[b], 0));
  const n = groups.map((pairs) => pairs.length);
  const start = n.reduce((starts, count) => [...starts, starts.at(-1) + count], [0]);
  const shared = { S: groups.length, noiseScale: 0.2 };
  return {
    sufficient: { ...shared, n, sxx: sums(0, 0), sxy: sums(0, 1), syy: sums(1, 1) },
    pointwise: { ...shared, N: x.length, xy: groups.flat(), start },
  };
}

/** The smallest bulk ESS of the parameters that both sides report. */
function ess({ slope, slopeSd, groupSlope, sigmaX, sigmaY, sigmaTrue }) {
  return smallestEss({ slope, slopeSd, groupSlope, sigmaX, sigmaY, sigmaTrue });
}

/** The whole public call at its default settings: checks, warm-up, draws and diagnostics. */
function ours(data, options) {
  const fit = async (seed) => (await fitEiv(data, { ...options, ...quiet, seed })).draws;
  return efficiency(timed(fit), { seeds: [1, 2, 3, 4, 5], ess });
}

async function stan(program, data, options, seeds) {
  const compiled = await compileStan(program);
  return efficiency((seed) => runStan(compiled, data, { ...options, seed }), { seeds, ess });
}

async function againstStan() {
  const withStan = hasCmdStan();
  const rows = {};
  for (const [name, target] of Object.entries(TARGETS)) {
    const data = readCase(name);
    const own = await ours(data, { preset: "paper" });
    const row = (rows[`eiv-${name}`] = {
      ESS: Math.round(own.ess),
      "CPU s": round(own.seconds),
      "ESS/s": round(own.perSecond),
    });
    if (!withStan) continue;
    const { sufficient, pointwise } = stanData(data);
    const expert = await stan(
      "eiv-sufficient",
      sufficient,
      {},
      isFull || name !== "dense" ? [1, 2, 3] : [1],
    );
    const ratio = own.perSecond / expert.perSecond;
    Object.assign(row, {
      "sufficient.stan": round(expert.perSecond),
      ratio: round(ratio),
      target: `${target}: ${verdict(ratio >= target)}`,
    });
    if (name !== "study" && !isFull) continue;
    const listing = await stan("eiv-pointwise", pointwise, { chains: 1 }, [1]);
    row["pointwise.stan"] = round(listing.perSecond);
    row["ratio to it"] = round(own.perSecond / listing.perSecond);
  }
  console.log('Smallest bulk ESS per CPU second, preset: "paper", 4 x (1000 + 1000) iterations');
  console.table(rows);

  const share = (await ours(readCase("study"), {})).perSecond / rows["eiv-study"]["ESS/s"];
  console.log(
    `The default model on eiv-study has ${round(share)} of the preset's speed ` +
      `(target 1/3: ${verdict(share >= 1 / 3)}).\n`,
  );
}

/** The CPU time between a chain's first and last report of progress, which leaves out preparation. */
async function microsecondsPerIteration(data, options) {
  const times = [];
  for (const seed of [0, 1, 2, 3]) {
    let first, last;
    const onProgress = ({ phase, iteration }) => {
      if (phase === "warmup") return;
      const { user, system } = process.cpuUsage();
      last = { iteration, time: user + system };
      first ??= last;
    };
    await fitEiv(data, {
      ...options,
      ...quiet,
      seed,
      chains: 1,
      draws: 10_000,
      workers: 0,
      onProgress,
    });
    times.push((last.time - first.time) / (last.iteration - first.iteration));
  }
  return median(times.slice(1));
}

async function sweepCost() {
  const [few, many] = [100, 100_000].map(
    (pairs) => simulateEiv({ pairs, slopeSd: 0.25, seed: 1 }).data,
  );
  const rows = {};
  for (const preset of ["default", "paper"]) {
    const small = await microsecondsPerIteration(few, { preset });
    const large = await microsecondsPerIteration(many, { preset });
    rows[preset] = {
      "100 pairs": round(small),
      "100,000 pairs": round(large),
      ratio: round(large / small),
      "below 1.5": verdict(large / small < 1.5),
    };
  }
  console.log("Microseconds for an iteration on 14 groups");
  console.table(rows);
}

async function scaling() {
  const rows = [];
  for (const [groups, pairs] of [
    [10, 1e4],
    [10, 1e6],
    [10, 1e7],
    [100, 1e4],
    [1000, 1e5],
    [1000, 1e7],
  ]) {
    const { data } = simulateEiv({ groups, pairs: pairs / groups, seed: 1 });
    const { result, seconds } = await cpuTime(() =>
      fitEiv(data, { ...quiet, seed: 1, workers: 0 }),
    );
    rows.push({
      groups,
      pairs,
      "CPU s": round(seconds),
      "draws, MB": round(
        result.draws.slope.reduce((sum, chain) => sum + chain.buffer.byteLength, 0) / 1e6,
      ),
      "peak of the process so far, MB": round(process.resourceUsage().maxRSS / 1e3),
      "slope's ESS": Math.round(smallestEss({ slope: result.draws.slope })),
    });
  }
  console.log("The default model as the study grows. The peak includes the simulated data.");
  console.table(rows);
}

async function errorsByRow() {
  const rows = [];
  for (const [groups, pairs] of [
    [1, 1000],
    [1, 10_000],
    [14, 10_010],
  ]) {
    const { data } = simulateEiv({ groups, pairs: pairs / groups, scatterY: 0.3, seed: 1 });
    const sds = data.x.map((_, row) => 0.25 + (0.1 * row) / pairs);
    const { result, seconds } = await cpuTime(() =>
      fitEiv(data, { errors: { x: sds, y: sds }, ...quiet, seed: 1, workers: 0 }),
    );
    rows.push({
      groups,
      pairs,
      "CPU s": round(seconds),
      "slope's ESS": Math.round(smallestEss({ slope: result.draws.slope })),
      "below 30 s": verdict(seconds < 30),
    });
  }
  console.log("Each row with its own errors, and scatter beyond them");
  console.table(rows);
}

// `npm run bench -- eiv errorsByRow` runs one part.
const parts = { againstStan, sweepCost, scaling, errorsByRow };
const chosen = process.argv.filter((word) => Object.hasOwn(parts, word));
for (const name of chosen.length > 0 ? chosen : Object.keys(parts)) await parts[name]();
