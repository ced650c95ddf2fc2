import fc from "fast-check";
import { InputError } from "../../src/input/errors";
import { gibbs, hmc, nuts, slice } from "../../src/samplers/index";
import {
  autoregressive,
  fitOf,
  gammaTwo,
  independentNormals,
  metropolis,
  targetOf,
  warmedUp,
} from "./targets";

const builtIn = {
  nuts: nuts(),
  hmc: hmc(),
  slice: slice(),
  gibbs: gibbs([{ sampler: slice(), singleSite: true }]),
};
const improper = {
  "0 everywhere": targetOf(1, () => 0),
  "min(x, 0)": targetOf(1, ([x], gradient) => ((gradient[0] = +(x < 0)), Math.min(x, 0))),
  "rising for ever": targetOf(1, ([x], gradient) => ((gradient[0] = 1), x)),
  "flat in one of two": targetOf(2, ([x], gradient) => ((gradient[0] = -x), -0.5 * x * x)),
};

describe.each(Object.entries(builtIn))("%s", (_, sampler) => {
  test.each(Object.entries(improper))(
    "stops soon on a log density that is %s",
    async (_, target) => {
      let calls = 0;
      const counted = targetOf(target.dimension, (x, gradient) => {
        calls++;
        return target.logDensityGradient(x, gradient);
      });
      await expect(fitOf(counted, { sampler })).rejects.toThrow(/improper: .*x\[\d\]/);
      expect(calls).toBeLessThan(5000);
    },
  );
});

test("a caller's own sampler gets a warning of an improper posterior", async () => {
  const { warnings } = await fitOf(improper["0 everywhere"], { sampler: metropolis });
  expect(warnings.map(({ message }) => message).join()).toMatch(/improper/);
});

describe.each(Object.entries({ ...builtIn, metropolis }))("%s", (_, sampler) => {
  test("gives the values at a start where the log density is NaN", async () => {
    const fit = fitOf({ ...gammaTwo, names: ["rate"] }, { sampler, init: [-1.5] });
    await expect(fit).rejects.toThrow(/log density is NaN at rate = -1.5/);
    const nowhere = targetOf(1, () => NaN);
    await expect(fitOf(nowhere, { sampler })).rejects.toThrow(/NaN at x\[0\] = .*Give init/);
  });

  test("keeps a callback's error as the cause, with the values", async () => {
    const cause = new RangeError("too big");
    const normal = independentNormals([1, 1]);
    const target = targetOf(2, (x, gradient) => {
      if (x[1] > 2) throw cause;
      return normal.logDensityGradient(x, gradient);
    });
    const error = await fitOf(target, { sampler, init: [0, 0] }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.cause).toBe(cause);
    expect(Number(/x\[0\] = .*, x\[1\] = (.*): too big/.exec(error.message)[1])).toBeGreaterThan(2);
  });
});

test("a start is found on thirty positive coordinates", async () => {
  const logDensity = (x) => x.reduce((sum, value) => sum + Math.log(value) - value, 0);
  const fit = await fitOf({ dimension: 30, logDensity }, { chains: 1, warmup: 0, draws: 1 });
  expect(fit.draws.x.every(([[x]]) => x > 0)).toBe(true);
});

describe("the gradient check", () => {
  const spoil = (target, coordinate, change) => ({
    ...target,
    logDensityGradient(x, gradient) {
      const value = target.logDensityGradient(x, gradient);
      gradient[coordinate] = change(gradient[coordinate]);
      return value;
    },
  });
  const correlated = autoregressive([1, 2, 3], 0.5);

  test.each([
    ["the wrong sign", (slope) => -slope],
    ["a factor of 1.02", (slope) => 1.02 * slope],
    ["a missing Jacobian", (slope) => slope - 1],
    ["nothing written", () => 0],
  ])("names the coordinate with %s", async (_, change) => {
    const block = gibbs([
      { coordinates: [0], sampler: slice() },
      { coordinates: [2, 1], sampler: nuts() },
    ]);
    for (const sampler of [nuts(), hmc(), block]) {
      // At the mode, most wrong gradients are right.
      for (const init of [undefined, [0, 0, 0]]) {
        const phases = new Set();
        const onProgress = ({ phase }) => phases.add(phase);
        const fit = fitOf(spoil(correlated, 1, change), { sampler, init, onProgress });
        await expect(fit).rejects.toThrow(/gradient is wrong for x\[1\]/);
        expect(phases).not.toContain("sampling");
      }
    }
  });

  test.each([0, 1, 2])("finds a fault at coordinate %d of a badly scaled target", async (i) => {
    const target = spoil(independentNormals([1e-9, 1, 1e9]), i, (slope) => 2 * slope);
    await expect(fitOf(target)).rejects.toThrow(`wrong for x[${i}]`);
  });

  test("finds one fault among 3,000 coordinates", () => {
    const target = spoil(independentNormals(Array(3000).fill(1)), 1234, (slope) => -slope);
    expect(() => warmedUp(nuts(), target, 1)).toThrow("wrong for x[1234]");
  });

  test("looks at the value that logDensityGradient returns, which may be off by a constant", async () => {
    const returning = (change) => ({
      ...correlated,
      logDensityGradient: (x, gradient) => change(correlated.logDensityGradient(x, gradient)),
    });
    await expect(fitOf(returning((value) => 2 * value))).rejects.toThrow(/what logDensityGradient/);
    await expect(fitOf(returning(() => undefined))).rejects.toThrow(/must both return/);
    await expect(fitOf(spoil(correlated, 2, () => NaN))).rejects.toThrow(/for x\[2\] is NaN/);
    await expect(
      fitOf(
        returning((value) => value + 7),
        { draws: 1 },
      ),
    ).resolves.toBeDefined();
  });

  test("raises no false alarm at any scale, offset, edge or kink", () => {
    // Each gives a log density and its slope in z.
    const shapes = [
      (z) => [-0.5 * z * z, -z],
      (z) => [Math.log(z) - z, 1 / z - 1],
      (z) => [-Math.abs(z - 1), -Math.sign(z - 1)],
      (z) => [-Math.log1p(z * z), (-2 * z) / (1 + z * z)],
      (z) => [z - Math.exp(z), 1 - Math.exp(z)],
      (z) => [1e12 - 0.5 * z * z - 1e12, -z],
      (z) => [Math.fround(-0.5 * z * z), -z],
      (z) => [-z + Math.sin(50 * z), -1 + 50 * Math.cos(50 * z)],
      (z) => [-((z - 1) ** 4), -4 * (z - 1) ** 3],
      (z) => [-Math.floor(z) - z * z, -2 * z],
      (z) => [z < 1 ? 0 : -((z - 1) ** 2), z < 1 ? 0 : -2 * (z - 1)],
    ];
    const power = (min, max) => fc.integer({ min, max }).map((p) => 10 ** p);
    const orZero = (values) => fc.oneof(fc.constant(0), values);
    const place = fc.oneof(power(-12, 2), fc.double({ min: 0.01, max: 5, noNaN: true }));
    const cases = [
      fc.constantFrom(...shapes),
      power(-9, 9),
      orZero(power(0, 6)),
      orZero(power(0, 15)),
    ];
    const property = fc.property(...cases, place, (shape, scale, shift, constant, z) => {
      const target = targetOf(1, ([x], gradient) => {
        const [value, slope] = shape(x / scale - shift);
        gradient[0] = slope / scale;
        return value + constant;
      });
      const start = (z + shift) * scale;
      fc.pre(Number.isFinite(target.logDensity([start])));
      warmedUp(nuts({ maxDepth: 1 }), target, 1, start);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
