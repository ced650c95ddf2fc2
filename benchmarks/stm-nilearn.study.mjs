// Findings on the ABIDE slice, adjusted for site: testStm beside nilearn's permuted_ols.
import { testStm } from "ergodic";
import { abideSlice, readPublic } from "./support/image-sets.mjs";
import { hasNilearn, permutedOls } from "./support/nilearn.mjs";

const PERMUTATIONS = 4999;
const slice = abideSlice();
const table = readPublic("abide_falff_slice/participants.csv");
const site = table.text("site");
const sites = [...new Set(site)].slice(1).map((name) => site.map((own) => Number(own === name)));
const tested = {
  autism: table.text("group").map((group) => Number(group === "autism")),
  age: table.numbers("age"),
};

const found = (pFwe) => [...pFwe.keys()].filter((d) => pFwe[d] <= 0.05);
const rows = [];
for (const [name, x] of Object.entries(tested)) {
  const test = async (options) => {
    const all = { test: ["x"], permutations: PERMUTATIONS, seed: 1, onWarning() {}, ...options };
    const { maps, subjects } = await testStm({ ...slice, covariates: { x, site } }, all);
    if (subjects.length < site.length) console.log(`${subjects.length} images are used`);
    return found(maps.beta.x.pFwe);
  };
  const plain = await test({ scales: [0], lambda: 1 });
  const row = { covariate: name, default: (await test()).length, plain: plain.length };
  if (hasNilearn()) {
    const theirs = found(permutedOls(slice, x, sites, PERMUTATIONS).pFwe);
    Object.assign(row, {
      nilearn: theirs.length,
      both: plain.filter((d) => theirs.includes(d)).length,
    });
  }
  rows.push(row);
}
console.log(
  `Voxels of ${slice.space.size} with pFwe <= 0.05; "plain" has one scale and no transform`,
);
console.table(rows);
