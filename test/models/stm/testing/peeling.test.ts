import fc from "fast-check";
import { findClusters, lattice, mesh } from "../../../../src";
import { createRng } from "../../../../src/random/rng";
import { list, noise, onLine, quickTest, sum } from "../dense";

/** A flat sheet of triangles, with the vertices of a square grid. */
function sheet(side) {
  const corners = list(side * side, (v) => v).filter(
    (v) => v % side < side - 1 && v < side * (side - 1),
  );
  return mesh({
    vertices: list(side * side, (v) => [v % side, Math.floor(v / side), 0]),
    triangles: corners.flatMap((v) => [
      [v, v + 1, v + side],
      [v + 1, v + side + 1, v + side],
    ]),
  });
}

/** Each has its grid, and the radius of a patch. */
const SPACES = {
  "a line": [lattice({ shape: [120] }), [120], 8],
  "a plane": [lattice({ shape: [20, 20] }), [20, 20], 3.5],
  "a volume": [lattice({ shape: [10, 10, 10] }), [10, 10, 10], 2.3],
  "a mesh": [sheet(20), [20, 20], 3.5],
};
/** The effect in sds, by the distance from the middle in radii. */
const SHAPES = {
  "a patch": (r) => (r <= 1 ? 1 : 0),
  "a bump": (r) => 1.8 * Math.exp(-2 * r * r),
  "a patch in a ring of the other sign": (r) => (r <= 1 ? 1.5 : r <= 1.5 ? -0.5 : 0),
};

function studyOf([space, shape, radius], effectAt, seed, levels = 2) {
  const effect = list(space.size, (d) => {
    const place = shape.map((side, axis) => (Math.floor(d / side ** axis) % side) - side / 2);
    return effectAt(Math.hypot(...place) / radius);
  });
  const x = list(30 * levels, (i) => "abc"[i % levels]);
  const y = noise(space.size, x.length, (d, i) => (x[i] === "b" ? effect[d] : 0), seed);
  return { effect, data: { ...onLine(y, { x }), space } };
}

describe.each(Object.keys(SPACES))("on %s", (name) => {
  test.each(Object.keys(SHAPES))("findings keep to %s, with its sign", async (shape) => {
    const counts = { pFwe: [0, 0], pFdr: [0, 0] };
    let [unsmoothed, core] = [0, 0];
    for (let seed = 1; seed <= 3; seed++) {
      const { effect, data } = studyOf(SPACES[name], SHAPES[shape], seed);
      const maps = (await quickTest(data, { seed })).maps.beta["x[b]"];
      const least = Math.max(...effect) / 10;
      for (const [by, own] of Object.entries(counts)) {
        maps[by].forEach((p, d) => (own[+(effect[d] * Math.sign(maps.z[d]) < least)] += p <= 0.05));
        for (const { z, estimate } of findClusters(data.space, maps, { by }))
          expect(z * estimate).toBeGreaterThan(0);
      }
      const { pFwe } = (await quickTest(data, { seed, scales: [0] })).maps.beta["x[b]"];
      core += sum(effect.map((size) => size > 5 * least));
      unsmoothed += sum(pFwe.map((p) => p <= 0.05));
    }
    for (const [right, wrong] of Object.values(counts)) {
      expect(wrong / (right + wrong)).toBeLessThanOrEqual(0.1);
      // The patch in a ring is so strong that smoothing has nothing to add.
      expect(right).toBeGreaterThan(shape.includes("ring") ? 0.8 * core : unsmoothed);
    }
  });
});

test.each([
  ["a joint test", 3, {}],
  ["a one-sided test", 2, { alternative: "greater" }],
  ["a test without resamples", 2, { permutations: 0 }],
])("%s keeps to the patch", async (_, levels, options) => {
  const { effect, data } = studyOf(SPACES["a plane"], (r) => 1.5 * (r <= 1), 1, levels);
  const { maps } = await quickTest(data, options);
  const { pFdr } = maps.joint.x ?? maps.beta["x[b]"];
  const found = effect.filter((_, d) => pFdr[d] <= 0.05);
  expect(found.filter((size) => size > 0).length).toBeGreaterThan(0.9 * 37);
  expect(found.filter((size) => size === 0).length).toBeLessThanOrEqual(4);
});

test("a smoothed z has the sign of the location's own estimate, and no more size than unpeeled", async () => {
  const property = fc.asyncProperty(
    fc.nat(),
    fc.double({ min: 0, max: 2, noNaN: true }),
    async (seed, height) => {
      const rng = createRng(seed);
      const effect = list(6, () => height * rng.normal());
      const x = list(24, (i) => i % 2);
      const data = onLine(
        noise(60, 24, (d, i) => x[i] * effect[Math.floor(d / 10)], seed),
        { x },
      );
      const mapsAt = async (scales) =>
        (await quickTest(data, { scales, permutations: 19 })).maps.beta.x;
      const { z, p, pFwe, scale, unsmoothed } = await mapsAt([0, 3, 7]);
      const alone = { 0: await mapsAt([0]), 3: await mapsAt([3]), 7: await mapsAt([7]) };
      z.forEach((own, d) => {
        if (scale[d] > 0) expect(own * unsmoothed.estimate[d]).toBeGreaterThan(0);
        const share = own / alone[scale[d]].z[d];
        expect(share).toBeGreaterThan(scale[d] > 0 ? 0 : 1 - 1e-6);
        expect(share).toBeLessThan(1 + 1e-6);
        expect(pFwe[d]).toBeGreaterThanOrEqual(p[d]);
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
