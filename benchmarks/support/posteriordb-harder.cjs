// Nine harder models of posteriordb (github.com/stan-dev/posteriordb), by the name of each one's data
// file. Each takes a model's builder and the data. CommonJS, so that jest can load it too.

/** Two hidden states. `emit(k)` is the log density of each step's data in state k. */
function twoStates(m, alpha, emit) {
  const theta1 = m.dirichlet("theta1", { concentration: alpha[0] });
  const theta2 = m.dirichlet("theta2", { concentration: alpha[1] });
  const logEmissions = m.of([emit(0), emit(1)]).transpose();
  m.hmm("path", { initial: [0.5, 0.5], transition: [theta1, theta2], logEmissions });
}

/** A Gaussian process in a basis of sines with these frequencies. */
function basisProcess(m, suffix, basis, frequencies) {
  const sd = m.studentT(`sdgp_${suffix}`, { df: 3, scale: 36, lower: 0 });
  const length = m.inverseGamma(`lscale_${suffix}`, { shape: 1.124909, scale: 0.0177 });
  const z = m.normal(`zgp_${suffix}`, { mean: 0, sd: 1, size: frequencies.length });
  const decay = length.mul(frequencies.flat()).square().div(-4).exp();
  const scale = sd.mul(length.mul(Math.sqrt(2 * Math.PI)).sqrt());
  return m.matmul(basis, z.mul(decay).mul(scale));
}

module.exports = {
  "arma-arma11"(m, { y }) {
    const mu = m.normal("mu", { mean: 0, sd: 10 });
    const phi = m.normal("phi", { mean: 0, sd: 2 });
    const theta = m.normal("theta", { mean: 0, sd: 2 });
    const sigma = m.halfCauchy("sigma", { scale: 2.5 });
    const { mean } = m.scan({ initial: { mean: mu, last: mu }, over: y }, (state, value) => ({
      mean: mu.add(phi.mul(state.last)).add(theta.mul(state.last.sub(state.mean))),
      last: value,
    }));
    m.normal("y", { mean, sd: sigma, observed: y });
  },
  "hmm_example-hmm_example"(m, { y }) {
    const mu = m.normal("mu", { mean: [3, 10], sd: 1, lower: 0, ordered: true });
    const flat = [1, 1];
    twoStates(m, [flat, flat], (k) => m.logpdf.normal(y, { mean: mu.at(k), sd: 1 }));
  },
  "bball_drive_event_0-hmm_drive_0"(m, { u, v, alpha }) {
    const prior = { mean: [0, 3], sd: 1, lower: 0, ordered: true };
    const [phi, lambda] = [m.normal("phi", prior), m.normal("lambda", prior)];
    twoStates(m, alpha, (k) =>
      m.logpdf
        .exponential(u, { rate: phi.at(k) })
        .add(m.logpdf.exponential(v, { rate: lambda.at(k) })),
    );
  },
  "bball_drive_event_1-hmm_drive_1"(m, { u, v, alpha, tau, rho }) {
    const prior = { mean: [0, 3], sd: 1, ordered: true };
    const [phi, lambda] = [m.normal("phi", prior), m.normal("lambda", prior)];
    twoStates(m, alpha, (k) =>
      m.logpdf
        .normal(u, { mean: phi.at(k), sd: tau })
        .add(m.logpdf.normal(v, { mean: lambda.at(k), sd: rho })),
    );
  },
  "hudson_lynx_hare-lotka_volterra"(m, { ts, y_init, y }) {
    const [a, b, c, d] = m.normal("theta", {
      mean: [1, 0.05, 1, 0.05],
      sd: [0.5, 0.05, 0.5, 0.05],
      lower: 0,
    });
    const initial = m.logNormal("z_init", { meanLog: Math.log(10), sdLog: 1, size: 2 });
    const sigma = m.logNormal("sigma", { meanLog: -1, sdLog: 1, size: 2 });
    const z = m.ode({ initial, start: 0, times: [0, ...ts] }, (t, [hares, lynx]) => [
      a.sub(b.mul(lynx)).mul(hares),
      d.mul(hares).sub(c).mul(lynx),
    ]);
    m.logNormal("y", { meanLog: z.log(), sdLog: sigma, observed: [y_init, ...y] });
  },
  "one_comp_mm_elim_abs-one_comp_mm_elim_abs"(m, { t0, D, V, times, C_hat }) {
    const [ka, km, vm, sigma] = ["k_a", "K_m", "V_m", "sigma"].map((name) =>
      m.halfCauchy(name, { scale: 1 }),
    );
    const level = m.ode({ initial: 0, start: t0, times }, (t, c) => {
      const absorbed = t
        .mul(ka.neg())
        .exp()
        .mul(ka.mul(D / V));
      return absorbed.sub(vm.div(V).mul(c).div(km.add(c)));
    });
    m.logNormal("C_hat", { meanLog: level.log(), sdLog: sigma, observed: C_hat });
  },
  "gp_pois_regr-gp_pois_regr"(m, { N, x, k }) {
    const rho = m.gamma("rho", { shape: 25, rate: 4 });
    const alpha = m.halfNormal("alpha", { sd: 2 });
    const exponents = x.map((s) => x.map((t) => -((s - t) ** 2) / 2));
    const kernel = m.div(exponents, rho.square()).exp().mul(alpha.square());
    const factor = kernel.add(m.identity(N).mul(1e-10)).cholesky();
    const f = factor.matmul(m.normal("f_tilde", { mean: 0, sd: 1, size: N }));
    m.poisson("k", { logRate: f, observed: k });
    return { rho, alpha, f };
  },
  "eight_schools-eight_schools_centered"(m, { J, y, sigma }) {
    const mu = m.normal("mu", { mean: 0, sd: 5 });
    const tau = m.halfCauchy("tau", { scale: 5 });
    const theta = m.normal("theta", { mean: mu, sd: tau, size: J });
    m.normal("y", { mean: theta, sd: sigma, observed: y });
  },
  "mcycle_gp-accel_gp"(m, data) {
    const mean = m
      .studentT("Intercept", { df: 3, location: -13, scale: 36 })
      .add(basisProcess(m, "1", data.Xgp_1, data.slambda_1));
    const logSd = m
      .studentT("Intercept_sigma", { df: 3, scale: 10 })
      .add(basisProcess(m, "sigma_1", data.Xgp_sigma_1, data.slambda_sigma_1));
    m.normal("Y", { mean, sd: logSd.exp(), observed: data.Y });
  },
};
