import { gamma } from "../../../src/distributions/gamma";
import { normal } from "../../../src/distributions/normal";
import { uniform } from "../../../src/distributions/uniform";
import { fitStm } from "../../../src/models/stm/fit";
import { singleSiteGibbs } from "../../../src/models/stm/sampling/single-site";
import { simulateStm } from "../../../src/models/stm/simulate";
import { nuts } from "../../../src/samplers/sampler";
import { constantKernel, gaussianKernel } from "../../../src/spatial/spatial-kernel";
import { lattice } from "../../../src/spatial/lattice";
import { codesOf, quickFit, smallStudy, withValues } from "./studies";

const study = smallStudy();
const pool = (chains) => chains.flatMap((chain) => [...chain]);
const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;

test("a simulated study is recovered by default, without a warning", async () => {
  const { data, truth } = simulateStm({ space: lattice({ shape: [8, 8] }), seed: 1 });
  const before = structuredClone(data);
  const fit = await fitStm(data, { seed: 1, permutations: 99 });
  const { mean, sd } = fit.maps.lambda;
  const covered = truth.lambda.filter((lambda, d) => Math.abs(mean[d] - lambda) < 1.96 * sd[d]);
  expect(covered.length / 64).toBeGreaterThan(0.85);
  truth.beta.age.forEach((effect, d) => effect > 0 && expect(fit.maps.beta.age.pFwe[d]).toBe(0.01));
  expect(fit.warnings).toEqual([]);
  expect(fit.draws.nu.age.map((chain) => chain.length)).toEqual([500, 500, 500, 500]);
  expect(structuredClone(data)).toEqual(before);
  expect(Object.keys(structuredClone(fit))).toEqual(Object.keys(fit));

  const { maps, fields } = fit.convergence;
  const betas = fit.coefficients.map((name) => `beta.${name}`);
  expect(maps.map(({ name }) => name)).toEqual(["lambda", "tau", ...betas]);
  for (const { rhatPassRate, gewekePassRate, medianEss } of maps) {
    expect(rhatPassRate).toBe(1);
    expect(Math.abs(gewekePassRate - 0.93)).toBeLessThan(0.06);
    expect(medianEss).toBeGreaterThan(1000);
  }
  expect(maps[0].worst[0].rhat).toBe(Math.max(...fit.maps.lambda.rhat));
  expect(fields.map(({ name }) => name)).toEqual(fit.coefficients.map((name) => `nu.${name}`));
});

test("nu mixes for a covariate without effect on a thousand locations", async () => {
  const data = smallStudy({ shape: [32, 32] });
  const options = { chains: 2, warmup: 100, draws: 200, trace: [], permutations: 0 };
  const { fields } = (await quickFit(data, options)).convergence;
  // One effective draw in ten. Without the joint move of nu and its field, it is one in a hundred.
  expect(fields.find(({ name }) => name === "nu.dose").essBulk).toBeGreaterThan(40);
});

test("posterior maps and contrasts are the moments of the traced draws", async () => {
  const contrasts = { both: { age: 10, dose: -1 } };
  const { maps, draws, traced } = await quickFit(study, { contrasts, trace: [4, 1] });
  expect([...traced]).toEqual([4, 1]);
  traced.forEach((d, i) => {
    const [age, dose] = [pool(draws.beta.age[i]), pool(draws.beta.dose[i])];
    for (const [map, values] of [
      [maps.lambda, pool(draws.lambda[i])],
      [maps.tau, pool(draws.tau[i])],
      [maps.beta.intercept, pool(draws.beta.intercept[i])],
      [maps.beta.age, age],
      [maps.contrasts.both, age.map((value, j) => 10 * value - dose[j])],
    ]) {
      const mean = meanOf(values);
      const variance = (meanOf(values.map((value) => (value - mean) ** 2)) * 80) / 79;
      expect((map.posteriorMean ?? map.mean)[d]).toBeCloseTo(mean, 10);
      expect((map.posteriorSd ?? map.sd)[d]).toBeCloseTo(Math.sqrt(variance), 10);
    }
    expect(maps.beta.age.standardized[d]).toBe(maps.beta.age.mean[d] / maps.beta.age.sd[d]);
  });
});

test("a large space has 1,024 locations traced, evenly spread", async () => {
  const data = smallStudy({ shape: [2048], subjects: 6 });
  const { traced } = await quickFit(data, { chains: 1, warmup: 0, draws: 1, permutations: 0 });
  expect([...traced]).toEqual(Array.from({ length: 1024 }, (_, i) => 2 * i + 1));
});

test("phi and kernels apply by coefficient", async () => {
  const options = { phi: { age: "sample", dose: 1e6 }, kernel: { dose: constantKernel() } };
  const { draws, maps } = await quickFit(study, { preset: "paper", ...options });
  expect(Object.keys(draws.phi)).toEqual(["age"]);
  const range = ({ mean }) => Math.max(...mean) - Math.min(...mean);
  expect(range(maps.beta.dose)).toBeLessThan(range(maps.beta.age) / 10);

  const apart = await quickFit(study, { kernel: gaussianKernel({ radius: 0 }) });
  expect(apart.maps.beta.age.mean).toEqual((await quickFit(study, { phi: 0 })).maps.beta.age.mean);
});

test("priors describe the parameters as they are reported", async () => {
  const priors = {
    tau: gamma({ shape: 1e6, rate: 1e5 }),
    nu: gamma({ shape: 1e6, rate: 1e8 }),
    phi: uniform({ min: 2, max: 2.01 }),
  };
  const { maps, draws } = await quickFit(study, { priors, phi: "sample" });
  for (const tau of maps.tau.mean) expect(tau).toBeCloseTo(10, 1);
  expect(meanOf(pool(draws.nu.age))).toBeCloseTo(0.01, 4);
  expect(meanOf(pool(draws.phi.age))).toBeCloseTo(2.005, 2);
});

test("lambda may be fixed at a map, or by a range of one value", async () => {
  const lambda = [-1, 0, 0.5, 1, 2, 0.25];
  const fit = await quickFit(study, { lambda });
  expect([...fit.maps.lambda.mean]).toEqual(lambda);
  expect(fit.convergence.maps.map(({ name }) => name)).not.toContain("lambda");
  const ranged = await quickFit(study, { lambdaRange: [0.5, 0.5] });
  expect(ranged.maps).toEqual((await quickFit(study, { lambda: 0.5 })).maps);
});

test("covariates may have any name", async () => {
  const { age, dose } = study.covariates;
  const covariates = Object.fromEntries([
    ["__proto__", age],
    ["constructor", dose],
  ]);
  const fit = await quickFit({ ...study, covariates }, { phi: { intercept: 10 } });
  expect(Object.values(fit.maps.beta)).toEqual(Object.values((await quickFit(study)).maps.beta));
  expect(Object.keys(fit.draws.nu)).toEqual(["intercept", "__proto__", "constructor"]);
});

describe("warnings", () => {
  test("lambda that piles up at an end of its range", async () => {
    const fit = await quickFit(smallStudy({ subjects: 200 }), { lambdaRange: [1, 3], draws: 500 });
    const { message } = fit.warnings.find(({ code }) => code === "lambda-at-bound");
    expect(message).toContain("6 of 6 locations (6 at 1)");
    expect(codesOf(await quickFit(study))).not.toContain("lambda-at-bound");
  });

  test("a location that the smoothing overrules", async () => {
    const data = withValues(
      smallStudy({ shape: [600], subjects: 6 }),
      (_, d, i) => (d === 300 ? 60 : 2) + Math.sin(i + d),
    );
    const fit = await quickFit({ ...data, covariates: {} }, { trace: [], warmup: 100 });
    const { message } = fit.warnings.find(({ code }) => code === "locations-overruled");
    expect(message).toContain("1 of 600 locations (300)");
  });

  test("maps that have not converged, and what a slow nu means for them", async () => {
    const data = withValues(study, (y) => 10 * y);
    const fit = await quickFit(data, { preset: "paper", sampler: singleSiteGibbs(), draws: 200 });
    const [ofMaps, ofFields] = fit.warnings.filter(({ code }) => code === "high-rhat");
    expect(ofMaps.message).toMatch(/% of lambda .* use the default sampler/);
    expect(ofFields.message).toMatch(/nu\..*pFwe keep their error rate/);
  });
});

test.each([
  [{ preset: "miranda" }, 'preset must be "default" or "paper"'],
  [{ boxCox: null }, "boxCox must be"],
  [{ lambdaRange: [1, -1] }, "lambdaRange[1] must be at least 1"],
  [{ lambdaRange: [0] }, "lambdaRange must be [lowest, highest]"],
  [{ lambdaRange: [0, Infinity] }, "lambdaRange[1] must be a finite number"],
  [{ lambda: 1, lambdaRange: [0, 2] }, "give only one"],
  [{ lambda: [1, 1] }, "lambda has 2 values, but the space has 6"],
  [{ lambda: [1, 1, NaN, 1, 1, 1] }, "lambda[2] must be a finite number"],
  [{ shift: "yes" }, "shift must be a finite number"],
  [{ shift: -100 }, "not above 0"],
  [{ phi: -1 }, "phi must be at least 0"],
  [{ phi: null }, "phi must be an object"],
  [{ phi: [1, 2, 3] }, "an object with a value by coefficient"],
  [{ phi: { sex: 1 } }, 'unknown key "sex"'],
  [{ kernel: "gaussian" }, "kernel must be a kernel"],
  [{ priors: { beta: 1 } }, 'unknown key "beta"'],
  [{ priors: { nu: normal({ mean: 0, sd: 1 }) } }, "priors.nu must be a gamma distribution"],
  [{ priors: { phi: gamma({ shape: 1, rate: 1 }) } }, "has no effect"],
  [{ phi: "sample", priors: { phi: uniform({ min: -2, max: -1 }) } }, "must allow values"],
  [{ trace: [6] }, "trace[0] must be less than 6"],
  [{ trace: "some" }, 'trace must be "all" or a list'],
  [{ permutations: 1.5 }, "permutations must be a whole number"],
  [{ sampler: "gibbs" }, "sampler must be"],
  [{ iterations: 5 }, 'unknown key "iterations"'],
])("the options %j are refused", async (options, message) => {
  const fit = quickFit(study, options);
  await expect(fit).rejects.toThrow(message);
  await expect(fit).rejects.toHaveProperty("name", "InputError");
});

describe.each([
  ["the collapsed sampler", { phi: { age: "sample" }, contrasts: { c: { age: 1, dose: 1 } } }],
  ["the collapsed sampler, raw", { preset: "paper", priors: { nu: gamma({ shape: 1, rate: 1 }) } }],
  ["singleSiteGibbs", { sampler: singleSiteGibbs(), shift: Float64Array.of(0, 1, 2, 3, 4, 5) }],
  ["nuts", { sampler: nuts({ maxDepth: 4 }), kernel: constantKernel() }],
])("a run of %s", (_, options) => {
  const resume = (from, more) => fitStm(study, { resume: from, onWarning() {}, ...more });

  test("is the same when resumed, extended or run on workers", async () => {
    const checkpoints = [];
    const onCheckpoint = (checkpoint) => checkpoints.push(checkpoint);
    const expected = await quickFit(study, { ...options, workers: 0 });
    expect(await quickFit(study, { ...options, onCheckpoint, checkpointSeconds: 0 })).toEqual(
      expected,
    );
    for (const index of [0, 4, 29, 30, 45, 80]) {
      expect(await resume(checkpoints[index])).toEqual(expected);
    }
    const short = await quickFit(study, { ...options, draws: 13 });
    expect(await resume(short, { draws: 40 })).toEqual(expected);
    const parallel = await quickFit(study, { ...options, workers: 2 });
    expect(structuredClone(parallel)).toEqual(structuredClone(expected));
  });
});

test("a run is not resumed with other data or another model", async () => {
  const resume = await quickFit(study);
  const edited = withValues(study, (y, d, i) => (d + i === 0 ? y + 1e-9 : y));
  await expect(quickFit(edited, { resume })).rejects.toThrow("other data");
  const stretched = { ...study, space: lattice({ shape: [3, 2], voxelSize: [1, 2] }) };
  await expect(quickFit(stretched, { resume })).rejects.toThrow("other data");
  await expect(quickFit(study, { resume, phi: 1 })).rejects.toThrow("was made with phi");
});
