"""The augmented Dickey-Fuller test, from lesson 04."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from helpers.regression import lagged, least_squares
from timeseries_course.series.checking import as_values, standardise, whole_number

TREND_TERMS = {"n": 0, "c": 1, "ct": 2}


@dataclass(frozen=True)
class UnitRootTest:
    statistic: float
    pvalue: float
    lags: int


def adf(y: ArrayLike, trend: str = "c", lags: int | None = None) -> UnitRootTest:
    """Test for a unit root. A small `.pvalue` says that the series is pulled back to its trend.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps.
    trend
        What it would be pulled back to: zero ("n"), a constant ("c") or a line ("ct").
    lags
        How many earlier changes the regression includes. By default AIC chooses.

    Examples
    --------
    >>> from helpers import datasets
    >>> round(adf(datasets.air_passengers()).pvalue, 2)
    0.99
    """
    from statsmodels.tsa.adfvalues import mackinnonp  # slow to import, and needed only here

    if trend not in TREND_TERMS:
        raise ValueError(f"trend must be 'n', 'c' or 'ct', not {trend!r}.")
    values, centre, scale = standardise(as_values(y, allow_holidays=True))
    if trend == "n":
        values += centre / scale  # with no constant in the regression, the mean matters
    terms, n = TREND_TERMS[trend], len(values)
    most = min(n // 2 - terms - 1, (n - terms - 3) // 2)
    if lags is None:
        schwert_rule = int(np.ceil(12 * (n / 100) ** 0.25))
        longest = whole_number("lags", min(schwert_rule, most), 0, most)
        lags = _lags_by_aic(values, terms, longest)
    lags = whole_number("lags", lags, 0, most, f" (the series has {n} values)")

    columns, changes = _regression(values, terms, lags)
    coefficients, residuals = least_squares(columns, changes)
    if np.abs(residuals).max() < 1e-12:
        raise ValueError("The series follows an exact pattern with no noise, so nothing to test.")
    variance = residuals @ residuals / (len(changes) - columns.shape[1])
    weights = np.linalg.pinv(columns)[0]  # the first coefficient is weights @ changes
    standard_error = np.sqrt(variance * (weights @ weights))
    statistic = float(coefficients[0] / standard_error)
    return UnitRootTest(statistic, float(mackinnonp(statistic, trend)), lags)


def _regression(values: np.ndarray, terms: int, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """Each change, to be explained by the value before it, the trend and earlier changes."""
    changes = np.diff(values)
    trend = np.vander(np.linspace(-1, 1, len(changes) - lags), terms)
    return np.column_stack([values[lags:-1], trend, lagged(changes, lags)]), changes[lags:]


def _lags_by_aic(values: np.ndarray, terms: int, most: int) -> int:
    # Every candidate explains the same rows, or their AICs could not be compared.
    columns, changes = _regression(values, terms, most)

    def aic(lags: int) -> float:
        _, residuals = least_squares(columns[:, : 1 + terms + lags], changes)
        return len(changes) * np.log(residuals @ residuals + np.finfo(float).tiny) + 2 * lags

    return min(range(most + 1), key=aic)
