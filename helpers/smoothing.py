"""Moving averages, from lessons 01 and 02."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from helpers.series import Values, as_values, like, whole_number


def sma(y: ArrayLike, window: int) -> Values:
    """The mean of each value and those before it, `window` in all. NaN until the window fills."""
    values = as_values(y)
    window = whole_number("window", window, 1, len(values), " (the length of the series)")
    averages = np.full(len(values), np.nan)
    averages[window - 1 :] = np.convolve(values, np.full(window, 1 / window), "valid")
    return like(y, averages)


def ema(y: ArrayLike, alpha: float) -> Values:
    """Start at the first value, then move a fraction `alpha` of the way to each new one."""
    if not (isinstance(alpha, Real) and 0 < alpha <= 1):
        raise ValueError(f"alpha must be above 0 and at most 1, not {alpha!r}.")
    averages = as_values(y)
    for t in range(1, len(averages)):
        averages[t] = alpha * averages[t] + (1 - alpha) * averages[t - 1]
    return like(y, averages)


def centred_average(y: ArrayLike, window: int) -> Values:
    """The mean of a window centred on each value. NaN where the window overhangs an end."""
    values = as_values(y)
    longest = len(values) - 1 + len(values) % 2
    window = whole_number("window", window, 1, longest, " (it must fit inside the series)")
    # An even window has no middle, so it takes one more value and halves the two at its ends.
    weights = np.ones(window) if window % 2 else np.r_[0.5, np.ones(window - 1), 0.5]
    half = window // 2
    averages = np.full(len(values), np.nan)
    averages[half : len(values) - half] = np.convolve(values, weights / window, "valid")
    return like(y, averages)
