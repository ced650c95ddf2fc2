// Simulation-based calibration: draw parameters from the prior and data from the model, and fit.
// If the sampler is right, each true value's rank among its posterior draws is uniform.
import { createRng, fitEiv, halfCauchy, normal, simulateEiv } from "ergodic";
import { Ranks } from "./support/ranks.mjs";

const [STUDIES, KEPT, THIN] = [1000, 29, 8];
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

async function calibrate(design, rng) {
  const { pairs, errors } = design;
  const ranks = new Ranks(THIN);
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
      for (const name of ["slope", "slopeSd"]) ranks.add(name, draws[name], truth[name]);
      ranks.add("newSlope", draws.newSlope, truth.slope + truth.slopeSd * rng.normal());
    }
    for (const name of byGroup) {
      pairs.forEach((_, g) => ranks.add(`${name}[${g}]`, draws[name][g], truth[name][g]));
    }
  }
  return ranks.summary();
}

const rows = {};
for (const [name, design] of Object.entries(DESIGNS)) {
  rows[name] = await calibrate(design, createRng(1, name));
}
console.log(`Uniformity of ranks in ${STUDIES} studies of each design`);
console.table(rows);
