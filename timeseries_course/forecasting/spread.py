"""How far the future may stray from the combined forecast, judged by its errors in the backtest."""

import numpy as np
from scipy.signal import lfilter

from timeseries_course.forecasting.calendars import LONGEST_SHORT_SEASON, Calendar
from timeseries_course.forecasting.members import ErrorModel
from timeseries_course.forecasting.regression import regress
from timeseries_course.forecasting.robust import (
    SMALLEST_SD,
    fading_sums,
    nearby_means,
    nearby_medians,
    typical_size,
    usual_slope,
)
from timeseries_course.forecasting.weighing import Trials

SD_OVER_MEAN = 1.25  # a normal error's sd, over its mean size
WILD = 3.5  # times the usual size. A larger error warns of more, but its own size says little
CALMEST = 0.4  # of the average error, at any point of the calendar
QUICK, SLOW = 8, 50  # the least memories, in steps, of the recent and the usual size of errors
START_WORTH = 2  # errors, so that one calm first step does not set the size
RECENT_SHARE = 0.6
MODEL_EVIDENCE = 2.5  # backtests' worth of evidence in a model's own idea of how errors grow


def sizes_by_calendar(y: np.ndarray, calendar: Calendar) -> np.ndarray:
    """How large errors are at each hour, weekday or time of year, where 1 is the average."""
    length = len(calendar.slots)
    if not (calendar.day or LONGEST_SHORT_SEASON < calendar.period < len(y) / 2.5):
        return np.ones(length)
    y = y - usual_slope(y) * np.arange(len(y))  # or the medians would be far off at both ends
    misses = np.abs(y - nearby_medians(y, 15 + 4 * calendar.day))
    misses = misses.clip(max=WILD * typical_size(misses))
    usual = nearby_means(misses, calendar.year).clip(SMALLEST_SD)
    effect = regress(misses / usual, calendar, np.empty((length, 0)), passes=2).effect
    return np.maximum(1 + effect - effect[: len(y)].mean(), CALMEST)


def volatility(surprises: np.ndarray, horizon: int) -> np.ndarray:
    """The sd of a one-step error after each step: between its recent and its usual size."""
    overall = typical_size(surprises)
    sizes = np.minimum(
        np.abs(surprises), WILD * nearby_means(np.abs(surprises), QUICK).clip(overall)
    )
    counted = np.array([SD_OVER_MEAN * np.nan_to_num(sizes), ~np.isnan(surprises)])
    stretch = max(1, horizon / (2 * QUICK))  # a long forecast outlasts a short spell

    def fading(memory: float, start: np.ndarray | float) -> np.ndarray:
        sums, counts = fading_sums(counted, stretch * memory)
        return (sums + START_WORTH * start) / (counts + START_WORTH)

    usual = np.minimum(fading(SLOW, overall), overall)  # a crisis does not make wildness usual
    return (fading(QUICK, usual) ** RECENT_SHARE * usual ** (1 - RECENT_SHARE)).clip(SMALLEST_SD)


def growth_of_errors(
    errors: np.ndarray, model: ErrorModel, sds: np.ndarray, trials: Trials
) -> np.ndarray:
    """The sd at each step ahead, in one-step sds: the `model`'s, corrected by the `errors`."""
    expected = np.sqrt(np.cumsum(lfilter(*model.filter, np.eye(1, trials.horizon)[0]) ** 2))
    ratios = np.abs(np.nan_to_num(errors)) / expected
    # Recent errors say most about now, and those of a much wilder time say little.
    then = np.maximum(sds[trials.steps[:, :1] - 1], sds.take(trials.steps, mode="clip"))
    relevance = trials.recency[:, None] * np.minimum(sds[-1] / then, 1) ** 2 * ~np.isnan(errors)
    corrections, correction = [], 1.0
    for weights, evidence in zip(trials.bands * relevance, trials.evidence):
        if weights.any():
            found = np.inf
            for _ in range(3):  # each pass pulls the wildest errors in further
                found = np.vdot(ratios.clip(max=WILD * found), weights) / weights.sum()
            # Where evidence is thin, keep to what was found one distance nearer.
            weight = evidence / (evidence + MODEL_EVIDENCE)
            correction *= (max(SD_OVER_MEAN * found, 0.1) / correction) ** weight
        corrections.append(correction)
    return expected * trials.at_every_step(np.array(corrections))
