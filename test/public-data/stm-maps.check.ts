import { readFileSync } from "node:fs";
import { createRng, fitStm, lattice, mesh, testStm } from "../../src/index";
import { readTable } from "../../src/io/index";
import { publicData } from "../support/public-data";

const QUICK = { permutations: 99, workers: 0, onWarning() {} };

const tableOf = (path) => readTable(readFileSync(publicData(`stm/${path}`)));
function matrix(path, pattern = /./) {
  const table = tableOf(path);
  return table.matrix(table.names.filter((name) => pattern.test(name)));
}
const share = (values, holds) => values.filter(holds).length / values.length;

test("a made-up group of people with repeated scans keeps both error rates", async () => {
  const images = matrix("dti_fa_longitudinal/profiles.csv", /^cca_/);
  const blocks = tableOf("dti_fa_longitudinal/profiles.csv").numbers("id");
  const space = lattice({ shape: [93] });
  const rng = createRng(1);
  const maps = [];
  for (let seed = 0; seed < 150; seed++) {
    const members = new Set([...new Set(blocks)].filter(() => rng.uniform() < 0.3));
    const covariates = { group: Array.from(blocks, (id) => members.has(id)) };
    maps.push(
      (await testStm({ images, covariates, blocks, space }, { ...QUICK, seed })).maps.beta.group,
    );
  }
  const pooled = maps.flatMap(({ p }) => Array.from(p));
  expect(Math.abs(share(pooled, (p) => p < 0.05) - 0.05)).toBeLessThan(0.025);
  expect(share(maps, ({ pFwe }) => pFwe.some((p) => p <= 0.05))).toBeLessThan(0.05 + 3 * 0.018);
}, 600_000);

test("standardized flags no more than about one location in twenty for a made-up group", async () => {
  const images = matrix("dti_md_profile_1d/profiles.csv", /^p\d+$/);
  const space = lattice({ shape: [93] });
  const rng = createRng(1);
  const options = { chains: 1, warmup: 40, draws: 100, trace: [], test: [], onWarning() {} };
  const [widened, own] = [[], []];
  for (let seed = 0; seed < 150; seed++) {
    const covariates = { group: images.map(() => rng.uniform() < 0.5) };
    const { maps } = await fitStm({ images, covariates, space }, { ...options, seed });
    const { posteriorMean, posteriorSd, standardized } = maps.beta.group;
    widened.push(...standardized);
    own.push(...posteriorMean.map((value, d) => value / posteriorSd[d]));
  }
  const [flagged, before] = [widened, own].map((all) =>
    share(all, (score) => Math.abs(score) > 1.96),
  );
  expect(flagged).toBeLessThan(0.07);
  expect(before).toBeGreaterThan(1.5 * flagged);
}, 600_000);

test("an effect planted on the caudate is found, with its size", async () => {
  const vertices = matrix("sudmex_caudate_mesh/vertices.csv");
  const space = mesh({ vertices, triangles: matrix("sudmex_caudate_mesh/triangles.csv") });
  const away = vertices.map((place) =>
    Math.hypot(...place.map((x, axis) => x - vertices[1700][axis])),
  );
  const thickness = matrix("sudmex_caudate_mesh/thickness.csv", /^v\d+$/);
  const group = thickness.map((_, i) => i % 2 === 1);
  const images = thickness.map((y, i) => y.map((mm, d) => (group[i] && away[d] < 4 ? mm + 1 : mm)));
  const { maps } = await testStm({ images, covariates: { group }, space }, { ...QUICK, seed: 1 });
  const { pFwe, unsmoothed } = maps.beta.group;
  expect(
    share(
      pFwe.filter((_, d) => away[d] < 4),
      (p) => p <= 0.05,
    ),
  ).toBeGreaterThan(0.8);
  expect(
    share(
      away.filter((_, d) => pFwe[d] <= 0.05),
      (mm) => mm >= 4,
    ),
  ).toBeLessThan(0.1);
  expect(Math.abs(unsmoothed.estimate[1700] - 1)).toBeLessThan(3 * unsmoothed.se[1700]);
});
