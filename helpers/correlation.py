"""Autocorrelation, from lesson 03."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from timeseries_course.series.checking import (
    as_rows,
    as_values,
    standardise,
    whole_number,
    with_gaps,
)


def acf(y: ArrayLike, max_lag: int) -> np.ndarray:
    """The autocorrelations: how closely the series matches itself 0, 1, 2, ... steps earlier.

    Parameters
    ----------
    y
        The series, oldest first, without NaN. If dates are absent, lags go by the calendar.
    max_lag
        The longest lag. The result starts at lag 0, so `r[k]` is lag k.

    Examples
    --------
    >>> acf([1, -1, 1, -1], max_lag=2)
    array([ 1.  , -0.75,  0.5 ])
    """
    values = with_gaps(as_rows(y)).to_numpy()
    n = len(values)
    max_lag = whole_number("max_lag", max_lag, 0, n - 1, f" (the series has {n} values)")
    deviations, _, _ = standardise(values)
    covariances = np.full(max_lag + 1, np.nan)
    for lag in range(max_lag + 1):
        products = deviations[lag:] * deviations[: n - lag]
        pairs = np.count_nonzero(~np.isnan(products))
        if pairs > 0:
            covariances[lag] = np.nansum(products) / (pairs + lag)  # with no gaps, the divisor is n
    return np.clip(covariances / covariances[0], -1, 1)


def pacf(y: ArrayLike, max_lag: int) -> np.ndarray:
    """The partial autocorrelations: what each lag adds to the shorter ones (statsmodels' "ywm").

    Parameters
    ----------
    y
        The series, oldest first, with no gaps.
    max_lag
        The longest lag. The result starts at lag 0, so `partial[k]` is lag k.

    Examples
    --------
    >>> from helpers import datasets
    >>> pacf(datasets.sunspots(), max_lag=3).round(2)
    array([ 1.  ,  0.82, -0.68, -0.15])
    """
    r = acf(as_values(y, allow_holidays=True), max_lag)
    partial = np.ones(len(r))
    # Lag k's partial is the last weight in a regression on k lags. Durbin and Levinson's
    # recursion finds each such regression from the one before.
    weights = np.empty(0)
    for k in range(1, len(r)):
        unexplained = r[k] - weights @ r[k - 1 : 0 : -1]
        partial[k] = unexplained / (1 - weights @ r[1:k])
        weights = np.append(weights - partial[k] * weights[::-1], partial[k])
    return partial
