// Simulation-based calibration: draw parameters from the prior and data from the model, and fit.
// If the sampler is right, each true value's rank among its posterior draws is uniform.
import { createRng, fitEiv, gamma, halfCauchy, normal, simulateEiv } from "ergodic";
import { round, verdict } from "./support/measure.mjs";

const [STUDIES, BINS, KEPT, THIN] = [1000, 10, 29, 8];
const ratio = 2;
/** Each is the paper's model, whose priors do not depend on the data, with some form of errors. */
const DESIGNS = {
  "independent errors, uneven groups": { pairs: [1, 3, 10, 50, 500], errors: "independent" },
  "independent errors, one group": { pairs: [30], errors: "independent" },
  "a known ratio": { pairs: [1, 3, 10, 200], errors: { ratio } },
  "known errors": { pairs: [1, 5, 100], errors: { x: 0.1, y: 0.2 } },
};

function fromPrior({ pairs, errors }, rng) {
  const scales = () => pairs.map(() => halfCauchy({ scale: 0.2 }).sample(rng));
  const shared = {
    pairs,
    slope: normal({ mean: 0, sd: 2 }).sample(rng),
    slopeSd: pairs.length > 1 ? halfCauchy({ scale: 1 }).sample(rng) : 0,
    sigmaTrue: scales(),
  };
  if (errors === "independent") return { ...shared, sigmaX: scales(), sigmaY: scales() };
  if (!errors.ratio) return { ...shared, sigmaX: errors.x, sigmaY: errors.y };
  const sigmaX = scales().map((noise) => noise / Math.hypot(1, ratio));
  return { ...shared, sigmaX, sigmaY: sigmaX.map((sd) => ratio * sd) };
}

/** The p value of the chi-square test of uniform ranks, for each parameter. */
async function calibrate(design, rng) {
  const { pairs, errors } = design;
  const counts = new Map();
  const count = (name, [chain], value) => {
    const rank = chain.filter((draw, i) => i % THIN === 0 && draw < value).length;
    if (!counts.has(name)) counts.set(name, new Array(BINS).fill(0));
    counts.get(name)[Math.floor((rank * BINS) / (KEPT + 1))]++;
  };
  const byGroup = [
    "groupSlope",
    "sigmaTrue",
    "correlation",
    ...(errors.x ? [] : ["sigmaX", "sigmaY"]),
  ];
  for (let seed = 0; seed < STUDIES; seed++) {
    const { data, truth } = simulateEiv({ ...fromPrior(design, rng), seed });
    const run = { chainNumbers: [seed % 2], warmup: 200, draws: KEPT * THIN, workers: 0, seed };
    const { draws } = await fitEiv(data, { preset: "paper", errors, ...run, onWarning() {} });
    if (pairs.length > 1) {
      for (const name of ["slope", "slopeSd"]) count(name, draws[name], truth[name]);
      count("newSlope", draws.newSlope, truth.slope + truth.slopeSd * rng.normal());
    }
    for (const name of byGroup) {
      pairs.forEach((_, g) => count(`${name}[${g}]`, draws[name][g], truth[name][g]));
    }
  }
  const chiSquare = gamma({ shape: (BINS - 1) / 2, rate: 0.5 });
  return Array.from(counts, ([name, bins]) => ({
    name,
    p: chiSquare.sf(bins.reduce((sum, n) => sum + (n * n * BINS) / STUDIES, -STUDIES)),
  }));
}

const rows = {};
for (const [name, design] of Object.entries(DESIGNS)) {
  const tests = (await calibrate(design, createRng(1, name))).sort((a, b) => a.p - b.p);
  const corrected = Math.min(1, tests[0].p * tests.length);
  rows[name] = {
    parameters: tests.length,
    "least uniform": tests[0].name,
    p: round(tests[0].p),
    "after Bonferroni": round(corrected),
    "above 0.01": verdict(corrected > 0.01),
  };
}
console.log(`Uniformity of ranks in ${STUDIES} studies of each design`);
console.table(rows);
