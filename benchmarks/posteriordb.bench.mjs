// defineModel against CmdStan on ten posteriors of posteriordb, with default settings on both sides.
// With a posterior's name as its argument, this only fits and summarises it, and prints the CPU time.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineModel, sample, summarize } from "ergodic";
import { compileStan, hasCmdStan, runStan } from "./support/cmdstan.mjs";
import {
  efficiency,
  geometricMean,
  publicData,
  round,
  smallestEss,
  timed,
  verdict,
} from "./support/measure.mjs";
import models from "./support/posteriordb-models.cjs";

const TARGET = 1;

const fileOf = (name) => publicData(`posteriordb/${name}.json`);
const dataOf = (name) => JSON.parse(readFileSync(fileOf(name), "utf8")).data;

/** Tracing and compiling the model are inside the time. */
async function fit(name, data, seed) {
  const model = defineModel((m) => models[name].build(m, data));
  return (await sample(model, { seed, workers: 0, onWarning() {} })).draws;
}

async function firstSummary(name) {
  summarize(await fit(name, dataOf(name), 1));
  const { user, system } = process.cpuUsage();
  console.log((user + system) / 1e6);
}

async function compare() {
  const withStan = hasCmdStan();
  const table = {};
  const ratios = [];
  for (const [name, { stan }] of Object.entries(models)) {
    const data = dataOf(name);
    const names = Object.keys(await fit(name, data, 0));
    const ours = await efficiency(timed((seed) => fit(name, data, seed)));
    const fresh = Number(execFileSync(process.execPath, [fileURLToPath(import.meta.url), name]));
    table[stan] = { "ESS/s": round(ours.perSecond), "first summary, s": round(fresh) };
    if (!withStan) continue;
    const program = await compileStan(`posteriordb/${stan}`);
    const ess = (draws) => smallestEss(Object.fromEntries(names.map((key) => [key, draws[key]])));
    const theirs = await efficiency((seed) => runStan(program, data, { seed }), { ess });
    ratios.push(ours.perSecond / theirs.perSecond);
    Object.assign(table[stan], {
      "CmdStan ESS/s": round(theirs.perSecond),
      "CmdStan first summary, s": round(program.compileSeconds + theirs.seconds),
      "ratio of ESS/s": round(ratios.at(-1)),
    });
  }
  console.log("Smallest bulk ESS per CPU second, warm-up included: the median of three seeds.");
  console.log("First summary: CPU time of a fresh Node process, or of compiling and sampling.");
  console.table(table);
  if (!withStan) return;
  const mean = geometricMean(ratios);
  console.log(
    `Geometric mean of the ratios: ${round(mean)}; target ${TARGET}: ${verdict(mean >= TARGET)}`,
  );
}

if (!Object.keys(models).every((name) => existsSync(fileOf(name)))) {
  console.log(
    `Skipped: ${publicData("posteriordb")} lacks the data. Set ERGODIC_DATA to the folder above it.`,
  );
} else if (process.argv[2] in models) await firstSummary(process.argv[2]);
else await compare();
