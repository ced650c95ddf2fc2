import {
  gamma,
  halfNormal,
  logNormal,
  normal,
  studentT,
  uniform,
} from "../../../src/distributions";
import { simulateEiv } from "../../../src/models/eiv";
import { hmc, nuts, slice } from "../../../src/samplers";
import { disagreements, fit, shareBelow } from "./support";

const { data } = simulateEiv({ pairs: [4, 12, 25], slope: -1, slopeSd: 0.3, sigmaX: 0.5, seed: 1 });
const single = simulateEiv({ groups: 1, pairs: 15, sigmaX: 0.6, seed: 2 }).data;
const slopeSd = halfNormal({ sd: 0.5 });
const careful = nuts({ targetAcceptance: 0.95 });

test.each([
  ["independent errors", data, { errors: "independent", priors: { slopeSd } }, careful],
  ["a known ratio", data, { errors: { ratio: 0.5 }, priors: { slopeSd } }, slice()],
  [
    "known errors",
    data,
    { errors: { x: 0.5, y: 0.3 }, scatter: "none", priors: { slopeSd } },
    hmc({ targetAcceptance: 0.95 }),
  ],
  ["one group", single, { preset: "paper" }, careful],
  ["unknown errors", single, {}, careful],
  [
    "bounded and skewed priors",
    data,
    {
      errors: "independent",
      priors: {
        slope: uniform({ min: -1, max: 0 }),
        slopeSd: logNormal({ meanLog: -2, sdLog: 1 }),
        sigmaTrue: gamma({ shape: 20, rate: 20 }),
        sigmaX: normal({ mean: 0.4, sd: 0.05 }),
        sigmaY: uniform({ min: 0.1, max: 0.6 }),
      },
    },
    careful,
  ],
  [
    "one group, a ratio and priors",
    single,
    {
      errors: { ratio: 2 },
      priors: {
        slope: studentT({ df: 3, location: 1.5, scale: 0.2 }),
        sigmaTrue: logNormal({ meanLog: 0, sdLog: 0.1 }),
        sigmaY: gamma({ shape: 5, rate: 10 }),
      },
    },
    careful,
  ],
])("a general sampler agrees with the tuned one: %s", async (_, pairs, options, sampler) => {
  const tuned = await fit(pairs, { ...options, chains: 2, warmup: 500, draws: 3000 });
  const draws = sampler.kind === "slice" ? 4000 : 2000;
  const general = await fit(pairs, { ...options, sampler, chains: 2, warmup: 400, draws });
  expect(disagreements(tuned, general)).toEqual([]);
});

test("alike groups divide their time between the ends of the ridge as quadrature does", async () => {
  const [groups, n] = [8, 400];
  const one = simulateEiv({
    groups: 1,
    pairs: n,
    slope: 1.2,
    sigmaX: 0.5,
    sigmaY: 0.6,
    seed: 3,
  }).data;
  const sum = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);
  const [sxx, sxy, syy] = [sum(one.x, one.x), sum(one.x, one.y), sum(one.y, one.y)];
  const grid = (from, to, count) =>
    Array.from({ length: count }, (_, i) => from + ((i + 0.5) * (to - from)) / count);

  // Flat priors on the scales. All groups have the same data, and so the same marginal likelihood.
  const slopes = grid(0.6, 2, 70);
  const [sigmas, trues] = [grid(0, 1.2, 40), grid(0.6, 1.5, 30)];
  const peak = -0.5 * n * (Math.log((sxx * syy - sxy * sxy) / n ** 2) + 2);
  const marginal = slopes.map((b) => {
    let total = 0;
    for (const t of trues) {
      for (const sx of sigmas) {
        for (const sy of sigmas) {
          const xx = t * t + sx * sx;
          const xy = b * t * t;
          const yy = b * xy + sy * sy;
          const det = xx * yy - xy * xy;
          total += Math.exp(
            -0.5 * (n * Math.log(det) + (yy * sxx - 2 * xy * sxy + xx * syy) / det) - peak,
          );
        }
      }
    }
    return total;
  });
  let [below, all] = [0, 0];
  for (const mean of grid(0.6, 2, 140)) {
    for (const sd of grid(0.02, 0.06, 10)) {
      const bell = slopes.map((b) => Math.exp(-0.5 * ((b - mean) / sd) ** 2) / sd);
      const density = sum(marginal, bell) ** groups * Math.exp(-0.5 * ((mean - 1.3) / 0.25) ** 2);
      all += density;
      if (mean < 1.2) below += density;
    }
  }

  const flat = uniform({ min: 0, max: 3 });
  const repeat = (values) => Array.from({ length: groups * n }, (_, i) => values[i % n]);
  const { draws } = await fit(
    { x: repeat(one.x), y: repeat(one.y), group: repeat(one.x).map((_, i) => Math.floor(i / n)) },
    {
      preset: "paper",
      chains: 2,
      warmup: 200,
      draws: 2500,
      priors: {
        slope: normal({ mean: 1.3, sd: 0.25 }),
        slopeSd: uniform({ min: 0.02, max: 0.06 }),
        ...{ sigmaX: flat, sigmaY: flat, sigmaTrue: flat },
      },
    },
  );
  expect(below / all).toBeGreaterThan(0.2);
  expect(below / all).toBeLessThan(0.8);
  expect(Math.abs(shareBelow(draws.slope, 1.2) - below / all)).toBeLessThan(0.05);
});

describe.each([
  ["the default", { priors: { slope: normal({ mean: 0, sd: 3 }) } }],
  ["the paper's model", { preset: "paper" }],
  ["known errors", { errors: { x: 0.5, y: 0.3 }, scatter: "none" }],
  ["errors by row", { errors: { x: data.x.map((_, i) => 0.3 + i / 200), y: 0.2 } }],
  ["nuts", { sampler: nuts({ maxDepth: 3 }), errors: { ratio: 1 } }],
])("%s repeats an unbroken run", (_, model) => {
  const options = { ...model, chains: 2, warmup: 40, draws: 30 };
  let whole;
  beforeAll(async () => (whole = await fit(data, options)));

  test("from a checkpoint, in warm-up or after it", async () => {
    const checkpoints = [];
    const onCheckpoint = (checkpoint) => checkpoints.push(structuredClone(checkpoint));
    await fit(data, { ...options, checkpointSeconds: 0, onCheckpoint });
    for (const resume of [checkpoints[25], checkpoints[55]]) {
      expect((await fit(data, { resume })).draws).toEqual(whole.draws);
    }
  });

  test("when a shorter fit is extended", async () => {
    const resume = await fit(data, { ...options, draws: 10 });
    expect(await fit(data, { resume, draws: 30 })).toEqual(whole);
  });

  test("on workers", async () => {
    const { draws } = await fit(data, { ...options, workers: 2 });
    const numbers = (tree) => JSON.stringify(tree);
    expect(numbers(draws)).toBe(numbers(whole.draws));
  });
});

test("a run is not resumed on other data or with another model", async () => {
  const resume = await fit(data, { chains: 1, warmup: 5, draws: 5 });
  await expect(fit({ ...data, x: data.y, y: data.x }, { resume })).rejects.toThrow("other data");
  await expect(fit(data, { resume, robust: false })).rejects.toThrow("robust");
});
