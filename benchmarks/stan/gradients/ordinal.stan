data {
  int N;
  int D;
  int K;
  matrix[N, D] x;
  array[N] int y;
}
parameters {
  vector[D] beta;
  ordered[K - 1] cutpoints;
}
model {
  beta ~ normal(0, 2);
  cutpoints ~ normal(0, 5);
  y ~ ordered_logistic_glm(x, beta, cutpoints);
}
