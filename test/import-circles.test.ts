// Modules that import one another cannot be read, tested or bundled apart. Type imports count too.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";

/** For each module under `root`, the modules there that it imports or exports from. */
function importsUnder(root) {
  const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const importsOf = (file) =>
    ts
      .preProcessFile(readFileSync(join(root, file), "utf8"))
      .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
      .map(({ fileName }) => {
        const path = join(root, dirname(file), fileName);
        const found = [`${path}.ts`, `${path}.d.ts`, join(path, "index.ts")].find(existsSync);
        if (!found) throw new Error(`${file} imports ${fileName}, which is not there`);
        return relative(root, found);
      });
  return new Map(files.map((file) => [file, new Set(importsOf(file))]));
}

/** A circle for each import that leads back to a module whose imports are still being followed. */
function circlesIn(imports) {
  const circles = [];
  const done = new Set();
  const follow = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const next of imports.get(file)) follow(next, [...path, file]);
      done.add(file);
    }
  };
  for (const file of imports.keys()) follow(file, []);
  return circles;
}

const source = importsUnder(join(__dirname, "../src"));

test("no module imports itself, however indirectly", () => {
  expect(circlesIn(source)).toEqual([]);
});

test("one import more would make a circle, even against a type import", () => {
  const [kernel, rng] = [join("samplers", "kernel.ts"), join("random", "rng.ts")];
  const changed = new Map(source).set(rng, [kernel]);
  expect(circlesIn(changed).filter((circle) => circle.includes(rng))).toHaveLength(1);
});
