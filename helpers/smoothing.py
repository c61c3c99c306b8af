"""Moving averages, from lessons 01 and 02."""

from __future__ import annotations

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from timeseries_course.series.checking import Values, as_values, like, whole_number


def sma(y: ArrayLike, window: int) -> Values:
    """The simple moving average: the mean of the latest values. NaN until the window fills.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps. A Series keeps its dates.
    window
        How many values each mean takes. More gives a smoother line that lags further behind.

    Examples
    --------
    >>> sma([2, 4, 6, 11], window=3)
    array([nan, nan,  4.,  7.])
    """
    values = as_values(y, allow_holidays=True)
    window = whole_number("window", window, 1, len(values), " (the length of the series)")
    averages = np.full(len(values), np.nan)
    averages[window - 1 :] = np.convolve(values, np.ones(window) / window, "valid")
    return like(y, averages)


def ema(y: ArrayLike, alpha: float) -> Values:
    """The exponential moving average: start at the first value, and move towards each new one.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps. A Series keeps its dates.
    alpha
        The fraction of the way to move, above 0 and at most 1. Less gives a smoother line.

    Examples
    --------
    >>> ema([10, 20, 20], alpha=0.5)
    array([10. , 15. , 17.5])
    """
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise ValueError(f"alpha must be above 0 and at most 1, not {alpha!r}.")
    values = as_values(y, allow_holidays=True)
    averages = [values[0]]
    for value in values[1:]:
        averages.append(averages[-1] + alpha * (value - averages[-1]))
    return like(y, np.array(averages))


def centred_average(y: ArrayLike, window: int) -> Values:
    """The mean of a window centred on each value. NaN where the window overhangs an end.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps. A Series keeps its dates.
    window
        How many steps each mean covers. One full period averages a season away.

    Examples
    --------
    >>> centred_average([2, 4, 6, 11], window=3)
    array([nan,  4.,  7., nan])
    """
    values = as_values(y)
    longest = len(values) if len(values) % 2 == 1 else len(values) - 1
    window = whole_number("window", window, 1, longest, " (it must fit inside the series)")
    half = window // 2
    averages = np.full(len(values), np.nan)
    averages[half : len(values) - half] = np.convolve(values, _centred_weights(window), "valid")
    return like(y, averages)


def _centred_weights(window: int) -> np.ndarray:
    if window % 2 == 1:
        return np.ones(window) / window
    # An even window has no middle, so it takes one more value and halves the two at its ends.
    return np.array([0.5] + [1] * (window - 1) + [0.5]) / window
