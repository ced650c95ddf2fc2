import fc from "fast-check";
import { pool } from "../../../src/diagnostics/chains";
import { quantiles } from "../../../src/diagnostics/quantiles";
import { halfNormal, logNormal, normal, uniform } from "../../../src/distributions";
import { simulateEiv } from "../../../src/models/eiv";
import { brief, codes, disagreements, fit, median, reference, shareBelow } from "./support";

const { data } = simulateEiv({ groups: 4, pairs: 30, slope: 0.8, meanTrue: 3, seed: 1 });
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const covariance = (a, b) => mean(a.map((value, i) => value * b[i])) - mean(a) * mean(b);

describe("the default model", () => {
  test("follows any change of units and origin", async () => {
    const options = { chains: 1, warmup: 0, draws: 5 };
    const base = (await fit(data, options)).draws;
    const [power, origin] = [
      fc.integer({ min: -80, max: 80 }),
      fc.integer({ min: -1e4, max: 1e4 }),
    ];
    const property = fc.asyncProperty(power, power, origin, origin, async (p, q, fromX, fromY) => {
      const [unitX, unitY] = [10 ** p, 10 ** q];
      const x = data.x.map((value) => unitX * (value + fromX));
      const y = data.y.map((value) => unitY * (value + fromY));
      const { draws } = await fit({ x, y, group: data.group }, options);
      const last = (chains) => chains[0][4];
      const slope = last(base.groupSlope[1]);
      expect((last(draws.slope) * unitX) / unitY).toBeCloseTo(last(base.slope), 6);
      expect(last(draws.sigmaX[1]) / unitX).toBeCloseTo(last(base.sigmaX[1]), 6);
      expect(last(draws.sigmaY[1]) / unitY).toBeCloseTo(last(base.sigmaY[1]), 6);
      expect(last(draws.correlation[1])).toBeCloseTo(last(base.correlation[1]), 6);
      const intercept = last(base.groupIntercept[1]) + fromY - slope * fromX;
      expect(last(draws.groupIntercept[1]) / unitY).toBeCloseTo(intercept, 3);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("negates the slope with y, and ignores the order of rows", async () => {
    const options = { warmup: 300, chains: 2 };
    const base = await fit(data, options);
    const negated = await fit({ ...data, y: data.y.map((y) => -y) }, options);
    for (const chain of [negated.draws.slope, ...negated.draws.groupSlope].flat()) {
      chain.forEach((draw, i) => (chain[i] = -draw));
    }
    for (const chain of negated.draws.groupIntercept.flat()) {
      chain.forEach((draw, i) => (chain[i] = -draw));
    }
    expect(disagreements(base, negated)).toEqual([]);

    // The groups are interleaved, and each is reordered, but they first appear as before.
    const order = Array.from(data.x, (_, i) => 30 * (i % 4) + ((7 * (i >> 2)) % 30));
    const [x, y, group] = [data.x, data.y, data.group].map((all) => order.map((i) => all[i]));
    expect(disagreements(base, await fit({ x, y, group }, options))).toEqual([]);
  });
});

describe("one noisy group of 5,000 pairs with slope 2", () => {
  const { x, y } = simulateEiv({
    groups: 1,
    pairs: 5000,
    slope: 2,
    sigmaX: 1,
    sigmaY: 1,
    seed: 1,
  }).data;
  const [sxx, sxy, syy] = [covariance(x, x), covariance(x, y), covariance(y, y)];

  test("has a slope near 2 with known errors", async () => {
    const { draws } = await fit({ x, y }, { errors: { x: 1, y: 1 }, scatter: "none" });
    const [lower, upper] = quantiles(draws.slope, [0.025, 0.975]);
    expect([lower > 1.85, lower < 2, upper > 2, upper < 2.15]).toEqual([true, true, true, true]);
    expect(new Set(pool(draws.sigmaY[0]).map((sd) => Math.fround(sd)))).toEqual(new Set([1]));
  });

  test.each([0.2, 1, 3])("has Deming's slope at a ratio of %d", async (ratio) => {
    const gap = syy - ratio ** 2 * sxx;
    const deming = (gap + Math.sqrt(gap ** 2 + 4 * ratio ** 2 * sxy ** 2)) / (2 * sxy);
    const { draws } = await fit({ x, y }, { errors: { ratio } });
    expect(median(draws.slope)).toBeCloseTo(deming, 2);
    expect(draws.sigmaY[0][0][0] / draws.sigmaX[0][0][0]).toBeCloseTo(ratio, 12);
  });

  test("otherwise spans most of Frisch's bounds, and has no hierarchy", async () => {
    const result = await fit({ x, y });
    const [lower, upper] = quantiles(result.draws.slope, [0.025, 0.975]);
    expect(lower).toBeLessThan(1.1);
    expect(upper).toBeGreaterThan(2.4);
    const [{ leastSquares, bounds }] = result.groupSummaries;
    expect(leastSquares.slope).toBeCloseTo(sxy / sxx, 10);
    expect(leastSquares.intercept).toBeCloseTo(mean(y) - (sxy / sxx) * mean(x), 10);
    expect(bounds).toEqual([leastSquares.slope, expect.closeTo(syy / sxy, 10)]);
    expect(result.draws.groupSlope).toEqual([result.draws.slope]);
    expect(new Set(pool(result.draws.slopeSd))).toEqual(new Set([0]));
    expect([result.groups, result.warnings]).toEqual([["all"], []]);
  });
});

test("with no error in x, the line is that of ordinary regression", async () => {
  const { x, y } = simulateEiv({ groups: 1, pairs: 200, sigmaX: 0, meanTrue: 1, seed: 2 }).data;
  const { draws } = await fit({ x, y }, { errors: { y: 0.3 }, scatter: "none", robust: false });
  const sxx = 200 * covariance(x, x);
  const slope = covariance(x, y) / covariance(x, x);
  const interceptSd = 0.3 * Math.sqrt(1 / 200 + mean(x) ** 2 / sxx);
  expect(shareBelow(draws.slope, slope + 0.3 / Math.sqrt(sxx))).toBeCloseTo(0.841, 1.3);
  expect(shareBelow(draws.groupIntercept[0], mean(y) - slope * mean(x) + interceptSd)).toBeCloseTo(
    0.841,
    1.3,
  );
});

test("the error in x makes the line's height uncertain, in proportion to the slope", async () => {
  const design = { groups: 1, pairs: 100, slope: 3, sigmaX: 0.4, sigmaY: 0.2, seed: 2 };
  const { x, y } = simulateEiv(design).data;
  const { draws } = await fit({ x, y }, { errors: { ratio: 0.5 }, robust: false });
  const [slope, sigmaX, sigmaY] = [draws.slope, draws.sigmaX[0], draws.sigmaY[0]].map(pool);
  const z = pool(draws.groupIntercept[0]).map(
    (intercept, i) =>
      (intercept + slope[i] * mean(x) - mean(y)) /
      (Math.hypot(sigmaY[i], slope[i] * sigmaX[i]) / 10),
  );
  // The mean of 4,000 independent squares has a standard error of 0.022.
  expect(Math.abs(mean(z.map((value) => value * value)) - 1)).toBeLessThan(0.09);
});

test("newSlope is a draw from the hierarchy, and intercepts are 0 without them", async () => {
  const { draws } = await fit(data, { intercept: false, warmup: 200, chains: 2 });
  const [slope, sd] = [pool(draws.slope), pool(draws.slopeSd)];
  const z = pool(draws.newSlope).map((draw, i) => (draw - slope[i]) / sd[i]);
  expect(shareBelow([z], 1)).toBeCloseTo(0.841, 1.3);
  expect(new Set(pool(draws.groupIntercept.flat()))).toEqual(new Set([0]));
});

test("priors are in the data's units", async () => {
  const scaled = { ...data, x: data.x.map((x) => 100 * x), y: data.y.map((y) => y / 10) };
  const near = (value) => logNormal({ meanLog: Math.log(value), sdLog: 1e-3 });
  const priors = {
    slope: normal({ mean: 7e-4, sd: 1e-7 }),
    slopeSd: near(2e-4),
    sigmaTrue: near(90),
  };
  const both = { ...priors, sigmaX: near(25), sigmaY: near(0.04) };
  const { draws, priors: used } = await fit(scaled, {
    ...brief,
    errors: "independent",
    priors: both,
  });
  const found = [draws.slope, draws.slopeSd, draws.sigmaTrue[0], draws.sigmaX[1], draws.sigmaY[2]];
  [7e-4, 2e-4, 90, 25, 0.04].forEach((value, i) =>
    expect(median(found[i]) / value).toBeCloseTo(1, 2),
  );
  expect(used.slope).toEqual({ family: "normal", parameters: { mean: 7e-4, sd: 1e-7 } });

  const ratio = await fit(scaled, {
    ...brief,
    errors: { ratio: 1e-3 },
    priors: { sigmaY: near(0.04) },
  });
  expect(median(ratio.draws.sigmaX[0]) / 40).toBeCloseTo(1, 2);
  const noise = await fit(scaled, { ...brief, priors: { noise: near(50) } });
  expect(Math.max(...pool(noise.draws.sigmaX[0])) / 50).toBeCloseTo(1, 2);
});

test("the default priors that a fit reports give the same fit again", async () => {
  for (const errors of ["unknown", "independent", { ratio: 2 }]) {
    const first = await fit(data, { ...brief, errors });
    expect((await fit(data, { ...brief, errors, priors: first.priors })).draws).toEqual(
      first.draws,
    );
  }
});

test("a group's weight is the ratio of the plain to the leave-one-out variance of its slope", async () => {
  // Noise that grows towards both ends, which no straight profile follows.
  const levels = Array.from({ length: 20 }, (_, i) => (((7 * i) % 20) + 0.5) / 10);
  const [x, y] = [1, -1].map((side) =>
    levels.map((t, i) => t + side * (-1) ** i * 0.02 * (1 + t * t)).flatMap((v) => [v, -v]),
  );
  const gain = Math.sqrt(covariance(y, y) / covariance(x, x));
  const [along, across] = [1, -1].map((sign) => y.map((value, i) => value + sign * gain * x[i]));
  const residual = (i, xs, ys) =>
    across[i] - mean(ys) - (covariance(xs, ys) / covariance(xs, xs)) * (along[i] - mean(xs));
  const without = (values, i) => values.filter((_, j) => j !== i);
  const plain = (40 * covariance(across, across)) / 37;
  const terms = along.map(
    (value, i) => ((value - mean(along)) * residual(i, without(along, i), without(across, i))) ** 2,
  );
  const expected = plain / (mean(terms) / covariance(along, along));
  expect(expected).toBeLessThan(0.8);
  const [summary] = (await fit({ x, y }, brief)).groupSummaries;
  expect([summary.profile, summary.weight]).toEqual([undefined, expect.closeTo(expected, 10)]);
  expect((await fit({ x, y }, { ...brief, robust: false })).groupSummaries[0].weight).toBe(1);
});

test("a log transform is a fit to the logarithms", async () => {
  const [x, y] = [data.x.map(Math.exp), data.y.map(Math.exp)];
  const logged = await fit({ ...data, x: x.map(Math.log), y: y.map(Math.log) }, brief);
  expect((await fit({ ...data, x, y }, { ...brief, transform: "log" })).draws).toEqual(
    logged.draws,
  );
});

test("a fit is plain data", async () => {
  const result = await fit(data, { ...brief, priors: { slopeSd: halfNormal({ sd: 1 }) } });
  expect(JSON.stringify(structuredClone(result))).toBe(JSON.stringify(result));
});

describe("warnings", () => {
  const study = simulateEiv({ groups: 5, meanTrue: 4, sigmaX: 0.8, sigmaY: 0.4, seed: 3 });
  const { x, y, group } = study.data;
  const tiny = { chains: 1, warmup: 0, draws: 1 };
  const about = async (pairs, options) =>
    codes(await fit(pairs, { ...tiny, ...options })).filter((code) => code !== "few-draws");

  test("sound data raise none, even sorted by x or by y", async () => {
    expect(codes(await fit(study.data))).toEqual([]);
    for (const key of [x, y]) {
      const order = Array.from(x.keys()).sort((a, b) => key[a] - key[b]);
      const [sx, sy, sg] = [x, y, group].map((all) => order.map((i) => all[i]));
      expect(await about({ x: sx, y: sy, group: sg })).toEqual([]);
    }
  });

  test("independent errors are doubted when they are surer than Frisch's bounds", async () => {
    const options = { ...brief, preset: "paper" };
    expect(codes(await fit(reference("alike").data, options))).toContain("narrower-than-bounds");
    const clean = simulateEiv({ sigmaX: 0.1, sigmaY: 0.1, seed: 5 }).data;
    expect(codes(await fit(clean, options))).not.toContain("narrower-than-bounds");
  });

  test("the paper's priors are doubted on data of another size", async () => {
    const large = { x: x.map((v) => 100 * v), y: y.map((v) => 100 * v), group };
    expect(await about(large, { preset: "paper" })).toContain("prior-scale");
    const priors = { sigmaTrue: uniform({ min: 0, max: 1000 }) };
    expect(await about(large, { preset: "paper", priors })).not.toContain("prior-scale");
  });
});
