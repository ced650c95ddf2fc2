import { logQuotient } from "./log-scale";

/**
 * For the counts from 0 to k, the log of their total probability over that of k; and the means over
 * them of how much more steeply their log probability rises in each shape than that of k does. Each
 * count follows from the next: P(j - 1) / P(j) = j (n - j + beta) / ((n - j + 1) (j - 1 + alpha)).
 */
function lowerTail(k: number, n: number, alpha: number, beta: number): [number, number, number] {
  let [log, byAlpha, byBeta] = [0, 0, 0];
  // The sums are kept over the largest term so far.
  let [largest, sum, alphaSum, betaSum] = [0, 1, 0, 0];
  for (let j = k; j > 0; j--) {
    log += logQuotient(n - j + beta, j - 1 + alpha) + Math.log(j / (n - j + 1));
    byAlpha -= 1 / (j - 1 + alpha);
    byBeta += 1 / (n - j + beta);
    const ratio = Math.exp(-Math.abs(log - largest));
    const old = log > largest ? ratio : 1,
      term = log > largest ? 1 : ratio;
    sum = old * sum + term;
    alphaSum = old * alphaSum + term * byAlpha;
    betaSum = old * betaSum + term * byBeta;
    largest = Math.max(largest, log);
  }
  return [largest + Math.log(sum), alphaSum / sum, betaSum / sum];
}

/**
 * log(cdf / sf) of a beta-binomial count at a whole k from 0 to n - 1, and its slopes in alpha and in
 * beta. It adds up all n + 1 terms. The upper tail is the lower one of the failures.
 */
export function betaBinomialLogOdds(
  k: number,
  n: number,
  alpha: number,
  beta: number,
): [logOdds: number, byAlpha: number, byBeta: number] {
  const failures = n - k - 1;
  const below = lowerTail(k, n, alpha, beta);
  const above = lowerTail(failures, n, beta, alpha);
  const logStep = logQuotient(failures + beta, k + alpha) + Math.log((k + 1) / (n - k));
  return [
    logStep + below[0] - above[0],
    below[1] - above[2] - 1 / (k + alpha),
    below[2] - above[1] + 1 / (failures + beta),
  ];
}
