import {
  bounded,
  defineDensity,
  normal,
  ordered,
  positive,
  real,
  sample,
  simplex,
} from "../../src";
import { expectMean, quiet } from "./support";

// A gamma(3, 1), a flat interval, three normals in order, a Dirichlet(2, 3, 5) and two normals.
const parameters = {
  g: positive(),
  u: bounded(1, 4),
  o: ordered({ size: 3 }),
  p: simplex({ size: 3 }),
  z: real({ size: 2 }),
};
const squares = (values) => values.reduce((sum, x) => sum + x * x, 0);
const logDensity = ({ g, o, p, z }) =>
  2 * Math.log(g) - g - (squares(o) + squares(z)) / 2 + Math.log(p[0] * p[1] ** 2 * p[2] ** 4);
const gradient = ({ g, o, p, z }) => ({
  g: 2 / g - 1,
  u: 0,
  o: o.map((x) => -x),
  p: [1 / p[0], 2 / p[1], 4 / p[2]],
  z: z.map((x) => -x),
});
const options = { ...quiet, chains: 2, warmup: 300, draws: 1000 };

test.each([
  ["without", undefined],
  ["with", gradient],
])("each constraint gives its known moments, %s a gradient", async (_, gradient) => {
  const { draws, stats } = await sample(
    defineDensity({ parameters, logDensity, gradient }),
    options,
  );
  expect("divergent" in stats).toBe(gradient !== undefined);
  expectMean(draws.g, 3);
  expectMean(draws.u, 7, (x) => x * x);
  [-1, 0, 1].forEach((sign, i) => expectMean(draws.o[i], (1.5 * sign) / Math.sqrt(Math.PI)));
  [0.2, 0.3, 0.5].forEach((share, i) => expectMean(draws.p[i], share));
  expectMean(draws.z[1], 1, (x) => x * x);
});

test("the default sampler copes with a correlation of 0.99999", async () => {
  const density = defineDensity({
    parameters: { a: real(), b: real() },
    logDensity: ({ a, b }) => -((a / 100) ** 2 + ((b - a) / 0.447) ** 2) / 2,
  });
  const { draws, warnings } = await sample(density, quiet);
  expect(warnings).toEqual([]);
  expectMean(draws.a, 1e4, (x) => x * x);
});

test("the function sees only values inside the constraints, and may change them", async () => {
  const density = defineDensity({
    parameters: { sd: positive(), z: real({ size: 2 }) },
    logDensity({ sd, z }) {
      const sum =
        normal({ mean: 0, sd }).logpdf(0) +
        1.01 * Math.log(sd) -
        Math.log(sd) -
        sd -
        squares(z) / 2;
      z.fill(99);
      return sum;
    },
  });
  const { draws } = await sample(density, { ...options, draws: 200 });
  expectMean(draws.z[0], 0);
});

test.each([
  [{ gradient: (values) => ({ ...gradient(values), g: 2 / values.g }) }, /gradient is wrong for g/],
  [
    { gradient: (values) => ({ ...gradient(values), z: [-values.z[0], 7] }) },
    /gradient is wrong for z\[1\]/,
  ],
  [{ gradient: (values) => ({ ...gradient(values), u: undefined }) }, /must return a number for u/],
  [{ gradient: (values) => ({ ...gradient(values), p: [1] }) }, /an array of length 3 for p/],
  [{ logDensity: () => undefined }, /must return a number, but returned undefined/],
  [{ logDensity: () => NaN }, /NaN at g = .*, u = .*, o\[0\] = /],
])("faulty function %# is named", (fault, message) =>
  expect(sample(defineDensity({ parameters, logDensity, ...fault }), options)).rejects.toThrow(
    message,
  ),
);

test.each([
  [() => ({ a: real }), /parameters\.a must be the result of real\(\)/],
  [() => ({ a: bounded(2, 1) }), /a has no possible value/],
  [() => ({ a: bounded([0, 3], 2) }), /a\[1\] has no possible value/],
  [() => ({ a: bounded(0, NaN) }), /a's upper must be a number, but is NaN/],
  [() => ({ a: bounded(0) }), /upper limit must be a number or an array/],
  [
    () => ({ a: bounded([0, 0], 1, { size: 3 }) }),
    /a's lower is data \(a vector of 2\), but a is a vector of 3/,
  ],
  [() => ({ a: real({ size: 0 }) }), /size must be at least 1/],
  [() => ({ a: real({ size: 2e6 }) }), /more than 1000000 unknowns/],
  [() => ({ a: positive({ length: 2 }) }), /unknown key "length"/],
  [() => ({ a: simplex({ size: 1 }) }), /a is a simplex/],
  [() => ({ a: ordered({}) }), /a is ordered, so it must be a vector/],
  [() => ({}), /no parameter/],
])("faulty parameters %# are named", (make, message) => {
  expect(() => defineDensity({ parameters: make(), logDensity })).toThrow(message);
});

test.each([
  [positive(), ({ a }) => -Math.log(a) - a],
  [bounded(0, 1), ({ a }) => -Math.log(1 - a)],
])("mass that piles up at a limit is warned of (%#)", async (a, logDensity) => {
  const { warnings } = await sample(defineDensity({ parameters: { a }, logDensity }), options);
  expect(warnings.find(({ code }) => code === "at-limit").message).toMatch(/draws of a .*improper/);
});

test("any text can name a parameter", async () => {
  const names = ["__proto__", "constructor"];
  const density = defineDensity({
    parameters: Object.fromEntries(names.map((name) => [name, real()])),
    logDensity: (values) => -squares(names.map((name) => values[name] - 5)),
  });
  const { draws } = await sample(density, { ...options, draws: 100, init: {} });
  expect(Object.keys(draws)).toEqual(names);
  expectMean(draws[names[0]], 5);
});
