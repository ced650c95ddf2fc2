import { readFileSync } from "node:fs";
import { readNifti, readTable } from "../../src/io/index";
import { fitStm } from "../../src/models/stm/fit";
import { singleSiteGibbs } from "../../src/models/stm/sampling/single-site";
import { lattice } from "../../src/spatial/lattice";
import { publicData } from "../support/public-data";

const read = (path) => readFileSync(publicData(`stm/${path}`));
const options = { seed: 1, onWarning() {} };

function expectConverged({ convergence }) {
  for (const { rhatPassRate } of convergence.maps)
    expect(rhatPassRate).toBeGreaterThanOrEqual(0.99);
}

describe("diffusivity profiles", () => {
  const table = readTable(read("dti_md_profile_1d/profiles.csv").toString());
  const data = {
    images: table.matrix(table.names.slice(2)),
    covariates: { pasat: table.numbers("pasat") },
    space: lattice({ shape: [93] }),
  };

  test("converge by default, and their right skew gives a lambda below 1", async () => {
    const fit = await fitStm(data, options);
    expectConverged(fit);
    // A few patients are far from the rest. They are named, and kept.
    expect(fit.warnings.map(({ code }) => code)).toEqual(["unusual-images"]);
    expect(fit.subjects).toHaveLength(100);
    expect(Math.max(...fit.maps.lambda.mean)).toBeLessThan(1);
  });

  test("converge under the published model, and with phi sampled", async () => {
    expectConverged(await fitStm(data, { ...options, preset: "paper" }));
    expectConverged(await fitStm(data, { ...options, phi: "sample" }));
  });

  test("have one posterior under both samplers", async () => {
    const long = { ...options, draws: 2000, trace: [], permutations: 0 };
    const [a, b] = [
      await fitStm(data, long),
      await fitStm(data, { ...long, sampler: singleSiteGibbs() }),
    ].map(({ maps }) => [
      maps.lambda,
      maps.tau,
      ...Object.values(maps.beta).map((own) => ({ mean: own.posteriorMean, sd: own.posteriorSd })),
    ]);
    a.forEach(({ mean, sd }, i) =>
      mean.forEach((value, d) => {
        expect(Math.abs(b[i].mean[d] - value) / sd[d]).toBeLessThan(0.15);
        expect(Math.abs(b[i].sd[d] / sd[d] - 1)).toBeLessThan(0.1);
      }),
    );
  });
});

test("a slice of grey matter, with ten subjects and zeros, gives finite and converged maps", async () => {
  const table = readTable(read("aomic_vbm_3d/participants.csv").toString());
  const ids = table.text("participant_id");
  const brain = await readNifti(read("aomic_vbm_3d/mask_2mm.nii.gz"));
  const slice = brain.data.map((inside, cell) =>
    Math.floor(cell / (91 * 109)) === 41 ? inside : 0,
  );
  async function* images() {
    for (const id of ids.toReversed()) {
      yield { id, image: await readNifti(read(`aomic_vbm_3d/gm_2mm/${id}.nii.gz`)) };
    }
  }
  const covariates = { age: table.numbers("age"), sex: table.text("sex") };
  const space = lattice({ mask: { ...brain, data: slice } });
  const fit = await fitStm({ images: images(), ids, covariates, space }, { ...options, trace: [] });
  expectConverged(fit);
  expect(fit.shift.some((shift) => shift > 0)).toBe(true);
  const { mean, sd, z, pFwe } = fit.maps.beta.age;
  for (const map of [mean, sd, z, pFwe, fit.maps.lambda.mean]) {
    expect(map.filter(Number.isFinite)).toHaveLength(space.size);
  }
});

test("Jacobians in one 4-D file are refused with the mask of another grid", async () => {
  const images = await readNifti(read("aomic_vbm_3d/jacobian_4mm.nii.gz"));
  const space = lattice({ mask: await readNifti(read("aomic_vbm_3d/mask_2mm.nii.gz")) });
  await expect(fitStm({ images, space })).rejects.toThrow("images[0] has shape 46 x 55 x 46");
});
