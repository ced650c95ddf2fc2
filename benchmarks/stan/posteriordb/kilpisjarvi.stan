data { int N; vector[N] x; vector[N] y; real pmualpha, psalpha, pmubeta, psbeta; }
parameters { real alpha; real beta; real<lower=0> sigma; }
model {
  alpha ~ normal(pmualpha, psalpha); beta ~ normal(pmubeta, psbeta);
  y ~ normal(alpha + beta * x, sigma);
}
