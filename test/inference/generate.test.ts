import {
  defineModel,
  loadFit,
  logLikelihood,
  normal,
  posteriorPredictive,
  priorPredictive,
  sample,
  saveFit,
} from "../../src";
import { expectMean, quiet } from "../language/support";

const standard = { mean: 0, sd: 1 };
const short = { ...quiet, chains: 2, warmup: 200 };

describe("generated quantities", () => {
  // The posterior of mu is N(1, 1/2).
  const model = (generate) =>
    defineModel((m) => {
      const mu = m.normal("mu", standard);
      m.normal("y", { mean: mu, sd: 1, observed: 2 });
      if (!generate) return;
      const next = m.generate.normal("next", { mean: mu, sd: 2 });
      m.generate.variable("noise", normal(standard), { size: 2 });
      m.generate.normal("reading", { mean: next, sd: 1 });
      const trials = m.generate.poisson("trials", { rate: 6 });
      m.generate.binomial("hits", { trials, probability: 0.5 });
      m.generate.multinomial("table", { trials, probabilities: [0.25, 0.75] });
      m.generate.categorical("kind", { logits: [0, Math.log(3)], size: 2 });
      m.generate.lkj("R", { size: 2, concentration: 1 });
    });
  let fit;
  beforeAll(async () => (fit = await sample(model(true), short)));

  test("have their distributions, given the parameters and each other", () => {
    expect(fit.warnings).toEqual([]);
    for (const { draws } of [fit, posteriorPredictive(model(true), fit)]) {
      expectMean(draws.next, 4.5, (x) => (x - 1) ** 2);
      expectMean(draws.reading, 5.5, (x) => (x - 1) ** 2);
      expectMean(draws.hits, 3, (k) => (k - 3) ** 2);
      expectMean(draws.table[0], 1.5);
      expectMean(draws.kind[1], 0.75);
      expectMean(draws.R[0][1], 1 / 3, (r) => r * r);
    }
    expectMean(priorPredictive(model(true), { seed: 1 }).draws.next, 5, (x) => x * x);
  });

  test("leave the chains as they were, and are the same in a resumed run", async () => {
    const plain = await sample(model(false), short);
    expect(fit.parameters).toEqual(plain.parameters);
    expectMean(posteriorPredictive(model(true), plain).draws.next, 1);
    const part = await loadFit(await saveFit(await sample(model(true), { ...short, draws: 10 })));
    const whole = await sample(model(true), { workers: 0, resume: part, draws: 1000 });
    expect(whole.draws).toEqual(fit.draws);
  });

  test.each([
    [
      (m, g) => m.normal("y", { mean: g.add(1), sd: 1, observed: 0 }),
      /y cannot depend on g, which is drawn after the fact/,
    ],
    [(m, g) => m.flat("a", { lower: g }), /a cannot depend on g/],
    [(m, g) => m.addLogDensity(g), /addLogDensity cannot depend on g/],
    [
      (m) => m.generate.normal("y", { ...standard, observed: 0 }),
      /y is generated, so it cannot be observed/,
    ],
    [(m) => m.generate.multinomial("n", { logits: [0, 0] }), /n is generated, so it needs trials/],
  ])("mistake %# is named", (build, message) => {
    expect(() => defineModel((m) => void build(m, m.generate.normal("g", standard)))).toThrow(
      message,
    );
  });
});

describe("a parameter for each row", () => {
  const model = (x, observed, more = () => {}) =>
    defineModel((m) => {
      const b = m.normal("b", standard);
      const own = m.normal("own", { mean: b.mul(x), sd: 2 });
      m.normal("y", { mean: own, sd: 0.1, observed });
      return { b, ...more(m) };
    });
  const [x, y] = [
    [1, 2, 3, 4],
    [-2, 5, 0, 7],
  ];
  const equal = model([0, 0, 0, 0], [NaN, NaN, NaN, NaN]);
  let fit;
  beforeAll(async () => (fit = await sample(model(x, y), short)));

  test("is kept for the fit's own data, also if the model generates more", () => {
    const more = model(x, y, (m) => ({ next: m.generate.normal("next", standard) }));
    expect(posteriorPredictive(more, fit).predicted.y[3][0].every((value) => value > 6)).toBe(true);
  });

  test("is not silently reused for other data", () => {
    for (const use of [posteriorPredictive, logLikelihood])
      expect(() => use(model([0, 0, 0, 0], y), fit)).toThrow(/its own value of own.*rows: "new"/);
    const { predicted } = posteriorPredictive(equal, fit, { rows: "same" });
    expect(predicted.y[3][0].every((value) => value > 6)).toBe(true);
  });

  test("is drawn afresh for new rows, however many", () => {
    for (const other of [equal, model([0, 0], [0, 0])]) {
      for (const draws of posteriorPredictive(other, fit, { rows: "new" }).predicted.y)
        expectMean(draws, 4.01, (value) => value * value);
    }
  });
});

test("coefficients and group effects are kept for new data of as many rows", async () => {
  const model = (rows, observed) =>
    defineModel((m) => {
      const [b, effect] = ["b", "effect"].map((name) => m.normal(name, { ...standard, size: 2 }));
      const predictor = m.matmul(rows, b).add(effect.take([0, 1]));
      const cutpoints = m.normal("c", { ...standard, size: 2, ordered: true });
      m.orderedLogistic("r", { predictor, cutpoints, observed });
    });
  const fit = await sample(
    model(
      [
        [1, 0],
        [0, 1],
      ],
      [0, 2],
    ),
    { ...short, warmup: 20, draws: 5 },
  );
  expect(
    posteriorPredictive(
      model(
        [
          [1, 1],
          [2, 1],
        ],
        [0, 0],
      ),
      fit,
    ).draws,
  ).toEqual(fit.draws);
});

test("prior draws that overflow are infinite, and the rest are kept", () => {
  const model = defineModel((m) => {
    const u = m.normal("z", { ...standard, size: 2 }).mul(m.halfCauchy("tau", { scale: 50 }));
    const observed = [1, 1];
    m.poisson("counts", { logRate: u, observed });
    m.poisson("positive", { logRate: u, lower: 1, observed });
    m.negativeBinomial("spread", { logMean: u, shape: u.exp(), observed });
    m.normal("cut", { mean: u, sd: u.exp(), lower: 0, observed });
    m.beta("share", { alpha: u.exp(), beta: 1, observed: [0.5, 0.5] });
    m.categorical("kind", { probabilities: u.exp(), observed });
  });
  const { predicted } = priorPredictive(model, { seed: 1, draws: 300 });
  expect([predicted.counts[0][0].includes(Infinity), predicted.counts[0][0].includes(NaN)]).toEqual(
    [true, false],
  );
  for (const [[draws]] of Object.values(predicted))
    expect(draws.filter(Number.isFinite).length).toBeGreaterThan(270);
});
