import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readSurface, readSurfaceValues, readTable, writeGifti } from "../../src/io";
import { publicData } from "../support/public-data";

const bytesOf = (name) => readFileSync(publicData(`surfaces/${name}`));
const expected = JSON.parse(bytesOf("expected.json").toString());
const readable = Object.keys(expected).filter((name) => name !== "external.gii");
const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

test("every file is accounted for", () => {
  const files = readdirSync(publicData("surfaces")).filter(
    (name) => !/\.(md|txt|json)$/.test(name),
  );
  expect(files.sort()).toEqual([...readable, "external.gii"].sort());
});

test("data in another file are refused", async () => {
  for (const read of [readSurface, readSurfaceValues]) {
    await expect(read(bytesOf("external.gii"))).rejects.toThrow(/external file, "external.dat"/);
  }
});

test.each(readable)("%s is read as nibabel reads it", async (name) => {
  const facts = expected[name];
  if (facts[0].shape[1] === 3) {
    const { vertices, triangles } = await readSurface(bytesOf(name));
    [vertices, triangles].forEach((values, i) => {
      const { shape, sum, first } = facts[i];
      expect(values).toHaveLength(3 * shape[0]);
      expect(sumOf(values) / sum).toBeCloseTo(1, 11);
      expect([...values.subarray(0, 12)]).toEqual(first.flat());
    });
    return;
  }
  const frames = await readSurfaceValues(bytesOf(name));
  const count = facts[0].shape[3] ?? 1;
  expect(frames).toHaveLength(facts.length * count);
  facts.forEach(({ shape, sum, first }, i) => {
    const own = frames.slice(i * count, (i + 1) * count);
    const [width, height = 1, depth = 1] = shape;
    expect(own[0]).toHaveLength(width * height * depth);
    expect(sumOf(own.map(sumOf)) / sum).toBeCloseTo(1, 11);
    // The rows of `first` have the last axis fastest.
    const at = (row, entry) => own[entry % count][row + width * height * Math.floor(entry / count)];
    expect(first.map((row, r) => row.map((_, entry) => at(r, entry)))).toEqual(first);
  });
  const again = await readSurfaceValues(await writeGifti(frames));
  expect(again.map(sumOf)).toEqual(frames.map(sumOf));
});

test("the cortex example finds each simulated patch, and leaves out the medial wall", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "ergodic-"));
  const run = (name, words) =>
    execFileSync(process.execPath, [join(__dirname, "../../examples", name), ...words.split(" ")], {
      cwd,
    });
  const read = (name) => readFileSync(join(cwd, name));
  try {
    run("simulate-cortex.mjs", ". 4");
    const files = "lh.white lh.thickness.mgh participants.csv out --mask lh.cortex.label";
    run("cortex.mjs", `${files} --factor group --number age`);
    const [cortex] = await readSurfaceValues(read("lh.cortex.label"), { vertexCount: 2562 });
    for (const [stem, centre] of [
      ["group-patient", [-62, -7, 0]],
      ["age", [-5, 39, 30]],
    ]) {
      const [[estimate, ...at]] = readTable(read(`out/${stem}.csv`)).matrix([
        "estimate",
        "at[0]",
        "at[1]",
        "at[2]",
      ]);
      expect(estimate).toBeLessThan(0);
      // A patch has a radius of about 20 mm.
      expect(Math.hypot(...at.map((x, axis) => x - centre[axis]))).toBeLessThan(15);
      const [z] = await readSurfaceValues(read(`out/${stem}.func.gii`));
      expect(Uint8Array.from(z, Number.isFinite)).toEqual(cortex);
      expect(read(`out/${stem}.svg`).toString()).toMatch(/left, lateral.*left, medial/);
    }
  } finally {
    rmSync(cwd, { recursive: true });
  }
});
