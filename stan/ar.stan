// AR(p):  y[t] ~ normal(intercept + coefficients[1] y[t-1] + ... + coefficients[p] y[t-p], sigma)
// The first p values are taken as given.
data {
  int<lower=1> p;
  int<lower=p + 1> n;
  vector[n] y;
  int<lower=0> horizon;
  real<lower=0> prior_scale;        // a generous size for the intercept and the noise, in y's units
  real<lower=0> coefficient_scale;  // the same for a coefficient, which has no units
}
transformed data {
  matrix[n - p, p] lagged;          // column k holds the values k steps earlier
  for (k in 1:p) {
    lagged[:, k] = y[(p + 1 - k):(n - k)];
  }
}
parameters {
  real intercept;
  vector[p] coefficients;
  real<lower=0> sigma;
}
model {
  // Priors centred on zero favour neither sign, and make explosive series uncommon.
  intercept ~ normal(0, prior_scale);
  coefficients ~ normal(0, coefficient_scale);
  sigma ~ normal(0, prior_scale);   // half-normal, because of <lower=0>
  y[(p + 1):n] ~ normal(intercept + lagged * coefficients, sigma);
}
generated quantities {
  vector[n] replicated_y = y;       // another history from the same first p values
  vector[horizon] future_y;
  for (t in (p + 1):n) {
    real expected = intercept + dot_product(reverse(coefficients), replicated_y[(t - p):(t - 1)]);
    replicated_y[t] = normal_rng(expected, sigma);
  }
  for (h in 1:horizon) {
    vector[p] recent = tail(append_row(y, head(future_y, h - 1)), p);
    future_y[h] = normal_rng(intercept + dot_product(reverse(coefficients), recent), sigma);
  }
}
