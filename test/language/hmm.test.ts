import fc from "fast-check";
import { defineModel, logLikelihood, posteriorPredictive, sample } from "../../src";
import { expectClose, expectGradient, inspect, quiet, uniforms } from "./support";

/** The log likelihood, and each step's state probabilities, from a list of all the paths. */
function enumerate(initial, transition, logEmissions) {
  const total = initial.reduce((a, b) => a + b);
  let paths = [{ states: [], log: 0 }];
  for (const row of logEmissions) {
    paths = paths.flatMap(({ states, log }) =>
      row.map((emission, k) => {
        const chance = states.length ? transition[states.at(-1)][k] : initial[k] / total;
        return { states: [...states, k], log: log + Math.log(chance) + emission };
      }),
    );
  }
  const peak = Math.max(...paths.map(({ log }) => log));
  const mass = (some) => some.reduce((sum, { log }) => sum + Math.exp(log - peak), 0);
  const probabilities = logEmissions.map((row, t) =>
    row.map((_, k) => mass(paths.filter(({ states }) => states[t] === k)) / mass(paths)),
  );
  return { log: peak + Math.log(mass(paths)), probabilities };
}

test("the likelihood and the states' probabilities are those of all the paths", () => {
  const sizes = [fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 5 })];
  const property = fc.property(fc.integer(), ...sizes, (seed, states, steps) => {
    const build = (weight) => (m) => {
      const initial = m.flat("initial", { size: states }).exp();
      const rows = [...m.flat("rows", { size: [states, states] })].map((row) => row.softmax());
      const logEmissions = m.flat("emissions", { size: [steps, states] });
      const inState = m.hmm("path", { initial, transition: rows, logEmissions });
      m.addLogDensity(inState.mul(logEmissions).square().mul(weight));
      return { initial, transition: m.of(rows), logEmissions, inState };
    };
    const x = uniforms(seed, states * (1 + states + steps), -2, 2);
    const { target, outputs } = inspect(build(0));
    const { initial, transition, logEmissions, inState } = outputs(x);
    const nest = (flat) => flat.flatMap((_, i) => (i % states ? [] : [flat.slice(i, i + states)]));
    const expected = enumerate(initial, nest(transition), nest(logEmissions));
    expectClose(target.logDensity(x), expected.log);
    expectClose(inState, expected.probabilities);
    expectGradient(inspect(build(1)).target, x);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a state that an outlier all but rules out can come back, where transitions have zeros", () => {
  const logEmissions = [
    [0, -3, 0],
    [-2000, 0, -Infinity],
    [0, -1000, -900],
    [0, -1001, -1100],
    [0, -1, -2],
  ];
  const transition = (stay, move) => [
    [stay, move, 0],
    [0, stay, move],
    [0, 0, 1],
  ];
  const { target, outputs } = inspect((m) => {
    const stay = m.flat("stay");
    const options = { initial: [1, 0, 0], logEmissions };
    const inState = m.hmm("path", { ...options, transition: transition(stay, m.sub(1, stay)) });
    return { inState };
  });
  const expected = enumerate([1, 0, 0], transition(0.75, 0.25), logEmissions);
  expect(expected.probabilities[1][0]).toBeGreaterThan(0.5);
  expectClose(target.logDensity([0.75]), expected.log);
  expectClose(outputs([0.75]).inState, expected.probabilities);
  expectGradient(target, [0.75]);
});

const transition = [
  [0.9, 0.1],
  [0.3, 0.7],
];
const initial = [0.5, 0.5];

test("data that no path can give have no density", () => {
  const { target } = inspect((m) => {
    m.flat("unused");
    const logEmissions = [0, -Infinity, 0].map((log) => [log, log]);
    m.hmm("path", { initial, transition, logEmissions });
  });
  expect(target.logDensity([0])).toBe(-Infinity);
});

test("a pointwise likelihood is that of a step given those before, and no data are predicted", async () => {
  const y = [0.1, 2.3, 1.9, -0.4];
  const model = defineModel((m) => {
    const mu = m.normal("mu", { mean: [0, 2], sd: 0.5 });
    const logEmissions = m.of([...mu].map((mean) => m.logpdf.normal(y, { mean, sd: 1 })));
    m.hmm("path", { initial, transition, logEmissions: logEmissions.transpose() });
  });
  const fit = await sample(model, { ...quiet, chains: 1, warmup: 20, draws: 10 });
  const { predicted } = posteriorPredictive(model, fit);
  expect(Object.keys(predicted)).toEqual([]);
  expect(() => predicted.path).toThrow("path cannot be predicted");
  const means = fit.parameters.mu.map(([chain]) => chain[3]);
  const rows = y.map((v) => means.map((mean) => -((v - mean) ** 2 + Math.log(2 * Math.PI)) / 2));
  const upTo = (t) => enumerate(initial, transition, rows.slice(0, t)).log;
  expectClose(
    [...logLikelihood(model, fit)[3]],
    y.map((_, t) => upTo(t + 1) - upTo(t)),
  );
});

test("a transposed transition of parameters is named when no start is found", async () => {
  const model = defineModel((m) => {
    const rows = ["a", "b"].map((name) => m.dirichlet(name, { concentration: [1, 1] }));
    m.hmm("path", { initial, transition: m.of(rows).transpose().mul(0.9), logEmissions: [[0, 0]] });
  });
  await expect(sample(model, quiet)).rejects.toThrow(/path\[0\].*each row of its transition/);
});

test.each([
  [
    { transition: [0, 1].map((j) => transition.map((row) => row[j])) },
    "transition[0] must sum to 1",
  ],
  [{ transition: [[0.5, 0.5]] }, "path's transition needs a square matrix"],
  [{ initial: [1, -1] }, "path's initial[1]"],
  [{ initial: [0, 0] }, "path's initial is all 0"],
  [{ initial: [1, 1, 1] }, "path's initial must be a vector of 2"],
  [{ logEmissions: [1, 2] }, "path's logEmissions needs a matrix"],
  [{ logEmissions: [0, 1].map(() => [1, 2, 3]) }, "transpose it"],
  [{ logEmissions: [[0, Infinity]] }, "holds Infinity"],
])("bad hmm %# is refused", (change, message) => {
  const options = { initial, transition, logEmissions: [[0, 0]], ...change };
  expect(() => defineModel((m) => void m.hmm("path", options))).toThrow(message);
});
