import fc from "fast-check";
import xor4096 from "seedrandom/lib/xor4096.js";
import { Hasher } from "../../src/random/hash";
import { createRng } from "../../src/random/rng";
import { HEIGHTS, WIDTHS } from "../../src/random/ziggurat";

const take = (count, draw) => Float64Array.from({ length: count }, draw);
const mean = (values, f = (x) => x) =>
  values.reduce((sum, x, i) => sum + f(x, i), 0) / values.length;

test("seeds and streams that look alike give uncorrelated streams", () => {
  const keys = [[1], [11], [111], ["1"], ["11"], ["111"], [1, 2], [2, 1], [1.5], [2 ** 32 + 1]];
  const n = 20_000;
  const streams = keys.map(([seed, stream]) => {
    const rng = createRng(seed, stream);
    return take(n, () => rng.normal());
  });
  streams.forEach((a, i) => {
    for (const b of streams.slice(i + 1)) {
      expect(Math.abs(mean(a, (x, k) => x * b[k]))).toBeLessThan(4 / Math.sqrt(n));
    }
  });
});

test("the first numbers of consecutive seeds are uniform and unrelated", () => {
  const n = 5000;
  const first = take(n, (_, seed) => createRng(seed).uniform() - 0.5);
  expect(Math.abs(mean(first))).toBeLessThan(4 / Math.sqrt(12 * n));
  expect(Math.abs(mean(first, (x, i) => x * first[(i + 1) % n]))).toBeLessThan(
    4 / 12 / Math.sqrt(n),
  );
});

test("a restored stream repeats itself", () => {
  fc.assert(
    fc.property(fc.oneof(fc.integer(), fc.string()), fc.nat(300), (seed, skip) => {
      const [rng, other] = [createRng(seed), createRng("other")];
      take(skip, () => rng.normal());
      other.restore(structuredClone(rng.save()));
      expect(take(9, () => other.gamma(2))).toEqual(take(9, () => rng.gamma(2)));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("the ziggurat closes: its top layer has the area of the others", () => {
  const area = (layer) => WIDTHS[layer] * (HEIGHTS[layer + 1] - HEIGHTS[layer]);
  expect(area(255) / area(1)).toBeCloseTo(1, 9);
});

test("normal draws have the right mass in the body and past the ziggurat's tail", () => {
  const rng = createRng(3);
  const n = 2_000_000;
  const draws = take(n, () => rng.normal());
  const upperTails = [
    [0, 0.5],
    [0.2, 0.420740290560897],
    [1, 0.158655253931457],
    [2, 0.0227501319481792],
    [3, 0.00134989803163009],
    [4, 3.16712418331199e-5],
  ];
  for (const [x, p] of upperTails) {
    for (const sign of [1, -1]) {
      const share = mean(draws, (draw) => Number(sign * draw > x));
      expect(Math.abs(share - p)).toBeLessThan(4 * Math.sqrt((p * (1 - p)) / n));
    }
  }
});

test.each([0.3, 1, 2.5, 1e6])("gamma draws of shape %p have that mean and variance", (shape) => {
  const rng = createRng(4);
  const n = 100_000;
  const draws = take(n, () => (rng.gamma(shape) - shape) / Math.sqrt(shape));
  expect(Math.abs(mean(draws))).toBeLessThan(4 / Math.sqrt(n));
  expect(Math.abs(mean(draws, (x) => x * x) - 1)).toBeLessThan(4 * Math.sqrt((2 + 6 / shape) / n));
});

test("a wrapped generator is used as it is, and checked", () => {
  expect(createRng(() => 0.25).uniform()).toBe(0.25);
  expect(createRng(() => 0).uniform()).toBeGreaterThan(0);
  expect(() => createRng(() => 2).uniform()).toThrow(/\[0, 1\), not 2/);
  expect(() => createRng(NaN)).toThrow(/seed must be/);
});

test("hashes tell data apart by value, order and grouping", () => {
  const digest = (...lists) => lists.reduce((h, list) => h.numbers(list), new Hasher()).digest();
  expect(digest([0, NaN, 2])).toBe(digest(Float32Array.of(-0, -NaN, 2)));
  const different = [digest([1, 2]), digest([2, 1]), digest([1], [2]), digest([1, 2, 0])];
  expect(new Set(different).size).toBe(4);
});

test("the uniform numbers are those of seedrandom's xor4096", () => {
  const rng = createRng(5);
  const { double } = xor4096(0, { state: rng.save() });
  expect(take(1000, () => rng.uniform())).toEqual(take(1000, () => double()));
});
