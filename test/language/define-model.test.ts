import {
  defineModel,
  fitEiv,
  InputError,
  mcseMean,
  normal,
  quantiles,
  sample,
  simulateEiv,
  summarize,
} from "../../src";
import { careful, expectMean, quiet } from "./support";

test("conjugate models give their exact posteriors", async () => {
  const model = defineModel((m) => {
    m.binomial("k", {
      trials: [10, 5],
      probability: m.beta("p", { alpha: 2, beta: 3 }),
      observed: [7, 5],
    });
    const rates = m.gamma("rates", { shape: 2, rate: 1, size: 2 });
    m.poisson("counts", { rate: rates.take([0, 1, 1]), observed: [0, 4, 6] });
    m.normal("y", { mean: m.normal("mu", { mean: 0, sd: 1 }), sd: 1, observed: [1, 2, 3] });
    m.addLogDensity(m.dirichlet("shares", { concentration: 1, size: 3 }).log().mul([5, 2, 0]));
    // Flat on a triangle, and a truncation that must leave the prior of its mean alone.
    m.flat("b", { lower: 0, upper: m.sub(1, m.flat("a", { lower: 0, upper: 1 })) });
    m.normal("cut", { mean: m.normal("centre", { mean: 0, sd: 1 }), sd: 1, lower: 0 });
  });
  const { draws, warnings } = await sample(model, { ...careful, warmup: 400 });
  expect(warnings).toEqual([]);
  const means = [
    [draws.p, 0.7],
    [draws.rates[0], 1],
    [draws.rates[1], 4],
    [draws.mu, 1.5],
    [draws.shares[0], 0.6],
    [draws.a, 1 / 3],
    [draws.centre, 0],
  ];
  for (const [chains, mean] of means) expectMean(chains, mean);
  expectMean(draws.mu, 0.25, (x) => (x - 1.5) ** 2);
});

const standard = { mean: 0, sd: 1 };

test.each([
  [(m) => [m.flat("a"), m.normal("a", standard)], /the name "a" is used twice/],
  [(m) => m.normal(standard), /name must be text/],
  [(m) => m.normal("a"), /options object of a must be an object/],
  [(m) => m.normal("a", { mean: 0, variance: 1 }), /of a has an unknown key "variance"/],
  [(m) => m.normal("a", { mean: 0 }), /a's sd must be a number, an array or an expression/],
  [(m) => m.normal("a", { mean: 0, sd: [1, -1] }), /a's sd\[1\] must be greater than 0, but is -1/],
  [
    (m) => m.normal("a", { mean: m.of([1, 0]).log(), sd: 1 }),
    /a's mean\[1\] must be a finite number/,
  ],
  [
    (m) => m.normal("a", { mean: [0, 0], sd: [1, 1, 1] }),
    /a's sd is data \(a vector of 3\), but a's mean is a vector of 2/,
  ],
  [
    (m) => m.normal("y", { mean: m.flat("z", { size: 8 }), sd: 1, observed: [1, 2] }),
    /y's mean is z \(a vector of 8\), but y's observed is a vector of 2/,
  ],
  [(m) => m.normal("y", { mean: [1, 2], sd: 1, observed: 1 }), /y's observed is a scalar/],
  [
    (m) => m.normal("y", { ...standard, size: 3, observed: [1, 2] }),
    /y's observed is a vector of 2, but its size/,
  ],
  [(m) => m.normal("y", { ...standard, observed: undefined }), /y's observed must be a number/],
  [
    (m) => m.normal("y", { ...standard, observed: [1, Infinity] }),
    /y's observed\[1\] must be a finite number/,
  ],
  [
    (m) => m.normal("y", { ...standard, lower: 0, observed: [1, -2] }),
    /y's observed\[1\] is -2, outside .* at least 0/,
  ],
  [
    (m) => m.gamma("y", { shape: 2, rate: 1, observed: [1, 0] }),
    /y's observed\[1\] is 0, .* gamma .* greater than 0/,
  ],
  [
    (m) => m.poisson("y", { rate: 1, observed: [1.5] }),
    /y's observed\[0\] is 1.5, .* whole numbers/,
  ],
  [(m) => m.bernoulli("y", { logit: 0, observed: [1, 2] }), /y's observed\[1\] is 2/],
  [
    (m) => m.binomial("y", { trials: [3, 4], logit: 0, observed: [3, 5] }),
    /y's observed\[1\] is 5, .* at most 4/,
  ],
  [
    (m) => m.binomial("y", { trials: m.flat("n"), logit: 0, observed: 1 }),
    /y's trials must be data, but is n/,
  ],
  [
    (m) => m.bernoulli("y", { logit: 0, probability: 0.5, observed: 1 }),
    /either probability or logit or probit or cloglog, and only one/,
  ],
  [(m) => m.poisson("k", { rate: 1 }), /k is discrete, so it must be observed/],
  [
    (m) => m.poisson("k", { rate: 1, observed: m.flat("a") }),
    /k is discrete, so its values must be data/,
  ],
  [(m) => m.halfNormal("a", { sd: 1, upper: -1 }), /a has no possible value/],
  [(m) => m.uniform("a", { min: 1, max: 1 }), /a has no possible value/],
  [
    (m) => m.poisson("k", { rate: 1, lower: m.flat("a"), observed: 1 }),
    /k is discrete, so its limits must be data, but one is a/,
  ],
  [
    (m) => m.poisson("k", { rate: 1, lower: 1.2, upper: 1.8, observed: 1 }),
    /k has no possible value/,
  ],
  [
    (m) => m.poisson("k", { rate: 1, lower: 1, observed: [2, 0] }),
    /observed\[1\] is 0, .* at least 1/,
  ],
  [(m) => m.variable("a", normal), /a's distribution must be one such as .* but is a function/],
  [(m) => m.variable("a", normal(standard), { sd: 2 }), /of a has an unknown key "sd"/],
  [
    (m) => m.variable("a", normal(standard), { observed: undefined }),
    /a's observed must be a number/,
  ],
  [(m) => m.flat("a", { observed: 1 }), /unknown key "observed"/],
  [
    (m) => m.flat("a", { ordered: true, lower: [0, 1] }),
    /a is ordered, so its limits must be scalars/,
  ],
  [
    (m) =>
      m.multivariateNormal("a", {
        mean: 0,
        covariance: [
          [1, 2],
          [2, 1],
        ],
      }),
    /a's covariance must be symmetric and positive definite/,
  ],
  [
    (m) =>
      m.multivariateNormal("a", {
        mean: 0,
        cholesky: [
          [1, 0.5],
          [0, 1],
        ],
      }),
    /a's cholesky must be lower triangular/,
  ],
  [
    (m) => m.multivariateNormal("a", { mean: [0, 0, 0], covariance: m.identity(2) }),
    /do not match: a row of a's covariance/,
  ],
  [
    (m) => m.dirichlet("y", { concentration: 1, observed: [0.5, 0.6] }),
    /y's observed must sum to 1/,
  ],
  [
    (m) => m.mixture("y", { weights: [1], components: [{ family: "normel" }], observed: 1 }),
    /components\[0\]\.family must be/,
  ],
  [
    (m) =>
      m.mixture("y", {
        weights: [1, 1],
        components: [{ family: "normal", ...standard }],
        observed: 1,
      }),
    /2 weights, but 1 components/,
  ],
  [
    (m) => m.flat("a", { upper: [m.flat("b"), Infinity] }),
    /a's upper mixes expressions and infinite/,
  ],
  [(m) => m.addLogDensity(NaN), /addLogDensity must be a finite number/],
  [() => {}, /no parameter/],
])("mistake %# is named", (build, message) => {
  const define = () => defineModel((m) => void build(m));
  expect(define).toThrow(InputError);
  expect(define).toThrow(message);
});

test("a model's function must return its outputs by name, and at once", () => {
  expect(() => defineModel((m) => m.flat("a"))).toThrow(
    /such as \{ mu, sigma \}.*returned a \(a scalar\)/,
  );
  expect(() => defineModel(async (m) => ({ a: m.flat("a") }))).toThrow(/cannot be async/);
  expect(() => defineModel((m) => ({ a: m.flat("a"), b: "text" }))).toThrow(/the output b must be/);
  let late;
  defineModel((m) => void (late = m).flat("a"));
  expect(() => late.addLogDensity(1)).toThrow(/too late/);
});

test("the paper's errors-in-variables model matches fitEiv", async () => {
  const groups = 4;
  const { data } = simulateEiv({
    groups,
    pairs: 12,
    slope: 1.2,
    slopeSd: 0.3,
    sigmaX: 0.3,
    sigmaY: 0.3,
    seed: 1,
  });
  const tuned = await fitEiv(data, { ...quiet, preset: "paper", draws: 2000 });
  const model = defineModel((m) => {
    const slope = m.normal("slope", { mean: 0, sd: 2 });
    const slopeSd = m.halfCauchy("slopeSd", { scale: 1 });
    const groupSlope = m
      .normal("z", { ...standard, size: groups })
      .mul(slopeSd)
      .add(slope);
    const [sigmaTrue, sigmaX, sigmaY] = ["sigmaTrue", "sigmaX", "sigmaY"].map((name) =>
      m.halfCauchy(name, { scale: 0.2, size: groups }),
    );
    tuned.groups.forEach((label, g) => {
      const [b, t] = [groupSlope.at(g), sigmaTrue.at(g).square()];
      const covariance = [
        [t.add(sigmaX.at(g).square()), b.mul(t)],
        [b.mul(t), b.square().mul(t).add(sigmaY.at(g).square())],
      ];
      const pairs = Array.from(data.x, (x, i) => [x, data.y[i]]).filter(
        (_, i) => data.group[i] === label,
      );
      m.multivariateNormal(`pairs of ${label}`, { mean: 0, covariance, observed: pairs });
    });
    return { slope, slopeSd, groupSlope, sigmaTrue, sigmaX, sigmaY };
  });
  const own = await sample(model, { ...quiet, warmup: 500 });
  for (const [name, draws] of Object.entries(own.draws)) {
    const pick = (all) => (Array.isArray(draws[0]) ? all[0] : all);
    for (const p of [0.2, 0.5, 0.8]) {
      const [cut] = quantiles(pick(tuned.draws[name]), [p]);
      const below = (all) => pick(all).map((chain) => chain.map((x) => Number(x < cut)));
      const share = summarize({ below: below(draws) })[0];
      // The cut has Monte Carlo error too.
      const error = Math.hypot(share.mcse, mcseMean(below(tuned.draws[name])));
      expect(Math.abs(share.mean - p)).toBeLessThan(4 * error);
    }
  }
});
