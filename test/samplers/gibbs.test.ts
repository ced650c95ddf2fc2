import { gibbs, hmc, nuts, slice } from "../../src/samplers/index";
import { autoregressive, expectMean, fitOf, gammaTwo, metropolis, targetOf } from "./targets";

const rho = 0.8;
const target = autoregressive([1, 1, 1], rho);

/** The exact conditional of one coordinate, which depends on its neighbours alone. */
function drawOne(x, rng, i) {
  const weight = i === 1 ? 1 + rho * rho : 1;
  const mean = (rho * ((x[i - 1] ?? 0) + (x[i + 1] ?? 0))) / weight;
  return mean + Math.sqrt((1 - rho * rho) / weight) * rng.normal();
}
const middle = { coordinates: [1], draw: drawOne };

test.each([
  ["exact single-site draws", [{ draw: drawOne, singleSite: true }]],
  [
    "an exact draw of two coordinates",
    [middle, { coordinates: [2, 0], draw: (x, rng) => [drawOne(x, rng, 2), drawOne(x, rng, 0)] }],
  ],
  ["nuts on a block", [middle, { coordinates: [2, 0], sampler: nuts() }]],
  ["hmc on a block", [middle, { coordinates: [0, 2], sampler: hmc() }]],
  ["slice on a block", [middle, { coordinates: [0, 2], sampler: slice() }]],
  ["a caller's sampler that caches its density", [{ sampler: metropolis, singleSite: true }]],
  [
    "overlapping and nested blocks",
    [
      { coordinates: [0, 1], sampler: nuts() },
      { coordinates: [2, 1], sampler: gibbs([{ sampler: slice(), singleSite: true }]) },
    ],
  ],
])("gibbs recovers a correlated normal with %s", async (_, blocks) => {
  const fit = await fitOf(target, { sampler: gibbs(blocks), warmup: 200, draws: 3000 });
  expectMean(fit, (x) => x[0] ** 2, 1, 0.07);
  expectMean(fit, (x) => (x[1] - rho * x[0]) ** 2, 1 - rho * rho, 0.02);
  expectMean(fit, (x) => x[0] * x[2], rho * rho, 0.07);
});

test("a discrete coordinate needs no gradient and no tails", async () => {
  // x[0] is 0 or 1, and x[1] is normal about it.
  const mixture = targetOf(2, ([label, x], gradient) => {
    gradient[1] = label - x;
    return -0.5 * (x - label) ** 2;
  });
  const draw = (x, rng) => +(rng.uniform() < 1 / (1 + Math.exp(0.5 - x[1])));
  const sampler = gibbs([
    { coordinates: [0], draw },
    { coordinates: [1], sampler: nuts() },
  ]);
  expectMean(await fitOf(mixture, { sampler, init: [0, 0] }), (x) => x[0] * x[1], 0.5, 0.04);
});

test("blocks may go by name, and report their statistics", async () => {
  const named = { ...target, names: ["z[0]", "__proto__", "z[1]"] };
  const by = (first, second) =>
    fitOf(named, {
      sampler: gibbs([
        { coordinates: first, sampler: slice() },
        { coordinates: second, sampler: nuts() },
      ]),
      warmup: 20,
      draws: 20,
    });
  const fit = await by(["__proto__"], ["z"]);
  const view = { data: [2, 9, 0], shape: [2], stride: [-2], offset: 2 };
  expect(fit.draws).toEqual((await by([1], view)).draws);
  expect(Object.keys(fit.stats)).toEqual(
    expect.arrayContaining(["divergent", "blocks[0].evaluations", "blocks[1].stepSize"]),
  );
  expect(Object.keys(fit.stats).filter((key) => key.endsWith(".logDensity"))).toEqual([]);
});

test("divergences within a block reach the warnings", async () => {
  const { warnings } = await fitOf(gammaTwo, { sampler: gibbs([{ sampler: nuts() }]) });
  expect(warnings.map(({ message }) => message).join()).toMatch(/diverge/);
});

test.each([
  [[{ coordinates: [0, 2], sampler: slice() }], /no block of gibbs updates x\[1\]/],
  [[{ coordinates: [0, 1, 3], sampler: slice() }], /blocks\[0\].coordinates\[2\] is 3/],
  [[{ coordinates: ["mu"], sampler: slice() }], /coordinates\[0\] is "mu"/],
  [[{ coordinates: [0, 1, 2, 1], sampler: slice() }], /lists x\[1\] twice/],
  [[{ draw: () => 1 }], /draw must return 3 finite/],
  [[{ draw: () => [1, NaN, 1] }], /gave NaN at x\[0\] = /],
  [[{ draw() {}, singleSite: true }], /gave undefined/],
  [
    [{ sampler: { createKernel: () => ({ step() {}, endWarmup() {} }) } }],
    /needs refresh too, to be a block/,
  ],
])("gibbs refuses bad blocks: %#", async (blocks, message) => {
  await expect(fitOf(target, { sampler: gibbs(blocks) })).rejects.toThrow(message);
});

test("an exact draw is refused where coordinates are not the parameters themselves", async () => {
  const logged = { ...target, transformed: [false, true, false] };
  const sampler = gibbs([{ draw: drawOne, singleSite: true }]);
  await expect(fitOf(logged, { sampler })).rejects.toThrow(/x\[1\] on a transformed scale/);
});
