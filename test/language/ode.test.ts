import { defineModel, priorPredictive, sample, targetOf } from "../../src";
import { expectClose, expectGradient, expectMean, inspect, quiet, slope } from "./support";

const times = [0, 0.5, 2, 2, 7];

/** Holds a model whose log density is the sum of `solve` to a closed form, in value and gradient. */
function expectSolution(solve, exact, x, tolerance = 1e-5) {
  const { outputs, target } = inspect((m) => {
    const path = solve(m, ...m.flat("x", { size: x.length }));
    m.addLogDensity(path);
    return { path };
  });
  expectClose(outputs(x).path, exact(...x), tolerance);
  const gradient = new Float64Array(x.length);
  target.logDensityGradient(Float64Array.from(x), gradient);
  const total = (point) =>
    exact(...point)
      .flat()
      .reduce((a, b) => a + b);
  expectClose(
    [...gradient],
    x.map((_, i) => slope(total, x, i)),
    10 * tolerance,
  );
}

test.each([
  [undefined, 1e-5],
  [1e-11, 1e-10],
])("an oscillator meets a relative tolerance of %s", (relativeTolerance, tolerance) => {
  expectSolution(
    (m, w, a) =>
      m.ode({ initial: [a, 0], times, relativeTolerance }, (_, [p, v]) => [
        v,
        p.mul(w.square()).neg(),
      ]),
    (w, a) => times.map((t) => [a * Math.cos(w * t), -a * w * Math.sin(w * t)]),
    [1.3, 0.8],
    tolerance,
  );
});

test("the slope may use the time, and the start and times may be parameters", () => {
  expectSolution(
    (m, k, start, lag) =>
      m.ode({ initial: 2, start, times: lag.add([0, 1]) }, (t, y) => y.mul(t).mul(k).neg()),
    (k, start, lag) => [lag, lag + 1].map((t) => 2 * Math.exp((k * (start ** 2 - t ** 2)) / 2)),
    [0.6, 0.4, 1.1],
  );
});

test.each([1, 1e-15, 1e12])("states by name, in units of %s, with times in any order", (unit) => {
  const shuffled = [7, 0.5, 30, 0.5, 2];
  const solve = (m, ka, ke) => {
    const { blood } = m.ode({ initial: { gut: unit, blood: 0 }, times: shuffled }, (_, y) => ({
      blood: y.gut.mul(ka).sub(y.blood.mul(ke)),
      gut: y.gut.mul(ka).neg(),
    }));
    return blood.div(unit).log();
  };
  const exact = (ka, ke) =>
    shuffled.map((t) => Math.log((ka / (ka - ke)) * (Math.exp(-ke * t) - Math.exp(-ka * t))));
  expectSolution(solve, exact, [1.5, 0.4]);
});

describe("a state far below the absolute tolerance", () => {
  test.each([20, 40, 300])("keeps its logarithm as it decays for %d hours", (hours) => {
    expectSolution(
      (m, k) => m.ode({ initial: 1, times: [1, hours] }, (_, y) => y.mul(k).neg()).log(),
      (k) => [-k, -k * hours],
      [2],
      1e-4,
    );
  });

  test("keeps it beside a large one, having risen from 0, and as it comes back", () => {
    expectSolution(
      (m, k) =>
        m
          .ode({ initial: [1, 0, 5], times: [15, 30] }, (t, [gut, blood, other]) => [
            gut.mul(t.sub(15).mul(k)),
            t.mul(-4).exp().sub(blood.mul(3)),
            other.mul(0),
          ])
          .log(),
      (k) =>
        [15, 30].map((t) => [
          k * t * (t / 2 - 15),
          -3 * t + Math.log1p(-Math.exp(-t)),
          Math.log(5),
        ]),
      [0.5],
      5e-3,
    );
  });

  test("may underflow, reach 0 in a finite time, or be rounding noise about an equilibrium", () => {
    const options = { times: [1000], maxSteps: 3000 };
    const { outputs } = inspect((m) => {
      const k = m.flat("k");
      return {
        decayed: m.ode({ ...options, initial: 1 }, (_, y) => y.mul(k).neg()),
        drained: m.ode({ ...options, initial: 1 }, (_, y) => y.max(0).sqrt().mul(k).neg()),
        settled: m.ode({ ...options, initial: [0, 1] }, (_, [x, v]) => [v, k.sub(x).sub(v.mul(3))]),
      };
    });
    expectClose(Object.values(outputs([1.1])).flat(), [0, 0, 1.1, 0], 1e-6);
  });
});

test.each([1, 30, 100])(
  "a system at its steady state has the right gradient, at %d times",
  (length) => {
    const days = Array.from({ length }, (_, i) => 20 * (i + 1));
    expectSolution(
      (m, input, rate) =>
        m.ode({ initial: input.div(rate), times: days }, (_, y) => input.sub(y.mul(rate))),
      (input, rate) => days.map(() => input / rate),
      [6, 2],
    );
  },
);

test("an input that starts late, from a state of 0, is followed", () => {
  expectSolution(
    (m, k) => m.ode({ initial: 0, times: [10] }, (t) => t.sub(6).max(0).mul(k)),
    (k) => [8 * k],
    [0.5],
  );
});

test("a steep ramp at an unknown time has the gradient of a switch", () => {
  const model = defineModel((m) => {
    const lag = m.flat("lag");
    const rate = (t) => t.sub(lag).mul(1000).max(0).min(1);
    m.addLogDensity(m.ode({ initial: 0, times: [4] }, (t, c) => rate(t).sub(c.mul(0.3))));
  });
  const gradient = new Float64Array(1);
  targetOf(model).logDensityGradient(Float64Array.of(2), gradient);
  expectClose(gradient[0], -Math.exp(-0.3 * (4 - 2.0005)), 1e-4);
});

test("doses are a scan of solutions", () => {
  const over = { dose: [1, 0, 2], gap: [1, 3, 0.5] };
  const solve = (m, k) =>
    m.scan({ initial: 0, over }, (level, { dose, gap }) =>
      m.ode({ initial: level.add(dose), times: [gap] }, (_, y) => y.mul(k).neg()).at(0),
    );
  const exact = (k) => [Math.exp(-k), Math.exp(-4 * k), Math.exp(-4.5 * k) + 2 * Math.exp(-k / 2)];
  expectSolution(solve, exact, [0.3]);
});

test("a solution that blows up is NaN from there on, and spoils no later one", () => {
  const { outputs, target } = inspect((m) => {
    const options = { initial: m.flat("a"), times: [0.5, 2], relativeTolerance: 1e-10 };
    const path = m.ode(options, (_, y) => y.square());
    m.addLogDensity(path);
    return { path };
  });
  expect(outputs([1]).path).toEqual([expect.closeTo(2, 7), NaN]);
  expect(target.logDensityGradient([1], new Float64Array(1))).not.toBeGreaterThan(-Infinity);
  expectGradient(target, [0.2]);
});

test("the work is bounded, and a model that always meets the bound is told why", async () => {
  const stiff = (maxSteps) => (m) => {
    const a = m.normal("a", { mean: 0, sd: 1 });
    const path = m.ode({ initial: a, times: [1], maxSteps }, (t, y) => t.sub(y).mul(1000));
    m.normal("y", { mean: path, sd: 1, observed: [1] });
    return { path };
  };
  expectClose(inspect(stiff()).outputs([1]).path, [0.999], 1e-5);
  expect(() => priorPredictive(defineModel(stiff(50)), { draws: 5 })).toThrow("more than maxSteps");
  await expect(sample(defineModel(stiff(50)), quiet)).rejects.toThrow("more than maxSteps");
});

test("prior predictions follow the solution", () => {
  const model = defineModel((m) => {
    const k = m.exponential("k", { rate: 1 });
    const path = m.ode({ initial: 1, times: [3] }, (_, y) => y.mul(k).neg());
    m.normal("y", { mean: path, sd: 0.1, observed: [0] });
  });
  expectMean(priorPredictive(model, { seed: 1 }).predicted.y[0], 1 / 4);
});

test.each([
  [{ times: [1, -1] }, "ode's times[1] is -1, which is before its start, 0"],
  [{ times: 3 }, "ode's times needs a vector"],
  [{ times: [] }, "ode's times is empty"],
  [{ start: [0, 1] }, "ode's start needs a scalar"],
  [{ relativeTolerance: 0 }, "ode's relativeTolerance"],
  [{ maxStep: 0 }, "ode's maxStep must be greater than 0"],
  [{ maxStep: 1e-9 }, "would take over 10000000 steps"],
  [{ breaks: [0.1, NaN] }, "ode's breaks[1] must be a finite number"],
  [{ maxSteps: 0.5 }, "ode's maxSteps"],
  [{ initial: [1, 2] }, "is a scalar, but initial is a vector of 2"],
  [{ times: [2] }, "ode failed on its data"],
])("bad ode %# is refused", (change, message) => {
  const options = { initial: 1, times: [0.5], ...change };
  expect(() => defineModel((m) => void m.ode(options, (_, y) => y.square().sum()))).toThrow(
    message,
  );
});

test("a model's flat target is sampled, though a rough solution fails finite differences", async () => {
  const model = defineModel((m) => {
    const w = m.normal("w", { mean: 3, sd: 0.1 });
    const options = { initial: [1, 0], times: [20], relativeTolerance: 0.05 };
    const path = m.ode(options, (_, [p, v]) => [v, p.mul(w.square()).neg()]);
    m.normal("y", { mean: path, sd: 1, observed: [[0, 0]] });
  });
  const target = targetOf(model);
  const options = { ...quiet, chains: 1, warmup: 5, draws: 5, init: [3] };
  const logDensityGradient = (x, gradient) => target.logDensityGradient(x, gradient);
  await expect(sample({ ...target, logDensityGradient }, options)).rejects.toThrow(
    "gradient is wrong",
  );
  expect((await sample(target, options)).draws.x[0][0]).toHaveLength(5);
});

describe("a brief input, at default settings,", () => {
  const bell = (t, at, sd) =>
    t
      .sub(at)
      .div(sd)
      .square()
      .mul(-0.5)
      .exp()
      .div(sd * Math.sqrt(2 * Math.PI));
  /** What is left at `end` of a normal dose of 1. */
  const left = (k, at, sd, end) => Math.exp(-k * (end - at) + (k * sd) ** 2 / 2);
  const box = (k, from, to, end) => (Math.exp(-k * (end - to)) - Math.exp(-k * (end - from))) / k;
  const sign = (x) => x.div(x.abs());
  const days = Array.from({ length: 40 }, (_, day) => 7 + 24 * day);
  test.each([
    ["a narrow bell", (m, t) => bell(t, 503.7, 0.01), (k) => left(k, 503.7, 0.01, 1000)],
    [
      "a density",
      (m, t) => m.logpdf.normal(t, { mean: 77.7, sd: 0.02 }).exp(),
      (k) => left(k, 77.7, 0.02, 1000),
    ],
    [
      "a list of doses",
      (m, t) => bell(t, days, 0.05).sum(),
      (k) => days.reduce((sum, at) => sum + left(k, at, 0.05, 1000), 0),
    ],
    [
      "a smooth box",
      (m, t) => t.sub(600).mul(500).logistic().sub(t.sub(600.5).mul(500).logistic()),
      (k) => box(k, 600, 600.5, 1000),
    ],
    [
      "a box with jumps",
      (m, t) =>
        sign(t.sub(600))
          .sub(sign(t.sub(600.1)))
          .mul(5),
      (k) => 10 * box(k, 600, 600.1, 1000),
    ],
    [
      "a ramp that fades",
      (m, t) => ((s) => s.mul(s.mul(-200).exp()).mul(4e4))(t.sub(333).max(0)),
      (k) => Math.exp(-k * 667) / (1 - k / 200) ** 2,
    ],
    [
      "a dose just after the start",
      (m, t) => t.mul(t.mul(-200).exp()).mul(4e4),
      (k) => Math.exp(-k * 1000) / (1 - k / 200) ** 2,
    ],
    [
      "a periodic spike",
      (m, t) =>
        bell(
          t
            .mul(Math.PI / 300)
            .cos()
            .mul(300 / Math.PI),
          0,
          0.01,
        ),
      (k) => [150, 450, 750].reduce((sum, at) => sum + left(k, at, 0.01, 1000), 0),
    ],
  ])("is followed if it is %s", (_, input, exact) => {
    for (const initial of [0, 1]) {
      expectSolution(
        (m, rate) => {
          const k = rate.div(1000);
          return m.ode({ initial, times: [1000] }, (t, c) =>
            input(m, t).add(k.mul(initial)).sub(c.mul(k)),
          );
        },
        (rate) => [initial + exact(rate / 1000)],
        [1.5],
        1e-4,
      );
    }
  });

  test("has the gradient of its time", () => {
    expectSolution(
      (m, at) =>
        m.ode({ initial: 0, times: [100] }, (t, c) => bell(t, at.mul(10), 0.05).sub(c.mul(0.02))),
      (at) => [left(0.02, 10 * at, 0.05, 100)],
      [6.3],
    );
  });

  test.each([{ breaks: [503.7] }, { breaks: 503.7 }, { maxStep: 0.1 }])(
    "needs %j if a state is its clock",
    (options) => {
      expectSolution(
        (m, dose) =>
          m.ode({ initial: { clock: 0, c: 1 }, times: [1000], ...options }, (_, { clock }) => ({
            clock: 1,
            c: bell(clock, 503.7, 0.05).mul(dose),
          })).c,
        (dose) => [1 + dose],
        [2],
      );
    },
  );
});

test.each([1e-6, 1e-12, 1e-100, 1e15])(
  "a chain of states in units of %s rises from 0 beside one of size 100",
  (unit) => {
    expectSolution(
      (m, k) =>
        m
          .ode({ initial: [100, 0, 0], times: [1, 4, 24] }, (_, [depot, first, second]) => [
            depot.mul(0),
            depot
              .mul(unit / 100)
              .sub(first)
              .mul(k),
            first.sub(second).mul(k),
          ])
          .div([100, unit, unit]),
      (k) => [1, 4, 24].map((t) => [1, 1 - Math.exp(-k * t), 1 - (1 + k * t) * Math.exp(-k * t)]),
      [1.5],
    );
  },
);

test("a tiny seed that grows is followed from its start, and rounding noise is not", () => {
  expectSolution(
    (m, r) =>
      m.ode({ initial: [1, 0], times: [40] }, (_, [a, x]) => [0, a.mul(1e-18).add(x.mul(r))]),
    (r) => [[1, (1e-18 * Math.expm1(40 * r)) / r]],
    [1.05],
    1e-4,
  );
  expectSolution(
    (m, k) =>
      m.ode({ initial: [k.div(3), 0], times: [500] }, (_, [y]) => [
        k.sub(y.mul(3)),
        y.mul(3).sub(k),
      ]),
    (k) => [[k / 3, 0]],
    [0.7],
  );
});

test("a run of an earlier solver is carried on only if that solver was right", async () => {
  const model = defineModel((m) => {
    const path = m.ode({ initial: m.normal("a", { mean: 0, sd: 1 }), times: [1] }, (t, y) =>
      t.sub(y),
    );
    m.normal("y", { mean: path, sd: 1, observed: [1] });
  });
  const { checkpoint } = await sample(model, { ...quiet, chains: 1, warmup: 20, draws: 5 });
  const resume = (error) => {
    const [chain] = checkpoint.chains;
    const position = { ...chain.position, logDensity: chain.position.logDensity + error };
    const stored = { ...checkpoint, corrections: 1, chains: [{ ...chain, position }] };
    return sample(model, { ...quiet, resume: stored, draws: 6 });
  };
  expect((await resume(1e-5)).draws.a[0]).toHaveLength(6);
  await expect(resume(1)).rejects.toThrow("follows the brief inputs");
});

test("a year of daily waves, or of daily doses, fits in the default steps", () => {
  const w = 2 * Math.PI;
  const wave = (t) => t.mul(w).sin().add(t.mul(w).cos());
  expectSolution(
    (m, k) => m.ode({ initial: 0, times: [365] }, (t, y) => wave(t).sub(y.mul(k))),
    (k) => [(k - w) / (k * k + w * w)],
    [1.2],
  );
  expectSolution(
    (m, k) => m.ode({ initial: 0, times: [365] }, (t) => t.mul(w).sin().sub(0.5).max(0).mul(k)),
    (k) => [(k * 365 * (Math.sqrt(3) - Math.PI / 3)) / w],
    [1.2],
    1e-4,
  );
});
