// How often a planted effect is found: by testStm, and by simpler tests with the same error rate.
// Arguments, all optional: image sets such as "slice,caudate", the number of repeats, and a commit
// whose testStm is run on the same studies.
import { createRng, gmrf, testStm } from "ergodic";
import { longitudinal } from "./support/awkward-designs.mjs";
import { IMAGE_SETS, list, mean } from "./support/image-sets.mjs";
import { verdict } from "./support/measure.mjs";
import { deviations } from "./support/null-designs.mjs";
import { patch, plant, withGaps } from "./support/planted.mjs";
import { loadRelease } from "./support/release.mjs";

const [sets = "slice,profiles", repeats = 100, commit] = process.argv.slice(2);
const earlier = commit && (await loadRelease(commit)).module;
const PERMUTATIONS = 199;
const OPTIONS = { permutations: PERMUTATIONS, workers: 0, onWarning() {} };
/** The share of locations in a patch, and its effect in sds, for 40 against 40 subjects. */
const PATCHES = [
  [0.01, 0.85],
  [0.05, 0.7],
  [0.25, 0.55],
];

/** (I + 20 H)^-1 times a map, by over-relaxation. */
function smooth({ size, rowStart, neighbours, weights, diagonal }, map) {
  const x = map.slice();
  for (let pass = 0; pass < 30; pass++) {
    for (let d = 0; d < size; d++) {
      let sum = map[d];
      for (let at = rowStart[d]; at < rowStart[d + 1]; at++)
        sum += 20 * weights[at] * x[neighbours[at]];
      x[d] += 1.6 * (sum / (1 + 20 * diagonal[d]) - x[d]);
    }
  }
  return x;
}

/** The permutation test of least squares, for the first half of some maps against the second. */
function permutationTest(maps, rng) {
  const size = maps[0].length;
  const centre = maps[0].map((_, d) => mean(maps.map((map) => map[d])));
  const length = centre.map((middle, d) => Math.hypot(...maps.map((map) => map[d] - middle)));
  const scaled = maps.map((map) => map.map((y, d) => (y - centre[d]) / length[d]));
  const statistics = () => {
    const sums = new Float64Array(size);
    for (let i = 0; i < scaled.length / 2; i++)
      for (let d = 0; d < size; d++) sums[d] += scaled[i][d];
    return sums.map(Math.abs);
  };
  const observed = statistics();
  const largest = list(PERMUTATIONS, () => {
    scaled.forEach((map, i) => {
      const j = rng.integer(i + 1);
      [scaled[i], scaled[j]] = [scaled[j], map];
    });
    return Math.max(...statistics());
  });
  return observed.map(
    (own) => (1 + largest.filter((most) => most >= own).length) / (PERMUTATIONS + 1),
  );
}

/** The per cent of studies in which each of some tests has a finding where the effect is. */
async function powerOf(label, make, tests = {}) {
  const found = {};
  for (let seed = 0; seed < repeats; seed++) {
    const rng = createRng(seed, label);
    const { effect, interactions, tested = "x", ...data } = make(rng);
    const test = async (options, run = testStm) =>
      (await run(data, { ...OPTIONS, interactions, test: [tested], seed, ...options })).maps.beta[
        tested
      ];
    const all = {
      pFwe: async () => (await test()).pFwe,
      ...(earlier && { [commit]: async () => (await test({}, earlier.testStm)).pFwe }),
      ...tests,
    };
    for (const [key, run] of Object.entries(all)) {
      const p = await run({ test, data, rng });
      found[key] = (found[key] ?? 0) + effect.some((size, d) => size !== 0 && p[d] <= 0.05);
    }
  }
  for (const key in found) found[key] = Math.round((100 * found[key]) / repeats);
  return { ...found, ...(earlier && { "within 5": verdict(found.pFwe >= found[commit] - 5) }) };
}

const twoGroups = (set, sizes, shape) => (rng) => {
  const effect = shape(set.space, rng);
  return { ...plant(set, sizes, effect, rng), effect };
};

async function patchRow(name, set, share, height) {
  const { space, centre } = set;
  const { laplacian } = gmrf({ space });
  // The two values that the profiles lack are taken at their mean.
  const mapsOf = ({ images }) =>
    images.map((image) => Float64Array.from(space.cells, (cell) => image[cell] || centre[cell]));
  const found = await powerOf(`${name}, ${share}`, twoGroups(set, [40, 40], patch(share, height)), {
    "Box-Cox": async ({ test }) => (await test({ lambda: "estimate" })).pFwe,
    "as given": async ({ test }) => (await test({ lambda: 1 })).pFwe,
    unsmoothed: ({ data, rng }) => permutationTest(mapsOf(data), rng),
    smoothed: ({ data, rng }) =>
      permutationTest(
        mapsOf(data).map((map) => smooth(laplacian, map)),
        rng,
      ),
    TFCE: async ({ test }) => (await test({ lambda: 1, scales: [0], tfce: true })).pTfce,
  });
  const isMet = found.pFwe >= Math.max(found.unsmoothed, found.smoothed, found.TFCE) - 10;
  return {
    images: name,
    patch: `${100 * share}%`,
    ...found,
    "within 10 of the last 3": verdict(isMet),
  };
}

/** Other designs, whose effects are in a twentieth of the locations. */
function otherDesigns(set) {
  const { space, sd } = set;
  const onGrid = (effect) => {
    const grid = new Float64Array(sd.length);
    space.cells.forEach((cell, d) => (grid[cell] = effect[d]));
    return grid;
  };
  return {
    ...Object.fromEntries(
      [1, 2, 3, 5].map((size) => [
        `${size} of 60`,
        twoGroups(set, [size, 60 - size], patch(0.05, 6 / Math.sqrt(size))),
      ]),
    ),
    "missing: 40 of 80": (rng) => withGaps(twoGroups(set, [40, 40], patch(0.05, 0.7))(rng), rng),
    "group by time, random dropout": (rng) => {
      const effect = patch(0.05, 0.2)(space, rng);
      const grid = onGrid(effect);
      const design = {
        noise: () => 0.3,
        dropout: 0.25,
        isRandom: true,
        extra: (cell) => grid[cell],
      };
      return { ...longitudinal(design)(set, rng), space, effect };
    },
    "one symmetric sample of 12": (rng) => {
      const effect = patch(0.05, 1.2)(space, rng);
      const grid = onGrid(effect);
      const images = deviations(set, 12, rng, true).map((image) =>
        image.map((y, cell) => y + grid[cell] * sd[cell]),
      );
      return { images, space, effect, tested: "intercept" };
    },
  };
}

const [rows, others] = [[], []];
for (const name of sets.split(",")) {
  const set = IMAGE_SETS[name]();
  for (const [share, height] of PATCHES) rows.push(await patchRow(name, set, share, height));
  for (const [design, make] of Object.entries(otherDesigns(set))) {
    others.push({ images: name, design, ...(await powerOf(`${name}, ${design}`, make)) });
  }
}
console.log(`Per cent of ${repeats} studies with a finding in the patch`);
console.table(rows);
console.table(others);
