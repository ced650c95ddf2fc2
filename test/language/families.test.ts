import * as ergodic from "../../src";
import { expectClose, expectGradient, expectMean, inspect, slope, uniforms } from "./support";

const { defineModel, multivariateNormal, normal, priorPredictive } = ergodic;
const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));
const sum = (values) => values.reduce((a, b) => a + b, 0);

// Closed forms for the families that the library has no distribution of.
const OTHERS = {
  laplace: ({ location, scale }) => ({
    logpdf: (x) => -Math.abs(x - location) / scale - Math.log(2 * scale),
    cdf: (x) =>
      x < location
        ? Math.exp((x - location) / scale) / 2
        : 1 - Math.exp((location - x) / scale) / 2,
  }),
  // For shape 3 only.
  inverseGamma: ({ scale }) => ({
    logpdf: (x) => Math.log((scale ** 3 / 2) * x ** -4) - scale / x,
    cdf: (x) => Math.exp(-scale / x) * (1 + scale / x + (scale / x) ** 2 / 2),
  }),
  // For shape 2 only.
  negativeBinomial({ mean }) {
    const p = mean / (mean + 2);
    const mass = (k) => (k + 1) * p ** k * (1 - p) ** 2;
    return {
      logpdf: (k) => Math.log(mass(k)),
      cdf: (k) => sum(Array.from({ length: k + 1 }, (_, j) => mass(j))),
    };
  },
};

const CONTINUOUS = [
  ["normal", { mean: 0.3, sd: 1.7 }],
  ["halfNormal", { sd: 1.7 }],
  ["logNormal", { meanLog: 0.3, sdLog: 1.7 }],
  ["cauchy", { location: 0.3, scale: 1.7 }],
  ["halfCauchy", { location: 0.1, scale: 1.7 }],
  ["studentT", { df: 3.5, location: 0.3, scale: 1.7 }],
  ["exponential", { rate: 1.7 }],
  ["gamma", { shape: 2.5, rate: 1.7 }],
  ["beta", { alpha: 2.5, beta: 0.7 }],
].map((row) => [...row, [0.25, 0.45, 0.8]]);
const ALL = [
  ...CONTINUOUS,
  ["laplace", { location: 0.3, scale: 1.7 }, [-1, 0.5, 2]],
  ["inverseGamma", { shape: 3, scale: 1.7 }, [0.3, 0.5, 2]],
  ["uniform", { min: -1, max: 3 }, [-0.5, 0.5, 2]],
  ["bernoulli", { probability: 0.3 }, [0, 1, 0]],
  ["binomial", { trials: 5, probability: 0.3 }, [1, 0, 5]],
  ["poisson", { rate: 1.7 }, [1, 0, 6]],
  ["negativeBinomial", { mean: 1.7, shape: 2 }, [1, 0, 6]],
];
const lawOf = (family, given) => (OTHERS[family] ?? ergodic[family])(given);

describe.each(ALL)("%s", (family, given, values) => {
  const law = lawOf(family, given);

  test.each([undefined, 3])("has its density and gradient with arguments of size %s", (size) => {
    const point = [];
    const unknown = (m, value, key) => {
      if (key === "trials") return value;
      point.push(...new Array(size ?? 1).fill(value));
      return m.flat(key, { size });
    };
    const { target, outputs } = inspect((m) => {
      const options = mapValues(given, (value, key) => unknown(m, value, key));
      m[family]("y", { ...options, observed: values });
      return { logpdf: m.logpdf[family](values, options) };
    });
    expectClose(outputs(point).logpdf, values.map(law.logpdf));
    expectClose(target.logDensity(point), sum(values.map(law.logpdf)));
    expectGradient(target, point);
  });

  test("draws from its distribution", () => {
    const model = defineModel((m) => {
      m.normal("unused", { mean: 0, sd: 1 });
      m[family]("y", { ...given, observed: values[0] });
    });
    const [draws] = priorPredictive(model, { seed: 1, draws: 4000 }).predicted.y;
    expectMean(draws, law.cdf(values[0]), (x) => Number(x <= values[0]));
  });
});

test.each(ALL.slice(0, 12))(
  "a %s parameter has its density times the Jacobian",
  (family, given) => {
    const { target, outputs } = inspect((m) => ({ x: m[family]("x", given) }));
    const value = (point) => outputs(point).x[0];
    for (const u of [-1.5, 0.4]) {
      expectClose(
        target.logDensity([u]),
        lawOf(family, given).logpdf(value([u])) + Math.log(slope(value, [u], 0)),
        1e-9,
      );
      expectGradient(target, [u]);
    }
  },
);

describe.each(CONTINUOUS)("a truncated %s", (family, given, values) => {
  const law = lawOf(family, given);
  const isShape = (key) => ["df", "shape", "alpha", "beta"].includes(key);

  test.each([
    [0.2, 0.9],
    [0.2, Infinity],
    [-Infinity, 0.9],
  ])("is normalised from %s to %s", (from, to) => {
    const point = [];
    const { target, outputs } = inspect((m) => {
      const options = mapValues({ ...given, lower: from, upper: to }, (value, key) =>
        isShape(key) || !Number.isFinite(value) ? value : (point.push(value), m.flat(key)),
      );
      m[family]("y", { ...options, observed: values });
      return { logMass: m.logProbability[family](options) };
    });
    const logMass = Math.log(law.cdf(to) - law.cdf(from));
    expectClose(outputs(point).logMass, logMass);
    expectClose(target.logDensity(point), sum(values.map((x) => law.logpdf(x) - logMass)));
    expectGradient(target, point);
  });

  test("draws between narrow limits", () => {
    const [lower, middle, upper] = [0.9, 0.93, 0.999].map(law.quantile);
    const model = defineModel((m) => ({ x: m[family]("x", { ...given, lower, upper }) }));
    const { x } = priorPredictive(model, { seed: 1, draws: 600 }).draws;
    expect(x[0].every((value) => value >= lower && value <= upper)).toBe(true);
    expectMean(x, 0.03 / 0.099, (value) => Number(value < middle));
  });
});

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
