import { defineModel, InputError, logLikelihood, posteriorPredictive, sample } from "../../src";
import { expectClose, expectGradient, expectMean, inspect, quiet, uniforms } from "./support";

const y = uniforms(1, 30);

/** A random walk seen with noise, by Kalman's filter. */
const walk = (data) => (m) => {
  const [drift, noise] = m.halfNormal("sds", { sd: 1, size: 2 }).square();
  const initial = { mean: 0, variance: 1, forecast: 0, total: 1 };
  const { forecast, total } = m.scan({ initial, over: data }, ({ mean, variance }, value) => {
    const ahead = variance.add(drift);
    const gain = ahead.div(ahead.add(noise));
    return {
      mean: mean.add(gain.mul(value.sub(mean))),
      variance: gain.mul(noise),
      forecast: mean,
      total: ahead.add(noise),
    };
  });
  m.normal("y", { mean: forecast, sd: total.sqrt(), observed: data });
  return { forecast, total };
};

test("Kalman's filter has the density of the multivariate normal that it factorises", () => {
  const { target } = inspect(walk(y));
  const direct = inspect((m) => {
    const [drift, noise] = m.halfNormal("sds", { sd: 1, size: 2 }).square();
    const shared = y.map((_, i) => y.map((_, j) => Math.min(i, j) + 1));
    const covariance = drift.mul(shared).add(1).add(m.identity(y.length).mul(noise));
    m.multivariateNormal("y", { mean: 0, covariance, observed: y });
  }).target;
  expectClose(target.logDensity([-1, 0.3]), direct.logDensity([-1, 0.3]));
  expectGradient(target, [-1, 0.3]);
});

test("its graph is the same for 100,000 steps", () => {
  const [short, long] = [y, uniforms(1, 100_000)].map((data) => inspect(walk(data)));
  expect(long.ops).toEqual(short.ops);
  expect(long.definition.nodes.length).toBe(short.definition.nodes.length);
});

test("predictions and pointwise likelihoods are one step ahead", async () => {
  const model = defineModel(walk(y));
  const fit = await sample(model, { ...quiet, chains: 1, warmup: 100 });
  const [mean, total] = [fit.draws.forecast[9][0], fit.draws.total[9][0]];
  expectClose(
    logLikelihood(model, fit)[5][9],
    -(Math.log(2 * Math.PI * total[5]) + (y[9] - mean[5]) ** 2 / total[5]) / 2,
  );
  const [drawn] = posteriorPredictive(model, fit).predicted.y[9];
  const z = [drawn.map((value, i) => (value - mean[i]) / Math.sqrt(total[i]))];
  expectMean(z, 0);
  expectMean(z, 1, (x) => x * x);
});

test.each([
  ["a vector", () => [1, 2, 3], (row) => row],
  [
    "a matrix",
    () => [
      [3, 2],
      [4, 2],
      [9, 6],
    ],
    ([p, q]) => p.sub(q),
  ],
  ["an expression", (a) => a.mul([0.5, 1, 1.5]), (row) => row],
  [
    "columns by name",
    (a) => ({ p: [1, 3, 5].map((v) => [v, 1]), q: a.mul([0.5, 1, 1.5]) }),
    ({ p, q }) => p.sum().sub(q),
  ],
  [
    "an array of objects",
    () => [1, 2, 3].map((v) => ({ p: 3 * v, q: [v, v] })),
    ({ p, q }) => p.sub(q.sum()),
  ],
])("a scan runs over %s", (_, over, read) => {
  const { outputs, target } = inspect((m) => {
    const a = m.flat("a");
    const path = m.scan({ initial: a, over: over(a) }, (state, row) => state.mul(a).add(read(row)));
    m.addLogDensity(path.sin());
    return { path };
  });
  expectClose(outputs([2]).path, [5, 12, 27]);
  expectGradient(target, [0.7]);
});

test("a state may hold scalars, vectors and matrices, and a step may return plain numbers", () => {
  const { outputs, target, definition } = inspect((m) => {
    const a = m.flat("a");
    const initial = { pair: [0, a], power: m.identity(2), seen: 0, one: [a] };
    const path = m.scan({ initial, over: [1, 1, 1] }, ({ pair: [p, q], power, one }) => ({
      power: power.matmul([
        [1, a],
        [0, 1],
      ]),
      pair: [q, p.add(q)],
      seen: 1,
      one: one.sum().neg(),
    }));
    m.addLogDensity(path.pair.sum().mul(path.power.sum()));
    return path;
  });
  expect(outputs([2])).toEqual({
    pair: [2, 2, 2, 4, 4, 6],
    power: [1, 2, 0, 1, 1, 4, 0, 1, 1, 6, 0, 1],
    seen: [1, 1, 1],
    one: [-2, 2, -2],
  });
  expect(definition.outputs.map(({ shape }) => shape)).toEqual([[3, 2], [3, 4], [3], [3, 1]]);
  expectGradient(target, [0.4]);
});

test("a step may use log densities", () => {
  const waits = [0.5, 3, 1];
  const term = (m, x, a) => m.logpdf.gamma(x, { shape: a.exp(), rate: 2 });
  const scanned = inspect((m) => {
    const a = m.flat("a");
    m.addLogDensity(m.scan({ initial: 0, over: waits }, (sum, x) => sum.add(term(m, x, a))).at(-1));
  }).target;
  const plain = inspect((m) => m.addLogDensity(term(m, waits, m.flat("a")))).target;
  expectClose(scanned.logDensity([0.3]), plain.logDensity([0.3]));
  expectGradient(scanned, [0.3]);
});

test.each([
  ["scan", { over: [1, 2] }],
  ["ode", { times: [1, 2] }],
])("the function of %s reaches the fingerprints", (method, options) => {
  const of = (body) =>
    defineModel((m) => {
      const a = m.flat("a");
      m.addLogDensity(m[method]({ initial: a, ...options }, body));
    }).definition.fingerprints;
  const base = of((p, q) => p.mul(2).sub(q));
  expect(of((first, second) => first.mul(2).sub(second))).toEqual(base);
  expect(of((p, q) => p.mul(3).sub(q))).toEqual({
    ...base,
    data: expect.not.stringMatching(base.data),
  });
  const others = [
    (p, q) => q.mul(2).sub(p),
    (p, q) => p.mul(2).add(q),
    (p, q) => [p.mul(2).sub(q), p][1],
  ];
  for (const other of others) expect(of(other).declarations).not.toBe(base.declarations);
});

const same = (state) => state;
test.each([
  [() => [{ initial: 0, over: 5 }, same], "over must have an element or a row for each step"],
  [() => [{ initial: 0, over: [] }, same], "scan's over is empty"],
  [() => [{ initial: 0, over: [1, NaN] }, same], "scan's over[1] must be a finite number"],
  [() => [{ initial: 0, over: { p: [1], q: [1, 2] } }, same], "over.q has 2 steps"],
  [() => [{ initial: 0, over: [{ p: 1 }, { q: 1 }] }, same], "scan's over.p[1] must be"],
  [() => [{ initial: {}, over: [1] }, same], "scan's initial holds nothing"],
  [() => [{ initial: 0, over: [1] }], "scan's second argument must be a function"],
  [() => [{ initial: 0, over: [1] }, same, 3], "no use for argument 3"],
  [() => [{ initial: 0, over: [1] }, () => {}], "result of scan's function must be a number"],
  [() => [{ initial: 0, over: [1] }, (s) => [s, s]], "a vector of 2, but initial is a scalar"],
  [() => [{ initial: { p: 0 }, over: [1] }, ({ p }) => p], "must be { p }, as initial is"],
  [() => [{ initial: { p: 0 }, over: [1] }, ({ p }) => ({ p, r: p })], '"r"'],
  [() => [{ initial: { p: 0, q: 0 }, over: [1] }, ({ p }) => ({ p })], "function.q must be"],
  [
    (m) => [{ initial: 1, over: [1] }, (rate, k) => m.logpdf.poisson(k, { rate })],
    "use it outside the loop",
  ],
  [(m) => [{ initial: 0, over: [1] }, (_, i) => m.of([1, 2]).at(i)], "at is an expression"],
  [(m) => [{ initial: 0, over: [1] }, () => m.flat("e")], "e is inside the function of scan"],
  [(m) => [{ initial: 0, over: [1] }, (s) => m.addLogDensity(s)], "inside the function of scan"],
])("bad scan %# is refused", (given, message) => {
  const define = () => defineModel((m) => void m.scan(...given(m)));
  expect(define).toThrow(InputError);
  expect(define).toThrow(message);
});
