import { defineDensity, defineModel, normal, positive, sample, targetOf } from "../../src";
import { expectClose, expectGradient, expectMean, quiet } from "./support";

const model = defineModel((m) => {
  const rate = m.exponential("rate", { rate: 2 });
  m.normal("w", { mean: 0, sd: 1, size: [2, 2] });
  m.poisson("k", { rate, observed: 3 });
});

test("a model's target has its density on the unconstrained scale, its names and its values", () => {
  const target = targetOf(model);
  const x = Float64Array.of(Math.log(1.5), 1, 2, 3, 4);
  const normals = [1, 2, 3, 4].map(normal({ mean: 0, sd: 1 }).logpdf).reduce((a, b) => a + b);
  const prior = Math.log(2) - 3 + Math.log(1.5);
  expectClose(target.logDensity(x), prior + normals + Math.log(1.5 ** 3 / 6) - 1.5);
  expectGradient(target, x);
  expect(target.names).toEqual(["rate", "w[0][0]", "w[0][1]", "w[1][0]", "w[1][1]"]);
  expect(target.parametersAt(x)).toEqual({
    rate: expect.closeTo(1.5, 12),
    w: [
      [1, 2],
      [3, 4],
    ],
  });
});

test("it can be sampled as any flat target", async () => {
  const { draws } = await sample(targetOf(model), { ...quiet, chains: 2, warmup: 200 });
  expectMean(draws.x[0], 4 / 3, Math.exp);
});

test("a density's target has the Jacobian, and a gradient only if the density has", () => {
  const spec = { parameters: { s: positive() }, logDensity: ({ s }) => -s };
  const target = targetOf(defineDensity(spec));
  expectClose(target.logDensity([1]), 1 - Math.E);
  expect(target.logDensityGradient).toBeUndefined();
  expectGradient(targetOf(defineDensity({ ...spec, gradient: () => ({ s: -1 }) })), [1]);
});

test.each([
  [() => targetOf({ dimension: 1 }), "needs the result of defineModel or defineDensity"],
  [() => targetOf(model).logDensity([0]), "x must be a vector of 5, but is an array of length 1"],
  [() => targetOf(model).logDensityGradient(new Float64Array(5)), "gradient must be a vector of 5"],
])("mistake %# is named", (call, message) => expect(call).toThrow(message));
