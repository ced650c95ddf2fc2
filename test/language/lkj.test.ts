import { defineModel, priorPredictive, sample } from "../../src";
import { careful, expectClose, expectGradient, expectMean, inspect, uniforms } from "./support";

test("the flat density is 1 over the volume of the correlation matrices", () => {
  const { outputs } = inspect((m) => {
    const concentration = m.flat("concentration");
    return { each: [1, 2, 3, 4].map((size) => m.logpdf.lkj(m.identity(size), { concentration })) };
  });
  const volumes = [1, 2, Math.PI ** 2 / 2, (32 * Math.PI ** 2) / 27];
  expectClose(
    outputs([1]).each,
    volumes.map((volume) => -Math.log(volume)),
  );
  // One correlation has the density 3 (1 - r^2) / 4 at a concentration of 2.
  expectClose(outputs([2]).each[1], Math.log(0.75));
});

test("the matrix and its factor are one distribution, with a gradient in the concentration", () => {
  const [matrix, factor] = ["lkj", "lkjCholesky"].map((family) =>
    inspect((m) => ({ x: m[family]("x", { size: 4, concentration: m.flat("a", { lower: 0 }) }) })),
  );
  const point = uniforms(1, 7, -1.5, 1.5);
  expectClose(matrix.target.logDensity(point), factor.target.logDensity(point));
  for (const { target } of [matrix, factor]) expectGradient(target, point);
});

// Every correlation of a matrix of side 4 has the variance 1 / (2 concentration + 3).
test.each(["lkj", "lkjCholesky"])(
  "%s is sampled and drawn with the known moments",
  async (family) => {
    const model = defineModel((m) => {
      const x = m[family]("x", { size: 4, concentration: 1.5 });
      const R = family === "lkj" ? x : x.matmul(x.transpose());
      return { pairs: [R.at(0, 1), R.at(3, 2), R.at(1, 3)] };
    });
    const fit = await sample(model, { ...careful, warmup: 300 });
    expect(fit.warnings).toEqual([]);
    for (const { draws } of [fit, priorPredictive(model, { seed: 1, draws: 3000 })])
      for (const chains of draws.pairs) expectMean(chains, 1 / 6, (r) => r * r);
  },
);

test.each([
  [(m) => m.lkj("R", { concentration: 1 }), /R needs a size/],
  [(m) => m.lkj("R", { size: 2, concentration: [1, 2] }), /R's concentration needs a scalar/],
  [
    (m) =>
      m.lkj("R", {
        concentration: 1,
        observed: [
          [2, 0],
          [0, 1],
        ],
      }),
    /R's observed\[0\]\[0\] must be 1/,
  ],
  [
    (m) =>
      m.lkj("R", {
        concentration: 1,
        observed: [
          [1, 2],
          [2, 1],
        ],
      }),
    /R's observed must be positive definite/,
  ],
  [
    (m) =>
      m.lkjCholesky("L", {
        concentration: 1,
        observed: [
          [1, 0],
          [1, 1],
        ],
      }),
    /rows of length 1/,
  ],
])("mistake %# is named", (build, message) => {
  expect(() => defineModel((m) => void build(m))).toThrow(message);
});
