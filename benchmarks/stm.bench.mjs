// The spatial transformation model: the cost of a sweep, and effective draws per CPU second.
import { createRng, essBulk, fitStm, lattice, simulateStm, singleSiteGibbs } from "ergodic";
import { compileStan, hasCmdStan, runStan } from "./support/cmdstan.mjs";
import { efficiency, median, round, timed, verdict } from "./support/measure.mjs";

/** The peers make no sign-flip test, so none is timed. */
const common = { workers: 0, permutations: 0, onWarning() {} };
const study = (side, subjects) =>
  simulateStm({ space: lattice({ shape: [side, side] }), subjects, seed: 1 }).data;

/** CPU microseconds for each location and sweep after warm-up, running moments included. */
async function sweepCost(data, sampler) {
  const marks = [];
  const onProgress = ({ phase, iteration }) =>
    phase === "sampling" && marks.push({ iteration, usage: process.cpuUsage() });
  const draws = sampler ? 100 : 600;
  await fitStm(data, { ...common, seed: 1, chains: 1, draws, trace: [], sampler, onProgress });
  const [first, last] = [marks[0], marks.at(-1)];
  const used = last.usage.user + last.usage.system - first.usage.user - first.usage.system;
  return used / (last.iteration - first.iteration) / data.space.size;
}

async function sweepTable() {
  const studies = [50, 200, 500].map((subjects) => study(32, subjects));
  const costs = studies.map(() => []);
  for (let repeat = 0; repeat < 5; repeat++) {
    for (const [i, data] of studies.entries()) costs[i].push(await sweepCost(data));
  }
  const rows = [];
  for (const [i, data] of studies.entries()) {
    const singleSite = round(await sweepCost(data, singleSiteGibbs()));
    rows.push({ subjects: data.images.length, collapsed: round(median(costs[i])), singleSite });
  }
  console.log("Microseconds a location and sweep: 32 x 32, four coefficients");
  console.table(rows);
  const growth = rows[2].collapsed / rows[0].collapsed;
  console.log(`500 subjects over 50: ${round(growth)} (target 1.25: ${verdict(growth <= 1.25)})`);
  console.log(`200 subjects: target about 1.2 (${verdict(rows[1].collapsed <= 1.5)} if up to 1.5)`);
}

function standardize(column) {
  const mean = column.reduce((sum, x) => sum + x, 0) / column.length;
  const centred = Array.from(column, (x) => x - mean);
  const sd = Math.hypot(...centred) / Math.sqrt(column.length - 1);
  return centred.map((x) => x / sd);
}

/** What is left of `values` after least squares on some columns, by Gram-Schmidt. */
function residuals(values, [first, ...rest]) {
  if (!first) return values;
  const dot = (a) => a.reduce((sum, x, i) => sum + x * first[i], 0);
  const without = (a, slope = dot(a) / dot(first)) => a.map((x, i) => x - slope * first[i]);
  return residuals(
    without(values),
    rest.map((column) => without(column)),
  );
}

/** The default model as stm.stan takes it: covariates and locations scaled, and H by edges. */
function stanData({ images, covariates, space }) {
  const columns = [images.map(() => 1), ...Object.values(covariates).map(standardize)];
  const [n, p, V, [side]] = [images.length, columns.length, space.size, space.shape];
  const Y = Array.from({ length: V }, (_, d) => {
    const y = images.map((image) => image[d]);
    const sd = Math.hypot(...residuals(y, columns)) / Math.sqrt(n - p);
    return y.map((value) => value / sd);
  });
  const [e1, e2, w] = [[], [], []];
  for (let a = 0; a < V; a++) {
    for (let b = 0; b < a; b++) {
      const square =
        ((a % side) - (b % side)) ** 2 + (Math.floor(a / side) - Math.floor(b / side)) ** 2;
      if (square > 4) continue;
      e1.push(a + 1);
      e2.push(b + 1);
      w.push(Math.exp(-square));
    }
  }
  const X = images.map((_, i) => columns.map((column) => column[i]));
  return { n, p, V, E: w.length, X, Y, e1, e2, w, phi: 10, a: 3, b: 3, normalized: 1 };
}

const ess = ({ lambda }) => median(lambda.map((chains) => essBulk(chains)));

/** The whole public call: checks, tables, warm-up, draws, maps and diagnostics. */
function ours(data, options, seeds) {
  const fit = async (seed) => (await fitStm(data, { ...common, ...options, seed })).draws;
  return efficiency(timed(fit), { ess, seeds });
}

async function efficiencyTable() {
  const rows = [];
  const add = (problem, peer, own, other, target) => {
    const ratio = own.perSecond / other.perSecond;
    const rates = { ours: round(own.perSecond), theirs: round(other.perSecond) };
    rows.push({
      problem,
      peer,
      ...rates,
      ratio: round(ratio),
      target,
      verdict: verdict(ratio >= target),
    });
  };
  const long = { warmup: 1000, draws: 1000 };
  for (const subjects of [60, 200]) {
    const data = study(5, subjects);
    for (const preset of ["paper", "default"]) {
      const problem = `${preset}, 5 x 5, ${subjects} subjects`;
      const own = await ours(data, { preset, ...long });
      const other = await ours(data, { preset, ...long, sampler: singleSiteGibbs() });
      add(problem, "singleSiteGibbs", own, other, 100);
      if (preset !== "default" || subjects !== 60 || !hasCmdStan()) continue;
      const program = await compileStan("stm");
      const stan = (seed) => runStan(program, stanData(data), { seed, ...long });
      add(problem, "CmdStan", own, await efficiency(stan, { ess, seeds: [1] }), 15);
    }
  }
  console.log("\nMedian bulk ESS of lambda per CPU second: 4 chains of 1,000 + 1,000 iterations");
  console.table(rows);
}

async function nuTable() {
  const data = study(32, 200);
  const rng = createRng(2);
  const { age, male } = data.covariates;
  const covariates = { age, male, madeUp: age.map(() => rng.normal()) };
  const fit = await fitStm({ ...data, covariates }, { ...common, seed: 1, draws: 1000, trace: [] });
  console.log("\nBulk ESS of nu: 32 x 32, 4 chains of 1,000 draws; madeUp has no effect");
  console.table(
    fit.convergence.fields.map(({ name, essBulk: ess }) => ({
      name,
      ess: Math.round(ess),
      target: 400,
      verdict: verdict(ess >= 400),
    })),
  );
}

await sweepTable();
await efficiencyTable();
await nuTable();
