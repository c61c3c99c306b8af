"""Zeros that are no measurement: before a launch, after a stop, and at times that are always shut."""

import numpy as np

from timeseries_course.forecasting.calendars import Calendar, indicators

FEWEST_ZEROS = 3
FALSE_ALARMS = 0.01  # the chance of wrongly finding any time shut, for each kind of time


def launch(y: np.ndarray) -> int:
    """Where the series really starts. A sparse series may open with zeros by chance."""
    first = int(np.argmax(np.nan_to_num(y) != 0))
    since = y[first:][~np.isnan(y[first:])]
    longest_since = np.diff(np.flatnonzero(np.r_[since, 1])).max(initial=1) - 1
    if len(since) < 3 or np.count_nonzero(y[:first] == 0) < 2 * longest_since + FEWEST_ZEROS:
        return 0
    return first


def stopped(y: np.ndarray, calendar: Calendar) -> int:
    """How many zeros the series ends with, if that is four weeks or six steps, and far from chance."""
    zeros = launch(y[::-1])
    is_clear = zeros >= max(28 * calendar.day, 6) and np.mean(y[:-zeros] == 0) ** zeros < 1e-6
    return zeros if is_clear else 0


def shut_steps(y: np.ndarray, calendar: Calendar) -> np.ndarray:
    """For the past and the future, whether a step is of a kind that has long been zero."""
    n, slots, shut = len(y), calendar.slots, np.zeros(len(calendar.slots), bool)
    if calendar.day:  # an hour or a weekday that has always been empty is shut too
        y = np.where(np.isin(slots[:n], slots[:n][~np.isnan(y)]), y, 0)
    if (y != 0).all():
        return shut
    is_open = np.nan_to_num(y) != 0
    dated = [(one.columns, max(calendar.day, 1)) for one in calendar.effects if one.rare]
    for columns, steps_each in [(indicators(slots), 1), *dated]:
        rows, kinds = columns[:n].nonzero()
        last_open = np.full(columns.shape[1], -1)
        np.maximum.at(last_open, kinds[is_open[rows]], rows[is_open[rows]])
        in_run = (rows > last_open[kinds]) & (y[rows] == 0) & ~shut[rows]
        runs = np.bincount(kinds, in_run, len(last_open)) / steps_each
        # The other times must be open lately, and zero too seldom for a run to be chance.
        lately = slice(max(0, n - max(3 * calendar.period, 30)), n)
        others = y[lately][~shut[lately] & (columns[lately] @ (runs >= FEWEST_ZEROS) == 0)]
        chance = (np.count_nonzero(others == 0) + 0.5) / (np.isfinite(others).sum() + 1)
        if np.nan_to_num(others).any():
            shut |= (
                columns @ ((runs >= FEWEST_ZEROS) & (chance**runs * len(runs) < FALSE_ALARMS)) != 0
            )
    return shut
