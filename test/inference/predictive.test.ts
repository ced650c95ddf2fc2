import {
  compareLoo,
  defineModel,
  logLikelihood,
  loo,
  normal,
  posteriorPredictive,
  priorPredictive,
  sample,
} from "../../src";
import { expectClose, expectMean, quiet } from "../language/support";

// y = b x + N(0, 1), with b = 2 z ~ N(0, 4). The parameter z is not an output.
const line = (x, y) =>
  defineModel((m) => {
    const b = m.normal("z", { mean: 0, sd: 1 }).mul(2);
    m.normal("y", { mean: b.mul(x), sd: 1, observed: y });
    return { b, fitted: b.mul(x) };
  });
const [x, y] = [
  [1, -1, 1, 0.5, 1, -1],
  [1.2, -0.4, 2, 0.1, 0.9, -1.6],
];
const model = line(x, y);

function posterior(without = -1) {
  const total = (f) => x.reduce((sum, _, i) => sum + (i === without ? 0 : f(i)), 0);
  const variance = 1 / (0.25 + total((i) => x[i] ** 2));
  return { mean: variance * total((i) => x[i] * y[i]), variance };
}

let fit;
beforeAll(async () => (fit = await sample(model, { ...quiet, warmup: 200 })));

test("prior predictive draws have the prior's moments, and follow the seed", () => {
  const { draws, predicted } = priorPredictive(model, { seed: 1, draws: 4000 });
  expectMean(draws.b, 4, (b) => b * b);
  expectMean(predicted.y[3], 2, (value) => value * value);
  expectMean([predicted.y[0][0].map((value, i) => value - draws.b[0][i])], 1, (e) => e * e);
  const again = (seed) => priorPredictive(model, { seed, draws: 1 }).draws.b[0][0];
  expect([again(1) === draws.b[0][0], again(2) === draws.b[0][0]]).toEqual([true, false]);
});

test("joint and ordered distributions are drawn from", () => {
  const { draws, predicted } = priorPredictive(
    defineModel((m) => {
      const v = m.multivariateNormal("v", {
        mean: [1, -1],
        covariance: [
          [1, 0.6],
          [0.6, 4],
        ],
        size: [2, 2],
      });
      const shares = m.dirichlet("shares", { concentration: [1, 3] });
      m.mixture("y", {
        weights: shares,
        components: [
          { family: "normal", mean: 8, sd: 1 },
          { family: "exponential", rate: 1 },
        ],
        observed: [1],
      });
      const sorted = m.uniform("sorted", { min: 0, max: 1, size: 3, ordered: true });
      const unlike = m.exponential("unlike", { rate: [1, 3], ordered: true });
      return {
        product: v.at(1, 0).mul(v.at(1, 1)),
        sorted,
        unlike,
        tail: m.gamma("tail", { shape: 1, rate: 1, lower: 100 }),
      };
    }),
    { seed: 1 },
  );
  expectMean(draws.product, -0.4);
  expectMean(predicted.y[0], 2.75);
  expectMean(draws.sorted[0], 0.25);
  expectMean(draws.unlike[0], 0.25);
  expectMean(draws.tail, 101);
});

test("each element and row is drawn with its own arguments and limits", () => {
  const { predicted } = priorPredictive(
    defineModel((m) => {
      m.normal("unused", { mean: 0, sd: 1 });
      const mean = [
        [1, 2],
        [3, 4],
      ];
      m.multivariateNormal("v", { mean, covariance: m.identity(2), observed: mean });
      m.dirichlet("shares", {
        concentration: mean,
        observed: [
          [0.5, 0.5],
          [0.5, 0.5],
        ],
      });
      m.exponential("late", { rate: [1, 2], lower: [1, 10], observed: [1, 10] });
      m.mixture("y", {
        weights: [[1, 6], 2],
        components: [
          { family: "poisson", rate: [3, 8] },
          { family: "bernoulli", probability: 0 },
        ],
        observed: [0, 0],
      });
    }),
    { seed: 1 },
  );
  const means = {
    v: [1, 2, 3, 4],
    shares: [1 / 3, 2 / 3, 3 / 7, 4 / 7],
    late: [2, 10.5],
    y: [1, 6],
  };
  for (const [name, each] of Object.entries(means))
    each.forEach((mean, i) =>
      expectMean(each.length === 4 ? predicted[name][i >> 1][i % 2] : predicted[name][i], mean),
    );
});

test("posterior predictive draws have the exact moments, also at new predictors", () => {
  const { mean, variance } = posterior();
  expect(posteriorPredictive(model, fit).draws).toEqual(fit.draws);
  const { draws, predicted } = posteriorPredictive(line([3], [0]), fit);
  expectMean(draws.fitted[0], 3 * mean);
  expectMean(predicted.y[0], 3 * mean);
  expectMean(predicted.y[0], 9 * variance + 1, (value) => (value - 3 * mean) ** 2);
});

test("the log likelihood is pointwise, and gives loo the exact answer", () => {
  const rows = logLikelihood(model, fit);
  const b = fit.draws.b[1][7];
  expectClose(
    [...rows[1007]],
    y.map((value, i) => normal({ mean: b * x[i], sd: 1 }).logpdf(value)),
  );
  const exact = y.reduce((sum, value, i) => {
    const { mean, variance } = posterior(i);
    return (
      sum + normal({ mean: mean * x[i], sd: Math.sqrt(1 + variance * x[i] ** 2) }).logpdf(value)
    );
  }, 0);
  expect(Math.abs(loo(rows).elpd - exact)).toBeLessThan(0.05);
});

test("the log likelihood holds likelihoods of the caller's own, and no other term", () => {
  const other = defineModel((m) => {
    const z = m.normal("z", { mean: 0, sd: 1 });
    m.addLogDensity(z.square().neg());
    m.uniform("u", { min: 0, max: 2, observed: [1, 1.5] });
    m.addLogLikelihood("own", z.mul([1, 2]));
  });
  const z = fit.parameters.z[0][0];
  expectClose([...logLikelihood(other, fit)[0]], [-Math.LN2, -Math.LN2, z, 2 * z]);
  expectClose([...logLikelihood(other, fit, { variables: ["own"] })[0]], [z, 2 * z]);
});

test("models of different data are not compared, but those that split the same data are", () => {
  const score = (...parts) => {
    const other = defineModel((m) => {
      const mean = m.normal("z", { mean: 0, sd: 1 });
      parts.forEach((observed, k) =>
        m.laplace(`part ${k}`, { location: mean, scale: 1, observed }),
      );
    });
    return loo(logLikelihood(other, fit));
  };
  const own = loo(logLikelihood(model, fit));
  expect(compareLoo({ own, split: score(y.slice(0, 2), y.slice(2)) })).toHaveLength(2);
  expect(() => compareLoo({ own, other: score(y.map(Math.exp)) })).toThrow(
    /different observations/,
  );
});

test.each([
  [() => priorPredictive(defineModel((m) => void m.flat("a"))), /a has a flat prior/],
  [
    () => priorPredictive(defineModel((m) => m.addLogDensity(m.halfNormal("a", { sd: 1 })))),
    /call 1 of addLogDensity changes/,
  ],
  [
    () =>
      priorPredictive(
        defineModel((m) => void m.halfNormal("b", { sd: m.normal("a", { mean: -9, sd: 1 }) })),
      ),
    /b cannot be drawn/,
  ],
  [
    () =>
      priorPredictive(
        defineModel(
          (m) => void m.uniform("b", { min: 0, max: m.normal("a", { mean: -9, sd: 1 }) }),
        ),
      ),
    /b cannot be drawn/,
  ],
  [() => priorPredictive(model, { draws: 1e9 }), /use fewer draws/],
  [
    () =>
      posteriorPredictive(
        defineModel((m) => void m.flat("z", { size: 4 })),
        fit,
      ),
    /parameter z that is a vector of 4, but the fit has not/,
  ],
  [() => posteriorPredictive(fit, model), /model must be the result of defineModel/],
  [() => logLikelihood(model, JSON.parse(JSON.stringify(fit))), /through JSON/],
  [() => logLikelihood(model, fit.draws), /fit must be what sample gave for a model/],
  [() => logLikelihood(model, fit, { variables: ["x"] }), /variables\[0\] must be "y"/],
  [
    () =>
      logLikelihood(
        defineModel((m) => void m.flat("z")),
        fit,
      ),
    /no likelihood/,
  ],
])("mistake %# is named", (call, message) => expect(call).toThrow(message));

test("a large prediction, which is drawn in bulk, has each row's own mean and noise", () => {
  const many = Array.from({ length: 3001 }, (_, i) => i / 10);
  const { predicted, draws } = posteriorPredictive(
    line(
      many,
      many.map(() => NaN),
    ),
    fit,
  );
  const noise = (i) =>
    predicted.y[i].map((chain, c) => chain.map((y, d) => y - draws.b[c][d] * many[i]));
  for (const i of [0, 511, 512, 3000]) expectMean(noise(i), 1, (z) => z * z);
  const [a, b] = [0, 512].map(noise);
  expectMean(
    a.map((chain, c) => chain.map((z, d) => z * b[c][d])),
    0,
  );
});
