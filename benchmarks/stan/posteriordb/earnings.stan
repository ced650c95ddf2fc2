data { int N; vector[N] earn; vector[N] height; }
transformed data { vector[N] logEarn = log(earn); }
parameters { vector[2] beta; real<lower=0> sigma; }
model { logEarn ~ normal(beta[1] + beta[2] * height, sigma); }
