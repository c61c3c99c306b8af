"""What in a series is no guide to the future: odd values, a shock, and the level before a shift."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.profile import local_mean, profile, slope_of

ODD = 4  # standard deviations
PART_FILLED = 3  # the same for a low last value, since an unfinished period is so common
PASSES, MOST_SHIFTS = 3, 3
SHOCKING, OLDEST_SHOCK = 6, 5  # standard deviations, and years
SMALLEST_SD = 1e-9  # on the working scale, where a typical value is about one


@dataclass(frozen=True)
class Cleaned:
    values: np.ndarray  # with NaN for odd values, and the past lined up with the latest level
    actual: np.ndarray  # the same with the odd values left in, to measure errors against
    trust: np.ndarray  # near 1 for an ordinary value, and near 0 in a wild stretch
    odd: np.ndarray  # 1 for far above its neighbours, -1 for far below, and otherwise 0
    shifts: list[int]
    shock: range  # the steps of a sudden fall from which the series is recovering, if any
    departure: float  # how far the last two values have left their level, if both have
    adjusted: np.ndarray  # the values, less the profile and the slope


def clean(y: np.ndarray, calendar: Calendar) -> Cleaned:
    """Compare each value with the median of its neighbours, once the season is taken out."""
    neighbours = 5 if not calendar.day else 9
    trust = np.ones(len(y))
    for _ in range(PASSES):
        adjusted = y - profile(y, trust, calendar.groupings)[: len(y)]
        adjusted -= slope_of(adjusted, 1) * np.arange(len(y))
        misses = adjusted - _medians(adjusted, neighbours)
        steps = np.abs(pd.Series(adjusted).dropna().diff().reindex(range(len(y))).to_numpy())
        usual = typical_size(steps)
        # In a wild stretch a large miss is no surprise, but the stretch says little of the season.
        nearby = np.fmax(1.48 * _medians(steps, 4 * neighbours + 1), usual)
        # A miss that comes back each season is the profile's fault, and not the value's.
        recurring = _seasonal_medians(np.abs(misses), calendar.period)
        roughness = np.sqrt(local_mean(steps**2, np.isfinite(steps), neighbours + 2))
        trust = 1 / np.fmax(np.fmax(np.abs(misses), roughness) / (1.5 * usual + recurring), 1) ** 2
    distances = misses / np.fmax(nearby / np.sqrt(2), recurring)
    odd = np.where(np.abs(distances) > ODD, np.sign(misses), 0)
    if distances[-1] < -PART_FILLED:
        odd[-1] = -1
    if np.isfinite(y).sum() < 12:
        odd[:] = 0  # too few values to say what is usual
    # Two odd days or hours are most often a holiday or a storm, and say nothing of the level.
    departure = 0 if calendar.day else _departure(adjusted, odd, neighbours)
    if departure:
        last = np.flatnonzero(~np.isnan(y))[-1]  # the very last step may be a shut one
        odd[last] = np.sign(departure)
    adjusted[odd != 0] = np.nan

    actual, shifts, window = y.copy(), [], 14 * calendar.day or 3
    year = calendar.shock_year
    if shock := _shock(adjusted, window, usual, len(y) - OLDEST_SHOCK * year):
        trust[shock.start : shock.start + year] *= 0.03  # that year says little of the season
    for _ in range(MOST_SHIFTS):
        start, size = _lasting_shift(adjusted, window, usual)
        if not size or start in shock:
            break
        adjusted[:start] += size
        actual[:start] += size
        shifts.append(start)
    values = np.where(odd, np.nan, actual)
    return Cleaned(values, actual, trust, odd, shifts, shock, departure, adjusted)


def typical_size(errors: np.ndarray) -> float:
    """The standard deviation that normal errors with this 80% point would have."""
    sizes = np.abs(errors[~np.isnan(errors)])
    if len(sizes) == 0:
        return SMALLEST_SD
    return max(float(np.quantile(sizes, 0.8)) / 1.28, float(np.mean(sizes)) / 10, SMALLEST_SD)


def _medians(y: np.ndarray, window: int) -> np.ndarray:
    """Of the nearest values that are present, so that a gap leaves no value without neighbours."""
    medians = pd.Series(y).dropna().rolling(window, min_periods=1, center=True).median()
    return medians.reindex(range(len(y))).to_numpy()


def _seasonal_medians(sizes: np.ndarray, period: int) -> np.ndarray:
    """Of the same place in the nearest five seasons, or zero if there are too few to tell."""
    if period == 1:
        return np.zeros(len(sizes))
    seasons = np.pad(sizes, (0, -len(sizes) % period), constant_values=np.nan).reshape(-1, period)
    medians = pd.DataFrame(seasons).rolling(5, min_periods=3, center=True).median()
    return medians.fillna(0).to_numpy().ravel()[: len(sizes)]


def _departure(y: np.ndarray, odd: np.ndarray, neighbours: int) -> float:
    """How far the last value is from the level, if it has followed an odd one at least half way."""
    latest = np.flatnonzero(~np.isnan(y))[-neighbours:]
    previous, last = y[latest[-2:]] - np.median(y[latest])
    if odd[latest[-2]] and last * previous > previous**2 / 2:
        return float(last)
    return 0.0


def _moves(present: pd.Series, window: int, step_sd: float) -> tuple[pd.Series, pd.Series, float]:
    """The median just before each step, that just after, and the sd of their difference."""
    levels = present.rolling(window).median()
    before, after = levels.shift(1), levels.shift(1 - window)
    return before, after, max(typical_size((after - before).to_numpy()), step_sd / np.sqrt(2))


def _shock(y: np.ndarray, window: int, step_sd: float, oldest: int) -> range:
    """The steps of the largest sudden fall since `oldest`, if the series has clearly risen again."""
    before, after, sd = _moves(pd.Series(y).dropna(), window, step_sd)
    falls = (before - after).loc[oldest:].loc[lambda fall: fall > SHOCKING * sd]
    if len(before) < 6 * window or falls.empty:
        return range(0)
    steepest = int(falls.idxmax())
    since = after.loc[steepest:].dropna()
    if since.iloc[-1] - since.min() < max(ODD * sd, falls.max() / 6):
        return range(0)
    steps = falls.loc[steepest - 2 * window : steepest + 2 * window].index
    return range(steps[0], steps[-1] + 1)


def _lasting_shift(y: np.ndarray, window: int, step_sd: float) -> tuple[int, float]:
    """The start and size of the largest sudden move that was never undone. The size may be 0."""
    present = pd.Series(y).dropna()
    before, after, sd = _moves(present, window, step_sd)
    moves = after - before
    lowest, highest = after[::-1].cummin()[::-1], after[::-1].cummax()[::-1]
    midway = before + moves / 2
    earlier = before.rolling(8 * window, min_periods=1)  # a return to normal is no shift
    rose, fell = (
        (earlier.max() < midway) & (midway < lowest),
        (earlier.min() > midway) & (midway > highest),
    )
    candidates = moves[(rose | fell) & (moves.abs() > ODD * sd)]
    if len(present) < 6 * window or candidates.empty:
        return 0, 0.0
    # Medians move for several starts in a row. The true one has the step itself.
    near = (present.diff()[candidates.index] * np.sign(candidates)).idxmax()
    steps = present.diff().loc[near:].iloc[: window // 2 + 1] * np.sign(moves[near])
    return int(steps.idxmax()), float(moves[near])
