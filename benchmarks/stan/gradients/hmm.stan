data {
  int N;
  int K;
  vector[N] y;
}
parameters {
  array[K] simplex[K] rows;
  ordered[K] mu;
  real<lower=0> sigma;
}
model {
  matrix[K, K] transition;
  matrix[K, N] log_emissions;
  for (k in 1:K) {
    transition[k] = rows[k]';
    log_emissions[k] = -0.5 * square((y' - mu[k]) / sigma) - log(sigma);
  }
  mu ~ normal(0, 5);
  sigma ~ normal(0, 2);
  target += hmm_marginal(log_emissions, transition, rep_vector(1.0 / K, K));
}
