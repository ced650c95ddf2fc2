// What follows a fit, beside the fit itself, R's loo, and any commit that is given as an argument.
// RSCRIPT names an Rscript that has the package loo.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as ergodic from "ergodic";
import * as io from "ergodic/io";
import { cpuTime, median, round } from "./support/measure.mjs";
import { loadRelease } from "./support/release.mjs";

const PREDICTORS = 5;
const ROUNDS = 3;
const quiet = { seed: 1, onWarning() {} };

function simulate(family, rows) {
  const rng = ergodic.createRng(1);
  const x = Array.from({ length: rows }, () =>
    Array.from({ length: PREDICTORS }, () => rng.normal()),
  );
  const y = x.map(([a, b]) => {
    const mean = 0.5 + a - b / 2;
    return family === "linear"
      ? mean + rng.normal()
      : Number(rng.uniform() < 1 / (1 + Math.exp(-mean)));
  });
  return { x, y };
}

const modelOf = ({ defineModel }, family, { x, y }) =>
  defineModel((m) => {
    const beta = m.normal("beta", { mean: 0, sd: 2, size: PREDICTORS });
    const mean = m.matmul(x, beta).add(m.normal("alpha", { mean: 0, sd: 2 }));
    if (family === "logistic") m.bernoulli("y", { logit: mean, observed: y });
    else m.normal("y", { mean, sd: m.halfNormal("sd", { sd: 2 }), observed: y });
  });

async function medianTime(work, rounds = ROUNDS) {
  const times = [];
  for (let i = 0; i < rounds; i++) times.push((await cpuTime(work)).seconds);
  return median(times);
}

/** The seconds of each call. The file has a column for each row of the data, and one chain. */
async function timeCalls(library, { writeStanCsv }, family, data) {
  const model = modelOf(library, family, data);
  const fitting = await cpuTime(() => library.sample(model, { ...quiet, workers: 0 }));
  const fit = fitting.result;
  const logLik = library.logLikelihood(model, fit);
  const columns = library.posteriorPredictive(model, fit).predicted.y.map(([chain]) => [chain]);
  const seconds = {
    sample: fitting.seconds,
    posteriorPredictive: await medianTime(() => void library.posteriorPredictive(model, fit)),
    logLikelihood: await medianTime(() => void library.logLikelihood(model, fit)),
    loo: await medianTime(() => void library.loo(logLik)),
    writeStanCsv: await medianTime(() => void writeStanCsv({ draws: { y: columns } }), 1),
    approximate: await medianTime(() => library.approximate(model, quiet)),
  };
  return { seconds, fit, logLik };
}

function looInR(logLik) {
  const folder = mkdtempSync(join(tmpdir(), "ergodic-"));
  try {
    const file = join(folder, "log-lik.bin");
    for (const row of logLik) appendFileSync(file, row);
    const script = fileURLToPath(new URL("support/loo.R", import.meta.url));
    const printed = execFileSync(process.env.RSCRIPT, [script, file, logLik.length]);
    const [seconds, ...figures] = String(printed).split(" ").map(Number);
    return { seconds, figures };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [commit] = process.argv.slice(2);
const earlier = commit && (await loadRelease(commit));
const earlierIo = earlier && (await import(new URL("io.js", pathToFileURL(earlier.path))));
const [calls, besideR, serving] = [[], [], []];
for (const family of ["linear", "logistic"]) {
  for (const rows of [1000, 10_000]) {
    const data = simulate(family, rows);
    const before = earlier && (await timeCalls(earlier.module, earlierIo, family, data)).seconds;
    const { seconds, fit, logLik } = await timeCalls(ergodic, io, family, data);
    for (const [call, time] of Object.entries(seconds)) {
      const gain = before && { [commit]: round(before[call]), ratio: round(before[call] / time) };
      calls.push({ model: family, rows, call, seconds: round(time), ...gain });
    }
    if (process.env.RSCRIPT) {
      const { elpd, se, pLoo, pointwise } = ergodic.loo(logLik);
      const ours = [elpd, se, pLoo, Math.max(...pointwise.paretoK)];
      const r = looInR(logLik);
      besideR.push({
        model: family,
        rows,
        seconds: round(seconds.loo),
        R: round(r.seconds),
        ratio: round(r.seconds / seconds.loo),
        "largest difference": round(
          Math.max(...ours.map((value, k) => Math.abs(value - r.figures[k]))),
        ),
      });
    }
    const serve = (options) => () => {
      for (const x of data.x.slice(0, 500))
        ergodic.posteriorPredictive(modelOf(ergodic, family, { x: [x], y: [NaN] }), fit, options);
    };
    const [all, thinned] = [await medianTime(serve({})), await medianTime(serve({ draws: 200 }))];
    serving.push({
      model: family,
      rows,
      "4,000 draws": round(2 * all),
      "200 draws": round(2 * thinned),
    });
  }
}
console.log("CPU seconds, with 4 chains of 1,000 draws");
console.table(calls);
console.log("Milliseconds to define the model of one new row, and predict it");
console.table(serving);
console.log(
  besideR.length > 0
    ? "loo beside R's, on the same matrix"
    : "Set RSCRIPT to compare with R's loo.",
);
if (besideR.length > 0) console.table(besideR);
