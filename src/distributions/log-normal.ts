import { checkKeys, checkNumber } from "../input/check";
import { log1mExp } from "../numeric/log-scale";
import { normalCdf, normalLogCdf, normalLogPdf, normalQuantile } from "../numeric/normal";
import { defineDistribution } from "./define";
import type { Distribution } from "./distribution";

/**
 * The distribution whose logarithm is normal with mean `meanLog` and sd `sdLog`.
 *
 * @example
 * logNormal({ meanLog: Math.log(20), sdLog: 0.5 }).quantile(0.5); // 20
 */
export function logNormal(parameters: {
  meanLog: number;
  sdLog: number;
}): Distribution<{ meanLog: number; sdLog: number }> {
  checkKeys("logNormal's argument", parameters, ["meanLog", "sdLog"]);
  const meanLog = checkNumber("logNormal's meanLog", parameters.meanLog);
  const sdLog = checkNumber("logNormal's sdLog", parameters.sdLog, { above: 0 });
  const varianceLog = sdLog * sdLog;
  const logSdLog = Math.log(sdLog);
  const standardize = (x: number): number => (Math.log(x) - meanLog) / sdLog;
  return defineDistribution({
    family: "logNormal",
    parameters: { meanLog, sdLog },
    support: [0, Infinity],
    mean: Math.exp(meanLog + varianceLog / 2),
    sd: Math.exp(meanLog + varianceLog + log1mExp(-varianceLog) / 2),
    logpdf: (x) => (x === 0 ? -Infinity : normalLogPdf(standardize(x)) - logSdLog - Math.log(x)),
    tails: {
      cdf: (x) => normalCdf(standardize(x)),
      logcdf: (x) => normalLogCdf(standardize(x)),
      sf: (x) => normalCdf(-standardize(x)),
      logsf: (x) => normalLogCdf(-standardize(x)),
    },
    quantile: (p) => Math.exp(meanLog + sdLog * normalQuantile(p)),
    sample: (rng) => Math.exp(meanLog + sdLog * rng.normal()),
  });
}
