// Five independent models, in one program so that it compiles once. Outcomes and groups count from 0.
data {
  int N;
  int J;
  matrix[N, 3] X;
  array[N] int group;
  vector[N] y;
  array[N] int rating;
  array[N] int choice;
  int M;
  array[M] vector[4] vectors;
  array[J, 3] int counts;
  array[J] int trials;
  array[J] int successes;
}
transformed data {
  array[N] int g;
  array[N] int r;
  array[N] int k;
  for (i in 1:N) {
    g[i] = group[i] + 1;
    r[i] = rating[i] + 1;
    k[i] = choice[i] + 1;
  }
}
parameters {
  // Three correlated varying effects.
  vector[3] beta;
  vector<lower=0>[3] tau;
  cholesky_factor_corr[3] L;
  matrix[J, 3] z;
  real<lower=0> sigma;
  // A correlation matrix whose concentration is unknown.
  real<lower=0> eta;
  corr_matrix[4] R;
  // Ordered outcomes, under both links.
  vector[2] bLogistic;
  ordered[3] cLogistic;
  vector[2] bProbit;
  ordered[3] cProbit;
  // A softmax regression.
  matrix[3, 3] B;
  // Counts.
  array[J] simplex[3] shares;
  real<lower=0> a;
  real<lower=0> b;
}
model {
  beta ~ normal(0, 2);
  tau ~ normal(0, 1);
  L ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal();
  sigma ~ normal(0, 2);
  matrix[J, 3] effects = z * diag_pre_multiply(tau, L)' + rep_matrix(beta', J);
  y ~ normal(rows_dot_product(effects[g], X), sigma);

  eta ~ gamma(6, 3);
  R ~ lkj_corr(eta);
  vectors ~ multi_normal(rep_vector(0, 4), R);

  bLogistic ~ normal(0, 2);
  cLogistic ~ normal(0, 3);
  r ~ ordered_logistic(X[:, 2:3] * bLogistic, cLogistic);
  bProbit ~ normal(0, 2);
  cProbit ~ normal(0, 3);
  r ~ ordered_probit(X[:, 2:3] * bProbit, cProbit);

  to_vector(B) ~ normal(0, 1);
  matrix[N, 3] logits = X * B;
  for (i in 1:N) k[i] ~ categorical_logit(logits[i]');

  for (j in 1:J) {
    shares[j] ~ dirichlet([1, 2, 3]');
    counts[j] ~ multinomial(shares[j]);
  }
  a ~ gamma(2, 0.5);
  b ~ gamma(2, 0.5);
  successes ~ beta_binomial(trials, a, b);
}
