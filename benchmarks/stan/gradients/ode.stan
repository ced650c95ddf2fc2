functions {
  vector slope(real t, vector z, vector theta) {
    return [(theta[1] - theta[2] * z[2]) * z[1], (theta[4] * z[1] - theta[3]) * z[2]]';
  }
}
data {
  int N;
  array[N] real times;
  array[N] vector[2] y;
}
parameters {
  vector<lower=0>[4] theta;
  vector<lower=0>[2] initial;
  vector<lower=0>[2] sigma;
}
model {
  array[N] vector[2] z = ode_rk45_tol(slope, initial, 0, times, 1e-6, 1e-6, 10000, theta);
  theta ~ lognormal(log([0.5, 0.03, 0.8, 0.03]'), 0.5);
  initial ~ lognormal(log(10), 1);
  sigma ~ lognormal(-1, 1);
  for (k in 1:2) y[:, k] ~ lognormal(log(z[:, k]), sigma[k]);
}
