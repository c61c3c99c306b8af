"""Autocorrelation, from lesson 03."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.series import as_values, standardise, whole_number


def acf(y: ArrayLike, max_lag: int) -> np.ndarray:
    """Autocorrelations at lags 0 to `max_lag`, with one mean and one divisor for every lag."""
    values = as_values(y)
    n = len(values)
    max_lag = whole_number("max_lag", max_lag, 0, n - 1, f" (the series has {n} values)")
    deviations, _, _ = standardise(values)
    products = np.array([deviations[lag:] @ deviations[: n - lag] for lag in range(max_lag + 1)])
    return products / products[0]


def pacf(y: ArrayLike, max_lag: int) -> np.ndarray:
    """Partial autocorrelations at lags 0 to `max_lag`: statsmodels' method "ywm"."""
    r = acf(y, max_lag)
    partial = np.ones(len(r))
    # Durbin and Levinson's recursion: the regression on k lags from the one on k - 1.
    weights = np.empty(0)
    for k in range(1, len(r)):
        partial[k] = (r[k] - weights @ r[k - 1 : 0 : -1]) / (1 - weights @ r[1:k])
        weights = np.append(weights - partial[k] * weights[::-1], partial[k])
    return partial
