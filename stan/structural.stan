// y[t] = level[t] + seasonal[t] + regressors[t] * coefficients + normal(0, sigma_obs)
// The states, the missing values and the coefficients are all integrated out, exactly.
// timeseries_course/statespace/likelihood.py prepares the data, and docs/likelihood.md gives the derivation.
functions {
  real log_likelihood(vector sigma, data matrix spectra, data matrix products, array[] int place,
                      data vector prior_precision) {
    int size = rows(prior_precision);
    vector[rows(spectra)] variances = spectra * square(sigma);
    vector[rows(products)] entries = products * inv(variances);
    matrix[size, size] gram = add_diag(to_matrix(entries[place], size, size), prior_precision);
    vector[size] pivots = diagonal(cholesky_decompose(gram));
    return -sum(log(variances)) - sum(log(head(pivots, size - 1))) - square(pivots[size]) / 2;
  }
}
data {
  int<lower=1> n_scales, n_frequencies, n_shapes, n_products, n_columns, n_modes;
  row_vector[n_frequencies] frequencies;
  matrix[n_frequencies, n_scales] spectra;
  // Each column is the Fourier transform of a shape, shifted in time.
  array[n_shapes] row_vector[n_frequencies] amplitude, phase;
  // The product of two columns depends only on their shapes, and on the shift between them.
  array[n_products] int<lower=1, upper=n_shapes> first, second;
  vector[n_products] shift;
  array[n_columns * n_columns] int<lower=1, upper=n_products> place;
  vector<lower=0>[n_columns] prior_precision;
  // A change of variables, from a rough search. It helps the sampler and alters no answer.
  vector<lower=0>[n_scales] unit;
  array[n_modes] vector[n_scales] centre;
  array[n_modes] matrix[n_scales, n_scales] spread;
  vector<lower=0>[n_modes] share;
}
transformed data {
  matrix[n_products, n_frequencies] products;
  for (p in 1:n_products) {
    products[p] = amplitude[first[p]] .* amplitude[second[p]] / n_frequencies
        .* cos(phase[first[p]] - phase[second[p]] - shift[p] * frequencies);
  }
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
  int chosen = categorical_rng(softmax(log_weight));
  vector[n_scales] sigma = candidate[chosen];
}
