// compareMethods' joint model, row by row and in the data's units. Column 1 is the reference.
// The rows of a group that have the same columns make a set, whose means have flat priors.
data {
  int N, M, G, S;
  array[N] vector[M + 1] readings;  // anything where one is missing
  array[S] int group, first, last, width;
  array[S, M + 1] int present;      // the first `width` entries are the set's columns
  vector[M + 1] unit;
}
transformed data {
  vector[M] slopeUnit = unit[1] ./ unit[2:];
}
parameters {
  vector[M] slope;
  vector<lower=0>[M] slopeSd;
  matrix[G, M] z;
  vector<lower=0>[G] tau;
  matrix<lower=0>[G, M + 1] noise;
  array[S] vector[M + 1] shift;
}
transformed parameters {
  matrix[G, M] groupSlope = rep_matrix(slope', G) + diag_post_multiply(z, slopeSd);
}
model {
  slope ~ normal(0, 2 * slopeUnit);
  slopeSd ~ cauchy(0, slopeUnit);
  to_vector(z) ~ std_normal();
  tau ~ cauchy(0, unit[1]);
  for (k in 1:(M + 1)) noise[:, k] ~ cauchy(0, unit[k]);
  for (s in 1:S) {
    int g = group[s];
    array[width[s]] int k = present[s, 1:width[s]];
    vector[M + 1] signal = tau[g] * append_row(1, inv(groupSlope[g]'));
    matrix[M + 1, M + 1] covariance = add_diag(signal * signal', square(noise[g]'));
    readings[first[s]:last[s], k] ~ multi_normal(shift[s, k], covariance[k, k]);
    // The means of absent columns are unused, and need only be proper.
    shift[s, present[s, (width[s] + 1):]] ~ std_normal();
  }
}
