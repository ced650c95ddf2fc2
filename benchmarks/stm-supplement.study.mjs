// The simulation studies of Web Appendices A to C of Miranda, Zhu and Ibrahim (2013), on 32 x 32.
import { constantKernel, fitStm, gaussianKernel, simulateStm, singleSiteGibbs } from "ergodic";

// One chain of 1,000 iterations, of which the first 50 are burn-in.
const RUN = { chains: 1, warmup: 50, draws: 950, seed: 1, permutations: 0, onWarning() {} };
const PAPER = { ...RUN, preset: "paper" };
const NAMES = ["intercept", "age", "male", "patient"];

/** Web Table 1, by range: lambda, tau and beta 0 to 3. */
const PUBLISHED = [
  { lambdaRange: [-2, 2.5], rates: [96.09, 94.53, 94.73, 93.55, 89.06, 89.06] },
  { lambdaRange: [-3, 3], rates: [95.21, 94.63, 94.92, 94.63, 88.48, 88.28] },
  { lambdaRange: [-3.5, 3.5], rates: [96.0, 93.65, 94.34, 94.92, 89.65, 89.94] },
];
const PARAMETERS = ["lambda", "tau", ...NAMES.map((name) => `beta.${name}`)];

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const rms = (values) => Math.sqrt(mean(values.map((value) => value * value)));
const columns = (names, cell) => Object.fromEntries(names.map((name, i) => [name, cell(name, i)]));

/** The root mean square error of each map, in sds of the true noise at each location. */
function errors(fit, { beta, tau }, estimateOf = (maps) => maps.posteriorMean) {
  return columns(NAMES, (name) => {
    const estimate = estimateOf(fit.maps.beta[name]);
    return rms(estimate.map((value, d) => (value - beta[name][d]) * Math.sqrt(tau[d]))).toFixed(3);
  });
}

function lambdaErrors(fit, { lambda }) {
  const gaps = fit.maps.lambda.mean.map((value, d) => value - lambda[d]);
  return { "lambda bias": mean(gaps).toFixed(3), "lambda error": rms(gaps).toFixed(3) };
}

function show(title, rows) {
  console.log(`\n${title}`);
  console.table(rows);
}

const { data, truth } = simulateStm({ seed: 1 });

const [geweke, recovery] = [{}, {}];
for (const { lambdaRange, rates } of PUBLISHED) {
  const range = `(${lambdaRange.join(", ")})`;
  geweke[`${range} published`] = columns(PARAMETERS, (_, i) => rates[i].toFixed(2));
  const samplers = { "single-site": singleSiteGibbs(), collapsed: undefined };
  for (const [label, sampler] of Object.entries(samplers)) {
    const fit = await fitStm(data, { ...PAPER, lambdaRange, sampler });
    const report = (name) => fit.convergence.maps.find((row) => row.name === name);
    geweke[`${range} ${label}`] = {
      ...columns(PARAMETERS, (name) => (100 * report(name).gewekePassRate).toFixed(1)),
      "lambda's median ESS": report("lambda").medianEss.toFixed(0),
    };
    recovery[`${range} ${label}`] = { ...errors(fit, truth.raw), ...lambdaErrors(fit, truth) };
  }
}
show("Locations whose Geweke |z| is below 1.96, %", geweke);
show("Errors by the range of lambda", recovery);

const priors = {
  ...Object.fromEntries([0.01, 0.1, 1, 10, 100].map((phi) => [`phi ${phi}`, { phi }])),
  "constant kernel, radius 2": { kernel: constantKernel({ radius: 2 }) },
  ...Object.fromEntries(
    [0, 4, 6].map((radius) => [
      `Gaussian kernel, radius ${radius}`,
      { kernel: gaussianKernel({ radius }) },
    ]),
  ),
};
const sensitivity = {};
for (const [label, options] of Object.entries(priors)) {
  const fit = await fitStm(data, { ...PAPER, ...options });
  sensitivity[label] = { ...errors(fit, truth.raw), ...lambdaErrors(fit, truth) };
}
show("Errors by phi and by kernel", sensitivity);

const studies = {
  "lambda from 0 to 1": { data, truth },
  "lambda = 1 everywhere": simulateStm({ lambda: 1, seed: 2 }),
};
for (const [title, { data, truth }] of Object.entries(studies)) {
  const paper = await fitStm(data, PAPER);
  const standard = await fitStm(data, RUN);
  const plain = await fitStm(data, { ...RUN, lambda: 1 });
  const leastSquares = (maps) => maps.unsmoothed.estimate;
  show(`Errors by method, ${title}`, {
    "paper preset": { ...errors(paper, truth.raw), ...lambdaErrors(paper, truth) },
    "default model": { ...errors(standard, truth), ...lambdaErrors(standard, truth) },
    "no transform": errors(plain, truth),
    "least squares": errors(plain, truth, leastSquares),
  });
}
