import * as ergodic from "../../src";
import { smallStudies } from "../support/small-studies";

const { fitEiv, fitStm, gamma, inverseGamma, laplace, nuts, summarize, truncated, weibull } =
  ergodic;
const brief = { seed: 1, workers: 0, chains: 1, warmup: 150, draws: 300, onWarning() {} };

// Each is so narrow that the posterior is the prior. NUTS would stall on a wrong derivative.
describe.each([
  laplace({ location: 0.5, scale: 0.001 }),
  inverseGamma({ shape: 1e5, scale: 5e4 }),
  weibull({ shape: 500, scale: 0.5 }),
  truncated(gamma({ shape: 1e5, rate: 2e5 }), { min: 0.5 }),
])("a $family prior", (prior) => {
  const expectPrior = (draws) => {
    const [{ mean, sd, mcse }] = summarize({ draws });
    expect(Math.abs(mean - prior.mean)).toBeLessThan(4 * mcse);
    expect(Math.abs(Math.log(sd / prior.sd))).toBeLessThan(0.4);
  };

  test.each([undefined, nuts()])(
    "is that of fitEiv's slopeSd, with sampler %j",
    async (sampler) => {
      const options = { ...brief, sampler, preset: "paper", priors: { slopeSd: prior } };
      expectPrior((await fitEiv(smallStudies.fitEiv.data, options)).draws.slopeSd);
    },
  );

  test("is that of fitStm's phi", async () => {
    const fit = await fitStm(smallStudies.fitStm.data, {
      ...brief,
      phi: "sample",
      priors: { phi: prior },
    });
    expectPrior(Object.values(fit.draws.phi)[0]);
  });
});
