"""The forecast of an erratic series, such as sales of a spare part: draw its past values again."""

import numpy as np
from scipy.special import ndtr

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.chance import Chance
from timeseries_course.forecasting.members import ErrorModel
from timeseries_course.forecasting.outlook import Outlook
from timeseries_course.forecasting.weighing import Trials, weigh

ERRATIC = 0.42  # Poisson counts with a mean of 2.5 differ about this much
ERRATIC_IF_SMALL = 0.3  # for counts below ten, which a smooth error suits poorly
MOST_DRAWN = 2000  # of the latest values
LASTING = 0.08  # of a surprise, which makes a path's steps high or low together
# Before the backtest. A season's few values are a noisy guide, so its members start with less.
SHARES = {
    "the long run": 1,
    "recent values": 1,
    "same point of the season": 0.05,
    "same time of year": 0.3,
}


def is_erratic(y: np.ndarray, period: int) -> bool:
    """Whether a value says little of the next, or of the next season's, beyond being positive."""
    if np.nanmin(y) < 0:
        return False
    recent = y[-max(60, 8 * period) :]
    is_small = np.isin(recent[~np.isnan(recent)], np.arange(10)).all()
    least = ERRATIC_IF_SMALL if is_small else ERRATIC
    for lag in {1, period if len(y) > 1.5 * period else 1}:
        gaps, sums = np.abs(recent[lag:] - recent[:-lag]), recent[lag:] + recent[:-lag]
        nonzero = sums > 0
        relative = gaps[nonzero] / sums[nonzero]
        if nonzero.any() and relative.mean() < least:
            return False
    return True


def sparse_outlook(y: np.ndarray, calendar: Calendar, trials: Trials, chance: Chance) -> Outlook:
    """Each member is a way to say which past values are most like the one to come."""
    slots, period, horizon = calendar.slots, calendar.period, trials.horizon
    quick = max(6, 2 * period if calendar.day else period / 2)
    year = calendar.year

    def chances(origin: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The values known at an origin, and each member's chances as (step ahead, value)."""
        seen = np.flatnonzero(~np.isnan(y[:origin]))[-MOST_DRAWN:]
        ahead, ages = origin + np.arange(horizon)[:, None], seen[-1] - seen
        slow = 0.5 ** (ages / (8 * quick))
        likeness = {"the long run": slow[None], "recent values": 0.5 ** (ages / quick)[None]}
        if period > 1:
            likeness["same point of the season"] = slow * ((slots[ahead] == slots[seen]) + 1e-6)
        if 12 <= year <= len(y):
            nearness = np.exp(4 * np.cos(2 * np.pi * np.arange(year) / year))
            likeness["same time of year"] = nearness[(ahead - seen) % year]
        return y[seen], {name: w / w.sum(axis=1, keepdims=True) for name, w in likeness.items()}

    actual = trials.actual(y)
    means = []
    for origin in trials.origins:
        values, members = chances(origin)
        means.append([np.broadcast_to(member @ values, horizon) for member in members.values()])
    forecasts = np.swapaxes(means, 0, 1)
    shares = np.array([SHARES[name] for name in members])
    weights = weigh((actual - forecasts[:, :-1]) ** 2, shares, trials)
    combined = (weights[:, None] * forecasts).sum(axis=0)

    errors = actual - combined[:-1]
    model = ErrorModel(np.full(len(y), np.nan), (np.array([1, LASTING - 1]), np.array([1, -1])))
    levels = ndtr(chance.scores(errors, model, trials))
    order = values.argsort()
    mixture = np.sum([w[:, None] * member for w, member in zip(weights, members.values())], axis=0)
    draws = np.empty_like(levels)
    for step, totals in enumerate(np.cumsum(mixture[:, order], axis=1)):
        draws[:, step] = values[order][np.searchsorted(totals, levels[:, step] * totals[-1])]
    baseline = np.array([np.full(horizon, np.nanmean(y[:origin])) for origin in trials.origins])
    return Outlook(
        draws,
        combined[:-1],
        {"the mean so far": baseline[:-1]},
        (y - np.nanmean(y)) / (np.nanstd(y) or 1),
        dict(zip(members, weights.mean(axis=1))),
        {"method": "past values are drawn again, as the series is sparse or erratic"},
    )
