// Simulation-based calibration of the joint fit, under the paper's priors, which do not depend on
// the data. If the sampler is right, each true value's rank among its posterior draws is uniform.
import { compareMethods, createRng, halfCauchy, normal } from "ergodic";
import { simulateMethods } from "./support/joint-study.mjs";
import { Ranks } from "./support/ranks.mjs";

const [STUDIES, KEPT, THIN] = [1000, 19, 10];
const DESIGNS = {
  "two methods, one group": { methods: 2, rows: [30] },
  "two methods, uneven groups": { methods: 2, rows: [2, 5, 40] },
  "three methods, with gaps": { methods: 3, rows: [10, 20], gaps: true },
};

function fromPrior({ methods, rows, gaps }, rng) {
  const scales = () => rows.map(() => halfCauchy({ scale: 0.2 }).sample(rng));
  const each = (draw) => Array.from({ length: methods }, draw);
  const slope = each(() => normal({ mean: 0, sd: 2 }).sample(rng));
  const slopeSd = each(() => (rows.length > 1 ? halfCauchy({ scale: 1 }).sample(rng) : 0));
  const slopes = each((_, m) => rows.map(() => slope[m] + slopeSd[m] * rng.normal()));
  const [spread, noise] = [scales(), [scales(), ...each(scales)]];
  const data = simulateMethods(
    { rows, slopes, noise, level: (g) => spread[g] * rng.normal() },
    rng,
  );
  if (gaps) data.methods.m2 = data.methods.m2.map((value, i) => (i % 3 === 0 ? NaN : value));
  const truth = each((_, m) => ({
    ...(rows.length > 1 && { slope: slope[m], slopeSd: slopeSd[m] }),
    ...(m === 0 && { sigmaY: noise[0] }),
    groupSlope: slopes[m],
    sigmaX: noise[m + 1],
    sigmaTrue: spread.map((sd, g) => sd / Math.abs(slopes[m][g])),
  }));
  return { data, truth };
}

async function calibrate(design, rng) {
  const ranks = new Ranks(THIN);
  for (let seed = 0; seed < STUDIES; seed++) {
    const { data, truth } = fromPrior(design, rng);
    const run = { chains: 1, warmup: 100, draws: KEPT * THIN, workers: 0, seed, onWarning() {} };
    const { fits } = await compareMethods(data, { preset: "paper", errors: "joint", ...run });
    truth.forEach((own, m) => {
      for (const [name, value] of Object.entries(own)) {
        const draws = fits[`m${m}`].draws[name];
        if (!Array.isArray(value)) ranks.add(`m${m}.${name}`, draws, value);
        else value.forEach((entry, g) => ranks.add(`m${m}.${name}[${g}]`, draws[g], entry));
      }
    });
  }
  return ranks.summary();
}

const table = {};
for (const [name, design] of Object.entries(DESIGNS)) {
  table[name] = await calibrate(design, createRng(1, name));
}
console.log(`Uniformity of ranks in ${STUDIES} studies of each design`);
console.table(table);
