// Writes a simulated study of cortical thickness in FreeSurfer's formats, for cortex.mjs.
// Patients are thinner in one lateral patch, and everyone thins with age in one medial patch.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createRng } from "ergodic";
import { writeTable } from "ergodic/io";

const [folder, order = "5", count = "100"] = process.argv.slice(2);
if (folder === undefined) {
  console.error(`Usage: node examples/simulate-cortex.mjs FOLDER [ORDER] [SUBJECTS]
Order 5, the default, has 10,242 vertices, and order 7 has 163,842. There are 100 subjects by default.`);
  process.exit(1);
}
const rng = createRng(1);
const unit = (point) => point.map((x) => x / Math.hypot(...point));
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** An icosahedron on the unit sphere, with each triangle cut into four, `times` times over. */
function icosphere(times) {
  const golden = (1 + Math.sqrt(5)) / 2;
  const corners = [-1, 1].flatMap((a) => [-golden, golden].map((b) => [0, a, b]));
  const points = corners
    .flatMap(([x, y, z]) => [
      [x, y, z],
      [y, z, x],
      [z, x, y],
    ])
    .map(unit);
  const after = (a) =>
    [...points.keys()].filter((b) => b > a && distance(points[a], points[b]) < 1.1);
  let faces = points.flatMap((_, a) =>
    after(a).flatMap((b) =>
      after(b)
        .filter((c) => after(a).includes(c))
        .map((c) => [a, b, c]),
    ),
  );
  for (let time = 0; time < times; time++) {
    const middles = new Map();
    const middle = (a, b) => {
      const edge = `${Math.min(a, b)} ${Math.max(a, b)}`;
      if (!middles.has(edge)) {
        middles.set(edge, points.push(unit(points[a].map((x, i) => x + points[b][i]))) - 1);
      }
      return middles.get(edge);
    };
    faces = faces.flatMap(([a, b, c]) => {
      const [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
      return [
        [a, ab, ca],
        [ab, b, bc],
        [ca, bc, c],
        [ab, bc, ca],
      ];
    });
  }
  return { points, faces };
}

/** A smooth random function on the sphere, with variance 1: a sum of waves of one frequency. */
function waves(frequency, number) {
  const each = Array.from({ length: number }, () => [
    ...unit([0, 0, 0].map(() => rng.normal())).map((x) => frequency * x),
    2 * Math.PI * rng.uniform(),
  ]);
  return ([x, y, z]) =>
    Math.sqrt(2 / number) *
    each.reduce(
      (sum, wave) => sum + Math.cos(wave[0] * x + wave[1] * y + wave[2] * z + wave[3]),
      0,
    );
}

/** Big-endian numbers of four bytes. */
const pack = (Type, values) => Buffer.from(Type.from(values).buffer).swap32();

const { points, faces } = icosphere(Number(order));
const folds = waves(22, 24);
// A left hemisphere in mm, flat on its medial side, with narrow sulci between broad gyri.
const vertices = points.map((point) => {
  const [x, y, z] = point.map((along) => along * (0.88 + 0.12 * Math.tanh(Math.abs(folds(point)))));
  return [-12 + x * (x > 0 ? 11 : 56), 85 * y - 15, 55 * z + 15];
});
const isCortex = points.map(([x]) => x < 0.85);
const patch = (centre) =>
  points.map((point) => Math.exp(-((distance(point, unit(centre)) / 0.25) ** 2)));
const [lateral, medial] = [patch([-1, 0.1, -0.3]), patch([0.7, 0.7, 0.3])];

const participants = Array.from({ length: Number(count) }, (_, i) => ({
  participant_id: `sub-${String(i + 1).padStart(3, "0")}`,
  group: i % 2 === 0 ? "control" : "patient",
  age: Math.round(20 + 50 * rng.uniform()),
}));
const frames = participants.map(({ group, age }) => {
  const own = waves(12, 8);
  const thickness = points.map((point, v) => {
    const effect = (group === "patient" ? -0.15 : 0) * lateral[v] - 0.005 * (age - 45) * medial[v];
    return isCortex[v] ? 2.5 * Math.exp(effect + 0.06 * own(point) + 0.08 * rng.normal()) : 0;
  });
  return pack(Float32Array, thickness);
});

const cortex = vertices.flatMap((at, v) =>
  isCortex[v] ? `${v} ${at.map((x) => x.toFixed(3)).join(" ")} 0\n` : [],
);
// Version, shape, frames and type, in a header of 284 bytes.
const header = Object.assign(Array(71).fill(0), [1, points.length, 1, 1, frames.length, 3]);
const files = {
  "lh.white": [
    Buffer.from([255, 255, 254]),
    "simulated\n\n",
    pack(Int32Array, [points.length, faces.length]),
    pack(Float32Array, vertices.flat()),
    pack(Int32Array, faces.flat()),
  ],
  "lh.cortex.label": `#!ascii label, simulated\n${cortex.length}\n${cortex.join("")}`,
  "lh.thickness.mgh": [pack(Int32Array, header), ...frames],
  "participants.csv": writeTable(participants),
};
await mkdir(folder, { recursive: true });
for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
console.log(`Wrote ${Object.keys(files).join(", ")} to ${folder}`);
