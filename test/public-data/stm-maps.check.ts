import { readFileSync } from "node:fs";
import { createRng, fitStm, lattice, mesh } from "../../src/index";
import { readTable } from "../../src/io/index";
import { publicData } from "../support/public-data";

// A shorter form of `npm run study -- stm-error-rate`.
const SHORT = { chains: 1, warmup: 40, draws: 60, trace: [], permutations: 199, onWarning() {} };

function matrix(path, pattern = /./) {
  const table = readTable(readFileSync(publicData(`stm/${path}`), "utf8"));
  return table.matrix(table.names.filter((name) => pattern.test(name)));
}
const share = (values, holds) => values.filter(holds).length / values.length;

test.each([
  ["as they are", 0],
  ["with 30% of subjects missing half", 0.3],
])(
  "made-up covariates on tract profiles %s keep both error rates",
  async (label, missing) => {
    const profiles = matrix("dti_md_profile_1d/profiles.csv", /^p\d+$/);
    const space = lattice({ shape: [93] });
    const rng = createRng(label);
    const maps = [];
    for (let seed = 0; seed < 250; seed++) {
      const images = profiles.map((y) => (rng.uniform() < missing ? y.slice().fill(NaN, 46) : y));
      const covariates = {
        group: images.map(() => rng.uniform() < 0.5),
        score: images.map(() => rng.normal()),
      };
      const { beta } = (await fitStm({ images, covariates, space }, { ...SHORT, seed })).maps;
      maps.push(beta.group, beta.score);
    }
    const pooled = maps.flatMap(({ p }) => Array.from(p));
    expect(Math.abs(share(pooled, (p) => p < 0.05) - 0.05)).toBeLessThan(0.02);
    expect(share(maps, ({ pFwe }) => pFwe.some((p) => p <= 0.05))).toBeLessThan(0.09);
  },
  600_000,
);

test("an effect planted on the caudate is found, with its size", async () => {
  const vertices = matrix("sudmex_caudate_mesh/vertices.csv");
  const space = mesh({ vertices, triangles: matrix("sudmex_caudate_mesh/triangles.csv") });
  const away = vertices.map((place) =>
    Math.hypot(...place.map((x, axis) => x - vertices[1700][axis])),
  );
  const thickness = matrix("sudmex_caudate_mesh/thickness.csv", /^v\d+$/);
  const group = thickness.map((_, i) => i % 2 === 1);
  const images = thickness.map((y, i) => y.map((mm, d) => (group[i] && away[d] < 4 ? mm + 1 : mm)));
  const fit = await fitStm({ images, covariates: { group }, space }, { ...SHORT, seed: 1 });
  const { pFwe, unsmoothed } = fit.maps.beta.group;
  const flagged = (where) =>
    share(
      pFwe.filter((_, d) => where(away[d])),
      (p) => p <= 0.05,
    );
  expect(flagged((mm) => mm < 4)).toBeGreaterThan(0.8);
  expect(flagged((mm) => mm > 10)).toBe(0);
  expect(Math.abs(unsmoothed.estimate[1700] - 1)).toBeLessThan(3 * unsmoothed.se[1700]);
});
