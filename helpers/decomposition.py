"""Classical decomposition, from lesson 02."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from helpers.smoothing import centred_average
from timeseries_course.series.checking import Values, as_values, like, standardise, whole_number


@dataclass(frozen=True)
class Decomposition:
    """`trend` and `residual` are NaN for half a period at each end."""

    trend: Values
    seasonal: Values
    residual: Values


def decompose(y: ArrayLike, period: int, model: str = "additive") -> Decomposition:
    """Split `y` into parts that add up to it or, if "multiplicative", multiply to it.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps and at least two full periods.
    period
        The steps in one season: 12 for months in a year.
    model
        "additive", or "multiplicative" for a season that grows with the level.

    Examples
    --------
    >>> parts = decompose([1, 6, 3, 8, 5, 10], period=2)
    >>> parts.trend
    array([nan,  4.,  5.,  6.,  7., nan])
    >>> parts.seasonal
    array([-2.,  2., -2.,  2., -2.,  2.])
    """
    if model not in ("additive", "multiplicative"):
        raise ValueError(f"model must be 'additive' or 'multiplicative', not {model!r}.")
    values = as_values(y)
    period = whole_number("period", period, 2, len(values) // 2, " (it takes two full periods)")
    standardise(values)  # refuses a constant series
    if model == "multiplicative" and values.min() <= 0:
        raise ValueError(
            f"A multiplicative model needs values above zero, but the least is {values.min():g}. "
            "Use model='additive'."
        )
    remove = np.subtract if model == "additive" else np.divide

    trend = centred_average(values, period)
    detrended = remove(values, trend)
    means = np.array([np.nanmean(detrended[start::period]) for start in range(period)])
    seasonal = np.resize(remove(means, means.mean()), len(values))
    residual = remove(detrended, seasonal)
    return Decomposition(like(y, trend), like(y, seasonal), like(y, residual))
