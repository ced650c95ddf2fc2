// From a surface, a stack of values and a table of participants to clusters, maps and figures.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { factor, findClusters, mesh, testStm, toGrid } from "ergodic";
import { readSurface, readSurfaceValues, readTable, writeGifti, writeTable } from "ergodic/io";
import { plotSurface } from "ergodic/plot";

const names = { type: "string", multiple: true };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    mask: { type: "string" },
    number: { ...names, default: [] },
    factor: { ...names, default: [] },
    test: names,
    hemisphere: { type: "string" },
    axes: { type: "string" },
  },
});
if (positionals.length !== 4) {
  console.error(`Usage: node examples/cortex.mjs SURFACE STACK TABLE OUTPUT_FOLDER --number age --factor group
         [--mask lh.cortex.label] [--test group] [--hemisphere left] [--axes RAS]
The stack has a frame for each row of the table, in its order. The mask is 0 on the medial wall.
For a study to try it on: node examples/simulate-cortex.mjs FOLDER`);
  process.exit(1);
}
const [surfacePath, stackPath, tablePath, output] = positionals;
const { test, hemisphere, axes } = flags;

const surface = await readSurface(await readFile(surfacePath));
const vertexCount = surface.vertices.length / 3;
const readValues = async (path) => readSurfaceValues(await readFile(path), { vertexCount });
const [mask] = flags.mask === undefined ? [] : await readValues(flags.mask);
const space = mesh({ ...surface, mask });
const images = await readValues(stackPath);
const table = readTable(await readFile(tablePath));
const covariates = Object.fromEntries([
  ...flags.number.map((name) => [name, table.numbers(name)]),
  ...flags.factor.map((name) => [name, factor(table.text(name))]),
]);

const tests = await testStm({ images, covariates, space }, { test, seed: 1 });
console.log(`${tests.subjects.length} participants, ${space.size} of ${vertexCount} vertices`);

await mkdir(output, { recursive: true });
const digits = (value) => Number(value.toPrecision(3));
for (const [name, maps] of Object.entries({ ...tests.maps.beta, ...tests.maps.joint })) {
  const clusters = findClusters(space, maps);
  console.log(`\n${name}: ${clusters.length} clusters with pFwe of 0.05 or less`);
  const strongest = clusters.slice(0, 10).map(({ size, mm2, at, z, pFwe, estimate }) => ({
    size,
    mm2: digits(mm2),
    at: at.map(Math.round).join(", "),
    z: digits(z),
    pFwe: digits(pFwe),
    ...(estimate !== undefined && { estimate: digits(estimate) }),
  }));
  if (strongest.length > 0) console.table(strongest);

  // group[patient] becomes group-patient.
  const stem = join(output, name.replace(/\]$/, "").replace(/[^\p{L}\p{N}_+.]/gu, "-"));
  const layers = Object.entries({ z: maps.z, pFwe: maps.pFwe, ...maps.unsmoothed });
  const whole = Object.fromEntries(layers.map(([key, map]) => [key, toGrid(space, map)]));
  await writeFile(`${stem}.func.gii`, await writeGifti(whole, { hemisphere, float32: true }));
  await writeFile(`${stem}.csv`, writeTable(clusters));
  await writeFile(`${stem}.svg`, await plotSurface(space, maps, { title: name, hemisphere, axes }));
}
console.log(`\nTables, maps and figures are in ${output}`);
