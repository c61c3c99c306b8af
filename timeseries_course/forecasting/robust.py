"""Averages and spreads that gaps and wild values do not disturb."""

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import lfilter

SMALLEST_SD = 1e-9  # of a transformed series, in which a typical value is about one


def typical_size(errors: np.ndarray) -> float:
    """The standard deviation that normal errors with the same 80% point would have."""
    sizes = np.sort(np.abs(errors[np.isfinite(errors)]))
    if len(sizes) == 0:
        return SMALLEST_SD
    # If most errors are exactly zero, the mean is all that is left to go by.
    return max(sizes[int(0.8 * (len(sizes) - 0.5))] / 1.28, sizes.mean() / 10, SMALLEST_SD)


def nearby_medians(y: np.ndarray, window: int) -> np.ndarray:
    """Of the nearest values that are present, so that a gap leaves no value without neighbours."""
    medians, present = np.full(len(y), np.nan), ~np.isnan(y)
    medians[present] = median_filter(y[present], window, mode="mirror")
    return medians


def nearby_means(y: np.ndarray, window: int) -> np.ndarray:
    present = np.isfinite(y)
    sums, counts = uniform_filter1d([np.where(present, y, 0), present], window, output=float)
    return sums.clip(min=0) / counts.clip(min=1e-9)


def fading_sums(values: np.ndarray, memory: float) -> np.ndarray:
    """Running sums along the last axis, in which each step keeps all but 1 / `memory` of the past."""
    return lfilter([1], [1, 1 / memory - 1], values)


def changes(y: np.ndarray) -> np.ndarray:
    """Each value minus the latest one before it."""
    found, present = np.full(len(y), np.nan), np.flatnonzero(~np.isnan(y))
    found[present[1:]] = np.diff(y[present])
    return found


def usual_slope(y: np.ndarray, lag: int = 1) -> float:
    """The mean rise in a step, with the most extreme tenth at each end pulled in."""
    rises = np.sort(y[lag:] - y[:-lag])
    rises = rises[~np.isnan(rises)]
    cut = len(rises) // 10
    return float(rises.clip(rises[cut], rises[-1 - cut]).mean() / lag) if len(rises) else 0.0
