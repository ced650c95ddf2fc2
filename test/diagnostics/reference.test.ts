import {
  autocorrelation,
  essBulk,
  essMean,
  essTail,
  geweke,
  hpd,
  mcseMean,
  mcseSd,
  quantiles,
  rhat,
  summarize,
} from "../../src/diagnostics";
import { spectrumAtZero } from "../../src/diagnostics/spectrum";
import reference from "../fixtures/diagnostics.json";
import { expectClose } from "./support";

describe.each(Object.entries(reference.cases))("%s matches R", (name, { draws, ...values }) => {
  const expected = { ...values.expected, ...values.corrected };
  const tolerance = name === "large_mean" ? 1e-6 : 1e-9;
  const check = (actual, wanted, floor = 0) => expectClose(actual, wanted, tolerance, floor);

  test("R-hat, ESS and MCSE", () => {
    check(rhat(draws), expected.rhat);
    check(essBulk(draws), expected.ess_bulk);
    check(essTail(draws), expected.ess_tail);
    check(essMean(draws), expected.ess_mean);
    check(mcseMean(draws), expected.mcse_mean);
    check(mcseSd(draws), expected.mcse_sd);
  });

  test("summarize", () => {
    const [row] = summarize({ x: draws });
    check(
      [row.rhat, row.essBulk, row.essTail, row.mcse, row.q50],
      [
        expected.rhat,
        expected.ess_bulk,
        expected.ess_tail,
        expected.mcse_mean,
        expected.quantiles[1],
      ],
    );
  });

  test("Geweke's test and the spectrum at zero", () => {
    for (const { first, last, windowA, windowB, z, partsA, partsB } of expected.geweke) {
      draws.forEach((chain, i) => {
        const result = geweke(chain, { first, last });
        check(result.z, z[i]);
        for (const [window, bounds, parts] of [
          [result.first, windowA, partsA],
          [result.last, windowB, partsB],
        ]) {
          expect([window.start + 1, window.end]).toEqual(bounds);
          if (!parts) continue;
          const spectrum = window.se ** 2 * (window.end - window.start);
          const { mean, spec, order } = parts[i];
          check([window.mean, spectrum, window.order], [mean, spec, order]);
        }
      });
    }
    draws.forEach((chain, i) => {
      const { spectrum, order } = spectrumAtZero(Float64Array.from(chain));
      check([spectrum, order], [expected.spectrum0[i].spec, expected.spectrum0[i].order]);
    });
  });

  test("quantiles, intervals and autocorrelations", () => {
    check(quantiles(draws, [0.025, 0.5, 0.975]), expected.quantiles);
    expect(hpd(draws, 0.95)).toEqual(expected.hpd95.pooled);
    expect(draws.map((chain) => hpd([chain]))).toEqual(expected.hpd95.perChain);
    const correlations = draws.map((chain) => autocorrelation(chain, { maxLag: 10 }).subarray(1));
    // R centres large_mean on a rounded mean, which moves its correlations by about 1e-10.
    check(correlations, expected.acf, name === "large_mean" ? 1e-9 : 0);
  });
});
