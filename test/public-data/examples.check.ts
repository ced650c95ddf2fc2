// The programs in examples/, run as users run them, on the built package.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as wait } from "node:timers/promises";
import { loadFit } from "../../src";
import { readNifti } from "../../src/io";
import { publicData } from "../support/public-data";

const script = (name) => join(__dirname, "../../examples", name);
const run = (name, ...words) =>
  execFileSync(process.execPath, [script(name), ...words], { encoding: "utf8", stdio: "pipe" });

test("the whole-brain example survives a kill, and writes the maps of an unbroken run", async () => {
  const study = (file) => publicData(`stm/aomic_vbm_3d/${file}`);
  const [broken, unbroken] = [0, 1].map(() => mkdtempSync(join(tmpdir(), "ergodic-")));
  const words = (output, seconds) => [
    ...["gm_2mm", "mask_2mm.nii.gz", "participants.csv"].map(study),
    output,
    ...`--number age --factor sex --warmup 10 --draws 16 --save-every ${seconds}`.split(" "),
  ];
  try {
    const checkpoint = join(broken, "checkpoint.fit");
    const child = spawn(process.execPath, [script("whole-brain.mjs"), ...words(broken, 1)], {
      stdio: "ignore",
    });
    const ended = once(child, "exit");
    while (child.exitCode === null && !existsSync(checkpoint)) await wait(20);
    child.kill("SIGKILL");
    await ended;
    expect(loadFit(readFileSync(checkpoint)).chains.length).toBeLessThan(4);
    // What a crash in the middle of the next save leaves behind.
    writeFileSync(`${checkpoint}.part`, readFileSync(checkpoint).subarray(0, 1000));

    expect(run("whole-brain.mjs", ...words(broken, 60))).toMatch(
      /196314 voxels[^]*age .* clusters[^]*scans are left out[^]*Carrying on/,
    );
    run("whole-brain.mjs", ...words(unbroken, 60));
    const maps = readdirSync(unbroken).filter((file) => file.endsWith(".nii.gz"));
    expect(maps).toEqual(expect.arrayContaining(["age_z.nii.gz", "sex-M_pFwe.nii.gz"]));
    for (const file of maps) {
      expect(readFileSync(join(broken, file)).equals(readFileSync(join(unbroken, file)))).toBe(
        true,
      );
    }

    const mask = await readNifti(readFileSync(study("mask_2mm.nii.gz")));
    const z = await readNifti(readFileSync(join(broken, "age_z.nii.gz")));
    expect([z.shape, z.affine]).toEqual([mask.shape, mask.affine]);
    expect(z.data.every((value, i) => mask.data[i] !== 0 || Number.isNaN(value))).toBe(true);
    expect(z.data.filter(Number.isFinite).length).toBeGreaterThan(0.99 * 196_314);
  } finally {
    for (const folder of [broken, unbroken]) rmSync(folder, { recursive: true });
  }
}, 900_000);

test.each([
  ["oximeters.csv", "spo2_method spo2_masimo subject --where method=3900p"],
  ["ferritin.csv", "old_lot new_lot period"],
  ["dti_repeat_scans.csv", "fa_visit1 fa_visit2 subject"],
])("the errors-in-variables example converges on %s", (file, columns) => {
  const printed = run("eiv.mjs", publicData(`eiv/${file}`), ...columns.split(" "));
  const [, mean, rhat] = /'slope' *│ *([\d.]+).*│ *([\d.]+) *│$/m.exec(printed).map(Number);
  // Each table measures one quantity twice, in the same units.
  expect(Math.abs(mean - 1)).toBeLessThan(0.1);
  expect(rhat).toBeLessThan(1.01);
});

test("the comparison of methods runs on the oximeters", () => {
  const columns = "spo2_masimo spo2_method method subject time_s".split(" ");
  const printed = run("compare-methods.mjs", publicData("eiv/oximeters.csv"), ...columns);
  expect(printed.match(/│ (3900p|nellcor_a|nellcor_b) /g)).toHaveLength(12);
  expect(printed).not.toMatch(/NaN/);
});

test("the profile example converges in every map", () => {
  const table = publicData("stm/dti_md_profile_1d/profiles.csv");
  const printed = run("stm.mjs", table, "p01", "p93", "pasat");
  const shares = [...printed.matchAll(/'(?:lambda|tau|beta\.\w+)' *│ *([\d.]+)/g)];
  expect(shares.map(([, share]) => Number(share) >= 0.99)).toEqual([true, true, true, true]);
});

test("the mesh example tests group, sex and age", () => {
  const printed = run("stm-mesh.mjs", publicData("stm/sudmex_caudate_mesh"));
  expect(printed).toMatch(/136 participants, 3440 vertices[^]*group\[[^]*sex\[M\][^]*age/);
});
