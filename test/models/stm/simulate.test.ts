import { fitStm, predictMedian, simulateStm } from "../../../src/models/stm/index";
import { lattice } from "../../../src/spatial/index";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

test("is seeded, and streams the same images again and again", () => {
  const space = lattice({ shape: [3, 2, 2], mask: [0, ...new Array(11).fill(1)] });
  const options = { space, subjects: 5, seed: 1 };
  const { data, truth } = simulateStm(options);
  const streamed = simulateStm({ ...options, stream: true });
  expect([...streamed.data.images]).toEqual(data.images);
  expect([...streamed.data.images]).toEqual(data.images);
  expect(streamed.truth).toEqual(truth);
  expect(data.images.map((image) => image[0])).toEqual([0, 0, 0, 0, 0]);
  expect(simulateStm({ ...options, seed: 2 }).data.images).not.toEqual(data.images);
});

test("both forms of the truth leave standard normal errors", () => {
  const lambda = [-1, 0.01, 0.5, 1, 2, -0.2];
  const { data, truth } = simulateStm({
    space: lattice({ shape: [6] }),
    subjects: 2000,
    lambda,
    seed: 3,
  });
  const { age, male, patient } = data.covariates;
  lambda.forEach((power, d) => {
    const y = data.images.map((image) => image[d]);
    const g = Math.exp(mean(y.map(Math.log)));
    const forms = [
      [truth.raw, (value) => (value ** power - 1) / power],
      [truth, (value) => g + (g * ((value / g) ** power - 1)) / power],
    ];
    for (const [{ beta, tau }, transform] of forms) {
      const errors = y.map((value, i) => {
        const effects =
          age[i] * beta.age[d] + male[i] * beta.male[d] + patient[i] * beta.patient[d];
        return (transform(value) - beta.intercept[d] - effects) * Math.sqrt(tau[d]);
      });
      expect(Math.abs(mean(errors))).toBeLessThan(4 / Math.sqrt(2000));
      expect(Math.abs(mean(errors.map((e) => e * e)) - 1)).toBeLessThan(4 * Math.sqrt(2 / 2000));
    }
  });
});

test("refuses what it cannot make", () => {
  expect(() => simulateStm({ size: 3 })).toThrow(/unknown key "size"/);
  expect(() => simulateStm({ lambda: [1] })).toThrow(/lambda has 1 values.*1024/);
  expect(() => simulateStm({ subjects: 1e6 })).toThrow(/stream: true/);
});

describe("a fit to a simulated study, in other units", () => {
  const UNIT = 1e4;
  const { data, truth } = simulateStm({
    space: lattice({ shape: [24, 24] }),
    subjects: 100,
    seed: 4,
  });
  const images = data.images.map((image) => image.map((value) => UNIT * value));
  let fit;
  beforeAll(async () => {
    const options = { seed: 1, chains: 2, warmup: 100, draws: 300, permutations: 99 };
    fit = await fitStm({ ...data, images }, { ...options, onWarning() {} });
  });
  const share = (map, holds) => mean(Array.from(map, (value, d) => Number(holds(value, d))));

  test("has 95% intervals that cover lambda and the effects", () => {
    const { lambda, beta } = fit.maps;
    const covered = share(
      truth.lambda,
      (value, d) => Math.abs(lambda.mean[d] - value) < 1.96 * lambda.sd[d],
    );
    expect(Math.abs(covered - 0.95)).toBeLessThan(0.03);
    const { estimate, se } = beta.male.unsmoothed;
    const held = share(
      truth.beta.male,
      (value, d) => Math.abs(estimate[d] - UNIT * value) < 1.96 * se[d],
    );
    expect(Math.abs(held - 0.95)).toBeLessThan(0.03);
  });

  test("finds the disc", () => {
    const inside = fit.maps.beta.age.pFwe.filter((_, d) => truth.beta.age[d] > 0);
    expect(share(inside, (p) => p <= 0.05)).toBeGreaterThan(0.9);
  });

  test("predicts images that half of the values lie below", () => {
    const { age, male, patient } = data.covariates;
    const below = images.map((image, i) => {
      const median = predictMedian(fit, { age: age[i], male: male[i], patient: patient[i] });
      return share(image, (value, d) => value < median[d]);
    });
    expect(Math.abs(mean(below) - 0.5)).toBeLessThan(0.01);
  });
});
