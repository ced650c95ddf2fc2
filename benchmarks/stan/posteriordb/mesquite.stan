data { int N; vector[N] weight, diam1, diam2, canopy_height; }
transformed data {
  vector[N] logWeight = log(weight);
  vector[N] logVolume = log(diam1 .* diam2 .* canopy_height);
}
parameters { vector[2] beta; real<lower=0> sigma; }
model { logWeight ~ normal(beta[1] + beta[2] * logVolume, sigma); }
