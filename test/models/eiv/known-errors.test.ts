import { defineModel, sample } from "../../../src";
import { pool } from "../../../src/diagnostics/chains";
import { quantiles } from "../../../src/diagnostics/quantiles";
import { gamma, halfNormal, normal } from "../../../src/distributions";
import { eivTarget, simulateEiv } from "../../../src/models/eiv";
import { createRng } from "../../../src/random/rng";
import { nuts } from "../../../src/samplers";
import { brief, codes, disagreements, fit, median, shareBelow } from "./support";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const interval = (chains) => quantiles(chains, [0.025, 0.975]);
const long = { chains: 2, warmup: 300, draws: 2000 };
const careful = nuts({ targetAcceptance: 0.95 });

/** Pairs about y = 1 + 2 x, whose errors are each row's own and have correlation 0.5. */
function statedStudy(count, scatter) {
  const rng = createRng(1);
  const rows = Array.from({ length: count }, () => {
    const [level, inX] = [3 + rng.normal(), rng.normal()];
    const [sdX, sdY] = [0, 1].map(() => 0.3 * Math.exp(0.6 * rng.normal()));
    const inY = 0.5 * inX + Math.sqrt(0.75) * rng.normal();
    return [level + sdX * inX, 1 + 2 * level + sdY * inY + scatter * rng.normal(), sdX, sdY];
  });
  const [x, y, sdX, sdY] = [0, 1, 2, 3].map((j) => rows.map((row) => row[j]));
  return { data: { x, y }, errors: { x: sdX, y: sdY, correlation: 0.5 } };
}

describe("errors by row", () => {
  test("have the posterior of the same model written in the language", async () => {
    const { data, errors } = statedStudy(12, 0.5);
    const priors = {
      slope: normal({ mean: 1, sd: 2 }),
      sigmaTrue: gamma({ shape: 4, rate: 4 }),
      scatter: halfNormal({ sd: 1 }),
    };
    const [xx, yy] = [errors.x, errors.y].map((sds) => sds.map((sd) => sd * sd));
    const xy = errors.x.map((sd, i) => 0.5 * sd * errors.y[i]);
    const model = defineModel((m) => {
      const [slope, sigmaTrue, scatter] = Object.keys(priors).map((n) => m.variable(n, priors[n]));
      const [mean, height] = [m.flat("mean"), m.flat("height")];
      const varX = m.add(xx, sigmaTrue.square());
      const gain = m.add(xy, slope.mul(sigmaTrue.square())).div(varX);
      const varY = m.add(yy, slope.mul(sigmaTrue).square(), scatter.square());
      m.normal("x", { mean, sd: varX.sqrt(), observed: data.x });
      m.normal("y", {
        mean: gain.mul(m.sub(data.x, mean)).add(height),
        sd: varY.sub(gain.square().mul(varX)).sqrt(),
        observed: data.y,
      });
      return { slope, sigmaTrue, scatter, intercept: height.sub(slope.mul(mean)) };
    });
    const run = { ...long, seed: 1, workers: 0, sampler: careful, onWarning() {} };
    const { slope, sigmaTrue, scatter, intercept } = (await sample(model, run)).draws;
    const own = await fit(data, { ...long, errors, priors, scatter: "y", robust: false });
    const draws = {
      ...{ ...own.draws, slope, groupSlope: [slope], groupIntercept: [intercept] },
      ...{ sigmaTrue: [sigmaTrue], scatter: [scatter] },
    };
    expect(disagreements(own, { draws })).toEqual([]);
  });

  test("on y alone give weighted least squares, and its chi-square", async () => {
    const { data, errors } = statedStudy(200, 0);
    const x = data.x.map((_, i) => i / 50);
    const y = x.map((value, i) => 2 * value + errors.y[i] * Math.SQRT2 * Math.sin(i * i));
    const w = errors.y.map((sd) => sd ** -2);
    const [mx, my] = [x, y].map((values) => sum(values.map((v, i) => w[i] * v)) / sum(w));
    const sxx = sum(x.map((v, i) => w[i] * (v - mx) ** 2));
    const slope = sum(x.map((v, i) => w[i] * (v - mx) * y[i])) / sxx;
    const squares = sum(x.map((v, i) => w[i] * (y[i] - my - slope * (v - mx)) ** 2));
    const result = await fit({ x, y }, { ...long, errors: { y: errors.y }, scatter: "none" });
    const { draws } = result;
    expect(shareBelow(draws.slope, slope + 1 / Math.sqrt(sxx))).toBeCloseTo(0.841, 1.3);
    const above = my - slope * mx + Math.sqrt(1 / sum(w) + (mx * mx) / sxx);
    expect(shareBelow(draws.groupIntercept[0], above)).toBeCloseTo(0.841, 1.3);
    expect(result.reducedChiSquare).toBeCloseTo(squares / 198, 8);
    expect([draws.scatter, result.scatter]).toEqual([undefined, "none"]);
  });

  test("that are all alike give the posterior of one stated error", async () => {
    const { data } = simulateEiv({ pairs: [6, 30, 15], slopeSd: 0.3, seed: 1 });
    const options = { ...long, scatter: "none", priors: { slopeSd: halfNormal({ sd: 0.5 }) } };
    const byRow = await fit(data, { ...options, errors: { x: data.x.map(() => 0.3), y: 0.3 } });
    const once = await fit(data, { ...options, errors: { x: 0.3, y: 0.3 } });
    expect(disagreements(byRow, { draws: { ...byRow.draws, ...once.draws } })).toEqual([]);
  });

  test("follow a change of units", async () => {
    const { data, errors } = statedStudy(30, 0.5);
    const options = { chains: 1, warmup: 0, draws: 3 };
    const base = (await fit(data, { ...options, errors })).draws;
    const inUnits = (of) => ({ x: of.x.map((v) => 1e-80 * v), y: of.y.map((v) => 1e80 * v) });
    const { draws } = await fit(inUnits(data), {
      ...options,
      errors: { ...errors, ...inUnits(errors) },
    });
    expect(draws.slope[0][2] / 1e160).toBeCloseTo(base.slope[0][2], 6);
    expect(draws.scatter[0][0][2] / 1e80).toBeCloseTo(base.scatter[0][0][2], 6);
  });

  test("excuse a far row if they are large enough, and only then", async () => {
    const { data, errors } = statedStudy(40, 0);
    const far = { x: data.x.with(5, 9999), y: data.y };
    expect((await fit(far, { ...brief, errors })).outliers).toEqual([5]);
    const excused = await fit(far, { ...brief, errors: { ...errors, x: errors.x.with(5, 1e4) } });
    expect(excused.outliers).toEqual([]);
    expect(median(excused.draws.slope)).toBeCloseTo(2, 0.5);
  });
});

describe("scatter", () => {
  const design = { groups: 1, pairs: 400, sigmaTrue: 20, sigmaX: 3, sigmaY: 3, seed: 1 };
  const errors = { x: 3, y: 3 };

  test.each(["scatterX", "scatterY"])("of 6 in %s is found, and covered", async (side) => {
    const { data } = simulateEiv({ ...design, [side]: 6 });
    const result = await fit(data, { errors, chains: 2 });
    const [low, high] = interval(result.draws.slope);
    expect([low < 1, high > 1, codes(result)]).toEqual([true, true, []]);
    expect(median(result.draws.scatter[0]) / 6).toBeCloseTo(1, 0.5);
    const [whole, part] = [result.draws.sigmaX[0], result.draws.scatterX[0]].map(pool);
    expect(whole[7]).toBeCloseTo(Math.hypot(3, part[7]), 10);
    expect(result.reducedChiSquare / 3).toBeCloseTo(1, 0.5);
    expect(codes(await fit(data, { ...brief, errors, scatter: "none" }))).toContain(
      "errors-too-small",
    );
  });

  test("cannot make up for errors that are too large", async () => {
    const result = await fit(simulateEiv(design).data, { ...brief, errors: { x: 6, y: 6 } });
    expect(codes(result)).toContain("errors-too-large");
  });

  test("has no place in the paper's model, unless it is asked for", async () => {
    const { data } = simulateEiv({ groups: 1, seed: 1 });
    const options = { ...brief, preset: "paper", errors: { x: 0.3, y: 0.3 } };
    expect((await fit(data, options)).scatter).toBe("none");
    expect((await fit(data, { ...options, scatter: "y" })).draws.scatter).toHaveLength(1);
  });
});

describe("items", () => {
  const design = {
    pairs: [10, 25],
    replicates: 3,
    sigmaX: 0.4,
    sigmaY: 0.2,
    scatterY: 0.3,
    seed: 1,
  };
  const { data } = simulateEiv(design);
  const gaps = {
    ...data,
    x: data.x.map((x, i) => (i % 7 === 0 ? NaN : x)),
    y: data.y.map((y, i) => (i % 7 === 3 ? NaN : y)),
  };
  const { x, y, item } = simulateEiv({ ...design, pairs: [40], groups: 1 }).data;
  const meanOf = (values, i) => sum(values.subarray(i - (i % 3), i - (i % 3) + 3)) / 3;
  const within = (a, b) => sum(a.map((v, i) => (v - meanOf(a, i)) * (b[i] - meanOf(b, i))));

  test("give the pooled covariance of their replicates, and carry its uncertainty", async () => {
    const options = { scatter: "y", robust: false, chains: 2 };
    const { groupSummaries, draws } = await fit({ x, y, item }, options);
    const [xx, xy, yy] = [within(x, x), within(x, y), within(y, y)];
    expect(groupSummaries[0]).toMatchObject({ pairs: 40, rows: 120 });
    expect(groupSummaries[0].errors).toEqual({
      x: expect.closeTo(Math.sqrt(xx / 80), 10),
      y: expect.closeTo(Math.sqrt(yy / 80), 10),
      correlation: expect.closeTo(xy / Math.sqrt(xx * yy), 3),
    });
    for (const p of [0.15, 0.85]) {
      const sd = Math.sqrt(xx / gamma({ shape: 40, rate: 0.5 }).quantile(1 - p));
      expect(Math.abs(shareBelow(draws.sigmaX[0], sd) - p)).toBeLessThan(0.06);
    }
  });

  test("with a ratio, or with stated errors, are their means", async () => {
    const [meanX, meanY] = [x, y].map((all) =>
      all.map((_, i) => meanOf(all, i)).filter((_, i) => i % 3 === 0),
    );
    const options = { chains: 1, warmup: 0, draws: 3, robust: false };
    const third = Math.sqrt(1 / 3);
    for (const [ofRows, ofMeans] of [
      [{ ratio: 1 }, { ratio: 1 }],
      [
        { x: 0.4, y: 0.2 },
        { x: 0.4 * third, y: 0.2 * third },
      ],
    ]) {
      const { init, target } = eivTarget(
        { x, y, item },
        { robust: false, errors: ofRows, onWarning() {} },
      );
      const other = eivTarget(
        { x: meanX, y: meanY },
        { robust: false, errors: ofMeans, onWarning() {} },
      );
      const rise = (of) => of.logDensity(init.map((v) => v + 0.1)) - of.logDensity(init);
      expect(rise(target)).toBeCloseTo(rise(other.target), 8);
      expect(
        (await fit({ x, y, item }, { ...options, errors: ofRows })).groupSummaries[0].pairs,
      ).toBe(40);
    }
  });

  test("may have each reading in a row of its own, in any order", async () => {
    const blank = x.map(() => NaN);
    const long = { x: [...x, ...blank], y: [...blank, ...y], item: [...item, ...item].map(String) };
    const [wide, tall] = [await fit({ x, y, item }), await fit(long)];
    expect(tall.groupSummaries[0].errors.correlation).toBe(0);
    expect(median(tall.draws.slope)).toBeCloseTo(median(wide.draws.slope), 1.5);
    long.y[130] *= 30;
    expect((await fit(long, brief)).outliers).toEqual([130]);
  });

  test("lose a wild replicate, and not its item", async () => {
    const result = await fit({ x: x.with(4, 99), y, item }, brief);
    expect(result.outliers).toEqual([4]);
    expect(result.groupSummaries[0]).toMatchObject({ pairs: 40, rows: 119 });
  });

  test("that are linked put the true value's moves in the errors' correlation", async () => {
    const moves = x.map((_, i) => 2 * Math.sin(i * i));
    const linked = { x: x.map((v, i) => v + moves[i]), y: y.map((v, i) => v + moves[i]), item };
    const { draws } = await fit(linked, { ...brief, scatter: "y" });
    expect(median(draws.errorCorrelation[0])).toBeGreaterThan(0.85);
    expect(median(draws.scatter[0])).toBeCloseTo(0.3, 0.7);
  });

  test("with no replicates are plain pairs", async () => {
    const result = await fit({ x, y, item: [...x.keys()] }, brief);
    expect(result.scatter).toBeUndefined();
    expect(result.draws).toEqual((await fit({ x, y }, brief)).draws);
  });

  test("in groups that differ in noise have errors of their own", async () => {
    const errorsOf = async (sigmaX) =>
      (await fit(simulateEiv({ ...design, sigmaX }).data, brief)).groupSummaries.map(
        (s) => s.errors.x,
      );
    const [same, unlike] = [await errorsOf(0.4), await errorsOf([0.05, 0.4])];
    expect(same[0]).toBe(same[1]);
    expect(unlike[0] / unlike[1]).toBeLessThan(0.25);
  });

  test("have a gradient that matches finite differences", () => {
    const { target, init } = eivTarget(gaps, { angle: 0.7 });
    const gradient = new Float64Array(target.dimension);
    target.logDensityGradient(init, gradient);
    gradient.forEach((slope, i) => {
      const at = (step) => target.logDensity(init.with(i, init[i] + step));
      expect(slope).toBeCloseTo((at(1e-6) - at(-1e-6)) / 2e-6, 5);
    });
  });

  test("have the same posterior under a general sampler", async () => {
    const options = { ...long, priors: { slopeSd: halfNormal({ sd: 0.5 }) } };
    const general = await fit(gaps, { ...options, warmup: 400, sampler: careful });
    expect(disagreements(await fit(gaps, options), general)).toEqual([]);
  });
});
