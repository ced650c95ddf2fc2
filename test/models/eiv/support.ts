import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pool } from "../../../src/diagnostics/chains";
import { essBulk, essTail } from "../../../src/diagnostics/ess";
import { quantiles } from "../../../src/diagnostics/quantiles";
import { fitEiv } from "../../../src/models/eiv/fit";

/** A seeded fit that keeps its warnings to itself. */
export function fit(data, options = {}) {
  return fitEiv(data, { seed: 1, workers: 0, onWarning() {}, ...options });
}

export const brief = { chains: 2, warmup: 100, draws: 200 };

export function codes({ warnings }) {
  return warnings.map(({ code }) => code);
}

export function median(chains) {
  return quantiles(chains, [0.5])[0];
}

export function shareBelow(chains, value) {
  const all = pool(chains);
  return all.filter((draw) => draw < value).length / all.length;
}

/** CmdStan's posterior for one case. */
export function reference(name) {
  return JSON.parse(readFileSync(join(__dirname, `../../fixtures/eiv/eiv-${name}.json`), "utf8"));
}

/** The quantiles of a reference below which the share of draws is off by more than `tolerance`. */
export function misses(draws, posterior, tolerance) {
  return Object.entries(posterior).flatMap(([name, elements]) =>
    elements.flatMap((element, i) => {
      const chains = Array.isArray(draws[name][0]) ? draws[name][i] : draws[name];
      return Object.entries({ q05: 0.05, q50: 0.5, q95: 0.95 }).flatMap(([key, p]) => {
        const share = shareBelow(chains, element[key]);
        return Math.abs(share - p) <= tolerance ? [] : `${name}[${i}].${key}: ${share}`;
      });
    }),
  );
}

/** The quantiles at which two fits differ by more than 4.5 Monte Carlo standard errors. */
export function disagreements(one, other) {
  // With scatter all on one side, the other side's error is a constant.
  const scalars = ({ slope, slopeSd, groupSlope, groupIntercept, sigmaTrue, ...errors }) => [
    ...[slope, slopeSd, ...groupSlope, ...groupIntercept, ...sigmaTrue],
    ...(errors.scatter ?? (errors.errorCorrelation ? [] : [...errors.sigmaX, ...errors.sigmaY])),
  ];
  const others = scalars(other.draws);
  return scalars(one.draws).flatMap((chains, i) => {
    if (chains[0].every((draw) => draw === others[i][0][0])) return [];
    const [a, b] = [chains, others[i]].map((c) => Math.min(essBulk(c), essTail(c)));
    if (!(Math.min(a, b) > 200)) return `scalar ${i} has too low an ESS to compare: ${a}, ${b}`;
    return [0.1, 0.5, 0.9].flatMap((p) => {
      const miss = shareBelow(chains, quantiles(others[i], [p])[0]) - p;
      const z = miss / Math.sqrt(p * (1 - p) * (1 / a + 1 / b));
      return Math.abs(z) < 4.5 ? [] : `scalar ${i} at ${p}: z = ${z}`;
    });
  });
}
