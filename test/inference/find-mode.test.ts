import { defineDensity, defineModel, findMode, InputError, positive, real } from "../../src";
import { expectClose, uniforms } from "../language/support";

const SEEDS = [1, 2, 3, 4, 5];
const find = (build, options) =>
  findMode(defineModel(build), { seed: 1, onWarning() {}, ...options });
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const sum = (values) => values.reduce((a, b) => a + b);

test("modes are those of the densities as written, in the model's shapes", async () => {
  const mode = await find((m) => {
    const g = m.gamma("g", { shape: 3, rate: 2 });
    m.beta("p", { alpha: 2, beta: 5 });
    m.dirichlet("w", { concentration: [2, 3, 6] });
    m.logNormal("l", { meanLog: [0, 1], sdLog: 0.5, size: [2, 2] });
    m.normal("o", { mean: [-1, 2], sd: 1, ordered: true });
    return { twice: g.mul(2) };
  });
  const row = [Math.exp(-0.25), Math.exp(0.75)];
  const near = (value) => (Array.isArray(value) ? value.map(near) : expect.closeTo(value, 6));
  expect(mode).toMatchObject({
    parameters: {
      g: near(1),
      p: near(0.2),
      w: near([1 / 8, 2 / 8, 5 / 8]),
      l: near([row, row]),
      o: near([-1, 2]),
    },
    outputs: { twice: near(2) },
    converged: true,
    warnings: [],
  });
});

test.each([
  [1, 1],
  [1e5, 1e-3],
  [1e-6, 1e4],
])("with flat priors it is least squares, with y in units of %s and x of %s", async (uy, ux) => {
  const x = uniforms(1, 60, 1950, 2010).map((year) => year * ux);
  const y = uniforms(2, 60).map((noise, i) => uy * (noise + (0.05 * x[i]) / ux - 90));
  const [mx, my] = [sum(x) / 60, sum(y) / 60];
  const slope = sum(x.map((v, i) => (v - mx) * y[i])) / sum(x.map((v) => (v - mx) ** 2));
  const sd = Math.sqrt(sum(y.map((v, i) => (v - my - slope * (x[i] - mx)) ** 2)) / 60);
  for (const seed of SEEDS) {
    const { parameters, warnings, logDensity } = await find(
      (m) => {
        const mean = m.flat("b").mul(x).add(m.flat("a"));
        m.normal("y", { mean, sd: m.flat("sd", { lower: 0 }), observed: y });
      },
      { seed },
    );
    expectClose([parameters.b / slope, parameters.sd / sd], [1, 1], 1e-5);
    expectClose(logDensity, -30 * (1 + Math.log(2 * Math.PI * sd * sd)), 1e-9);
    expect(warnings).toEqual([]);
  }
});

test("a density has a mode with or without a gradient, and a wrong gradient is refused", async () => {
  const spec = {
    parameters: { a: real(), s: positive() },
    logDensity: ({ a, s }) => 4 * Math.log(s) - s - (a - s) ** 2,
  };
  const gradient = ({ a, s }) => ({ a: 2 * (s - a), s: 4 / s - 1 + 2 * (a - s) });
  for (const given of [spec, { ...spec, gradient }]) {
    const { parameters, warnings } = await findMode(defineDensity(given), { seed: 1 });
    expectClose([parameters.a, parameters.s], [4, 4], 1e-5);
    expect(warnings).toEqual([]);
  }
  const wrong = defineDensity({ ...spec, gradient: () => ({ a: 1, s: 1 }) });
  await expect(findMode(wrong, { seed: 1 })).rejects.toThrow("gradient");
});

const schools = { sd: [15, 10, 16, 11, 9, 11, 10, 18], observed: [28, 8, -3, 7, -1, 1, 18, 12] };
const hyper = (m) => [m.normal("mu", { mean: 0, sd: 5 }), m.halfCauchy("tau", { scale: 5 })];

test.each([
  [
    "a centred hierarchy",
    (m) => {
      const [mean, sd] = hyper(m);
      m.normal("y", { mean: m.normal("theta", { mean, sd, size: 8 }), ...schools });
    },
    "tau = ",
  ],
  [
    "separated outcomes",
    (m) => void m.bernoulli("y", { logit: m.flat("b").mul([-2, -1, 1]), observed: [0, 0, 1] }),
    "b = ",
  ],
  ["a pole at a limit", (m) => void m.gamma("g", { shape: 0.5, rate: 1 }), "g = "],
  ["poles at both limits", (m) => void m.beta("p", { alpha: 0.5, beta: 0.5 }), "p = "],
  ["an endless slope", (m) => m.addLogDensity(m.flat("a")), "a = "],
  [
    "a perfect fit",
    (m) =>
      void m.normal("y", { mean: m.flat("a"), sd: m.flat("s", { lower: 0 }), observed: [3, 3] }),
    "s = ",
  ],
])("there is no mode for %s", async (_, build, named) => {
  for (const seed of SEEDS)
    await expect(find(build, { seed })).rejects.toThrow(new RegExp(`no mode was found.*${named}`));
});

test("a mode at a limit is found, and named", async () => {
  const precisions = schools.sd.map((sd) => sd ** -2);
  const pooled =
    sum(precisions.map((w, i) => w * schools.observed[i])) / (sum(precisions) + 1 / 25);
  for (const seed of SEEDS) {
    const { parameters, warnings } = await find(
      (m) => {
        const [mu, tau] = hyper(m);
        const z = m.normal("z", { mean: 0, sd: 1, size: 8 });
        m.normal("y", {
          mean: z.mul(tau).add(mu),
          ...schools,
          observed: schools.observed.map(() => 0),
        });
        m.normal("again", { mean: m.normal("nu", { mean: 0, sd: 5 }), ...schools });
      },
      { seed },
    );
    expectClose([parameters.nu, parameters.tau], [pooled, 0], 1e-4);
    expect(warnings).toEqual([{ code: "at-limit", message: expect.stringContaining("of tau,") }]);
  }
});

test("a start on the flat by a limit does not pass for a mode", async () => {
  const build = (m) => void m.normal("s", { mean: 2, sd: 1, lower: 0 });
  const mode = await find(build, { init: { s: 1e-30 } });
  expectClose(mode.parameters.s, 2, 1e-6);
});

test.each([
  ["a sum", (a, b) => a.add(b)],
  ["a product", (a, b) => a.mul(b)],
  ["one of them", (a) => a],
])("two parameters are not determined by %s", async (_, mean) => {
  const build = (m) =>
    void m.normal("y", { mean: mean(m.flat("a"), m.flat("b")), sd: 1, observed: 3 });
  for (const seed of SEEDS) expect(codes(await find(build, { seed }))).toEqual(["mode-not-unique"]);
});

test("the highest of several modes is chosen, unless init is by another", async () => {
  const build = (m) => {
    const a = m.flat("a");
    const bump = (mean) => m.logpdf.normal(a, { mean, sd: 0.3 });
    m.addLogDensity(bump(-4).logAddExp(bump(4).add(1)));
  };
  const mode = await find(build);
  expectClose(mode.parameters.a, 4, 1e-6);
  expect(codes(mode)).toEqual(["several-modes"]);
  expectClose((await find(build, { init: { a: -3 } })).parameters.a, -4, 1e-6);
});

test("a search that is cut short says so, to the caller too", async () => {
  const onWarning = jest.fn();
  const build = (m) => {
    const a = m.normal("a", { mean: 5, sd: 1 });
    m.normal("b", { mean: a.square(), sd: 0.01 });
  };
  const mode = await find(build, { maxIterations: 3, onWarning });
  expect([mode.converged, codes(mode)]).toEqual([false, ["not-converged"]]);
  expect(onWarning.mock.calls).toEqual([mode.warnings]);
  expectClose((await find(build)).parameters.b, 25, 1e-5);
});

test("bad input rejects, and so does a signal", async () => {
  const build = (m) => void m.normal("a", { mean: 0, sd: 1 });
  await expect(findMode({})).rejects.toThrow(InputError);
  await expect(find(build, { chains: 2 })).rejects.toThrow("chains");
  await expect(find(build, { init: [{ a: 1 }] })).rejects.toThrow("init");
  await expect(find(build, { signal: AbortSignal.abort(new Error("stop")) })).rejects.toThrow(
    "stop",
  );
});

describe("missing outcomes", () => {
  const quiet = { seed: 1, onWarning() {} };
  const seen = [7, 8, 8, 9, 10, 10, 11, 12, 12, 13];
  const gappy = seen.flatMap((value) => [value, NaN]);

  test("are integrated out, and then given their medians", async () => {
    const model = defineModel((m) => {
      const rate = m.flat("rate", { lower: 0 });
      const t = m.exponential("t", { rate, observed: [NaN, 1, 3] });
      const [mean, sd] = [m.flat("mean"), m.flat("sd", { lower: 0 })];
      return { rate, t, sd, y: m.normal("y", { mean, sd, observed: gappy }) };
    });
    const { outputs, parameters, warnings } = await findMode(model, quiet);
    expect(warnings).toEqual([]);
    expectClose(
      [outputs.rate, outputs.t[0], outputs.sd, outputs.y[1]],
      [0.5, 2 * Math.LN2, Math.sqrt(3.6), 10],
      1e-6,
    );
    expect(parameters["y.missing"]).toHaveLength(10);
  });

  test("are so in a normal vector too", async () => {
    const model = defineModel((m) => {
      const variance = m.flat("variance", { lower: 0 });
      const covariance = variance.mul([
        [1, 0.5],
        [0.5, 1],
      ]);
      return {
        variance,
        y: m.multivariateNormal("y", {
          mean: 0,
          covariance,
          observed: [
            [2, NaN],
            [NaN, 4],
          ],
        }),
      };
    });
    const { variance, y } = (await findMode(model, quiet)).outputs;
    expectClose([variance, ...y.flat()], [10, 2, 1, 2, 4], 1e-6);
  });

  test("are refused if another variable depends on them", async () => {
    const model = defineModel((m) => {
      const x = m.normal("x", { mean: m.flat("mean"), sd: 1, observed: [1, NaN, 2] });
      m.normal("y", { mean: x, sd: m.flat("sd", { lower: 0 }), observed: [2, 1, 3] });
    });
    await expect(findMode(model, quiet)).rejects.toThrow(
      "cannot integrate out the missing values x.missing",
    );
  });
});

test("climbs that are caught at kinks are not taken for several modes, or for converged", async () => {
  // The likelihood of a median regression is concave, so it has one mode.
  const rows = Array.from({ length: 60 }, (_, i) => uniforms(i, 10));
  const observed = uniforms("y", 60);
  const mode = await find(
    (m) =>
      void m.laplace("y", {
        location: m.matmul(rows, m.flat("b", { size: 10 })),
        scale: 0.1,
        observed,
      }),
  );
  expect([codes(mode), mode.converged]).toEqual([["not-converged"], false]);
  expect(mode.warnings[0].message).toContain("kink");
});
