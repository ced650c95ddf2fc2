import { checkCallback } from "../input/arity";
import { type ArrayView, readRows, type Vector } from "../input/arrays";
import { InputError } from "../input/errors";
import { argsort } from "../numeric/argsort";
import { Hasher } from "../random/hash";
import { readChain } from "./chains";
import { sdOf, standardize } from "./moments";
import { MIN_TAIL, paretoLimit, smoothTail, tailLengthOf } from "./pareto";

/** What {@link loo} returns. */
export interface Loo {
  /** The expected log predictive density of new data: higher is better. LOOIC is -2 times this. */
  elpd: number;
  /** The standard error of `elpd`, from its spread over the observations. */
  se: number;
  /** The effective number of parameters. */
  pLoo: number;
  /** One value for each observation. */
  pointwise: {
    elpd: Float64Array;
    pLoo: Float64Array;
    /** The tail shape of the weights: NaN if they are all equal, Infinity if it cannot be fitted. */
    paretoK: Float64Array;
  };
  /** The observations whose `paretoK` is above min(0.7, 1 - 1 / log10 draws). Doubt their `elpd`. */
  unreliable: number[];
  /** A hash of the observations, if `logLikelihood` saw them. */
  dataHash?: string;
}

/** For a matrix of log likelihoods that the library made, a hash of the observations. */
const DATA_HASHES = /* @__PURE__ */ new WeakMap<object, string>();

/** Notes which observations some log likelihoods are of, however they were named or split among variables. */
export function markObservations(logLik: Float64Array[], values: number[] | Float64Array): void {
  DATA_HASHES.set(logLik, new Hasher().numbers(values.filter(Number.isFinite)).digest());
}

/**
 * Leave-one-out cross-validation from one fit, by Pareto-smoothed importance sampling (Vehtari,
 * Gelman and Gabry, 2017), as R's `loo` computes it with `r_eff = 1`.
 *
 * @param logLik `logLik[draw][observation]`, with the draws of all chains together.
 * @example
 * const { elpd, se, unreliable } = loo(logLik);
 */
export function loo(logLik: ArrayLike<Vector> | ArrayView): Loo {
  checkCallback("loo", arguments);
  const rows = readRows("logLik", logLik).map((row, draw) => readChain(`logLik[${draw}]`, row));
  const observations = rows[0]?.length ?? 0;
  if (rows.length < 2 || observations === 0) {
    throw new InputError(
      `logLik needs at least 2 draws of 1 observation, but has ${rows.length} of ${observations}`,
    );
  }
  const odd = rows.findIndex((row) => row.length !== observations);
  if (odd >= 0) {
    throw new InputError(
      `logLik[${odd}] has ${rows[odd].length} observations, but logLik[0] has ${observations}`,
    );
  }
  const result = looByObservation(rows.length, observations, (observation, column) => {
    for (let draw = 0; draw < column.length; draw++) {
      const value = (column[draw] = rows[draw][observation]);
      if (value - value === 0) continue;
      throw new InputError(
        `logLik[${draw}][${observation}] must be a finite number, but is ${value}`,
      );
    }
  });
  const dataHash = DATA_HASHES.get(logLik);
  return dataHash === undefined ? result : { ...result, dataHash };
}

/** {@link loo} without the matrix: `fill` writes one observation's finite log likelihood by draw. */
export function looByObservation(
  draws: number,
  observations: number,
  fill: (observation: number, logLik: Float64Array) => void,
): Loo {
  const [elpd, pLoo, paretoK] = [0, 1, 2].map(() => new Float64Array(observations));
  const limit = paretoLimit(draws);
  const unreliable: number[] = [];
  const column = new Float64Array(draws);
  for (let i = 0; i < observations; i++) {
    fill(i, column);
    ({ elpd: elpd[i], pLoo: pLoo[i], paretoK: paretoK[i] } = leaveOut(column));
    if (paretoK[i] > limit) unreliable.push(i);
  }
  const { total, se } = sumWithError(elpd);
  const pointwise = { elpd, pLoo, paretoK };
  return { elpd: total, se, pLoo: sumWithError(pLoo).total, pointwise, unreliable };
}

/** The sum of independent terms, and its standard error. */
export function sumWithError(terms: Float64Array): { total: number; se: number } {
  const total = terms.reduce((sum, term) => sum + term, 0);
  return { total, se: Math.sqrt(terms.length) * sdOf(standardize(terms)) };
}

/** One observation's terms. A draw's weight is 1 / likelihood, scaled so that the largest is 1. */
function leaveOut(logLik: Float64Array): { elpd: number; pLoo: number; paretoK: number } {
  const draws = logLik.length;
  const order = argsort(logLik);
  const [lowest, highest] = [logLik[order[0]], logLik[order[draws - 1]]];
  const weightAt = (place: number): number => Math.exp(lowest - logLik[order[place]]);

  const tailLength = tailLengthOf(draws);
  const tail = Float64Array.from({ length: tailLength }, (_, i) => weightAt(tailLength - 1 - i));
  const hasTail = tailLength < MIN_TAIL || weightAt(draws - 1) < 1;
  const paretoK = hasTail ? smoothTail(tail, weightAt(tailLength)) : NaN;

  // Outside a smoothed tail, weight times likelihood is exp(lowest) for every draw.
  const smoothed = Number.isFinite(paretoK) ? tailLength : 0;
  let [weights, products, likelihoods] = [0, 0, 0];
  for (let place = 0; place < draws; place++) {
    const raw = weightAt(place);
    const weight = place < smoothed ? tail[tailLength - 1 - place] : raw;
    weights += weight;
    products += place < smoothed ? weight / raw : 1;
    likelihoods += Math.exp(logLik[place] - highest);
  }
  const elpd = lowest + Math.log(products / weights);
  return { elpd, pLoo: highest + Math.log(likelihoods / draws) - elpd, paretoK };
}
