import type { Formula } from "../graph/formula";
import type { Support } from "./support";

/** Shares that a caller gives may miss a sum of 1 by this much. */
export const SIMPLEX_TOLERANCE = 1e-8;

/** The logarithms of the K shares at K - 1 coordinates. */
export function logShares(free: Formula): Formula {
  const size = free.size + 1;
  const [sum, root] = [free.sum(), Math.sqrt(size)];
  const logits = free.sub(sum.div(size - root)).concat(sum.div(root));
  return logits.logSoftmax();
}

/** The inverse of {@link logShares}, from the shares themselves, which need not sum to 1. */
export function coordinatesOfShares(shares: Float64Array): Float64Array {
  const size = shares.length;
  const logs = shares.map(Math.log);
  const centre = logs.reduce((a, b) => a + b) / size;
  const shift = (logs[size - 1] - centre) / (Math.sqrt(size) - 1) - centre;
  return logs.slice(0, -1).map((log) => log + shift);
}

/**
 * Positive shares that sum to 1: the softmax of K logits that sum to 0. Those come from the K - 1
 * coordinates by the reflection that takes the last axis to the diagonal, which treats all elements
 * alike. It is linear, so the Jacobian is a constant times that of the softmax: the shares' product.
 */
export const SIMPLEX: Support = {
  refusal: ({ shape }) =>
    shape.length === 1 && shape[0] >= 2
      ? undefined
      : "is a simplex, so it needs a size of 2 or more",
  freeShape: ([size]) => [size - 1],
  forward: (free) => logShares(free).exp(),
  logJacobian: logShares,
  breach(values) {
    let sum = 0;
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (!(value > 0)) return { index, message: `must be greater than 0, but is ${value}` };
      sum += value;
    }
    if (Math.abs(sum - 1) <= SIMPLEX_TOLERANCE) return undefined;
    return { message: `must sum to 1, but sums to ${sum}` };
  },
  inverse: coordinatesOfShares,
};
