// How often the maps flag covariates that were made up, on public images.
// Arguments, both optional: "profile" or "mesh", and the number of repeats.
import { readFileSync } from "node:fs";
import { createRng, fitStm, lattice, mesh } from "ergodic";
import { readTable } from "ergodic/io";
import { publicData, round, verdict } from "./support/measure.mjs";

// The test needs only the centre of lambda and nu, so one short chain is enough.
const SHORT = { chains: 1, warmup: 40, draws: 60, trace: [], workers: 0, onWarning() {} };

const table = (path) => readTable(readFileSync(publicData(`stm/${path}`), "utf8"));
const columns = (from, pattern) => from.matrix(from.names.filter((name) => pattern.test(name)));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

const DATA = {
  profile: () => ({
    images: columns(table("dti_md_profile_1d/profiles.csv"), /^p\d+$/),
    space: lattice({ shape: [93] }),
    repeats: 1000,
  }),
  mesh: () => ({
    images: columns(table("sudmex_caudate_mesh/thickness.csv"), /^v\d+$/),
    space: mesh({
      vertices: columns(table("sudmex_caudate_mesh/vertices.csv"), /./),
      triangles: columns(table("sudmex_caudate_mesh/triangles.csv"), /./),
    }),
    repeats: 200,
  }),
};

// Each case gets the images in random order. The first `members` subjects form the made-up group.
const CASES = {
  "as it is": (images) => ({ images, members: images.length / 2 }),
  "20 with 1.5 times the spread": (images, rng) => ({
    images: normalLike(images, (i) => (i < 20 ? 1.5 : 1), rng),
    members: 20,
  }),
  "30% missing half": (images, rng) => ({
    images: images.map((image) =>
      rng.uniform() < 0.3 ? image.slice().fill(NaN, image.length / 2) : image,
    ),
    members: images.length / 2,
  }),
  "10 subjects": (images) => ({ images: images.slice(0, 10), members: 5 }),
};

function shuffled(items, rng) {
  const keyed = items.map((item) => [rng.uniform(), item]);
  return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

function moments(images) {
  const known = (d) => images.map((image) => image[d]).filter(Number.isFinite);
  const centre = images[0].map((_, d) => mean(known(d)));
  const sd = centre.map((middle, d) => Math.sqrt(mean(known(d).map((y) => (y - middle) ** 2))));
  return { centre, sd };
}

/** Normal images with the mean and covariance of the given ones, and each subject's own spread. */
function normalLike(images, spreadOf, rng) {
  const { centre } = moments(images);
  const deviations = images.map((image) => image.map((y, d) => y - centre[d] || 0));
  return images.map((_, i) => {
    const image = centre.slice();
    for (const deviation of deviations) {
      const weight = (spreadOf(i) * rng.normal()) / Math.sqrt(images.length - 1);
      for (let d = 0; d < image.length; d++) image[d] += weight * deviation[d];
    }
    return image;
  });
}

async function fitMadeUp({ images, members }, space, rng, seed) {
  const covariates = {
    group: images.map((_, i) => i < members),
    score: images.map(() => rng.normal()),
  };
  return (await fitStm({ images, covariates, space }, { ...SHORT, permutations: 199, seed })).maps
    .beta;
}

/** A mean over repeats in per cent, with its standard error. */
function percent(values) {
  const middle = mean(values);
  const se = Math.sqrt(mean(values.map((value) => (value - middle) ** 2)) / (values.length - 1));
  return `${(100 * middle).toFixed(1)} ± ${(100 * se).toFixed(1)}`;
}

async function nullRates(name, { images, space }, repeats) {
  const rows = [];
  for (const [label, make] of Object.entries(CASES)) {
    const found = { group: [], score: [] };
    for (let repeat = 0; repeat < repeats; repeat++) {
      const rng = createRng(repeat, `${name}, ${label}`);
      const maps = await fitMadeUp(make(shuffled(images, rng), rng), space, rng, repeat);
      for (const [covariate, list] of Object.entries(found)) {
        const { standardized, p, pFwe } = maps[covariate];
        list.push({
          published: mean(standardized.map((score) => Math.abs(score) > 1.96)),
          p: mean(p.map((value) => value < 0.05)),
          any: Number(pFwe.some((value) => value <= 0.05)),
        });
      }
    }
    for (const [covariate, list] of Object.entries(found)) {
      const [published, p, any] = ["published", "p", "any"].map((key) => list.map((r) => r[key]));
      const met = mean(p) >= 0.03 && mean(p) <= 0.07 && mean(any) < 0.09;
      rows.push({
        case: label,
        covariate,
        "mean / sd, %": percent(published),
        "p < 0.05, %": percent(p),
        "any pFwe <= 0.05, %": percent(any),
        "3 to 7, under 9": verdict(met),
      });
    }
  }
  return rows;
}

/** Adds one sd to the group in the first tenth of the locations. */
async function plantedEffect(name, { images, space }, repeats) {
  const { sd } = moments(images);
  const patch = Math.ceil(space.size / 10);
  const members = images.length / 2;
  const [found, shares] = [[], []];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const rng = createRng(repeat, `${name}, planted`);
    const planted = shuffled(images, rng).map((image, i) =>
      image.map((y, d) => (i < members && d < patch ? y + sd[d] : y)),
    );
    const { group } = await fitMadeUp({ images: planted, members }, space, rng, repeat);
    shares.push(mean(group.pFwe.slice(0, patch).map((value) => value <= 0.05)));
    found.push(shares.at(-1) > 0);
  }
  return (
    `An effect of one sd in ${patch} locations: found by pFwe in ${round(100 * mean(found))}% of ` +
    `${repeats} repeats, at ${round(100 * mean(shares))}% of its locations`
  );
}

const [chosen, count] = process.argv.slice(2);
for (const name of chosen ? [chosen] : Object.keys(DATA)) {
  const data = DATA[name]();
  const repeats = Number(count ?? data.repeats);
  console.log(
    `${name}: ${data.images.length} subjects, ${data.space.size} locations, ${repeats} repeats`,
  );
  console.table(await nullRates(name, data, repeats));
  console.log(await plantedEffect(name, data, Math.ceil(repeats / 10)));
}
