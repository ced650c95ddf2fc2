// Kinds of input that every public function must treat alike.
import * as ergodic from "../../src";
import { copyOf } from "../../src/input/plain";
import * as plot from "../../src/plot";
import { smallStudies } from "../support/small-studies";

const options = { seed: 1, chains: 2, warmup: 30, draws: 30, onWarning() {} };
const [pairs, study, model] = Object.values(smallStudies).map(({ data }) => data);
const { space } = study;
const viaJson = (value) => JSON.parse(JSON.stringify(value));

/** By the function that makes a fit, those that take it or a part of it. */
const TAKERS = {
  fitEiv: {
    predictY: (fit) => ergodic.predictY(fit, { x: [1], group: 1 }),
    predictTrueValues: (fit) => ergodic.predictTrueValues(fit, { x: [1], y: [1], group: 1 }),
    replicateEiv: (fit) => ergodic.replicateEiv(fit),
    biasAt: (fit) => ergodic.biasAt(fit, { reference: "x", levels: [1] }),
    plotPairs: (fit) => plot.plotPairs(fit, pairs),
    plotPriors: (fit) => plot.plotPriors(fit),
    plotSlopes: (fit) => plot.plotSlopes(fit),
    plotTraces: (fit) => plot.plotTraces(fit.draws),
    rhat: (fit) => ergodic.rhat(fit.draws.slope),
    saveFit: (fit) => ergodic.saveFit(fit),
  },
  fitStm: {
    predictMedian: (fit) => ergodic.predictMedian(fit, { age: 0, male: 0, patient: 0 }),
    findClusters: (fit) => ergodic.findClusters(space, fit.maps.beta.age),
    toGrid: (fit) => ergodic.toGrid(space, fit.maps.beta.age.mean),
    plotPosteriorMaps: (fit) => plot.plotPosteriorMaps(space, fit.maps.beta.age),
    mergeFits: (fit) => ergodic.mergeFits([fit], study, options),
  },
  sample: {
    posteriorPredictive: (fit) => ergodic.posteriorPredictive(model, fit),
    logLikelihood: (fit) => ergodic.logLikelihood(model, fit),
  },
};

describe.each(Object.keys(TAKERS))("a result of %s", (maker) => {
  let fit;
  beforeAll(async () => (fit = await smallStudies[maker].fit(smallStudies[maker].data, options)));

  test.each(Object.entries(TAKERS[maker]))("is refused by %s after JSON", async (_, take) => {
    await take(fit);
    await expect((async () => take(viaJson(fit)))()).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringContaining("JSON"),
    });
  });
});

test.each(
  Object.entries({
    covariates: (covariates) => ergodic.fitStm({ ...study, covariates }, options),
    contrasts: (contrasts) => ergodic.fitStm(study, { ...options, contrasts }),
    priors: (priors) => ergodic.fitEiv(pairs, { ...options, priors }),
    errors: (errors) => ergodic.fitEiv(pairs, { ...options, errors }),
    methods: (methods) => ergodic.compareMethods({ reference: pairs.y, methods }, options),
    init: (init) => ergodic.sample(model, { ...options, init }),
    models: async (models) => ergodic.compareLoo(models),
    fits: (fits) => plot.plotSlopes(fits),
  }),
)("%s is not taken for empty when it is a Map or a promise", async (_, call) => {
  await expect(call(new Map([["a", 1]]))).rejects.toThrow(/is a Map/);
  await expect(call(Promise.resolve({}))).rejects.toThrow(/is a promise/);
});

/** Reverses every list, in place. */
function scramble(value) {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) value.reverse();
  if (typeof value === "object" && !ArrayBuffer.isView(value))
    Object.values(value).forEach(scramble);
}

const { images, covariates } = study;
const methods = { a: pairs.x, b: pairs.x.map((x, i) => x + Math.sin(i) / 10) };

test.each(
  Object.entries({
    fitEiv: [pairs, (data) => ergodic.fitEiv(data, options)],
    fitStm: [{ images, covariates }, (data) => ergodic.fitStm({ ...data, space }, options)],
    testStm: [{ images, covariates }, (data) => ergodic.testStm({ ...data, space }, { seed: 1 })],
    compareMethods: [
      { reference: pairs.y, methods, group: pairs.group },
      (data) => ergodic.compareMethods(data, options),
    ],
    plotBlandAltman: [pairs, (data) => plot.plotBlandAltman(data)],
  }),
)("%s reads its data at the call", async (_, [original, call]) => {
  const data = copyOf(original);
  const pending = call(data);
  scramble(data);
  expect(await pending).toEqual(await call(original));
});
