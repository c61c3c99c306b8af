"""How far the future may stray from the combined forecast, judged by its errors in the backtest."""

import numpy as np
import pandas as pd

from timeseries_course.forecasting.calendars import LONGEST_SHORT_SEASON, Calendar
from timeseries_course.forecasting.cleaning import SMALLEST_SD, typical_size
from timeseries_course.forecasting.profile import local_mean, profile
from timeseries_course.forecasting.weighing import Trials, at_every_step

PATHS = 4000
RANKS = (np.arange(PATHS) + 0.5) / PATHS
MODEL_EVIDENCE = 2.5  # backtests' worth of evidence in a model's own idea of how errors grow
TAILS = 6  # degrees of freedom
FURTHEST = 6  # standard deviations: beyond this, one path on the log scale could swamp the mean
SD_OVER_MEAN = 1.25  # a normal error's sd, over its mean size


def sizes_by_calendar(adjusted: np.ndarray, calendar: Calendar, length: int) -> np.ndarray:
    """How large errors are at each hour, weekday or time of year, where 1 is the average."""
    if not calendar.groupings or not (calendar.day or calendar.period > LONGEST_SHORT_SEASON):
        return np.ones(length)
    seen = ~np.isnan(adjusted)
    misses = np.abs(adjusted - local_mean(adjusted, seen, max(calendar.period, 14)))
    misses = misses.clip(max=4 * typical_size(misses))
    usual = local_mean(misses, seen, max(calendar.year, 4 * calendar.period)).clip(SMALLEST_SD)
    return np.maximum(1 + profile(misses / usual, seen, calendar.groupings), 0.4)


def volatility(surprises: np.ndarray, horizon: int) -> np.ndarray:
    """The sd of a one-step error after each step: between its recent and its usual size."""
    finite = np.isfinite(surprises)
    usual = typical_size(surprises[finite])
    # An odd value warns of more, but its size says little.
    nearby = local_mean(np.where(finite, np.abs(surprises), 0), finite, 13).clip(usual)
    sizes = pd.Series(np.minimum(np.abs(surprises), 3 * nearby))
    fading = sizes.ewm(halflife=max(5, horizon / 3), min_periods=3, ignore_na=True)
    recent = SD_OVER_MEAN * fading.mean()
    return np.maximum(recent.fillna(usual).to_numpy() ** 0.7 * usual**0.3, SMALLEST_SD)


def growth_of_errors(
    errors: np.ndarray, model: np.ndarray, sds: np.ndarray, trials: Trials
) -> np.ndarray:
    """The sd at each step ahead, in one-step sds: the `model`'s, corrected by the `errors`."""
    expected = model.std(axis=0) / model[:, 0].std()
    ratios = np.abs(np.nan_to_num(errors)) / expected
    # Recent errors say most about now, and those of a much wilder time say little.
    then = np.maximum(sds[trials.steps[:, :1] - 1], sds.take(trials.steps, mode="clip"))
    relevance = (trials.recency[:, None] * np.minimum(sds[-1] / then, 1)) ** 2
    centres, bands = trials.bands()
    corrections, correction = [], 1.0
    for centre, band in zip(centres, bands):
        weights = (band * relevance).ravel()
        if weights.any():
            usual = np.quantile(ratios.ravel(), 0.6, weights=weights, method="inverted_cdf")
            found = 1.2 * np.average(ratios.ravel().clip(max=3 * usual), weights=weights)
            # Where evidence is thin, keep to what was found one band nearer.
            evidence = trials.evidence(centre)
            correction *= (max(found, 0.1) / correction) ** (evidence / (evidence + MODEL_EVIDENCE))
        corrections.append(correction)
    return expected * at_every_step(centres, np.array(corrections))


def ranks(
    errors: np.ndarray, model: np.ndarray, trials: Trials, rng: np.random.Generator
) -> np.ndarray:
    """Each path's place among the paths, at each step. Steps miss together as past `errors` did.

    Random blends of the backtest's errors have their correlations. The `model`'s paths fill in for
    what so few errors cannot show.
    """
    errors = np.nan_to_num(errors)
    errors = errors / np.maximum(np.abs(errors).mean(axis=1, keepdims=True), 1e-100)
    blends = rng.normal(size=(PATHS, len(errors))) @ errors
    evidence = trials.evidence(errors.shape[1])
    share = evidence / (evidence + MODEL_EVIDENCE)
    paths = np.sqrt(share) * _standardised(blends) + np.sqrt(1 - share) * _standardised(model)
    return paths.argsort(axis=0).argsort(axis=0)


def heavy_tails() -> np.ndarray:
    """An error for each rank: Student's t, scaled to have the standard normal's 80% interval."""
    from scipy.special import stdtrit  # slow to import

    return (1.28 * stdtrit(TAILS, RANKS) / stdtrit(TAILS, 0.9)).clip(-FURTHEST, FURTHEST)


def level_errors(horizon: int, alpha: float, rng: np.random.Generator) -> np.ndarray:
    """Paths of exponential smoothing's errors, in which `alpha` of each surprise lasts."""
    noise = rng.normal(size=(PATHS, horizon))
    return noise + alpha * (noise.cumsum(axis=1) - noise)


def _standardised(paths: np.ndarray) -> np.ndarray:
    return paths / np.maximum(paths.std(axis=0), 1e-100)
