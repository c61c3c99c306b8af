// y[t] = level[t] + seasonal[t] + regressors[t] * coefficients + normal(0, sigma_obs)
// The states, the missing values and the coefficients are all integrated out, exactly.
// helpers/structural/spectral.py prepares the data, and docs/likelihood.md gives the derivation.
functions {
  matrix gram_factor(vector variances, data matrix products, array[] int place,
                     data vector prior_precision) {
    int size = rows(prior_precision);
    vector[rows(products)] entries = products * inv(variances);
    return cholesky_decompose(add_diag(to_matrix(entries[place], size, size), prior_precision));
  }

  real log_likelihood(vector sigma, data matrix spectra, data matrix products, array[] int place,
                      data vector prior_precision) {
    int size = rows(prior_precision);
    vector[rows(spectra)] variances = spectra * square(sigma);
    vector[size] pivots = diagonal(gram_factor(variances, products, place, prior_precision));
    return -sum(log(variances)) - sum(log(head(pivots, size - 1))) - square(pivots[size]) / 2;
  }
}
data {
  int<lower=1> n_scales, n_frequencies, n_products, n_columns, n_modes;
  int<lower=0> n_regressors;
  matrix[n_frequencies, n_scales] spectra;
  matrix[n_products, n_frequencies] products;
  array[n_columns * n_columns] int<lower=1, upper=n_products> place;
  vector<lower=0>[n_columns] prior_precision;
  // A change of variables, from a rough search. It helps the sampler and alters no answer.
  vector<lower=0>[n_scales] unit;
  array[n_modes] vector[n_scales] centre;
  array[n_modes] matrix[n_scales, n_scales] spread;
  vector<lower=0>[n_modes] share;
}
parameters {
  vector[n_scales] position;  // within every mode at once, so no chain has a valley to cross
}
transformed parameters {
  array[n_modes] vector[n_scales] candidate;
  vector[n_modes] log_weight;
  for (k in 1:n_modes) {
    vector[n_scales] x = centre[k] + spread[k] * position;
    // Like exp near zero and like a straight line beyond, so there is no steep wall to diverge on.
    candidate[k] = unit .* log1p_exp(x);
    log_weight[k] = log_likelihood(candidate[k], spectra, products, place, prior_precision)
        // Half-normal. y is in units of its typical step, which no noise is likely to exceed by much.
        + std_normal_lpdf(candidate[k])
        + sum(log_inv_logit(x)) + sum(log(diagonal(spread[k])));  // the Jacobian
    if (n_modes > 1) {
      // The modes split each point between them, so that none is counted twice.
      vector[n_modes] claim = log(share);
      for (j in 1:n_modes) {
        claim[j] -= dot_self(mdivide_left_tri_low(spread[j], x - centre[j])) / 2
                    + sum(log(diagonal(spread[j])));
      }
      log_weight[k] += claim[k] - log_sum_exp(claim);
    }
  }
}
model {
  target += log_sum_exp(log_weight);
}
generated quantities {
  vector[n_scales] sigma = candidate[categorical_rng(softmax(log_weight))];
  // Given the scales, the coefficients are normal.
  row_vector[n_regressors] coefficients;
  if (n_regressors > 0) {
    int first = n_columns - n_regressors;
    int last = n_columns - 1;
    matrix[n_columns, n_columns] factor
        = gram_factor(spectra * square(sigma), products, place, prior_precision);
    row_vector[n_regressors] noisy = to_row_vector(normal_rng(factor[n_columns, first:last], 1));
    coefficients = mdivide_right_tri_low(noisy, factor[first:last, first:last]);
  }
}
