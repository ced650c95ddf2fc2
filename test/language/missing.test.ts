import {
  defineModel,
  logLikelihood,
  multivariateNormal,
  normal,
  posteriorPredictive,
  priorPredictive,
  sample,
  targetOf,
} from "../../src";
import { careful, expectClose, expectGradient, expectMean, inspect } from "./support";

const standard = { mean: 0, sd: 1 };
const short = { ...careful, warmup: 300 };

test("missing values are imputed or predicted, and are no part of the likelihood", async () => {
  const model = defineModel((m) => {
    // The missing x is N(0, 1), and its y, which is x + N(0, 1), is 3.
    const x = m.normal("x", { ...standard, observed: [1.2, NaN, 0.7] });
    m.normal("y", { mean: x, sd: 1, observed: [1, 3, null] });
    const p = m.beta("p", { alpha: 1, beta: 1 });
    const k = m.bernoulli("k", { probability: p, observed: [true, null, true] });
    const late = m.exponential("late", { rate: [1, 2], lower: [0, 5], observed: [1, NaN] });
    return { x, k, late };
  });
  const fit = await sample(model, short);
  expect(fit.warnings).toEqual([]);
  expect(Object.keys(fit.parameters)).toEqual(["x.missing", "y.missing", "p", "late.missing"]);
  expect([fit.draws.x[2][0][0], fit.draws.k[0][1][5]]).toEqual([0.7, 1]);
  expectMean(fit.draws.x[1], 1.5);
  expectMean(fit.draws.x[1], 0.5, (x) => (x - 1.5) ** 2);
  expectMean(fit.draws.k[1], 0.75);
  expectMean(fit.draws.late[1], 5.5);
  const { predicted } = posteriorPredictive(model, fit);
  expectMean(predicted.k[1], 0.75);
  expectMean(predicted.y[1], 1.5);
  expectMean(priorPredictive(model, { seed: 1 }).predicted.y[1], 2, (y) => y * y);
  const logpdf = normal(standard).logpdf;
  const [x, p] = [fit.draws.x[1][0][0], fit.parameters.p[0][0]];
  expectClose(
    [...logLikelihood(model, fit)[0]],
    [[1.2, 0.7, -0.2, 3 - x].map(logpdf), Math.log(p), Math.log(p), -1],
  );
});

const components = (u) => [
  { family: "normal", mean: u, sd: 1 },
  { family: "exponential", rate: 1 },
];

// Each has a parameter u with an element for each of three rows.
describe.each([
  ["poisson", (u) => ({ logRate: u, lower: 1 }), [1, 4, 2]],
  ["betaBinomial", (u) => ({ trials: 5, alpha: u.exp(), beta: 2 }), [1, 4, 2]],
  ["categorical", (u) => ({ logits: u.reshape([u.length, 1]).matmul([[0, 1, 2]]) }), [1, 0, 2]],
  ["orderedLogistic", (u) => ({ predictor: u, cutpoints: [0, 1] }), [1, 0, 2]],
  ["orderedProbit", (u) => ({ predictor: u, cutpoints: [0, 1] }), [1, 0, 2]],
  ["mixture", (u) => ({ weights: [1, u.exp()], components: components(u) }), [1, 0.5, -2]],
  [
    "multinomial",
    (u) => ({ trials: 3, logits: u.reshape([u.length, 1]).matmul([[0, 1]]) }),
    [
      [1, 2],
      [0, 3],
      [2, 1],
    ],
  ],
])("%s", (family, options, data) => {
  const build = (rows, observed) => (m) => ({
    y: m[family]("y", { ...options(m.normal("u", { ...standard, size: 3 }).take(rows)), observed }),
  });
  const point = [0.3, -0.5, 0.9];

  test("with a missing row has the density of the others, and predicts it", () => {
    const gap = Array.isArray(data[0]) ? [NaN, null] : null;
    const whole = build([0, 1, 2], [data[0], gap, data[2]]);
    const { target } = inspect(build([0, 2], [data[0], data[2]]));
    const model = defineModel(whole);
    const { draws, predicted } = priorPredictive(model, { seed: 1, draws: 20 });
    expectClose(targetOf(model).logDensity(point), target.logDensity(point));
    expectGradient(targetOf(model), point);
    for (const rows of [draws.y, predicted.y])
      expect(new Set([rows[1]].flat(3)[0]).size).toBeGreaterThan(1);
  });

  test("with no rows leaves the prior", () => {
    expectClose(
      inspect(build([], [])).target.logDensity(point),
      inspect((m) => void m.normal("u", { ...standard, size: 3 })).target.logDensity(point),
    );
  });
});

test("a normal vector with gaps has the marginal likelihood, and imputes from the conditional", () => {
  const covariance = [
    [2, 0.6, 0.3],
    [0.6, 1, -0.2],
    [0.3, -0.2, 1.5],
  ];
  const observed = [
    [1, NaN, 2],
    [0, 1, 2],
    [NaN, NaN, NaN],
    [NaN, 3, NaN],
    [2, NaN, 0],
  ];
  const marginal = (row, mu) => {
    const kept = [0, 1, 2].filter((j) => !Number.isNaN(row[j]));
    const law = multivariateNormal({
      mean: kept.map((j) => mu * j),
      covariance: kept.map((i) => kept.map((j) => covariance[i][j])),
    });
    return law.logpdf(kept.map((j) => row[j]));
  };
  const model = defineModel((m) => {
    const mean = m.uniform("mu", { min: 0.5, max: 0.5 + 1e-12 }).mul([0, 1, 2]);
    return {
      y: m.multivariateNormal("y", { mean, cholesky: m.of(covariance).cholesky(), observed }),
    };
  });
  const { draws } = priorPredictive(model, { seed: 1, draws: 4000 });
  expectMean(draws.y[3][0], 0.6 * 2.5);
  expectMean(draws.y[3][0], 2 - 0.36, (y) => (y - 1.5) ** 2);
  expectMean(draws.y[3][2], 1 - 0.2 * 2.5);
  expectMean(draws.y[2][1], 0.5);
  const fit = { seed: 1, parameters: { mu: [Float64Array.of(0.4)] } };
  expectClose(
    [...logLikelihood(model, fit, { rows: "same" })[0]],
    [0, 1, 3, 4].map((i) => marginal(observed[i], 0.4)),
  );
  expectGradient(targetOf(model), [0, 1, -1, 0.5, 0.2, 0.1, 0.3, 0.7]);
});

test("a missing row of shares is a simplex", () => {
  const model = defineModel((m) => ({
    y: m.dirichlet("y", {
      concentration: [1, 3],
      observed: [
        [0.5, 0.5],
        [NaN, NaN],
      ],
    }),
  }));
  expectMean(priorPredictive(model, { seed: 1 }).draws.y[1][0], 0.25);
});

test("a regression with no rows, and a group with no effects, samples its prior", async () => {
  const model = defineModel((m) => {
    const b = m.normal("b", { mean: 1, sd: 1, size: 2 });
    const effects = m.normal("effects", { ...standard, size: 0, ordered: true });
    const mean = m.add(m.matmul([], b), effects.take([]), b.at(0));
    m.normal("y", { mean, sd: m.halfNormal("sd", { sd: 1 }), observed: [] });
    m.multivariateNormal("v", { mean: b, covariance: m.identity(2), observed: [] });
    m.bernoulli("k", { logit: mean, observed: new Float64Array(0) });
  });
  const fit = await sample(model, short);
  expect([fit.warnings, fit.draws.effects]).toEqual([[], []]);
  expectMean(fit.draws.b[0], 1);
  expect(posteriorPredictive(model, fit).predicted).toEqual({ y: [], v: [], k: [] });
});

test.each([
  [
    (m) => m.normal("y", { ...standard, observed: [1, undefined] }),
    /y's observed\[1\] .* write NaN or null/,
  ],
  [(m) => m.normal("y", { ...standard, observed: null }), /y's observed must be a number/],
  [
    (m) => m.normal("y", { ...standard, observed: m.of([1, -1]).log() }),
    /y's observed\[1\] must be a number, but is NaN/,
  ],
  [
    (m) => m.normal("y", { mean: [0, NaN], sd: 1, observed: [1, 2] }),
    /y's mean\[1\] must be a finite number/,
  ],
  [
    (m) =>
      m.normal("y", {
        mean: m.poisson("k", { rate: 1, observed: [1, null] }),
        sd: 1,
        observed: [1, 2],
      }),
    /y cannot depend on k, whose missing values are predicted/,
  ],
  [
    (m) =>
      m.multinomial("n", {
        logits: [0, 0],
        observed: [
          [1, 1],
          [NaN, NaN],
        ],
      }),
    /n's observed\[1\] is missing, so its total/,
  ],
  [
    (m) => m.dirichlet("p", { concentration: 1, observed: [0.5, NaN, 0.2] }),
    /row 0 of p's observed is partly missing/,
  ],
])("mistake %# is named", (build, message) => {
  expect(() => defineModel((m) => void build(m))).toThrow(message);
});
