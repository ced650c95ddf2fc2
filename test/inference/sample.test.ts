import {
  bounded,
  defineDensity,
  defineModel,
  gibbs,
  hmc,
  InputError,
  nuts,
  positive,
  real,
  sample,
  slice,
} from "../../src";
import { expectClose, expectMean, quiet } from "../language/support";

const stay = { createKernel: () => ({ step() {} }) };
const brief = { ...quiet, chains: 2, warmup: 40, draws: 20 };
const still = { ...brief, sampler: stay, warmup: 0, draws: 1 };
const firsts = (chains) => chains.map((chain) => chain[0]);

const target = { dimension: 2, logDensity: ([a, b]) => -((a - 3) ** 2 + b * b) / 2 };
const build = (y) => (m) => {
  const mu = m.normal("mu", { mean: 0, sd: 5 });
  const tau = m.halfNormal("tau", { sd: 2 });
  const theta = m.normal("z", { mean: 0, sd: 1, size: 3 }).mul(tau).add(mu);
  m.studentT("y", { df: 4, location: theta, lower: -9, observed: y });
  return { mu, tau, theta };
};
const model = defineModel(build([1, 2, 4]));
const densityOf = (centre, gradient?) =>
  defineDensity({
    parameters: { a: real(), b: positive() },
    logDensity: ({ a, b }) => -((a - centre) ** 2) / 2 - b,
    gradient,
  });

describe("a flat target", () => {
  test("is drawn from", async () => {
    const fit = await sample(target, { ...quiet, warmup: 100, draws: 500 });
    expect([fit.draws.x.length, fit.draws.x[0].length, fit.warnings]).toEqual([2, 4, []]);
    expectMean(fit.draws.x[0], 3);
  });

  test("starts where init says, by chain number", async () => {
    const starts = async (options) =>
      firsts((await sample(target, { ...still, ...options })).draws.x[1]);
    expect(await starts({ init: [1, 2] })).toEqual([2, 2]);
    expect(await starts({ init: [[1, 2], Float32Array.of(3, 4)] })).toEqual([2, 4]);
    expect(
      await starts({ init: { data: [1, 2, 3, 4], shape: [2, 2], stride: [1, 2], offset: 0 } }),
    ).toEqual([3, 4]);
    expect(
      await starts({
        init: [
          [1, 2],
          [3, 4],
        ],
        chainNumbers: [1],
      }),
    ).toEqual([4]);
  });

  test.each([
    [{ init: [1] }, /init has 1 values, but the target's dimension is 2/],
    [{ init: [1, NaN] }, /init\[1\] must be a finite number/],
    [{ init: [[1, 2]] }, /init lists 1 starts, but there are 2 chains/],
    [{ iterations: 5 }, /unknown key "iterations"/],
  ])("refuses %j", (options, message) =>
    expect(sample(target, { ...brief, ...options })).rejects.toThrow(message),
  );

  test("must be one", () => expect(sample(undefined)).rejects.toThrow(InputError));
});

describe("init by name", () => {
  const nested = defineModel((m) => {
    const a = m.uniform("a", { min: 0, max: 1 });
    m.flat("b", { lower: 0, upper: a });
    m.normal("w", { mean: 0, sd: 1, size: [2, 2] });
    m.dirichlet("p", { concentration: [1, 2] });
    m.normal("o", { mean: 0, sd: 1, size: 2, ordered: true });
  });

  test("is in the parameters' own units, and may be partial", async () => {
    const init = [
      {
        a: 0.5,
        b: 0.1,
        w: [
          [1, 2],
          [3, 4],
        ],
      },
      { a: 0.7, b: 0.6 },
    ];
    const { draws } = await sample(nested, { ...still, init });
    expectClose([firsts(draws.a), firsts(draws.b)], [0.5, 0.7, 0.1, 0.6]);
    expect(draws.w[1][0][0][0]).toBe(3);
    expect(Math.abs(draws.w[1][0][1][0])).toBeLessThan(2);
  });

  test.each([
    [{ a: 2 }, /init\.a must be less than 1, but is 2/],
    [{ a: 0.5, b: 0.6 }, /init\.b must be less than 0\.5/],
    [{ b: 0.6 }, /init\.b has limits that depend on other parameters/],
    [{ c: 1 }, /unknown key "c"/],
    [{ w: [[1, 2, 3], [4]] }, /init\.w must be a 2 x 2 matrix/],
    [{ p: [0.5, 0.6] }, /init\.p must sum to 1/],
    [[{}, { o: [2, 1] }], /init\[1\]\.o\[1\] must be greater than the element before it/],
    [[0.5, 0.1], /init must be an object/],
  ])("refuses %j", (init, message) =>
    expect(sample(nested, { ...still, init })).rejects.toThrow(message),
  );
});

describe.each([
  ["a model", model, defineModel(build([1, 2, 5]))],
  ["a density", densityOf(0), densityOf(1)],
  [
    "a density with a gradient",
    densityOf(0, ({ a }) => ({ a: -a, b: -1 })),
    densityOf(1, ({ a }) => ({ a: 1 - a, b: -1 })),
  ],
  ["a flat target", target, { ...target, logDensity: ([a, b]) => -a * a - b * b }],
])("the run of %s", (_, subject, other) => {
  const same = (a, b) =>
    expect([a.draws, a.parameters, a.stats, a.warnings]).toEqual([
      b.draws,
      b.parameters,
      b.stats,
      b.warnings,
    ]);

  test("is the same if it is resumed or extended", async () => {
    const checkpoints = [];
    const whole = await sample(subject, {
      ...brief,
      checkpointSeconds: 0,
      onCheckpoint: (c) => checkpoints.push(c),
    });
    for (const at of [20, 50, 110])
      same(await sample(subject, { ...quiet, resume: checkpoints[at] }), whole);
    const part = await sample(subject, { ...brief, draws: 5 });
    same(await sample(subject, { ...quiet, resume: part, draws: 20 }), whole);
    await expect(sample(other, { ...quiet, resume: part, draws: 20 })).rejects.toThrow(
      /other data/,
    );
  });
});

test("a model is plain data, and gives the same draws on workers", async () => {
  const [here, there] = [
    await sample(model, brief),
    await sample(structuredClone(model), { ...brief, workers: 2 }),
  ];
  const plain = ({ draws, parameters }) => JSON.stringify([draws, parameters]);
  expect(plain(structuredClone(there))).toBe(plain(here));
});

test.each([
  ["hmc", hmc()],
  ["slice", slice()],
  [
    "gibbs",
    gibbs([
      { coordinates: ["a"], sampler: slice() },
      { coordinates: ["b"], sampler: nuts() },
    ]),
  ],
])("%s samples a model", async (_, sampler) => {
  const pair = defineModel((m) => ({
    b: m.normal("b", { mean: m.exponential("a", { rate: 2 }), sd: 1 }),
  }));
  expectMean((await sample(pair, { ...quiet, sampler, warmup: 200, draws: 400 })).draws.b, 0.5);
});

test("a parameter that is not an output is still checked", async () => {
  const modes = defineModel((m) => {
    m.normal("y", { mean: m.flat("sign").square(), sd: 0.1, observed: 25 });
    return { a: m.normal("a", { mean: 0, sd: 1 }), fixed: 3 };
  });
  const { warnings } = await sample(modes, {
    ...brief,
    warmup: 200,
    draws: 300,
    init: [{ sign: 5 }, { sign: -5 }],
  });
  expect(warnings.find(({ code }) => code === "high-rhat").message).toMatch(/sign/);
  expect(JSON.stringify(warnings)).not.toMatch(/fixed/);
});

test.each([
  ["a flat parameter", defineModel((m) => void m.flat("a"))],
  ["a flat positive parameter", defineModel((m) => void m.flat("a", { lower: 0 }))],
  [
    "a level density",
    defineDensity({ parameters: { a: positive(), b: bounded(0, 1) }, logDensity: () => 0 }),
  ],
])("%s without data is called improper", (_, subject) =>
  expect(sample(subject, { ...quiet, chains: 1 })).rejects.toThrow(/improper.* a /),
);

test("a start with no density names the parameters, and the term at fault", async () => {
  const impossible = defineModel((m) => {
    const a = m.halfNormal("a", { sd: 1 });
    m.uniform("y", { min: a, max: a.add(9), observed: [5, -1] });
  });
  await expect(sample(impossible, brief)).rejects.toThrow(
    /a = .*the log density of y\[1\] is -Infinity/,
  );
  await expect(sample(impossible, { ...brief, init: { a: 1 } })).rejects.toThrow(
    /at a = 1 \(where the log density of y\[1\]/,
  );
});
