import * as ergodic from "../../src";
import { expectClose, expectGradient, inspect, uniforms } from "./support";

const { multivariateNormal, normal } = ergodic;
const sum = (values) => values.reduce((a, b) => a + b, 0);

test("logits and log rates stay exact where a probability or a rate would round", () => {
  const logpdf = (family, options, k, at) =>
    inspect((m) => void m[family]("y", { ...options(m.flat("u")), observed: k })).target.logDensity(
      [at],
    );
  expectClose(
    logpdf("bernoulli", (logit) => ({ logit }), [0, 1], 800),
    -800,
  );
  expectClose(
    logpdf("bernoulli", (u) => ({ probability: u.logistic() }), [0, 1], -800),
    -800,
  );
  expectClose(
    logpdf("binomial", (logit) => ({ logit, trials: 3 }), 1, 0.5),
    Math.log((3 * Math.exp(0.5)) / (1 + Math.exp(0.5)) ** 3),
  );
  expectClose(
    logpdf("poisson", (logRate) => ({ logRate }), [0, 1], -800),
    -800,
  );
  expectClose(
    logpdf("negativeBinomial", (logMean) => ({ logMean, shape: 2 }), 1, -800),
    -800,
  );
});

test.each([
  ["normal", (u) => ({ mean: 0, sd: u }), [1, 2]],
  ["bernoulli", (u) => ({ probability: u }), [0, 0]],
  ["poisson", (u) => ({ rate: u }), [0, 0]],
  ["gamma", (u) => ({ shape: u, rate: 1 }), [1, 2]],
  ["studentT", (u) => ({ df: u }), [1, 2]],
  ["uniform", (u) => ({ min: -1, max: u }), [-0.9, 0]],
  ["halfCauchy", (u) => ({ location: u.neg(), scale: 1 }), [0.1, 1]],
  ["normal", (u) => ({ mean: 0, sd: 1, upper: u }), [-1, 0]],
])("%s has no density where a parameter breaks its rules", (family, options, observed) => {
  const { target } = inspect((m) => void m[family]("y", { ...options(m.flat("u")), observed }));
  expect(target.logDensity([-0.5]) > -Infinity).toBe(false);
});

test("a huge shape gives the limiting distribution, and not rounding error", () => {
  const { outputs } = inspect((m) => {
    const shape = m.flat("shape");
    return {
      t: m.logpdf.studentT([1, 2], { df: shape }),
      counts: m.logpdf.negativeBinomial([0, 3], { mean: 2, shape }),
    };
  });
  expectClose(outputs([1e15]).t, [1, 2].map(normal({ mean: 0, sd: 1 }).logpdf));
  expectClose(outputs([1e15]).counts, [0, 3].map(ergodic.poisson({ rate: 2 }).logpdf));
});

test("an expression outside a support has no density", () => {
  const { target } = inspect((m) =>
    m.addLogDensity(m.logpdf.exponential(m.flat("x"), { rate: 2 })),
  );
  expect([target.logDensity([-1]), target.logDensity([0])]).toEqual([-Infinity, Math.LN2]);
});

test("a multivariate normal has its density, for one vector and for rows", () => {
  const rows = [
    [0.3, -1, 2],
    [1, 0.5, 0],
  ];
  const covariance = (a, b) => [
    [a, b, 0.1],
    [b, 2, 0.3],
    [0.1, 0.3, 1],
  ];
  const law = multivariateNormal({ mean: [0.2, 0, 1], covariance: covariance(1.5, -0.4) });
  const point = [0.2, 1.5, -0.4, ...rows[0]];
  const { target, outputs } = inspect((m) => {
    const mean = [m.flat("mu"), 0, 1];
    const matrix = m.of(covariance(m.flat("a"), m.flat("b")));
    m.multivariateNormal("x", { mean, cholesky: matrix.cholesky() });
    m.multivariateNormal("y", { mean, covariance: matrix, observed: rows });
    return { each: m.logpdf.multivariateNormal(rows, { mean, covariance: matrix }) };
  });
  expectClose(
    outputs(point).each,
    rows.map((row) => law.logpdf(row)),
  );
  expectClose(target.logDensity(point), 2 * law.logpdf(rows[0]) + law.logpdf(rows[1]));
  expectGradient(target, point);
});

test.each(["covariance", "cholesky"])("a %s of the wrong form gives no density", (key) => {
  const { target } = inspect(
    (m) =>
      void m.multivariateNormal("y", {
        mean: 0,
        [key]: [
          [1, m.flat("a")],
          [0, 1],
        ],
        observed: [1, 2],
      }),
  );
  expect(target.logDensity([0.5])).toBeNaN();
});

test("a mixture has its density, also where a component has none", () => {
  const y = [-1, 0.5, 2];
  const point = [0.4, 0.2, 1.5, 2];
  const { target } = inspect((m) => {
    const [w, mean, sd, shape] = m.flat("p", { size: 4 });
    const components = [
      { family: "gamma", shape, rate: sd },
      { family: "normal", mean, sd },
      { family: "uniform", min: 0, max: 1 },
    ];
    m.mixture("y", { weights: [w, 1, [1, 2, 3]], components, observed: y });
  });
  const [first, second] = [ergodic.gamma({ shape: 2, rate: 1.5 }), normal({ mean: 0.2, sd: 1.5 })];
  const density = (x, i) => (0.4 * first.pdf(x) + second.pdf(x) + (i === 1 ? 2 : 0)) / (2.4 + i);
  expectClose(target.logDensity(point), sum(y.map((x, i) => Math.log(density(x, i)))));
  expectGradient(target, point);
});

test("a zero-inflated Poisson is a mixture", () => {
  const { target } = inspect((m) => {
    const components = [
      { family: "poisson", rate: 0 },
      { family: "poisson", logRate: m.flat("u") },
    ];
    m.mixture("y", { weights: [0.3, 0.7], components, observed: [0, 2] });
  });
  expectClose(target.logDensity([0]), Math.log((0.3 + 0.7 / Math.E) * (0.35 / Math.E)));
  expectGradient(target, uniforms(1, 1));
});

test("observed shares have the Dirichlet density", () => {
  const { target } = inspect(
    (m) =>
      void m.dirichlet("y", {
        concentration: m.flat("a", { size: 3 }),
        observed: [
          [0.2, 0.3, 0.5],
          [0.6, 0.3, 0.1],
        ],
      }),
  );
  expectClose(target.logDensity([1, 2, 3]), Math.log(60 * 0.3 * 0.25 * 60 * 0.3 * 0.01));
  expectGradient(target, [1, 2, 3]);
});

test("censored lifetimes have the Weibull likelihood, with the shape unknown", () => {
  // The first is seen at once, and so says nothing; the last failed between two visits.
  const [lower, upper] = [
    [0, 2, 30, 1],
    [Infinity, Infinity, Infinity, 3],
  ];
  const { target } = inspect((m) => {
    m.addLogDensity(
      m.logProbability.weibull({ shape: m.flat("k"), scale: m.flat("s"), lower, upper }),
    );
  });
  const hazard = (t) => (t / 2.5) ** 1.5;
  const between = Math.log(Math.exp(-hazard(1)) - Math.exp(-hazard(3)));
  expectClose(target.logDensity([1.5, 2.5]), between - hazard(2) - hazard(30));
  expectGradient(target, [1.5, 2.5]);
});

test("a probability between limits is exact far into a tail, and under a very wide density", () => {
  for (const [given, lower, upper] of [
    [{ mean: 0, sd: 1 }, 100, Infinity],
    [{ mean: 0, sd: 1 }, -41, -40],
    [{ mean: 5, sd: 1e9 }, 0, 1],
  ]) {
    const { target } = inspect((m) =>
      m.addLogDensity(m.logProbability.normal({ ...given, mean: m.flat("mu"), lower, upper })),
    );
    const kept = ergodic.truncated(normal(given), { min: lower, max: upper });
    expectClose(target.logDensity([given.mean]), normal(given).logpdf(lower) - kept.logpdf(lower));
    expectGradient(target, [given.mean]);
  }
});

test("a limit that is a parameter may pass the end of the support, but may not be NaN", () => {
  const { target } = inspect((m) => {
    const [shape, lower] = [m.flat("shape"), m.flat("u").log()];
    m.addLogDensity(m.logProbability.weibull({ shape, scale: 1, lower, upper: 2 }));
  });
  expectClose(target.logDensity([3, 0.5]), Math.log1p(-Math.exp(-8)));
  expectGradient(target, [3, 0.5]);
  expect(target.logDensity([3, -1])).toBeNaN();
});

test("m.variable takes normal vectors, and a distribution that is truncated twice", () => {
  const pair = ergodic.bivariateNormal({
    mean: [1, -1],
    covariance: [
      [1, 0.6],
      [0.6, 4],
    ],
  });
  const { truncated } = ergodic;
  const twice = truncated(truncated(normal({ mean: 0, sd: 1 }), { min: 0, max: 3 }), {
    min: -1,
    max: 2,
  });
  const { target } = inspect((m) => {
    m.variable("v", pair, { size: [2, 2] });
    m.variable("y", twice, { observed: 0.5 });
  });
  expectClose(
    target.logDensity([0, 1, 2, 3]),
    pair.logpdf([0, 1]) + pair.logpdf([2, 3]) + twice.logpdf(0.5),
  );
});
