import harder from "../../benchmarks/support/posteriordb-harder.cjs";
import { finish } from "../../src/numeric/steps";
import { createRng, defineModel, nuts, slice, summarize } from "../../src";
import { createTargetChain } from "../../src/run/target-chain";
import { guardTarget } from "../../src/samplers/guard-target";
import { rescue } from "../../src/samplers/starts/rescue";
import { emptyTrail, extendTrail } from "../../src/samplers/starts/trail";
import { fitOf, funnel, independentNormals, meanOf, targetOf } from "../samplers/targets";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const chainMeans = (chains) => chains.map((chain) => meanOf([chain]));
const lostWarning = ({ warnings }) => warnings.find(({ code }) => code === "lost-chain")?.message;

/** Normals about -1 and 1 in the first coordinate, with these sds and log masses. */
function twoModes(dimension, sds, logMasses) {
  return targetOf(dimension, (x, gradient) => {
    const side = Number(x[0] > 0);
    let sum = logMasses[side] - dimension * Math.log(sds[side]);
    for (let i = 0; i < dimension; i++) {
      const z = (x[i] - (i === 0 ? 2 * side - 1 : 0)) / sds[side];
      gradient[i] = -z / sds[side];
      sum -= (z * z) / 2;
    }
    return sum;
  });
}

describe("with two modes that no sampler can cross", () => {
  const CHAINS = 200;
  const sampler = nuts({ metric: "unit", stepSize: 0.005 });
  const narrow = (depth) => twoModes(1, [0.01, 0.01], [-depth, 0]);
  async function shareAtOne(target, options) {
    const fit = await fitOf(target, { sampler, chains: CHAINS, warmup: 100, draws: 1, ...options });
    return fit.draws.x[0].filter(([x]) => x > 0).length / CHAINS;
  }

  test("chains leave one of no mass, with a gradient or without", async () => {
    // A chain stays only if all 13 of its starts lead there: two of 200 do so once in 3,000 runs.
    const least = 1 - 1.5 / CHAINS;
    expect(await shareAtOne(narrow(30))).toBeGreaterThan(least);
    const { dimension, logDensity } = narrow(30);
    const options = { sampler: slice({ width: 0.01, lower: -1.5, upper: 1.5 }) };
    expect(await shareAtOne({ dimension, logDensity }, options)).toBeGreaterThan(least);
  });

  test("one that may matter keeps its chains, and so does a caller's start", async () => {
    expect(Math.abs((await shareAtOne(narrow(10))) - 0.5)).toBeLessThan(0.11);
    expect(await shareAtOne(narrow(300), { init: [-1], chains: 10 })).toBe(0);
  });

  test("a low, broad one keeps its chains beside a spike of the same mass", async () => {
    // The spike is higher by 10 log(100) = 46. The trail is made of exact draws from the broad mode.
    const moves = (logMass) =>
      list(20, (seed) => {
        const target = guardTarget(twoModes(10, [0.1, 0.001], [logMass, 0]));
        const rng = createRng(seed);
        const [position, trail] = [new Float64Array(10), emptyTrail(10)];
        for (let draw = 0; draw < 10; draw++) {
          position.set(list(10, (i) => 0.1 * rng.normal() - Number(i === 0)));
          extendTrail(trail, position, target.logDensity(position));
        }
        return finish(rescue(nuts(), { target, position, rng }, trail));
      }).filter(Boolean).length;
    expect(moves(0)).toBe(0);
    expect(moves(-25)).toBeGreaterThan(15);
  });

  test("a chain that is rescued resumes exactly from any step", () => {
    const spec = { target: narrow(30), sampler, record() {} };
    const make = (seed, position = undefined) => {
      const rng = createRng(seed);
      return { rng, chain: createTargetChain(spec, { rng, chain: 0, warmup: 100, position }) };
    };
    const seed = list(20, (i) => i).find((i) => make(i).chain.position().coordinates[0] < -0.5);
    const unbroken = make(seed);
    let broken = make(seed);
    for (let i = 0; i < 110; i++) {
      const [state, stream] = [broken.chain.save(), broken.rng.save()];
      broken = make(seed, broken.chain.position());
      broken.chain.restore(state);
      broken.rng.restore(stream);
      for (const { chain } of [unbroken, broken]) chain.step();
    }
    expect(unbroken.chain.save().warmup).toBe(80);
    expect(broken.chain.save()).toEqual(unbroken.chain.save());
    expect(broken.chain.position()).toEqual(unbroken.chain.position());
  });

  test("a chain is rescued alike whichever others run", async () => {
    const options = { sampler, warmup: 100, draws: 5 };
    const whole = await fitOf(narrow(30), { ...options, chains: 8 });
    const part = await fitOf(narrow(30), { ...options, chainNumbers: [4, 5, 6, 7] });
    expect(part.draws.x[0]).toEqual(whole.draws.x[0].slice(4));
  });

  test("a chain that is still lost is named, and modes of like height show in R-hat", async () => {
    const options = { sampler, chainNumbers: [1, 2, 3], init: [[1], [1], [-1], [1]], draws: 200 };
    expect(lostWarning(await fitOf(narrow(300), options))).toMatch(
      /^The mean log density is 4 in chain [13], but only -296 in chain 2\. /,
    );
    const alike = await fitOf(narrow(3), { sampler, chains: 12, warmup: 100, draws: 100 });
    expect(alike.warnings.map(({ code }) => code)).toContain("high-rhat");
    expect(lostWarning(alike)).toBeUndefined();
  });
});

test("no chain is moved into the neck of a funnel, where the density is highest", async () => {
  const { checkpoint } = await fitOf(funnel, { chains: 20, warmup: 200, draws: 1 });
  expect(checkpoint.chains.map(({ tuning }) => tuning.state.warmup)).toEqual(list(20, () => 200));
});

test("scales from 1e-9 to 1e9 are learnt in a short warm-up", async () => {
  const sds = list(10, (i) => 10 ** (2 * i - 9));
  const means = sds.map((sd) => 3 * sd);
  const { draws } = await fitOf(independentNormals(sds, means), { warmup: 150, draws: 500 });
  sds.forEach((sd, i) => {
    const squares = draws.x[i].map((chain) => chain.map((x) => (x / sd - 3) ** 2));
    expect(Math.abs(meanOf(squares) - 1)).toBeLessThan(0.25);
  });
});

test("no chain of an ARMA model stays where its errors explode", async () => {
  const rng = createRng(1);
  let last = 0;
  const y = list(200, () => (last = 0.95 * last + 0.17 * rng.normal()));
  const model = defineModel((m) => harder["arma-arma11"](m, { y }));
  const { draws } = await fitOf(model, { chains: 24, warmup: 200, draws: 20 });
  for (const sigma of chainMeans(draws.sigma)) expect(Math.abs(sigma - 0.17)).toBeLessThan(0.04);
});

test("no chain of a predator-prey model stays at a cycle of the wrong period", async () => {
  const rng = createRng(1);
  let [prey, predators] = [34, 6];
  const [first, ...y] = list(21, () => {
    const counts = [prey, predators].map((count) => count * Math.exp(0.25 * rng.normal()));
    for (let step = 0; step < 1000; step++) {
      prey *= Math.exp((0.55 - 0.028 * predators) / 1000);
      predators *= Math.exp((0.024 * prey - 0.8) / 1000);
    }
    return counts;
  });
  const data = { ts: list(20, (year) => year + 1), y_init: first, y };
  const model = defineModel((m) => harder["hudson_lynx_hare-lotka_volterra"](m, data));
  const { draws } = await fitOf(model, { chains: 4, warmup: 100, draws: 12 });
  for (const sigma of chainMeans(draws.sigma[0])) expect(sigma).toBeLessThan(0.4);
});

test("an item-response chain arrives from a start where its logits are saturated", async () => {
  const rng = createRng(1);
  const [people, items] = [150, 12];
  const [ability, difficulty] = [people, items].map((count) => list(count, () => rng.normal()));
  const person = list(people * items, (n) => n % people);
  const item = list(people * items, (n) => Math.floor(n / people));
  const y = person.map((j, n) =>
    Number(rng.uniform() < 1 / (1 + Math.exp(difficulty[item[n]] - ability[j]))),
  );
  const model = defineModel((m) => {
    const theta = m.normal("theta", { mean: 0, sd: 1, size: people });
    const spread = m.halfNormal("spread", { sd: 1 });
    const a = m.normal("z", { mean: 0, sd: 1, size: items }).mul(spread).exp();
    const b = m.normal("b", { mean: 0, sd: 1, size: items });
    const logit = a.take(item).mul(theta.take(person).sub(b.take(item)));
    m.bernoulli("y", { logit, observed: y });
  });
  const { draws } = await fitOf(model, { init: { spread: 7 }, warmup: 80, draws: 12 });
  for (const spread of chainMeans(draws.spread)) expect(spread).toBeLessThan(1);
});

describe("a predictor in large units", () => {
  const rng = createRng(2);
  const z = list(60, () => rng.normal());
  const flips = z.map((value) => Number(0.75 * value + rng.normal() > 0));
  const counts = z.map((value) => Math.floor(3 * Math.exp(0.5 * value) + rng.uniform()));
  const likelihoods = {
    probit: (m, line) => m.bernoulli("y", { probability: line.normalCdf(), observed: flips }),
    linear: (m, line) => m.bernoulli("y", { probability: line.div(8).add(0.5), observed: flips }),
    poisson: (m, line) => m.poisson("y", { logRate: line, observed: counts }),
  };

  test.each(Object.keys(likelihoods))("gives the slope of small units: %s", async (name) => {
    const slopes = async (unit, chains) => {
      const x = z.map((value) => unit * (5 + 1.5 * value));
      const model = defineModel((m) => {
        const a = m.normal("a", { mean: 0, sd: 5 });
        likelihoods[name](m, m.flat("b").mul(x).add(a));
      });
      // The linear model lies against a hard edge, where 100 draws have an ESS of only 4.
      const { draws } = await fitOf(model, { chains, warmup: 300, draws: 1000 });
      return draws.b.map((chain) => chain.map((b) => b * unit));
    };
    const [{ mean, sd }] = summarize({ b: await slopes(0.1, 2) });
    for (const unit of [1e4, 1e9]) {
      for (const b of chainMeans(await slopes(unit, 6)))
        expect(Math.abs(b - mean)).toBeLessThan(sd);
    }
  });
});

test("a start is found where one coordinate must be huge and another tiny", async () => {
  const logDensity = ([a, b]) => (a > 1e6 && Math.abs(b) < 1e-6 ? -a / 1e6 : -Infinity);
  const { draws } = await fitOf({ dimension: 2, logDensity }, { warmup: 0, draws: 1 });
  for (const [a] of draws.x[0]) expect(a).toBeGreaterThan(1e6);
});
