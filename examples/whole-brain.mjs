// From a folder of NIfTI images to NIfTI maps. If it is stopped, run it again and it carries on.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { factor, fitStm, lattice, loadFit, saveFit, toGrid } from "ergodic";
import { readNifti, readTable, writeNifti, writeTable } from "ergodic/io";
import { progressBar } from "./support/progress-bar.mjs";
import { writeWhole } from "./support/write-whole.mjs";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    id: { type: "string", default: "participant_id" },
    number: { type: "string", multiple: true, default: [] },
    factor: { type: "string", multiple: true, default: [] },
    warmup: { type: "string" },
    draws: { type: "string" },
    "save-every": { type: "string", default: "60" },
  },
});
if (positionals.length !== 4) {
  console.error(`Usage: node examples/whole-brain.mjs IMAGE_FOLDER MASK TABLE OUTPUT_FOLDER
         --number age --factor sex [--id participant_id] [--warmup N] [--draws N] [--save-every SECONDS]
Each image is named for its participant: sub-01.nii.gz, or sub-01_anything.nii.`);
  process.exit(1);
}
const [folder, maskPath, tablePath, output] = positionals;

const mask = await readNifti(await readFile(maskPath));
const space = lattice({ mask });
const table = readTable(await readFile(tablePath, "utf8"));
const ids = table.text(flags.id);
const covariates = Object.fromEntries([
  ...flags.number.map((name) => [name, table.numbers(name)]),
  ...flags.factor.map((name) => [name, factor(table.text(name))]),
]);

async function* images() {
  for (const file of await readdir(folder)) {
    const name = /^([^.].*)\.nii(\.gz)?$/.exec(file)?.[1];
    if (name === undefined) continue;
    const image = await readNifti(await readFile(join(folder, file))).catch((cause) => {
      throw new Error(`${file}: ${cause.message}`, { cause });
    });
    yield { id: ids.includes(name) ? name : name.split("_")[0], image };
  }
}

await mkdir(output, { recursive: true });
const checkpointPath = join(output, "checkpoint.fit");
const resume = existsSync(checkpointPath) ? loadFit(await readFile(checkpointPath)) : undefined;
console.log(`${space.size} voxels, ${ids.length} participants`);
if (resume) console.log(`Carrying on from ${checkpointPath}; delete it to start afresh.`);

const fit = await fitStm(
  { images: images(), ids, covariates, space },
  {
    seed: 1,
    warmup: flags.warmup && Number(flags.warmup),
    draws: flags.draws && Number(flags.draws),
    resume,
    checkpointSeconds: Number(flags["save-every"]),
    onCheckpoint: (checkpoint) => writeWhole(checkpointPath, saveFit(checkpoint)),
    ...progressBar(),
  },
);

const maps = { lambda_mean: fit.maps.lambda.mean };
for (const [name, { mean, sd, rhat, z, pFwe, unsmoothed }] of Object.entries(fit.maps.beta)) {
  const tests = name === "intercept" ? {} : { z, pFwe };
  for (const [kind, map] of Object.entries({ mean, sd, rhat, ...unsmoothed, ...tests })) {
    maps[`${name}_${kind}`] = map;
  }
  if (tests.pFwe)
    console.log(`${name}: ${pFwe.filter((p) => p <= 0.05).length} voxels at pFwe <= 0.05`);
}
for (const [name, map] of Object.entries(maps)) {
  const bytes = await writeNifti(toGrid(space, map), { like: mask, gzip: true });
  await writeWhole(
    join(output, `${encodeURIComponent(name).replace(/%5B(.*)%5D/, "-$1")}.nii.gz`),
    bytes,
  );
}
const columns = ["name", "rhatPassRate", "medianEss", "gewekePassRate"];
const rows = fit.convergence.maps.map((row) =>
  Object.fromEntries(columns.map((key) => [key, row[key]])),
);
await writeWhole(join(output, "convergence.csv"), writeTable(rows));
console.table(rows);
console.log(`Wrote ${Object.keys(maps).length} maps to ${output}`);
