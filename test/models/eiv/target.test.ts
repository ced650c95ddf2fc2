import fc from "fast-check";
import {
  bivariateNormal,
  cauchy,
  gamma,
  halfCauchy,
  normal,
  truncated,
  uniform,
} from "../../../src/distributions";
import { eivTarget, simulateEiv } from "../../../src/models/eiv";

const { data } = simulateEiv({ pairs: [2, 6, 20], seed: 1 });
const priors = {
  slope: truncated(normal({ mean: 1, sd: 1 }), { max: 3 }),
  slopeSd: uniform({ min: 0.01, max: 2 }),
  sigmaTrue: gamma({ shape: 2, rate: 1 }),
  sigmaX: cauchy({ location: 0.2, scale: 0.1 }),
};

test.each([
  [{ preset: "paper" }],
  [{ angle: 0.3 }],
  [{ errors: { x: 0.3, y: 0 } }],
  [
    {
      errors: { x: data.x.map((_, i) => 0.1 + (i % 5) / 20), y: 0.2, correlation: -0.4 },
      angle: 1,
    },
  ],
  [{ errors: { y: data.x.map((_, i) => 0.1 + i / 99) }, scatter: "y", intercept: false }],
  [{ errors: "independent", priors }],
  [{ errors: { ratio: 3 }, priors }],
])("the gradient matches finite differences: %j", (options) => {
  for (const pairs of [data, { x: data.x, y: data.y }]) {
    const { target, init } = eivTarget(pairs, { ...options, onWarning() {} });
    const offsets = fc.array(fc.integer({ min: -50, max: 50 }), { minLength: 14, maxLength: 14 });
    const property = fc.property(offsets, (offset) => {
      const at = init.map((value, i) => value + offset[i] / 100);
      const gradient = new Float64Array(target.dimension);
      expect(target.logDensityGradient(at, gradient)).toBe(target.logDensity(at));
      gradient.forEach((slope, i) => {
        const moved = (step) =>
          target.logDensity(at.map((value, j) => value + (i === j ? step : 0)));
        const estimate = (moved(1e-6) - moved(-1e-6)) / 2e-6;
        expect(Math.abs(slope - estimate)).toBeLessThan(1e-5 * (1 + Math.abs(slope)));
      });
    });
    fc.assert(property, { seed: 1, numRuns: 10 });
  }
});

test("the paper's density is that of its listing, pair by pair", () => {
  const { target, init, parametersAt } = eivTarget(data, { preset: "paper" });
  const listing = (position) => {
    const { slope, slopeSd, groupSlope, sigmaX, sigmaY, sigmaTrue } = parametersAt(position);
    const onLogScale = (scale, value) => halfCauchy({ scale }).logpdf(value) + Math.log(value);
    let sum = normal({ mean: 0, sd: 2 }).logpdf(slope) + onLogScale(1, slopeSd);
    for (const value of [...sigmaX, ...sigmaY, ...sigmaTrue]) sum += onLogScale(0.2, value);
    for (const b of groupSlope) sum -= 0.5 * ((b - slope) / slopeSd) ** 2;
    data.group.forEach((label, i) => {
      const [b, t] = [groupSlope[label - 1], sigmaTrue[label - 1] ** 2];
      const covariance = [
        [sigmaX[label - 1] ** 2 + t, b * t],
        [b * t, b * b * t + sigmaY[label - 1] ** 2],
      ];
      sum += bivariateNormal({ mean: [0, 0], covariance }).logpdf([data.x[i], data.y[i]]);
    });
    return sum;
  };
  const other = init.map((value, i) => value + Math.sin(i + 1) / 2);
  const difference = target.logDensity(other) - target.logDensity(init);
  expect(difference).toBeCloseTo(listing(other) - listing(init), 9);
});

test("unknown errors need an angle, and no others take one", () => {
  expect(() => eivTarget(data)).toThrow("needs an angle");
  expect(() => eivTarget(data, { preset: "paper", angle: 1 })).toThrow("takes none otherwise");
  expect(() => eivTarget(data, { angle: 2 })).toThrow("angle must be less than");
  expect(() => eivTarget(data, { angle: 1 }).parametersAt([0])).toThrow("position has 1 values");
});
