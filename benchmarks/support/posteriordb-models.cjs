// Ten models of posteriordb (github.com/stan-dev/posteriordb), by the name of each one's data file.
// `stan` is its program in benchmarks/stan/posteriordb. CommonJS, so that jest can load it too.

/** A straight line with flat priors on its two coefficients. */
function line(m, x, y, sigma) {
  const beta = m.flat("beta", { size: 2 });
  m.normal("y", { mean: beta.at(1).mul(x).add(beta.at(0)), sd: sigma, observed: y });
  return { beta, sigma };
}

module.exports = {
  "arK-arK": {
    stan: "ark",
    build(m, { K, y }) {
      const alpha = m.normal("alpha", { mean: 0, sd: 10 });
      const beta = m.normal("beta", { mean: 0, sd: 10, size: K });
      const sigma = m.halfCauchy("sigma", { scale: 2.5 });
      const lags = y.slice(K).map((_, t) => y.slice(t, t + K).reverse());
      m.normal("y", { mean: m.matmul(lags, beta).add(alpha), sd: sigma, observed: y.slice(K) });
    },
  },
  "earnings-logearn_height": {
    stan: "earnings",
    build: (m, { earn, height }) =>
      line(m, height, earn.map(Math.log), m.flat("sigma", { lower: 0 })),
  },
  "eight_schools-eight_schools_noncentered": {
    stan: "eight-schools",
    build(m, { J, y, sigma }) {
      const mu = m.normal("mu", { mean: 0, sd: 5 });
      const tau = m.halfCauchy("tau", { scale: 5 });
      const theta = m.normal("z", { mean: 0, sd: 1, size: J }).mul(tau).add(mu);
      m.normal("y", { mean: theta, sd: sigma, observed: y });
      return { mu, tau, theta };
    },
  },
  "garch-garch11": {
    stan: "garch",
    build(m, { y, sigma1 }) {
      const mu = m.flat("mu");
      const alpha0 = m.flat("alpha0", { lower: 0 });
      const alpha1 = m.flat("alpha1", { lower: 0, upper: 1 });
      const beta1 = m.flat("beta1", { lower: 0, upper: m.sub(1, alpha1) });
      const shocks = m.sub(y.slice(0, -1), mu).square().mul(alpha1).add(alpha0);
      const variances = m.concat(sigma1 ** 2, shocks).recurrence(beta1);
      m.normal("y", { mean: mu, sd: variances.sqrt(), observed: y });
    },
  },
  "gp_pois_regr-gp_regr": {
    stan: "gp",
    build(m, { N, x, y }) {
      const rho = m.gamma("rho", { shape: 25, rate: 4 });
      const alpha = m.halfNormal("alpha", { sd: 2 });
      const sigma = m.halfNormal("sigma", { sd: 1 });
      const exponents = x.map((a) => x.map((b) => -((a - b) ** 2) / 2));
      const kernel = m.div(exponents, rho.square()).exp().mul(alpha.square());
      const covariance = kernel.add(m.identity(N).mul(sigma));
      m.multivariateNormal("y", { mean: 0, covariance, observed: y });
    },
  },
  "kidiq-kidscore_momiq": {
    stan: "kidiq",
    build: (m, data) => line(m, data.mom_iq, data.kid_score, m.halfCauchy("sigma", { scale: 2.5 })),
  },
  "kilpisjarvi_mod-kilpisjarvi": {
    stan: "kilpisjarvi",
    build(m, { x, y, pmualpha, psalpha, pmubeta, psbeta }) {
      const alpha = m.normal("alpha", { mean: pmualpha, sd: psalpha });
      const beta = m.normal("beta", { mean: pmubeta, sd: psbeta });
      const sigma = m.flat("sigma", { lower: 0 });
      m.normal("y", { mean: beta.mul(x).add(alpha), sd: sigma, observed: y });
    },
  },
  "low_dim_gauss_mix-low_dim_gauss_mix": {
    stan: "mixture",
    build(m, { y }) {
      const mu = m.normal("mu", { mean: 0, sd: 2, size: 2, ordered: true });
      const sigma = m.halfNormal("sigma", { sd: 2, size: 2 });
      const theta = m.beta("theta", { alpha: 5, beta: 5 });
      m.mixture("y", {
        weights: [theta, m.sub(1, theta)],
        components: [0, 1].map((k) => ({ family: "normal", mean: mu.at(k), sd: sigma.at(k) })),
        observed: y,
      });
    },
  },
  "mesquite-logmesquite_logvolume": {
    stan: "mesquite",
    build(m, { weight, diam1, diam2, canopy_height: height }) {
      const logVolume = m.mul(diam1, diam2).mul(height).log();
      return line(m, logVolume, weight.map(Math.log), m.flat("sigma", { lower: 0 }));
    },
  },
  "sblrc-blr": {
    stan: "blr",
    build(m, { D, X, y }) {
      const beta = m.normal("beta", { mean: 0, sd: 10, size: D });
      const sigma = m.halfNormal("sigma", { sd: 10 });
      m.normal("y", { mean: m.matmul(X, beta), sd: sigma, observed: y });
    },
  },
};
