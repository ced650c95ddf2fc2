import { boxCoxOfLog } from "../../../distributions/box-cox";
import { LeastSquares } from "../data/least-squares";
import type { Likelihood } from "../model";

/**
 * All that the likelihood knows of a location at one lambda is p + 1 numbers: its least-squares
 * coefficients b, then R = RSS + 2 (the rate of tau's prior). With G = X'X,
 *
 *     p(y, tau | beta, lambda) is proportional to
 *     tau^(n / 2 + shape - 1) exp(-tau (R + (beta - b)' G (beta - b)) / 2) Jacobian.
 */
export interface Summarizer {
  /** Writes b and R of location d to `out`, from index `at`. */
  summarize(d: number, lambda: number, out: Float64Array, at: number): void;
}

/**
 * Turns a profile into b and R, in place. A profile is b / sqrt(R) and log sqrt(R) for
 * boxCox(y / g, lambda). Those stay moderate and smooth where b and R span hundreds of orders.
 */
export function profileToSummary(
  { p, isRaw, level, logStretch }: Likelihood,
  d: number,
  lambda: number,
  out: Float64Array,
  at: number,
): void {
  const root = Math.exp(out[at + p] + (isRaw ? lambda * logStretch[d] : logStretch[d]));
  for (let k = 0; k < p; k++) out[at + k] *= root;
  out[at] += isRaw ? boxCoxOfLog(logStretch[d], lambda) : level[d];
  out[at + p] = root * root;
}

/** Past exp of this, transformed values are scaled down before they are squared. */
const LARGEST_EXPONENT = 100;

/** Computes profiles from the data, in time that grows with the number of subjects. */
export class ExactProfiles implements Summarizer {
  readonly leastSquares: LeastSquares;
  private readonly transformed: Float64Array;
  private gramInUse = -1;

  /** @param logRatios log(y / g), one location after another. */
  constructor(
    private readonly likelihood: Likelihood,
    private readonly logRatios: Float64Array,
  ) {
    this.leastSquares = new LeastSquares(likelihood.design, likelihood.p);
    this.transformed = new Float64Array(likelihood.design.length / likelihood.p);
  }

  summarize(d: number, lambda: number, out: Float64Array, at: number): void {
    this.profile(d, lambda, out, at);
    profileToSummary(this.likelihood, d, lambda, out, at);
  }

  profile(d: number, lambda: number, out: Float64Array, at: number): void {
    const { p, isRaw, logStretch, tauRate, grams, gramStart } = this.likelihood;
    const { leastSquares } = this;
    if (gramStart[d] !== this.gramInUse) leastSquares.use(grams, (this.gramInUse = gramStart[d]));
    const logUnit = this.transform(d, lambda);
    const logRss = Math.log(leastSquares.fit(this.transformed)) + 2 * logUnit;
    const logPrior = Math.log(2 * tauRate[d]) - 2 * logStretch[d] * (isRaw ? lambda : 1);
    const gap = Math.abs(logRss - logPrior);
    const logRoot = 0.5 * (Math.max(logRss, logPrior) + Math.log1p(Math.exp(-gap)));
    const scale = Math.exp(logUnit - logRoot);
    for (let k = 0; k < p; k++) out[at + k] = leastSquares.coefficients[k] * scale;
    out[at + p] = logRoot;
  }

  /** Fills `transformed` with boxCox(y / g, lambda) / unit, and returns log unit. */
  private transform(d: number, lambda: number): number {
    const { transformed, logRatios } = this;
    const n = transformed.length;
    let largest = 0;
    for (let i = 0; i < n; i++) {
      const exponent = (transformed[i] = lambda * logRatios[d * n + i]);
      if (exponent > largest) largest = exponent;
    }
    // exp is quicker than expm1, and as good unless every exponent is small.
    if (largest < 1e-3) {
      for (let i = 0; i < n; i++) transformed[i] = boxCoxOfLog(logRatios[d * n + i], lambda);
      return 0;
    }
    const logUnit = largest > LARGEST_EXPONENT ? largest : 0;
    const [one, inverse] = [Math.exp(-logUnit), 1 / lambda];
    for (let i = 0; i < n; i++)
      transformed[i] = (Math.exp(transformed[i] - logUnit) - one) * inverse;
    return logUnit;
  }
}
