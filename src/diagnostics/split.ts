import type { Chains } from "./chains";
import { centre, sumOfSquares } from "./moments";

/** How chains are cut in two, so that a trend within one shows as a difference between halves. */
export interface Halves {
  /** Twice the number of chains. */
  count: number;
  /** Draws in each half. */
  length: number;
}

/** The halves end to end, then the middle draws of chains of odd length, which are in no half. */
export interface Split extends Halves {
  values: Float64Array;
}

/** Cuts chains of one length in two, into a new array. */
export function split(chains: Chains): Split {
  const draws = chains[0]?.length ?? 0;
  const [count, length] = [2 * chains.length, draws >> 1];
  const values = new Float64Array(chains.length * draws);
  chains.forEach((chain, i) => {
    values.set(chain.subarray(0, length), 2 * i * length);
    values.set(chain.subarray(draws - length), (2 * i + 1) * length);
    if (draws % 2 === 1) values[count * length + i] = chain[length];
  });
  return { count, length, values };
}

/** The two variances that R-hat and ESS compare. */
export interface Variances {
  /** W: the mean of the halves' own variances. */
  within: number;
  /** (n - 1) / n W + the variance of the halves' means, too large until the chains have mixed. */
  total: number;
}

/** Centres each half of `series` on its own mean, in place, and returns the variances. */
export function centreHalves(series: Float64Array, { count, length }: Halves): Variances {
  const means = new Float64Array(count);
  for (let i = 0; i < count; i++) means[i] = centre(series, i * length, (i + 1) * length);
  centre(means, 0, count);
  const squares = sumOfSquares(series, count * length) / count;
  return {
    within: squares / (length - 1),
    total: squares / length + sumOfSquares(means) / (count - 1),
  };
}
