// Two targets with hand-written gradients, each with the Stan program and data of the same density.

const scale = Float64Array.from({ length: 100 }, (_, i) => 10 ** (-1.5 + (3 * i) / 99));
const precision = scale.map((sd) => sd ** -2);

function scaledNormal(x, gradient) {
  let sum = 0;
  for (let i = 0; i < x.length; i++) {
    gradient[i] = -precision[i] * x[i];
    sum += gradient[i] * x[i];
  }
  return 0.5 * sum;
}

// Rubin (1981), "Estimation in parallel randomized experiments".
const y = Float64Array.of(28, 8, -3, 7, -1, 1, 18, 12);
const sigma = Float64Array.of(15, 10, 16, 11, 9, 11, 10, 18);

/** x is mu, log tau and the eight z. */
function eightSchools(x, gradient) {
  const mu = x[0];
  const tau = Math.exp(x[1]);
  let sum = -(mu * mu) / 50 - Math.log1p((tau * tau) / 25) + x[1];
  gradient[0] = -mu / 25;
  gradient[1] = 1 - (2 * tau * tau) / (25 + tau * tau);
  for (let j = 0; j < y.length; j++) {
    const z = x[j + 2];
    const residual = (y[j] - mu - tau * z) / sigma[j];
    const pull = residual / sigma[j];
    sum -= 0.5 * (z * z + residual * residual);
    gradient[0] += pull;
    gradient[1] += pull * tau * z;
    gradient[j + 2] = pull * tau - z;
  }
  return sum;
}

function targetOf(dimension, logDensityGradient) {
  const unused = new Float64Array(dimension);
  return { dimension, logDensityGradient, logDensity: (x) => logDensityGradient(x, unused) };
}

export const problems = {
  "normal, 100 scales": {
    target: targetOf(scale.length, scaledNormal),
    program: "scaled-normal",
    data: { D: scale.length, scale },
  },
  "eight schools": {
    target: targetOf(y.length + 2, eightSchools),
    program: "schools-noncentred",
    data: { J: y.length, y, sigma },
  },
};
