// testStm on 200 subjects: CPU time against nilearn's permuted_ols, and its growth and memory.
// Arguments, all optional: the names of the cases to run.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createRng, lattice, testStm } from "ergodic";
import { cpuTime, round, verdict } from "./support/measure.mjs";
import { hasNilearn, permutedOls } from "./support/nilearn.mjs";

const SUBJECTS = 200;
const [SMALL, LARGE] = [
  [25, 32, 25],
  [50, 80, 50],
];
const CASES = {
  nilearn: { shape: SMALL },
  default: { shape: SMALL },
  effect: { shape: SMALL, effect: 0.15 },
  "4 sites": { shape: SMALL, sites: 4 },
  "40 sites": { shape: SMALL, sites: 40 },
  plain: { shape: SMALL, options: { scales: [0], lambda: 1 } },
  covariates: { shape: SMALL, others: 20 },
  missing: { shape: SMALL, missing: 0.02 },
  tfce: { shape: SMALL, options: { tfce: true } },
  large: { shape: LARGE },
  "large-missing": { shape: LARGE, missing: 0.02 },
};

/** Values are missing at random, so that nearly every voxel has a pattern of its own. An effect rises and falls across the map. */
function simulate({ shape, others = 2, missing = 0, effect = 0, sites }) {
  const [rng, space] = [createRng(1), lattice({ shape })];
  const column = (make) => Float64Array.from({ length: SUBJECTS }, (_, i) => make(i));
  const covariates = {
    group: sites
      ? Array.from(
          column((i) => i % sites),
          (k) => `site ${k}`,
        )
      : column((i) => i % 2),
  };
  for (let k = 0; k < others; k++) covariates[`other ${k}`] = column(() => rng.normal());
  const images = Array.from({ length: SUBJECTS }, (_, i) =>
    new Float64Array(space.size).map((_, d) => {
      const shift = (i % 2) * effect * Math.sin(d / 1000) * Math.sin((d % shape[0]) / 4);
      return rng.uniform() < missing ? NaN : Math.exp(rng.normal() / 5) + shift;
    }),
  );
  return { images, covariates, space };
}

async function measure(name) {
  const data = simulate(CASES[name]);
  const { group, ...others } = data.covariates;
  const tests = CASES[name].sites ? { test: [], joint: { group: ["group"] } } : { test: ["group"] };
  const options = { ...tests, seed: 1, workers: 0, ...CASES[name].options };
  const { seconds } =
    name === "nilearn"
      ? permutedOls(data, group, Object.values(others), 999)
      : await cpuTime(() => testStm(data, options));
  const gigabytes = name === "nilearn" ? NaN : process.resourceUsage().maxRSS / 1e6;
  return { voxels: data.space.size, seconds: round(seconds), gigabytes: round(gigabytes) };
}

const chosen = process.argv.slice(2);
if (chosen[0] === "--one") console.log(JSON.stringify(await measure(chosen[1])));
else {
  const rows = {};
  for (const name of chosen.length > 0 ? chosen : Object.keys(CASES)) {
    if (name === "nilearn" && !hasNilearn()) continue;
    // A process each, so that the peak memory is its own. That includes the caller's images.
    rows[name] = JSON.parse(
      execFileSync(process.execPath, [fileURLToPath(import.meta.url), "--one", name]),
    );
  }
  console.table(rows);
  const compare = (a, b, most) => {
    const ratio = rows[a]?.seconds / rows[b]?.seconds;
    if (ratio)
      console.log(`${a} over ${b}: ${round(ratio)} (at most ${most}: ${verdict(ratio <= most)})`);
  };
  compare("default", "nilearn", 1);
  compare("effect", "nilearn", 1);
  compare("40 sites", "4 sites", 10);
  compare("large", "default", 12);
  compare("large-missing", "missing", 12);
  const peak = Math.max(...Object.values(rows).map(({ gigabytes }) => gigabytes ?? 0));
  console.log(`Peak memory: ${peak} GB (under 2: ${verdict(peak < 2)})`);
}
