// Level, slope and dummy season with every state a parameter, and the priors of fit_structural.
data {
  int n, period;
  vector[n] y;
}
transformed data {
  real typical_step = sd(y[2:n] - y[1:(n - 1)]);
}
parameters {
  vector[n] level, slope, seasonal;
  real<lower=0> sigma_obs, sigma_level, sigma_slope, sigma_seasonal;
}
model {
  vector[n] total = cumulative_sum(seasonal);
  [sigma_obs, sigma_level, sigma_slope, sigma_seasonal] ~ normal(0, typical_step);
  slope[2:n] ~ normal(slope[1:(n - 1)], sigma_slope);
  level[2:n] ~ normal(level[1:(n - 1)] + slope[1:(n - 1)], sigma_level);
  total[period:n] ~ normal(append_row(0, total[1:(n - period)]), sigma_seasonal);
  y ~ normal(level + seasonal, sigma_obs);
}
