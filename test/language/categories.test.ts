import { betaBinomial, defineModel, InputError, normal, priorPredictive } from "../../src";
import { expectClose, expectGradient, expectMean, inspect, uniforms } from "./support";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const softmax = (row) => row.map((x) => Math.exp(x) / sum(row.map(Math.exp)));
const standard = normal({ mean: 0, sd: 1 });
const predict = (declare) =>
  priorPredictive(
    defineModel((m) => void [m.normal("unused", { mean: 0, sd: 1 }), declare(m)]),
    { seed: 1 },
  ).predicted.y;

const ROWS = [
  [0.2, -1, 0.5],
  [1, 0, -2],
  [0, 0.3, 0.3],
  [2, 1, 0],
];

describe.each([
  ["shared logits", [ROWS[0]], (u) => ({ logits: u.at(0) })],
  ["rows of logits", ROWS, (u) => ({ logits: u })],
  ["shared probabilities", [ROWS[0]], (u) => ({ probabilities: u.at(0).softmax() })],
  ["rows of probabilities", ROWS, (u) => ({ probabilities: u.softmax({ axis: 1 }) })],
])("with %s", (_, rows, options) => {
  const p = (i) => softmax(rows[i % rows.length]);
  const outcomes = [2, 0, 1, 2];
  const counts = [
    [1, 0, 2],
    [0, 0, 0],
    [1, 1, 1],
    [0, 4, 0],
  ];

  test.each([
    ["categorical", outcomes, outcomes.map((k, i) => Math.log(p(i)[k]))],
    [
      "multinomial",
      counts,
      [3, 1, 6, 1].map(
        (ways, i) => Math.log(ways) + sum(counts[i].map((n, k) => n * Math.log(p(i)[k]))),
      ),
    ],
  ])("a %s has its probabilities", (family, observed, expected) => {
    const { target, outputs } = inspect((m) => {
      const given = options(m.flat("u", { size: [rows.length, 3] }));
      m[family]("y", { ...given, observed });
      return { each: m.logpdf[family](observed, given) };
    });
    expectClose(
      [target.logDensity(rows.flat()), outputs(rows.flat()).each],
      [sum(expected), expected],
    );
    expectGradient(target, rows.flat());
  });

  test("both are drawn from", () => {
    const drawn = predict((m) =>
      m.categorical("y", { ...options(m.of(rows)), observed: outcomes }),
    );
    const tables = predict((m) => m.multinomial("y", { ...options(m.of(rows)), observed: counts }));
    for (const k of [0, 1, 2]) {
      expectMean(drawn[1], p(1)[k], (value) => Number(value === k));
      expectMean(tables[3][k], 4 * p(3)[k]);
    }
    expect(tables[0][0][0].every((n, s) => n + tables[0][1][0][s] + tables[0][2][0][s] === 3)).toBe(
      true,
    );
  });
});

test("a category may be impossible, and a value that is no category has no density", () => {
  const { target, outputs } = inspect((m) => {
    const logits = m.flat("u", { size: 3 }).add(m.of([1, 0, 1]).log());
    m.categorical("k", { logits, observed: [0, 2, 2, 2] });
    m.multinomial("n", { logits, observed: [1, 0, 1] });
    return {
      one: m.logpdf.categorical([1, 3, -1, 0.5], { logits }),
      many: m.logpdf.multinomial(
        [
          [0, 1, 0],
          [-1, 0, 2],
        ],
        { logits },
      ),
    };
  });
  expectClose(target.logDensity([800, 0, 800]), -5 * Math.LN2);
  expectGradient(target, [0.3, 0, -0.5]);
  expect(Object.values(outputs([0, 0, 0])).flat()).toEqual(new Array(6).fill(-Infinity));
});

const logLogistic = (x) => Math.min(x, 0) - Math.log1p(Math.exp(-Math.abs(x)));

describe.each([
  ["orderedLogistic", logLogistic],
  ["orderedProbit", standard.logcdf],
])("%s", (family, logcdf) => {
  const logMass = (k, eta, cuts) => {
    const [low, high] = [(cuts[k - 1] ?? -Infinity) - eta, (cuts[k] ?? Infinity) - eta];
    const [a, b] = low + high > 0 ? [-high, -low] : [low, high];
    return logcdf(b) + Math.log(-Math.expm1(logcdf(a) - logcdf(b)));
  };
  const observed = [0, 1, 2, 3, 3, 0, 1];

  test.each([1, 25, 60, 1000])("has its probabilities, with predictors as far as %s", (reach) => {
    for (const [rows, shift] of [
      [1, 0],
      [1, 70],
      [observed.length, 0],
    ]) {
      const etas = uniforms(reach, observed.length, -reach, reach);
      const cuts = Array.from({ length: rows }, (_, i) => [-1 - i, 0.2, 1.5].map((c) => c + shift));
      const point = [...etas, ...cuts.flat()];
      const { target, outputs, ops } = inspect((m) => {
        const predictor = m.flat("eta", { size: observed.length });
        const options = { predictor, cutpoints: m.flat("c", { size: rows > 1 ? [rows, 3] : 3 }) };
        m[family]("y", { ...options, observed });
        return { each: m.logpdf[family](observed, options) };
      });
      const expected = observed.map((k, i) => logMass(k, etas[i], cuts[i % rows]));
      expectClose([target.logDensity(point), outputs(point).each], [sum(expected), expected]);
      // Past that, differences of so large a log density have too few digits.
      if (Math.abs(sum(expected)) < 2e4) expectGradient(target, point);
      expect(ops.includes("orderedLogisticSum")).toBe(family === "orderedLogistic" && rows === 1);
    }
  });

  test("is certain at an infinite predictor, and impossible with cutpoints out of order", () => {
    const { target } = inspect((m) => {
      const predictor = m.flat("b").mul(m.of([0, 2, 1]).log());
      m[family]("y", { predictor, cutpoints: m.flat("c", { size: 2 }), observed: [0, 2, 1] });
    });
    expectClose(target.logDensity([1, 0, 1]), logMass(2, Math.LN2, [0, 1]) + logMass(1, 0, [0, 1]));
    expectGradient(target, [1, 0, 1]);
    expect(target.logDensity([1, 1, 0])).toBe(-Infinity);
  });

  test("sums thousands of outcomes without underflow", () => {
    const many = Array.from({ length: 3000 }, (_, i) => i % 3);
    const { target } = inspect(
      (m) => void m[family]("y", { predictor: m.flat("eta"), cutpoints: [0, 1], observed: many }),
    );
    expectClose(target.logDensity([2]), sum(many.map((k) => logMass(k, 2, [0, 1]))));
  });

  test("is drawn from", () => {
    const drawn = predict((m) =>
      m[family]("y", {
        predictor: [0, 0.7],
        cutpoints: [
          [0, 9],
          [-0.5, 1],
        ],
        observed: [0, 0],
      }),
    );
    for (const k of [0, 1, 2])
      expectMean(drawn[1], Math.exp(logMass(k, 0.7, [-0.5, 1])), (value) => Number(value === k));
  });
});

test("a beta-binomial has the probabilities of Polya's urn", () => {
  // Two balls of one colour and three of another; each that is drawn goes back with one more like it.
  const urn = betaBinomial({ trials: 3, alpha: 2, beta: 3 });
  expectClose(
    [0, 1, 2, 3].map(urn.pdf),
    [60, 72, 54, 24].map((ways) => ways / 210),
  );
  expectClose([urn.sf(1), urn.mean, urn.variance], [78 / 210, 1.2, 504 / 210 - 1.44]);
  expectClose(betaBinomial({ trials: 99_999, alpha: 1, beta: 1 }).cdf(4), 5e-5, 1e-13);
  expectClose(
    betaBinomial({ trials: 2000, alpha: 1e30, beta: 1e30 }).logsf(1999),
    -2000 * Math.LN2,
  );
});

test.each([
  [
    (m) => m.categorical("k", { logits: [0, 0, 0], observed: [1, 3] }),
    /k's observed\[1\] is 3.*count from 0/,
  ],
  [
    (m) => m.categorical("k", { probabilities: [0.5, 0.4], observed: 1 }),
    /k's probabilities must sum to 1/,
  ],
  [
    (m) => m.categorical("k", { logits: ROWS, observed: [0, 1, 2] }),
    /k's logits is .*4 x 3.* but k's observed is a vector of 3/,
  ],
  [(m) => m.categorical("k", { logits: [0, 0] }), /k is discrete, so it must be observed/],
  [(m) => m.categorical("k", { logits: 0, observed: 0 }), /k's logits needs a vector or a matrix/],
  [
    (m) => m.multinomial("n", { logits: [0, 0], trials: 4, observed: [1, 2] }),
    /n's observed sums to 3, but its trials are 4/,
  ],
  [
    (m) => m.multinomial("n", { logits: [0, 0], observed: [1, 2, 3] }),
    /shapes do not match: n's logits/,
  ],
  [
    (m) => m.multinomial("n", { logits: [0, 0], observed: [1, 0.5] }),
    /n's observed\[1\] must be a whole number/,
  ],
  [
    (m) => m.orderedProbit("r", { predictor: 0, cutpoints: [1, 0], observed: 0 }),
    /r's cutpoints\[1\] must be greater/,
  ],
  [
    (m) => m.orderedLogistic("r", { predictor: 0, cutpoints: [0, 1], observed: [1, 3] }),
    /r's observed\[1\] is 3/,
  ],
  [
    (m) => m.orderedLogistic("r", { predictor: [0, 0, 0], cutpoints: [0], observed: [1, 0] }),
    /shapes do not match: r's predictor/,
  ],
])("mistake %# is named", (build, message) => {
  const define = () => defineModel((m) => void build(m));
  expect(define).toThrow(InputError);
  expect(define).toThrow(message);
});
