// Each model here is jointly normal, so each prediction has a closed form.
import {
  approximate,
  createRng,
  defineModel,
  loadFit,
  logLikelihood,
  mapDraws,
  mergeFits,
  posteriorPredictive,
  priorPredictive,
  sample,
  saveFit,
} from "../../src";
import { expectClose, expectMean, quiet } from "../language/support";

const standard = { mean: 0, sd: 1 };
const list = (length, f) => Array.from({ length }, (_, i) => f(i));
const fitOf = (model) => approximate(model, { seed: 1, draws: 2000, starts: 1, onWarning() {} });

/** The mean and covariance of a normal vector of mean 0, given the values that are not NaN. */
function condition(covariance, values) {
  let [mean, rest] = [values.map(() => 0), covariance];
  values.forEach((value, k) => {
    if (Number.isNaN(value)) return;
    const gains = rest.map((row) => row[k] / rest[k][k]);
    mean = mean.map((own, i) => own + gains[i] * (value - mean[k]));
    rest = rest.map((row, i) => row.map((entry, j) => entry - gains[i] * rest[k][j]));
  });
  return { mean, covariance: rest };
}

/** Holds the draws of the missing values to their means and covariances. */
function expectConditional(predicted, covarianceOf, values) {
  const all = values.map((_, i) => values.map((__, j) => covarianceOf(i, j)));
  const { mean, covariance } = condition(all, values);
  const gaps = [...values.keys()].filter((i) => Number.isNaN(values[i]));
  for (const i of gaps) {
    expectMean(predicted[i], mean[i]);
    for (const j of gaps.filter((other) => other <= i)) {
      const product = mapDraws(
        [predicted[i], predicted[j]],
        ([a, b]) => (a - mean[i]) * (b - mean[j]),
      );
      expectMean(product, covariance[i][j]);
    }
  }
}

describe("a Gaussian process", () => {
  const kernel = (s, t) => 2 * Math.exp(-((s - t) ** 2) / 4);
  const matrix = (times, noise) =>
    times.map((s, i) => times.map((t, j) => kernel(s, t) + (i === j ? noise : 0)));
  const FORMS = {
    marginal: (m, mean, times, observed) =>
      m.multivariateNormal("y", { mean, covariance: matrix(times, 0.26), observed }),
    "non-centred": (m, mean, times, observed) => {
      const factor = m.of(matrix(times, 0.01)).cholesky();
      const f = factor.matmul(m.normal("z", { ...standard, size: times.length }));
      m.normal("y", { mean: f.add(mean), sd: 0.5, observed });
    },
    centred: (m, mean, times, observed) => {
      const f = m.multivariateNormal("f", { mean, covariance: matrix(times, 0.01) });
      m.normal("y", { mean: f, sd: 0.5, observed });
    },
  };
  const [times, y] = [
    [0, 1, 2, 3.5],
    [1, 2.5, NaN, -1],
  ];
  const covarianceAt = (at) => (i, j) => 1 + matrix(at, 0.26)[i][j];
  const modelOf = (form, at, observed) =>
    defineModel((m) => void FORMS[form](m, m.normal("mean", standard), at, observed));

  test.each(Object.keys(FORMS))("in its %s form is predicted given the data", async (form) => {
    const fit = await fitOf(modelOf(form, times, y));
    const [at, values] = [
      [...times, 1.5, 4],
      [...y, NaN, NaN],
    ];
    expectConditional(
      posteriorPredictive(modelOf(form, at, values), fit).predicted.y,
      covarianceAt(at),
      values,
    );
  });

  test("may have new points among the old, unless its values are parameters", async () => {
    const [at, values] = [
      [0, 0.5, 1, 2, 3.5],
      [1, NaN, 2.5, NaN, -1],
    ];
    const predict = async (form, options) =>
      posteriorPredictive(modelOf(form, at, values), await fitOf(modelOf(form, times, y)), options);
    expectConditional((await predict("marginal")).predicted.y, covarianceAt(at), values);
    for (const form of ["non-centred", "centred"])
      for (const options of [{}, { rows: "same" }])
        await expect(predict(form, options)).rejects.toThrow("the fitted rows first");
  });

  test("is refused at new points alone, unless it is declared new", async () => {
    const fit = await fitOf(modelOf("marginal", times, y));
    for (const observed of [
      [NaN, NaN],
      [0, 0],
    ]) {
      const alone = modelOf("marginal", [1.5, 4], observed);
      for (const use of [posteriorPredictive, logLikelihood])
        for (const options of [{}, { rows: "same" }])
          expect(() => use(alone, fit, options)).toThrow("predicted from its prior");
    }
    const other = posteriorPredictive(modelOf("marginal", [0], [NaN]), fit, { rows: "new" });
    expectMean(
      mapDraws([other.predicted.y[0], other.draws.mean], ([a, b]) => (a - b) ** 2),
      2.26,
    );
  });

  test.each(["non-centred", "centred"])(
    "in its %s form is refused at as many other points",
    async (form) => {
      const fit = await fitOf(modelOf(form, times, y));
      const other = modelOf(form, [5, 7, 8, 8.5], [NaN, NaN, NaN, NaN]);
      expect(() => posteriorPredictive(other, fit)).toThrow("each row has its own value");
    },
  );

  test("is refused so too by a fit that has no record of its data", async () => {
    const { origin, ...fit } = await fitOf(modelOf("marginal", times, y));
    const bare = { ...fit, origin: { fingerprints: origin.fingerprints } };
    expect(() => posteriorPredictive(modelOf("marginal", [1.5, 4], [0, 0]), bare)).toThrow(
      "from its prior",
    );
  });

  test("is not conditional on anything in its prior, nor on other rows", async () => {
    expectMean(priorPredictive(modelOf("marginal", times, y), { seed: 1 }).predicted.y[2], 0);
    const fit = await fitOf(
      modelOf(
        "marginal",
        [0, 1],
        [
          [1, 2],
          [0, 1],
        ],
      ),
    );
    const { predicted, draws } = posteriorPredictive(modelOf("marginal", [0, 1], [NaN, NaN]), fit);
    expectMean(
      mapDraws([predicted.y[1], draws.mean], ([a, b]) => (a - b) ** 2),
      2.26,
    );
  });
});

describe("a latent series", () => {
  const y = [0.5, 2, NaN, 3.5, 4];
  const longer = [...y, NaN, NaN];
  const walk = (i, j) => Math.min(i, j) + 1 + (i === j ? 0.25 : 0);
  const steps = (m, size) => m.normal("step", { ...standard, size });
  const LEVELS = {
    cumsum: (m, n) => steps(m, n).cumsum(),
    scan: (m, n) => m.scan({ initial: 0, over: steps(m, n) }, (level, step) => level.add(step)),
    "a first step of its own": (m, n) =>
      m.concat(m.normal("first", standard), steps(m, n - 1)).cumsum(),
    take: (m, n) =>
      steps(m, n)
        .cumsum()
        .take(list(n, (i) => i)),
    "rows of a matrix": (m, n) => steps(m, [n, 2]).sum({ axis: 1 }).mul(Math.SQRT1_2).cumsum(),
    "columns of a matrix": (m, n) => steps(m, [2, n]).sum({ axis: 0 }).mul(Math.SQRT1_2).cumsum(),
  };
  const modelOf = (observed, level = LEVELS.cumsum) =>
    defineModel((m) => void m.normal("y", { mean: level(m, observed.length), sd: 0.5, observed }));

  test.each(Object.entries(LEVELS))("by %s is forecast from its fitted steps", async (_, level) => {
    const fit = await fitOf(modelOf(y, level));
    expectConditional(posteriorPredictive(modelOf(longer, level), fit).predicted.y, walk, longer);
  });

  test("is forecast from a sampled fit that was stored, and scores later data", async () => {
    const fit = loadFit(saveFit(await sample(modelOf(y), { ...quiet, warmup: 200, draws: 500 })));
    expectConditional(posteriorPredictive(modelOf(longer), fit).predicted.y, walk, longer);
    const { mean, covariance } = condition(
      list(6, (i) => list(6, (j) => walk(i, j))),
      [...y, NaN],
    );
    const exact =
      Math.exp(-((5 - mean[5]) ** 2) / (2 * covariance[5][5])) /
      Math.sqrt(2 * Math.PI * covariance[5][5]);
    expectMean(
      [Float64Array.from(logLikelihood(modelOf([...y, 5]), fit), (row) => row[4])],
      exact,
      Math.exp,
    );
  });

  test("needs the caller's word if the fit has no record of its data", async () => {
    const { origin, ...fit } = await fitOf(modelOf(y));
    const bare = { ...fit, origin: { fingerprints: origin.fingerprints } };
    expect(() => posteriorPredictive(modelOf(longer), bare)).toThrow('rows: "same"');
    expectConditional(
      posteriorPredictive(modelOf(longer), bare, { rows: "same" }).predicted.y,
      walk,
      longer,
    );
  });

  test.each([
    ["has other data", [9, ...longer.slice(1)], LEVELS.cumsum, "the fitted rows first"],
    ["grows at its start", [NaN, ...y], LEVELS.cumsum, "the fitted rows first"],
    [
      "is centred on its mean",
      longer,
      (m, n) => ((s) => s.sub(s.mean()))(LEVELS.cumsum(m, n)),
      "the fitted rows first",
    ],
    [
      "has a flat prior",
      longer,
      (m, size) => ((s) => (m.addLogDensity(s.square().neg()), s))(m.flat("s", { size })),
      "flat prior",
    ],
    [
      "is ordered",
      longer,
      (m, size) => m.normal("s", { ...standard, size, ordered: true }),
      "constrain each other",
    ],
    [
      "has its steps observed",
      longer,
      (m, n) => {
        const s = steps(m, n);
        m.normal("rise", { ...standard, observed: s.slice(1).sub(s.slice(0, -1)) });
        return s;
      },
      "rise changes its prior",
    ],
  ])("is refused if it %s", async (_, observed, level, message) => {
    const fit = await fitOf(modelOf(y, level));
    for (const options of [{}, { rows: "same" }])
      expect(() => posteriorPredictive(modelOf(observed, level), fit, options)).toThrow(message);
  });

  test("with a first step of its own is not reused for other data of its length", async () => {
    const level = LEVELS["a first step of its own"];
    const fit = await fitOf(modelOf(y, level));
    expect(() => posteriorPredictive(modelOf([1, 1, 1, 1, 1], level), fit)).toThrow(
      "its own value of step",
    );
  });
});

test("a fitted row keeps the imputed value of its predictor, and a new row draws one", async () => {
  const modelOf = (x, observed) =>
    defineModel((m) => {
      const mean = m.normal("x", { ...standard, observed: x }).add(m.normal("a", standard));
      m.normal("y", { mean, sd: 1, observed });
    });
  const fit = await fitOf(modelOf([NaN], [3]));
  const { predicted } = posteriorPredictive(modelOf([NaN, NaN], [3, NaN]), fit);
  expectMean(predicted.x[0], 1);
  expectMean(predicted.x[1], 0);
  expectMean(predicted.y[1], 1);
});

describe("new outcomes", () => {
  const y = [0.5, 2, 3.5];
  const steps = (m, size) => m.normal("z", { ...standard, size });
  const walk = (observed, family = "normal") =>
    defineModel((m) => {
      const level = steps(m, observed.length).cumsum();
      const given = family === "normal" ? { mean: level, sd: 0.5 } : { logRate: level };
      m[family]("y", { ...given, observed });
    });
  const groups = (index, observed) =>
    defineModel((m) => {
      const mean = steps(m, Math.max(...index) + 1).take(index);
      m.normal("y", { mean, sd: 0.5, observed });
    });
  const chain = (values) =>
    defineModel((m) => {
      let last = m.normal("start", standard);
      values.forEach((observed, t) => (last = m.normal(`y${t}`, { mean: last, sd: 1, observed })));
    });
  const calibration = (x, observed) =>
    defineModel((m) => {
      const mean = m.normal("x", { ...standard, observed: x }).add(m.normal("a", standard));
      m.normal("y", { mean, sd: 1, observed });
    });
  const tied = (tie, observed, size = observed.length) =>
    defineModel((m) => {
      const z = steps(m, size);
      tie(m, z.slice(1).sub(z.slice(0, -1)), size - 1);
      m.normal("y", { mean: z.slice(0, observed.length), sd: 0.5, observed });
    });
  const zeros = (m, mean, n) => m.normal("d", { mean, sd: 0.1, observed: list(n, () => 0) });
  const own = (m, rise) => m.addLogLikelihood("d", rise.square().neg());
  const generating = (observed) =>
    defineModel((m) => {
      const level = steps(m, observed.length).cumsum();
      m.normal("y", { mean: level, sd: 0.5, observed });
      return { next: m.generate.normal("next", { mean: level.at(observed.length - 1), sd: 1 }) };
    });

  test.each([
    ["a walk", "z[3]", walk(y), walk([...y, 5, NaN])],
    ["a walk of counts", "z[2]", walk([1, 2], "poisson"), walk([1, 2, NaN, 4], "poisson")],
    ["a generated forecast", "z[3]", generating(y), generating([...y, 5])],
    ["a new group", "z[2]", groups([0, 1, 1], y), groups([0, 1, 1, 2, 2], [...y, 5, NaN])],
    ["a predictor", "x.missing[0]", calibration(y, y), calibration([NaN], [3])],
    ["a gap", "y3.missing[0]", chain(y), chain([...y, NaN, NaN, 6])],
    ["a walk tied by zeros", "z[3]", tied(zeros, y), tied(zeros, [...y, NaN])],
    ["a walk tied by its own term", "z[3]", tied(own, y), tied(own, [...y, NaN])],
    ["a tied walk that is only an output", "z[3]", tied(zeros, y), tied(zeros, y, 4)],
  ])("that inform %s are refused", async (_, element, fitted, longer) => {
    const fit = await fitOf(fitted);
    expect(() => posteriorPredictive(longer, fit)).toThrow(`${element}, which the fit lacks`);
  });

  test("may stand beside missing values that they do not inform", async () => {
    const fit = await fitOf(groups([0, 1, 1], y));
    const { predicted } = posteriorPredictive(groups([0, 1, 1, 2, 3], [...y, 5, NaN]), fit);
    expectMean(predicted.y[4], 0);
    expectMean(predicted.y[4], 1.25, (value) => value ** 2);
    const series = posteriorPredictive(chain([...y, 6, NaN]), await fitOf(chain(y)));
    expectMean(series.predicted.y4[0], 6);
  });
});

test("a longer regression must keep the centre of the fit", async () => {
  const line = (x, observed, centre = x.reduce((a, b) => a + b) / x.length) =>
    defineModel((m) => {
      const mean = m.flat("b").mul(x.map((value) => value - centre));
      m.normal("y", { mean, sd: 1, observed });
    });
  const fit = await fitOf(line([0, 1, 2], [-2, 0, 2]));
  const longer = (last, centre) => line([0, 1, 2, 9], [-2, 0, 2, last], centre);
  expect(() => posteriorPredictive(longer(NaN), fit)).toThrow("by the fitted rows alone");
  expect(() => logLikelihood(longer(16), fit)).toThrow("by the fitted rows alone");
  expectMean(posteriorPredictive(longer(NaN, 1), fit).predicted.y[3], 16);
});

describe.each([
  ["centred", (m, covariance) => m.multivariateNormal("f", { mean: 0, covariance })],
  [
    "non-centred",
    (m, covariance) =>
      m
        .of(covariance)
        .cholesky()
        .matmul(m.normal("z", { ...standard, size: covariance.length })),
  ],
])("a %s process that is reached through take", (_, processOf) => {
  const kernel = (s, t) => Math.exp(-Math.abs(s - t));
  const modelOf = (sites, index, observed) =>
    defineModel((m) => {
      const f = processOf(
        m,
        sites.map((s) => sites.map((t) => kernel(s, t))),
      );
      m.normal("y", { mean: f.take(index), sd: 1, observed });
    });
  let fit;
  beforeAll(async () => (fit = await fitOf(modelOf([0, 1, 2], [1], [3]))));

  test("is predicted at its own sites, and at further ones", () => {
    const at = (...data) => posteriorPredictive(modelOf(...data), fit).predicted.y.at(-1);
    expectMean(at([0, 1, 2], [0, 2], [NaN, NaN]), 1.5 * kernel(1, 2));
    expectMean(at([0, 1, 2, 1.2], [1, 3], [3, NaN]), 1.5 * kernel(1, 1.2));
  });

  test("is refused at other sites, as new rows, and with fewer sites", () => {
    const at = (sites, options) => () =>
      posteriorPredictive(modelOf(sites, [0, 1], [NaN, NaN]), fit, options);
    expect(at([3, 3.5, 4])).toThrow("have another prior");
    expect(at([0, 1, 2], { rows: "new" })).toThrow("would draw nothing afresh");
    expect(at([0, 1])).toThrow(/vector of 2.*vector of 3\. Keep all its fitted elements/);
  });
});

describe("noise", () => {
  const modelOf = (x, observed) =>
    defineModel(
      (m) => void m.normal("y", { mean: m.normal("b", standard).mul(x), sd: 5, observed }),
    );
  const model = modelOf([10, 20], [4, 9]);
  const options = { ...quiet, chains: 2, warmup: 100 };
  const noiseOf = (x, fit, more) => {
    const { predicted, draws } = posteriorPredictive(modelOf([x], [NaN]), fit, more);
    return mapDraws({ y: predicted.y[0], b: draws.b }, ({ y, b }) => (y - b * x) / 5);
  };
  const expectIndependent = (a, b) =>
    expectMean(
      mapDraws([a, b], ([u, v]) => u * v),
      0,
    );
  let fit;
  beforeAll(async () => (fit = await sample(model, options)));

  test("repeats for the same call, and is independent for other data or another seed", () => {
    expect(noiseOf(1, fit)).toEqual(noiseOf(1, fit));
    expectMean(noiseOf(1, fit), 1, (z) => z * z);
    expectIndependent(noiseOf(1, fit), noiseOf(2, fit));
    expectIndependent(noiseOf(1, fit, { seed: 7 }), noiseOf(2, fit, { seed: 7 }));
    expectIndependent(noiseOf(1, fit), noiseOf(1, fit, { seed: 7 }));
  });

  test("belongs to a chain, whether it is run apart or with the others", async () => {
    const parts = await Promise.all(
      [0, 1].map((chain) => sample(model, { ...options, chainNumbers: [chain] })),
    );
    const apart = parts.map((part) => noiseOf(1, part));
    expectIndependent(...apart);
    expect(apart.flat()).toEqual(noiseOf(1, await mergeFits(parts, model, quiet)));
    expectIndependent(noiseOf(1, fit), noiseOf(1, await sample(modelOf([10], [7]), options)));
  });

  test("of the prior is independent for other predictors, while a seed's parameters stay", () => {
    const [a, b] = [1, 2].map((x) => priorPredictive(modelOf([x], [0]), { seed: 1 }));
    expect(a.draws.b).toEqual(b.draws.b);
    expectMean(
      mapDraws([a.predicted.y[0], b.predicted.y[0]], ([u, v]) => u * v),
      2,
    );
  });

  test("draws thins every chain evenly", () => {
    const [first, second] = fit.draws.b;
    const thinned = (draws) =>
      posteriorPredictive(model, fit, { draws }).draws.b.map((chain) => [...chain]);
    expect(thinned(4)).toEqual([
      [first[250], first[750]],
      [second[250], second[750]],
    ]);
    expect(thinned(3)).toEqual([[first[333], second[0], second[666]]]);
    expect(logLikelihood(model, fit, { draws: 4 })[3]).toEqual(logLikelihood(model, fit)[1750]);
    expect(() => thinned(2001)).toThrow("draws is 2001, but the fit has only 2000");
    expect(() => thinned(0)).toThrow("draws must be at least 1");
  });
});

test("one new unit draws its own effect", async () => {
  const modelOf = (observed) =>
    defineModel((m) => {
      const own = m.normal("own", { mean: m.normal("mu", standard), sd: 1, size: observed.length });
      m.normal("y", { mean: own, sd: 1, observed });
    });
  const fit = await fitOf(modelOf([3, 5]));
  const [y] = posteriorPredictive(modelOf([NaN]), fit, { rows: "new" }).predicted.y;
  expectMean(y, 2);
  expectMean(y, 2.5, (value) => (value - 2) ** 2);
});

describe("the prior of a series that feeds on its own values", () => {
  const rng = createRng(1);
  const data = list(12, () => 50 + rng.normal());
  const draw = (build, y = data) =>
    priorPredictive(
      defineModel((m) => (m.normal("unused", standard), build(m, y))),
      { seed: 1, draws: 2000 },
    );
  const expectCovariance = (y, i, j, expected) =>
    expectMean(
      mapDraws([y[i], y[j]], ([a, b]) => a * b),
      expected,
    );

  const kalman = (m, y, variance) => {
    const path = m.scan(
      {
        initial: { level: 0, variance, forecast: 0, spread: 0 },
        over: { y, drift: y.map(() => 1) },
      },
      (state, row) => {
        const ahead = state.variance.add(row.drift);
        const gain = ahead.div(ahead.add(2));
        const level = state.level.add(gain.mul(row.y.sub(state.level)));
        return { level, variance: gain.mul(2), forecast: state.level, spread: ahead.add(2) };
      },
    );
    m.normal("y", { mean: path.forecast, sd: path.spread.sqrt(), observed: y });
    return { level: path.level };
  };
  const unit = (m) => m.uniform("one", { min: 1, max: 1 + 1e-12 });

  test.each([false, true])(
    "is that of the walk behind a Kalman filter, with no parameter: %s",
    (isKnown) => {
      const build = (m, y) => kalman(m, y, isKnown ? 0 : unit(m).sub(1));
      const { predicted, draws } = draw(build);
      expectMean(predicted.y[11], 0);
      expectCovariance(predicted.y, 11, 11, 14);
      expectCovariance(predicted.y, 4, 11, 5);
      expectMean(draws.level[11], 0);
      expect(
        draw(
          build,
          data.map(() => 0),
        ).predicted,
      ).toEqual(predicted);
    },
  );

  test("is that of a moving average, written with its errors", () => {
    const { y } = draw((m, series) => {
      const errors = m.of(series).recurrence(unit(m).mul(-0.5));
      m.normal("y", { mean: m.sub(series, errors), sd: 1, observed: series });
    }).predicted;
    expectCovariance(y, 9, 9, 1.25);
    expectCovariance(y, 8, 9, 0.5);
    expectCovariance(y, 7, 9, 0);
  });

  test.each([
    [
      "a column of lags",
      (m, y) =>
        m.matmul(
          y.map((_, t) => [y[t - 1] ?? 0, 1]),
          [unit(m).mul(0.5), 0],
        ),
    ],
    [
      "a shifted scan",
      (m, y) =>
        ((half) =>
          m.concat(0, m.scan({ initial: 0, over: y }, (_, value) => value.mul(half)).slice(0, -1)))(
          unit(m).mul(0.5),
        ),
    ],
  ])("is that of an autoregression, through %s", (_, meanOf) => {
    const { y } = draw(
      (m, series) => void m.normal("y", { mean: meanOf(m, series), sd: 1, observed: series }),
    ).predicted;
    expectCovariance(y, 11, 11, 4 / 3);
    expectCovariance(y, 10, 11, 2 / 3);
  });

  test("is that of GARCH, though the squares were worked out beforehand", () => {
    const { y } = draw((m, series) => {
      const shocks = unit(m)
        .mul(0.2)
        .mul(series.slice(0, -1).map((value) => value ** 2));
      const variance = m.concat(2, shocks.add(1)).recurrence(0.3);
      m.normal("y", { mean: 0, sd: variance.sqrt(), observed: series });
    }).predicted;
    expectCovariance(y, 11, 11, 1 / (1 - 0.2 - 0.3));
  });

  test("is refused if a step depends on its own value", () => {
    const build = (m, y) =>
      void m.normal("y", { mean: unit(m).mul(y).cumsum(), sd: 1, observed: y });
    expect(() => draw(build)).toThrow(
      "depends on a copy of its own data, at the same step or a later one",
    );
  });

  test("does not take a trend or a repeating design for a lag", () => {
    for (const x of [list(20, (i) => i), list(20, (i) => i % 3)]) {
      const y = [...x.slice(1), 20 % (x[3] ? Infinity : 3)];
      const { predicted } = draw(
        (m) => void m.normal("y", { mean: unit(m).mul(x), sd: 1e-9, observed: y }),
      );
      expectClose(
        predicted.y.map(([chain]) => chain[0]),
        x,
        1e-6,
      );
    }
  });
});
