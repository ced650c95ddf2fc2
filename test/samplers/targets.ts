// Targets whose answers are known, and ways to compare draws with them.
import { mcseMean } from "../../src/diagnostics/index";
import { sample } from "../../src/inference/sample";
import { createRng } from "../../src/random/rng";
import { createKernel } from "../../src/samplers/index";

/** A target from one function that returns the log density and writes the gradient. */
export function targetOf(dimension, logDensityGradient) {
  const unused = new Float64Array(dimension);
  return { dimension, logDensityGradient, logDensity: (x) => logDensityGradient(x, unused) };
}

export function independentNormals(sds, means = sds.map(() => 0)) {
  return targetOf(sds.length, (x, gradient) => {
    let sum = 0;
    for (let i = 0; i < x.length; i++) {
      const z = (x[i] - means[i]) / sds[i];
      gradient[i] = -z / sds[i];
      sum -= 0.5 * z * z;
    }
    return sum;
  });
}

/** Normals of mean 0 and these sds, with correlation rho^|i - j|. */
export function autoregressive(sds, rho) {
  const precision = 1 / (1 - rho * rho);
  return targetOf(sds.length, (x, gradient) => {
    let sum = -0.5 * (x[0] / sds[0]) ** 2;
    gradient[0] = -x[0] / sds[0] ** 2;
    for (let i = 1; i < x.length; i++) {
      const innovation = x[i] / sds[i] - (rho * x[i - 1]) / sds[i - 1];
      sum -= 0.5 * precision * innovation * innovation;
      gradient[i] = (-precision * innovation) / sds[i];
      gradient[i - 1] += (precision * innovation * rho) / sds[i - 1];
    }
    return sum;
  });
}

/** Standard normals with the same correlation between every pair. */
export function equicorrelated(dimension, rho) {
  return targetOf(dimension, (x, gradient) => {
    let [total, sum] = [0, 0];
    for (let i = 0; i < dimension; i++) total += x[i];
    const shared = (rho * total) / (1 + (dimension - 1) * rho);
    for (let i = 0; i < dimension; i++) {
      gradient[i] = (shared - x[i]) / (1 - rho);
      sum += 0.5 * gradient[i] * x[i];
    }
    return sum;
  });
}

/** Student's t on 3 degrees of freedom. */
export const studentT3 = targetOf(1, ([x], gradient) => {
  gradient[0] = (-4 * x) / (3 + x * x);
  return -2 * Math.log1p((x * x) / 3);
});

/** Gamma of shape 2 on an unconstrained number: NaN below zero. */
export const gammaTwo = targetOf(1, ([x], gradient) => {
  gradient[0] = 1 / x - 1;
  return Math.log(x) - x;
});

/** Neal's funnel: x[0] is N(0, sd 3), and the log variance of the others. */
export const funnel = targetOf(10, (x, gradient) => {
  const precision = Math.exp(-x[0]);
  let squares = 0;
  for (let i = 1; i < 10; i++) {
    squares += x[i] * x[i];
    gradient[i] = -precision * x[i];
  }
  gradient[0] = -x[0] / 9 - 4.5 + 0.5 * precision * squares;
  return -(x[0] * x[0]) / 18 - 4.5 * x[0] - 0.5 * precision * squares;
});

export function fitOf(target, options) {
  return sample(target, { seed: 1, workers: 0, onWarning() {}, ...options });
}

/** Checks the mean of `f` over the draws to within four Monte Carlo errors, themselves below `mostError`. */
export function expectMean(fit, f, expected, mostError) {
  const { x } = fit.draws;
  const chains = x[0].map((chain, c) => chain.map((_, i) => f(x.map((column) => column[c][i]))));
  const error = mcseMean(chains);
  expect(error).toBeLessThan(mostError);
  expect(Math.abs(meanOf(chains) - expected)).toBeLessThan(4 * error);
}

export function meanOf(chains) {
  const all = chains.flatMap((chain) => [...chain]);
  return all.reduce((sum, value) => sum + value, 0) / all.length;
}

/** A kernel that has been through `warmup` steps, with its position. */
export function warmedUp(sampler, target, warmup, start = 0.5) {
  const position = new Float64Array(target.dimension).map((_, i) => start * (1 + Math.sin(i) / 2));
  const rng = createRng(1);
  const kernel = createKernel(sampler, { target, position, rng, warmup });
  for (let i = 0; i < warmup; i++) kernel.step();
  kernel.endWarmup();
  return { kernel, position, rng };
}

/** Random-walk Metropolis that keeps its log density, with nothing but `step`. */
export const metropolis = {
  createKernel({ target, position, rng }) {
    let current = target.logDensity(position);
    return {
      step() {
        const proposal = position.map((x) => x + 1.5 * rng.normal());
        const proposed = target.logDensity(proposal);
        if (!(Math.log(rng.uniform()) < proposed - current)) return;
        position.set(proposal);
        current = proposed;
      },
    };
  },
};
