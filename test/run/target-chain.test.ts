import { createRng } from "../../src/random/rng";
import { createTargetChain } from "../../src/run/target-chain";
import { gibbs, hmc, nuts, slice } from "../../src/samplers/index";
import {
  autoregressive,
  equicorrelated,
  fitOf,
  independentNormals,
  metropolis,
} from "../samplers/targets";

const ridge = autoregressive([1, 100, 0.01], 0.99);
const blocks = gibbs([
  { coordinates: [0, 1], sampler: nuts() },
  { coordinates: [1, 2], sampler: slice() },
  { coordinates: [0], sampler: metropolis },
  { coordinates: [2], draw: (x, rng) => 0.01 * (0.0099 * x[1] + 0.141 * rng.normal()) },
]);

function chainOf(target, sampler, warmup, more = {}, position = undefined) {
  const rng = createRng(1);
  const record = (position, row) => row.set(position);
  const chain = createTargetChain(
    { target, sampler, record, ...more },
    { rng, chain: 0, warmup, position },
  );
  return { rng, chain };
}

test.each([
  ["nuts, as its metric turns dense", nuts(), ridge, "factor"],
  ["nuts, as its metric gains axes", nuts(), equicorrelated(100, 0.99), "axes"],
  ["hmc", hmc(), ridge, "factor"],
  ["slice, as it learns directions", slice(), ridge, '"directions":{'],
  ["gibbs", blocks, ridge, "blocks"],
  ["a caller's own sampler", metropolis, ridge, "sampler"],
])("a chain rebuilt at every step is the same, bit for bit: %s", (_, sampler, target, learnt) => {
  const warmup = 200;
  const unbroken = chainOf(target, sampler, warmup);
  let broken = chainOf(target, sampler, warmup);
  for (let i = 0; i < warmup + 10; i++) {
    const [state, stream] = [broken.chain.save(), broken.rng.save()];
    broken = chainOf(target, sampler, warmup, {}, broken.chain.position());
    broken.chain.restore(state);
    broken.rng.restore(stream);
    for (const { chain } of [unbroken, broken]) {
      if (i === warmup) chain.endWarmup();
      chain.step();
    }
  }
  expect(broken.chain.save()).toEqual(unbroken.chain.save());
  expect(broken.chain.position()).toEqual(unbroken.chain.position());
  expect(broken.chain.stats).toEqual(unbroken.chain.stats);
  expect(JSON.stringify(unbroken.chain.save())).toContain(learnt);
});

test.each(Object.entries({ nuts: nuts(), hmc: hmc(), slice: slice(), blocks }))(
  "%s gives the fit of an unbroken run when resumed or extended",
  async (_, sampler) => {
    const options = { sampler, chains: 2, warmup: 60, draws: 30 };
    const checkpoints = [];
    const onCheckpoint = (checkpoint) => checkpoints.push(checkpoint);
    const whole = await fitOf(ridge, options);
    const short = await fitOf(ridge, { ...options, draws: 10, onCheckpoint, checkpointSeconds: 0 });
    const midWarmup = checkpoints.find(({ chains }) => chains[0].iteration > 40);
    for (const from of [{ resume: midWarmup }, { resume: short }, { workers: 2 }]) {
      const { draws, stats } = await fitOf(ridge, { ...options, ...from });
      expect({ draws, stats }).toEqual({ draws: whole.draws, stats: whole.stats });
    }
  },
);

test.each(Object.entries({ nuts: nuts(), hmc: hmc(), slice: slice(), blocks, metropolis }))(
  "stats.logDensity is the target's at each draw: %s",
  async (_, sampler) => {
    const { draws, stats } = await fitOf(ridge, { sampler, chains: 2, warmup: 30, draws: 20 });
    stats.logDensity[1].forEach((value, i) => {
      const point = Float64Array.from(draws.x, (chains) => chains[1][i]);
      expect(value).toBeCloseTo(ridge.logDensity(point), 9);
    });
    expect(stats.logDensity[1]).toHaveLength(20);
  },
);

test("a checkpoint of other data is refused", async () => {
  const resume = await fitOf(independentNormals([1, 1], [0, 0]), { warmup: 20, draws: 5 });
  const other = independentNormals([1, 1], [0, 1e-4]);
  await expect(fitOf(other, { resume, draws: 10 })).rejects.toThrow(/made from other data/);
});

test("a caller's kernel that adapts is resumed only if it can save what it learnt", () => {
  const adapting = (more) => ({ createKernel: () => ({ step() {}, endWarmup() {}, ...more }) });
  const { chain: forgetful } = chainOf(ridge, adapting({}), 5);
  expect(() => forgetful.restore(forgetful.save())).toThrow(/needs save and restore/);
  const restore = jest.fn();
  const { chain } = chainOf(ridge, adapting({ save: () => ({ scale: 3 }), restore }), 5);
  chain.restore(chain.save());
  expect(restore.mock.calls[0][0].scale).toBe(3);
});

test("init is copied, and only its NaN entries are drawn", () => {
  const init = Float64Array.of(7, NaN, 0.5);
  const { chain } = chainOf(ridge, nuts(), 5, { init });
  const [first, second, third] = chain.position().coordinates;
  chain.step();
  expect([first, Math.abs(second) < 2, third]).toEqual([7, true, 0.5]);
  expect([...init]).toEqual([7, NaN, 0.5]);
});
