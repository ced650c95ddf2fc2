// How often a fit warns, for chains whose true ESS is known: AR(1) draws from a standard normal.
import { sample } from "ergodic";

const [CHAINS, DRAWS] = [4, 1000];
/** Parameters in a fit, and how many fits. */
const SIZES = [
  [1, 200],
  [100, 50],
  [2000, 10],
];

/** A sampler whose coordinates have the given effective sample sizes. */
function autoregressive(sizes) {
  const total = CHAINS * DRAWS;
  const correlations = Float64Array.from(sizes, (ess) => (total - ess) / (total + ess));
  const noises = correlations.map((r) => Math.sqrt(1 - r * r));
  return {
    createKernel: ({ position, rng }) => ({
      step() {
        for (let i = 0; i < position.length; i++) {
          position[i] = correlations[i] * position[i] + noises[i] * rng.normal();
        }
      },
    }),
  };
}

async function warned(sizes, fits) {
  const logDensity = (x) => -0.5 * x.reduce((sum, value) => sum + value * value, 0);
  const options = { sampler: autoregressive(sizes), chains: CHAINS, draws: DRAWS, warmup: 200 };
  let count = 0;
  for (let seed = 1; seed <= fits; seed++) {
    const target = { dimension: sizes.length, logDensity };
    const fit = await sample(target, { ...options, seed, onWarning() {} });
    if (fit.warnings.length > 0) count++;
  }
  return `${count} of ${fits}`;
}

const rows = {};
for (const [first, others] of [
  [4000, 4000],
  [1000, 1000],
  [700, 700],
  [500, 500],
  [300, 300],
  [300, 4000],
  [100, 1000],
]) {
  const row = (rows[first === others ? `all ${first}` : `one ${first}, others ${others}`] = {});
  for (const [parameters, fits] of SIZES) {
    const sizes = Array.from({ length: parameters }, (_, i) => (i === 0 ? first : others));
    row[`${parameters} parameters`] = await warned(sizes, fits);
  }
}
console.log(`Fits of ${CHAINS} x ${DRAWS} draws that warn, by their parameters' true ESS`);
console.table(rows);
