// How often a planted effect is found: by testStm, and by simpler tests with the same error rate.
// Arguments, both optional: image sets such as "slice,caudate", and the number of repeats.
import { createRng, gmrf, testStm } from "ergodic";
import { IMAGE_SETS, list, mean } from "./support/image-sets.mjs";
import { verdict } from "./support/measure.mjs";

const [sets = "slice,profiles", repeats = 100] = process.argv.slice(2);
const PERMUTATIONS = 199;
const OPTIONS = { permutations: PERMUTATIONS, workers: 0, onWarning() {} };
/** The share of locations in a patch, and its effect in sds, for 40 against 40 subjects. */
const PATCHES = [
  [0.01, 0.85],
  [0.05, 0.7],
  [0.25, 0.55],
];

/** The locations nearest to a random one. */
function patchOf({ size, shape, cells, vertices }, share, rng) {
  const placeOf = (d) =>
    vertices?.subarray(3 * d, 3 * d + 3) ?? [cells[d] % shape[0], Math.floor(cells[d] / shape[0])];
  const middle = placeOf(rng.integer(size));
  const away = list(size, (d) => Math.hypot(...placeOf(d).map((x, axis) => x - middle[axis])));
  return [...away.keys()]
    .sort((a, b) => away[a] - away[b])
    .slice(0, Math.max(1, Math.round(share * size)));
}

function plant({ space, sd, draw }, sizes, patch, effect, rng) {
  const images = draw(sizes[0] + sizes[1], rng).map((image) => image.slice());
  for (const image of images.slice(0, sizes[0])) {
    for (const d of patch) image[space.cells[d]] += effect * sd[space.cells[d]];
  }
  return { images, covariates: { x: images.map((_, i) => i < sizes[0]) }, space };
}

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

async function powerRow(name, set, share, effect) {
  const { space, centre } = set;
  const { laplacian } = gmrf({ space });
  const found = { testStm: 0, unsmoothed: 0, smoothed: 0, TFCE: 0 };
  for (let seed = 0; seed < repeats; seed++) {
    const rng = createRng(seed, `${name}, ${share}`);
    const patch = patchOf(space, share, rng);
    const data = plant(set, [40, 40], patch, effect, rng);
    const test = async (options) =>
      (await testStm(data, { ...OPTIONS, seed, ...options })).maps.beta.x;
    // The two values that the profiles lack are taken at their mean.
    const maps = data.images.map((image) =>
      Float64Array.from(space.cells, (cell) => image[cell] || centre[cell]),
    );
    const p = {
      testStm: (await test()).pFwe,
      unsmoothed: permutationTest(maps, rng),
      smoothed: permutationTest(
        maps.map((map) => smooth(laplacian, map)),
        rng,
      ),
      TFCE: (await test({ lambda: 1, scales: [0], tfce: true })).pTfce,
    };
    for (const key in found) found[key] += patch.some((d) => p[key][d] <= 0.05);
  }
  for (const key in found) found[key] = Math.round((100 * found[key]) / repeats);
  const isMet = found.testStm >= Math.max(...Object.values(found)) - 10;
  return { images: name, patch: `${100 * share}%`, ...found, "within 10": verdict(isMet) };
}

/** Small groups in 60, with an effect of 6 / sqrt(size) sds in a twentieth of the locations. */
async function smallGroupRow(name, set) {
  const row = { images: name };
  for (const size of [1, 2, 3, 5]) {
    let found = 0;
    for (let seed = 0; seed < repeats / 2; seed++) {
      const rng = createRng(seed, `${name}, group of ${size}`);
      const patch = patchOf(set.space, 0.05, rng);
      const data = plant(set, [size, 60 - size], patch, 6 / Math.sqrt(size), rng);
      const { pFwe } = (await testStm(data, { ...OPTIONS, seed })).maps.beta.x;
      found += patch.some((d) => pFwe[d] <= 0.05);
    }
    row[`${size} of 60`] = Math.round((200 * found) / repeats);
  }
  return row;
}

const [rows, small] = [[], []];
for (const name of sets.split(",")) {
  const set = IMAGE_SETS[name]();
  for (const [share, effect] of PATCHES) rows.push(await powerRow(name, set, share, effect));
  small.push(await smallGroupRow(name, set));
}
console.log(
  `Per cent of ${repeats} studies, and of ${repeats / 2} for small groups, with a finding in the patch`,
);
console.table(rows);
console.table(small);
