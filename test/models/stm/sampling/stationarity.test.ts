// Under any smooth density p on the whole of space, E[d log p / dx] = 0 and
// E[(x - c) d log p / dx] = -1 (Stein's identity). The gradient here comes from the flat target,
// which shares no update with the sweeps, so a wrong update shows as a shift in those means.
import { mcseMean } from "../../../../src/diagnostics/mcse";
import { gamma } from "../../../../src/distributions/gamma";
import { logNormal } from "../../../../src/distributions/log-normal";
import { logRatiosOf } from "../../../../src/models/stm/data/locations";
import { createState } from "../../../../src/models/stm/model";
import { readModelSettings, STM_MODEL_OPTIONS } from "../../../../src/models/stm/options";
import { prepare } from "../../../../src/models/stm/prepare";
import { readImageStudy } from "../../../../src/models/stm/study";
import { CollapsedSweep } from "../../../../src/models/stm/sampling/collapsed";
import { FlatPosterior } from "../../../../src/models/stm/sampling/flat-posterior";
import { Rescaling } from "../../../../src/models/stm/sampling/rescale";
import { SingleSiteSweep } from "../../../../src/models/stm/sampling/single-site";
import { drawStart } from "../../../../src/models/stm/sampling/start";
import { createRng } from "../../../../src/random/rng";
import { withRun } from "../../../../src/run/run";
import { constantKernel } from "../../../../src/spatial/spatial-kernel";
import { lattice } from "../../../../src/spatial/lattice";

const DRAWS = 20_000;

/** Few subjects, correlated covariates and missing values, so that every term matters. */
function hardStudy(covariateCount) {
  const rng = createRng(7);
  const shared = Array.from({ length: 12 }, () => rng.normal());
  const covariates = Object.fromEntries(
    ["a", "b", "c", "d"]
      .slice(0, covariateCount)
      .map((name) => [name, shared.map((x) => 0.3 + 0.6 * x + rng.normal())]),
  );
  const images = shared.map((x, i) =>
    [0, 1, 2].map((d) => (d === 1 && i < 3 ? NaN : Math.exp(d / 3 + 0.4 * x + 0.5 * rng.normal()))),
  );
  return { images, covariates, space: lattice({ shape: [3] }) };
}

function modelOf(data, options) {
  return withRun(
    { name: "test", optionNames: Object.keys(STM_MODEL_OPTIONS) },
    options,
    async (run) => {
      const study = await readImageStudy(data, run, (space, coding) =>
        readModelSettings(run.options, space, coding),
      );
      const { model, locations } = await prepare(study, run);
      return { ...model, logRatios: logRatiosOf(study.images, locations, 0, model.size) };
    },
  );
}

/** How many Monte Carlo errors each identity is off by. */
function steinScores(model, Sweep) {
  const rng = createRng(1);
  const state = createState(model);
  drawStart(model, state, rng);
  const sweep = new Sweep(model, state, rng);
  for (let i = 0; i < 300; i++) sweep.step();
  sweep.endWarmup();

  const posterior = new FlatPosterior(model);
  const target = posterior.target([], []);
  const gradient = new Float64Array(target.dimension);
  const [points, slopes] = [0, 1].map(() => Array.from(gradient, () => new Float64Array(DRAWS)));
  for (let draw = 0; draw < DRAWS; draw++) {
    sweep.step();
    const x = posterior.flatten(state);
    target.logDensityGradient(x, gradient);
    for (let i = 0; i < x.length; i++) {
      points[i][draw] = x[i];
      slopes[i][draw] = gradient[i];
    }
  }
  const meanOf = (values) => values.reduce((sum, value) => sum + value) / DRAWS;
  const score = (values) => Math.abs(meanOf(values)) / mcseMean([values]);
  return slopes.flatMap((slope, i) => {
    const centre = meanOf(points[i]);
    return [score(slope), score(slope.map((g, draw) => g * (points[i][draw] - centre) + 1))];
  });
}

const priors = { tau: gamma({ shape: 3, rate: 1 }), nu: gamma({ shape: 3, rate: 1 }) };
const phiPrior = logNormal({ meanLog: 1, sdLog: 1 });
const raw = { preset: "paper", lambdaRange: [-1, 1.5], phi: "sample", priors };
const byCoefficient = { phi: { a: "sample", b: 0, c: 30 }, kernel: { d: constantKernel() } };

test.each([
  ["collapsed, four coefficients", CollapsedSweep, 3, { priors }],
  ["collapsed, two coefficients and lambda fixed", CollapsedSweep, 1, { priors, lambda: 0.5 }],
  [
    "collapsed, five coefficients with their own priors",
    CollapsedSweep,
    4,
    { priors, ...byCoefficient },
  ],
  ["collapsed, raw", CollapsedSweep, 2, { ...raw, priors: { ...priors, phi: phiPrior } }],
  ["single-site", SingleSiteSweep, 2, { priors }],
  ["single-site, raw", SingleSiteSweep, 2, raw],
])("the draws follow the posterior: %s", async (_, Sweep, covariateCount, options) => {
  const model = await modelOf(hardStudy(covariateCount), options);
  // Some 270 scores in all; a standard normal passes 4.5 once in 150,000 times.
  expect(Math.max(...steinScores(model, Sweep))).toBeLessThan(4.5);
});

test("moving a field with its nu keeps the later fields' scores equal to the gradient", async () => {
  const model = await modelOf(hardStudy(1), { preset: "paper", priors });
  const [rng, state] = [createRng(1), createState(model)];
  drawStart(model, state, rng);
  const posterior = new FlatPosterior(model);
  const slopeGradient = () => {
    const gradient = new Float64Array(posterior.dimension);
    posterior.target([], []).logDensityGradient(posterior.flatten(state), gradient);
    return [gradient[1], gradient[3], gradient[5]];
  };
  const rescaling = new Rescaling(model, state, rng);
  rescaling.adapt();
  const before = slopeGradient();
  rescaling.update(0);
  slopeGradient().forEach((after, d) => {
    expect(after).not.toBeCloseTo(before[d], 3);
    expect(rescaling.scores[3 + d]).toBeCloseTo(after - before[d], 9);
  });
});
