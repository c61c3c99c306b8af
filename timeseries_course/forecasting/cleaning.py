"""What in a series is no guide to the future: odd values, a shock, and the level before a shift.

Each function takes the series with the regression's effects already taken out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.robust import (
    changes,
    nearby_means,
    nearby_medians,
    typical_size,
    usual_slope,
)

ODD = 4  # standard deviations, which normal noise passes once in 16,000 values
PART_FILLED = 3  # the same for a low last value, since an unfinished period is so common
TRUSTED = 1.5  # standard deviations, beyond which a value counts less in the regression
LASTS = {0: 0.0, 1: 0.06, 2: 2 / 3}  # the chance that so many odd last values are a new level
MOST_SHIFTS = 3
SHOCKING, OLDEST_SHOCK = 6, 5  # standard deviations, and years
# The chance of a return after a sudden fall: once the series has risen again, and before that. The
# second halves in each fifth of a year without a rise.
RETURNS, MAY_RETURN, PATIENCE = 0.95, 0.5, 0.2
# The rate of a return starts from the usual one, which counts as this many years of evidence.
USUAL_RATE, RATE_YEARS = 1.5, 0.5
FEWEST = 12  # values, with fewer of which nothing can be called unusual


@dataclass(frozen=True)
class Shock:
    steps: range  # of a sudden fall
    level: float  # the earlier course is this plus the slope times the step's number
    slope: float
    has_risen: bool  # since its lowest point
    returns: float  # the chance that the series goes back to that course
    rate: float  # a year, at which it would close the gap


@dataclass(frozen=True)
class Cleaned:
    values: np.ndarray  # with NaN for odd values, and the past lined up with the latest level
    raised: np.ndarray  # by how much each value was moved, to line it up
    odd: np.ndarray  # 1 for far above its neighbours, -1 for far below, and otherwise 0
    shifts: list[int]
    shock: Shock | None
    departure: float  # how far any odd last values have left their level
    departed: int  # how many of them there are
    passed: range  # the steps of a fall that is over


def trust_in(y: np.ndarray, calendar: Calendar) -> np.ndarray:
    """Near 1 for an ordinary value, and near 0 for an odd one or one in a wild stretch."""
    level, misses, steps = _misses(y, calendar)
    roughness = np.sqrt(nearby_means(nearby_medians(steps, 5) ** 2, _neighbours(calendar)))
    jumps = np.abs(changes(level - misses))
    worst = np.fmax.reduce([np.abs(misses), jumps, roughness])
    return np.fmax(worst / (TRUSTED * typical_size(steps)), 1) ** -2


def clean(y: np.ndarray, calendar: Calendar) -> Cleaned:
    """Compare each value with the median of its neighbours."""
    level, misses, steps = _misses(y, calendar)
    usual, neighbours = typical_size(steps), _neighbours(calendar)
    # In a wild stretch a large miss is no surprise. Nor is one that comes back every season.
    nearby = np.fmax(1.48 * nearby_medians(steps, 4 * neighbours + 1), usual) / np.sqrt(2)
    nearby *= 1 + 8 / np.isfinite(y).sum()  # few values give only a rough sd
    distances = misses / np.fmax(nearby, _seasonal_medians(np.abs(misses), calendar.period))
    odd = np.where(np.abs(distances) > ODD, np.sign(misses), 0)
    if distances[-1] < -PART_FILLED:
        odd[-1] = -1
    if np.isfinite(y).sum() < FEWEST:
        odd[:] = 0
    usual_ones = np.flatnonzero((odd == 0) & ~np.isnan(y))
    if not calendar.day and np.count_nonzero(odd[usual_ones[-1] :]) > 2:
        odd[usual_ones[-1] :] = 0  # so many in a row are the series' new state
    # Two odd days or hours are most often a holiday or a storm, and say nothing of the level.
    departure, departed = (0.0, 0) if calendar.day else _departure(level, odd, neighbours)
    if departure:
        odd[np.flatnonzero(~np.isnan(y))[-1]] = np.sign(departure)  # the very last step may be shut
    y, level = np.where(odd, np.nan, [y, level])

    window = 14 * calendar.day or 3
    raised, shifts, shock, passed = np.zeros(len(y)), [], None, range(0)
    if np.isfinite(y).sum() >= 6 * window:
        shock, passed = _shock(y, window, usual, calendar.year)
        y[passed] = level[passed] = np.nan
        present = np.flatnonzero(~np.isnan(y))
        for _ in range(MOST_SHIFTS if len(present) >= 6 * window else 0):
            at, size = _lasting_shift(level[present], window, usual)
            if not size or (shock and shock.has_risen and present[at] in shock.steps):
                break
            level[: present[at]] += size
            raised[: present[at]] += size
            shifts.append(int(present[at]))
    return Cleaned(y + raised, raised, odd, shifts, shock, departure, departed, passed)


def _neighbours(calendar: Calendar) -> int:
    return 9 if calendar.day else 5


def _misses(y: np.ndarray, calendar: Calendar) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The series without its slope, its distances from its neighbours, and the sizes of its steps."""
    level = y - usual_slope(y) * np.arange(len(y))
    neighbours, present = _neighbours(calendar), np.flatnonzero(~np.isnan(y))
    medians = nearby_medians(level, neighbours)
    for age in range(min(neighbours // 2, len(present))):
        medians[present[-1 - age]] = np.median(level[present[-1 - age - neighbours // 2 :]])
    return level, level - medians, np.abs(changes(level))


def _seasonal_medians(sizes: np.ndarray, period: int) -> np.ndarray:
    """Of the same place in the nearest five seasons, or zero if there are too few to tell."""
    if period == 1 or len(sizes) < 3 * period:
        return np.zeros(len(sizes))
    seasons = np.pad(np.nan_to_num(sizes), (-len(sizes) % period, 0)).reshape(-1, period)
    return median_filter(seasons, (5, 1), mode="mirror").ravel()[-len(sizes) :]


def _departure(y: np.ndarray, odd: np.ndarray, neighbours: int) -> tuple[float, int]:
    """How far the last value is from the level if it is odd, and how many values are there."""
    latest = np.flatnonzero(~np.isnan(y))[-neighbours:]
    previous, last = y[latest[-2:]] - np.median(y[latest])
    if odd[latest[-2]] and last * previous > previous**2 / 2:  # it has followed at least half way
        return float(last), 2
    return (float(last), 1) if odd[latest[-1]] else (0.0, 0)


def _moves(y: np.ndarray, window: int, step_sd: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The medians just before and after each step from `window` on, and the sd of their difference."""
    medians = median_filter(y, window)[window // 2 : len(y) - (window - 1) // 2]
    before, after = medians[:-window], medians[window:]
    return before, after, max(typical_size(after - before), step_sd / np.sqrt(2))


def _shock(y: np.ndarray, window: int, step_sd: float, year: int) -> tuple[Shock | None, range]:
    """The largest sudden fall of recent years if it is not over, or else its steps if it is."""
    present, t = np.flatnonzero(~np.isnan(y)), np.arange(len(y))
    slope = usual_slope(y)
    before, after, sd = _moves((y - slope * t)[present], window, step_sd)
    after = after + window * max(slope, 0)  # slower growth is no fall
    places = present[window:][: len(before)]
    falls = np.where(places >= len(y) - OLDEST_SHOCK * year, before - after, 0)
    at = falls.argmax()
    if falls[at] < SHOCKING * sd:
        return None, range(0)
    steps = places[(falls > SHOCKING * sd) & (np.abs(places - places[at]) <= 2 * window)]
    slope = usual_slope(y[: steps[0]], min(year, steps[0] // 2 + 1))
    level = np.median((y - slope * t)[present[present < steps[0]][-4 * window :]])
    since = present[present >= places[at]]
    gaps = nearby_medians((level + slope * t - y)[since], window)
    deepest = gaps.argmax()
    if (is_over := gaps[deepest:] < min(2 * sd, falls[at] / 4))[-window:].all():
        return None, range(steps[0], since[deepest + is_over.argmax()])
    risen = gaps[deepest] - gaps[-1] > max(ODD * sd, falls[at] / 6)
    returns = RETURNS if risen else MAY_RETURN * 0.5 ** ((len(y) - steps[-1]) / (PATIENCE * year))
    closed = np.log(max(gaps[deepest], sd) / max(gaps[-1], sd))
    rate = (USUAL_RATE * RATE_YEARS + closed) / (RATE_YEARS + (len(y) - steps[-1]) / year)
    fall = range(steps[0], steps[-1] + 1)
    return Shock(fall, float(level), slope, risen, returns, rate), range(0)


def _lasting_shift(y: np.ndarray, window: int, step_sd: float) -> tuple[int, float]:
    """The start and size of the largest sudden move that was never undone. The size may be 0."""
    before, after, sd = _moves(y, window, step_sd)
    moves, found = after - before, np.zeros(len(before), bool)
    if np.abs(moves).max() <= ODD * sd:
        return 0, 0.0
    for sign in (1, -1):
        midway = sign * (before + after) / 2
        never_undone = np.minimum.accumulate(sign * after[::-1])[::-1] > midway
        recent_most = maximum_filter1d(
            sign * before, 8 * window + 1, mode="nearest", origin=4 * window
        )
        found |= never_undone & (recent_most < midway)  # a return to normal is no shift
    # A new move has had little time to be undone, so it must be up to twice as large.
    windows_since = np.arange(len(moves))[::-1] / window
    found &= np.abs(moves) > ODD * sd * (1 + 0.5**windows_since)
    if not found.any():
        return 0, 0.0
    # Medians move for several starts in a row. The true one has the step itself.
    steps = np.diff(y)[window - 1 :]
    near = np.argmax(np.where(found, steps[: len(moves)] * np.sign(moves), -np.inf))
    later = np.argmax(steps[near : near + window // 2 + 1] * np.sign(moves[near]))
    return int(window + near + later), float(moves[near])
