"""The calendar profile: how far each kind of step usually lies from the level around it."""

import numpy as np

from timeseries_course.forecasting.calendars import Grouping

PROOF = 2.5  # standard errors by which a rare effect must stand out
PASSES = 2


def profile(
    y: np.ndarray, trust: np.ndarray, groupings: list[Grouping], memory: float = np.inf
) -> np.ndarray:
    """The sum of the groupings' effects, for every step of the past and the future.

    Each value counts by its `trust`, and half as much for each `memory` steps of its age.
    """
    n = len(y)
    if not groupings:
        return np.zeros(n)
    trust = np.where(np.isnan(y), 0, trust[:n])
    weights = trust * 0.5 ** (np.arange(n)[::-1] / memory)
    # Without its slope, a series' average near either end is a fair level.
    longest = max((group.window for group in groupings if 1.1 * group.window < n), default=1)
    rest = np.nan_to_num(y - slope_of(y, longest) * np.arange(n))
    effects = np.zeros((len(groupings), len(groupings[0].labels)))
    for _ in range(PASSES):
        for effect, grouping in zip(effects, groupings):
            others_out = rest + effect[:n]
            level = local_mean(rest, trust, grouping.window)
            if grouping.smoothing == 1:
                deviations = others_out - level
            else:
                # Half a year's average is no level, so each end takes that of a whole year.
                half = min(int(grouping.window), n - 1) // 2
                level = level[np.arange(n).clip(half, n - 1 - half)]
                deviations = local_mean(others_out - level, trust, grouping.smoothing)
            effect[:] = _effects(deviations, weights, grouping)
            rest = others_out - effect[:n]
    return effects.sum(axis=0)


def local_mean(y: np.ndarray, weights: np.ndarray, window: float) -> np.ndarray:
    """A centred, weighted average. An even window gives half weight to its two ends."""
    steps, edges = np.arange(len(y)) + 0.5, np.arange(len(y) + 1)

    def window_sums(values: np.ndarray) -> np.ndarray:
        totals = np.concatenate([[0], values.cumsum()])
        ends = np.interp([steps - window / 2, steps + window / 2], edges, totals)
        return ends[1] - ends[0]

    return window_sums(weights * np.nan_to_num(y)) / np.maximum(window_sums(weights), 1e-9)


def slope_of(y: np.ndarray, period: float) -> float:
    """The usual rise in a step, from changes over a whole period, without the wildest of them."""
    lag = round(period)
    changes = np.sort(y[lag:] - y[:-lag])
    changes = changes[~np.isnan(changes)]
    if len(changes) == 0:
        return 0.0
    cut = len(changes) // 10
    return float(changes.clip(changes[cut], changes[-1 - cut]).mean() / lag)


def _effects(deviations: np.ndarray, weights: np.ndarray, grouping: Grouping) -> np.ndarray:
    """Each label's mean, shrunk towards zero by the share of it that could be noise."""
    places = grouping.labels + 1
    past = places[: len(deviations)]

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(past, values, places.max() + 1)

    mass = totals(weights) + 1e-100
    means = totals(weights * deviations) / mass
    counts = mass**2 / (totals(weights**2) + 1e-100)  # of equal values that would say as much
    spare = np.maximum(counts - 1, 0)
    if spare.sum() < 1:
        return np.zeros(len(places))
    scatter = totals(weights * (deviations - means[past]) ** 2) / mass * counts
    variance = scatter.sum() / spare.sum()
    if grouping.rare:
        own_variance = (scatter + variance) / (spare + 1)
        noise = PROOF**2 * own_variance / np.maximum(spare, 1e-9)
        kept = 1 - noise / (means**2 + 1e-100)
    else:
        noise = variance / np.maximum(counts, 1)
        # With few values, noise alone often looks like a little signal, so that much is ignored.
        margin = 1 + np.sqrt(2 / spare.sum())
        signal = max(np.average(means**2 - margin * noise, weights=counts), 0)
        kept = signal / (signal + noise + 1e-100)
    kept[0] = 0
    return (means * kept.clip(0, 1))[places]
