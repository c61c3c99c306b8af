"""What a series' dates say: how often it was recorded, and which seasons it could have.

A calendar is an even grid, less the slots that usually have no row, such as nights and weekends.
"""

import contextlib
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from timeseries_course.series.retail import retail_months
from timeseries_course.series.set_aside import set_aside

YEAR = 365.25
DAY = pd.Timedelta(days=1)


def periods_of(index: pd.Index) -> list[float]:
    """The lengths, in steps, of the day, week and year that regular dates could follow.

    Parameters
    ----------
    index
        The dates of a series, `y.index`. Anything but dates has no seasons.

    Examples
    --------
    >>> periods_of(pd.date_range("2024-01-01", periods=30, freq="D"))
    [7, 365.25]
    """
    dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(dates, pd.DatetimeIndex) or len(dates) < 3:
        return []
    regular = on_regular_dates(pd.Series(0.0, dates.unique().sort_values()))
    slots = slots_of(pd.DatetimeIndex(regular.index), ahead=7)
    days = _days_between(slots)
    step, week = float(np.median(days)), slots.day_of_week.nunique()
    if step > 28 or (step > 12 and days.min() < days.max()):
        periods = [24 / round(days.mean() * 24 / YEAR)]
    elif step >= 1 and days.min() == days.max():
        periods = [7, YEAR] if step == 1 else [YEAR / step]
    elif step >= 1:
        periods = [week, YEAR * week / 7]
    elif isinstance(slots.freq, pd.offsets.Tick):
        periods = [1 / step, 7 / step]
    else:
        hours_open = pd.Series(slots.time).groupby(slots.day_of_week).nunique()
        periods = [int(hours_open.max()), int(hours_open.sum())]
        if hours_open.nunique() > 1:
            periods = periods[1:]  # days of several lengths repeat only by the week
    return [round(period, 2) for period in periods if period >= 2]


def on_regular_dates(y: pd.Series) -> pd.Series:
    """`y`, sorted and distinct, with NaN in each empty slot and any stray rows set aside."""
    dates = pd.DatetimeIndex(y.index)
    if _has_frequency(dates):
        return y
    if len(dates) < 3:
        raise ValueError(f"A series needs at least 3 dates, and this has {len(dates)}.")
    dates = _without_stray_hours(dates)
    is_by_month = _is_by_month(dates) and retail_months(dates, 1) is None
    if is_by_month and not (dates.is_month_end.all() or _inferred(dates)):
        dates = dates.tz_localize(None).to_period("M").to_timestamp()
        require_one_frequency(np.diff(12 * dates.year + dates.month), y.index)
    slots = slots_of(dates.unique(), ahead=1)
    places = slots.get_indexer(dates, method="nearest")
    distance = pd.Series(abs(dates - slots[places]))
    nearest_first = pd.Series(places)[distance.sort_values(kind="stable").index]
    kept = ~nearest_first.duplicated().sort_index().to_numpy()
    kept &= (distance < (slots[1:] - slots[:-1]).min() / 2).to_numpy()
    stray = ~kept | (dates != slots[places])
    if stray.any() and (sum(~stray) < 6 or stray.mean() > 0.4 or kept.mean() < 0.9):
        raise _uneven(y.index, max(stray.argmax() - 1, 0))
    require_one_frequency(np.diff(places[kept]), y.index[kept])
    regular = y[kept].set_axis(slots[places[kept]])
    regular = regular.reindex(slots[places[kept][0] : places[kept][-1] + 1])
    reasons = {
        date: f"moved to {spell(slot)}" if moved else "left out, as the series has no such slot"
        for date, slot, moved in zip(y.index[stray], slots[places[stray]], kept[stray])
    }
    set_aside(regular, reasons)
    return regular


def slots_of(dates: pd.DatetimeIndex, ahead: int) -> pd.DatetimeIndex:
    """The slots that these dates fill best, and at least `ahead` more after the last."""
    frequency = dates.freq if _has_frequency(dates) else _inferred(dates)
    if frequency:
        return _date_range(dates[0], frequency, periods=len(dates) + ahead).rename(dates.name)
    if (months := retail_months(dates, ahead)) is not None:
        return months

    def fit(slots: pd.DatetimeIndex) -> float:
        filled = dates.isin(slots).sum()
        return filled - 0.1 * (slots.searchsorted(dates[-1], "right") - filled)

    end = dates[-1] + (dates[-1] - dates[0]) * (0.5 + 2 * ahead / len(dates))
    slots = max(_candidates(dates, end), key=fit, default=None)
    if slots is None:
        raise _uneven(dates, _days_between(dates).argmax())
    return slots.rename(dates.name).as_unit(dates.unit)


def require_one_frequency(steps: np.ndarray, times: pd.Index) -> None:
    """Refuse steps, counted in slots, that are not one frequency with gaps."""
    # Six long steps in a row are a slower frequency, not six gaps.
    runs = pd.Series(steps).rolling(6)
    slower = (runs.min() >= 3 * max(steps.min(), 1)) & (runs.max() <= 1.2 * runs.min())
    odd = slower.to_numpy() | (steps % 1 != 0) | (steps == 0)
    if odd.any():
        raise _uneven(times, odd.argmax())
    # A mistyped year leaves a row or two far from all the rest.
    longest = steps.argmax()
    is_adrift = min(longest + 1, len(steps) - longest) < 3 and steps[longest] > 2 * len(times)
    if is_adrift or steps.sum() > 20 * steps.min() * len(times):
        raise _uneven(times, longest)


def spell(time: object) -> str:
    """A date as text, without the time if that is midnight.

    Parameters
    ----------
    time
        A date, or any other label of a row.
    """
    return str(time).removesuffix(" 00:00:00")


def _candidates(dates: pd.DatetimeIndex, end: pd.Timestamp) -> Iterator[pd.DatetimeIndex]:
    clock = dates.tz_localize(None)
    if _is_by_month(dates):
        months = pd.Series(np.diff(12 * dates.year + dates.month)).mode().min()
        anchor = "ME" if dates.is_month_end.all() else "MS"
        yield _date_range(dates[0], f"{max(months, 1)}{anchor}", end)
        return
    steps = pd.Series(np.diff(clock)).value_counts()
    steps = steps[steps.index > pd.Timedelta(0)]  # the clocks may go back
    common = steps.index[(steps >= 0.1 * steps.sum()) & (steps > 1)].union(steps.index[:1])
    shared = pd.Timedelta(np.gcd.reduce(common.as_unit("ns").asi8))
    for step in dict.fromkeys([steps.index[0], shared]):
        if (clock[-1] - clock[0]) / step > 100 * len(dates):
            continue
        if step % DAY:
            yield _usual_slots(_grid(dates, end, step), dates)
        if dates.tz is not None or not step % DAY:  # the same steps, by the wall clock
            grid = _grid(clock, end.tz_localize(None), step)
            slots = _usual_slots(_in_zone(grid, dates.tz), dates)
            yield slots if step % DAY else _with_frequency(slots, step.days)
    if 12 < np.median(_days_between(dates)) < 19:  # twice a month
        usual = pd.Series(np.where(dates.is_month_end, 31, dates.day)).value_counts().index[:2]
        days = _date_range(dates[0], "D", end)
        yield days[np.any([days.day == np.minimum(day, days.days_in_month) for day in usual], 0)]


def _date_range(
    start: pd.Timestamp, frequency: Any, end: pd.Timestamp | None = None, periods: int | None = None
) -> pd.DatetimeIndex:
    """`pd.date_range`, which itself fails at a time that a change of clocks skips or repeats."""
    with contextlib.suppress(Exception):  # the error's class depends on the library of time zones
        return pd.date_range(start, end, periods, frequency, unit=start.unit)
    clock = pd.date_range(
        start.tz_localize(None), end and end.tz_localize(None), periods, frequency
    )
    return _in_zone(clock.as_unit(start.unit), start.tz)


def _in_zone(clock: pd.DatetimeIndex, zone: tzinfo | None) -> pd.DatetimeIndex:
    """A time that the clocks skip moves forward, and one that they repeat is the first of the two."""
    return clock.tz_localize(zone, np.ones(len(clock), bool), "shift_forward")


def _grid(dates: pd.DatetimeIndex, end: pd.Timestamp, step: pd.Timedelta) -> pd.DatetimeIndex:
    """Even steps through most of the dates, even if the first date is not one of those."""
    offset = pd.Series((dates[0] - dates) % step).mode()[0]
    return pd.date_range(dates[0] - offset, end, freq=step)


def _usual_slots(grid: pd.DatetimeIndex, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The grid without the hours and weekdays that have too few rows for chance to explain."""
    clock = grid.tz_localize(None)
    slots = pd.DataFrame({"day": clock.normalize(), "weekday": clock.day_of_week})
    slots = slots.assign(time=clock - clock.normalize(), filled=grid.isin(dates))
    week = slots.day - slots.weekday * DAY
    # A week with no row at all is a gap, and says nothing of the opening hours.
    slots["counts"] = week.isin(week[slots.filled]) & (grid >= dates[0]) & (grid <= dates[-1])
    for kind in (["time"], ["weekday"], ["weekday", "time"]):
        by_day = slots[slots.counts].groupby([*kind, "day"]).filled.any()
        seen = by_day.groupby(kind).agg(["sum", "size"])
        rate = (seen["sum"].sum() + 1) / (seen["size"][seen["sum"] > 0].sum() + 2)
        by_chance = bdtr(seen["sum"], seen["size"], rate)
        shut = (seen["sum"] < seen["size"] * rate * 0.4) & (by_chance < 1 / len(seen) ** 2)
        shut &= ~by_day.groupby(kind).tail(3).groupby(kind).all()  # unless it has lately opened
        slots = slots[~slots.set_index(kind).index.isin(seen.index[shut])]
    return grid if len(slots) == len(grid) else grid[slots.index]


def _with_frequency(days: pd.DatetimeIndex, step: int) -> pd.DatetimeIndex:
    """The same days with pandas' name for them, which even a short slice then keeps."""
    weekmask = "".join(str(int(day in days.day_of_week)) for day in range(7))
    if step > 1 or _days_between(days).max() == 1:
        return _date_range(days[0], f"{step}D", days[-1])
    frequency = "B" if weekmask == "1111100" else pd.offsets.CustomBusinessDay(weekmask=weekmask)
    return _date_range(days[0], frequency, days[-1])


def _is_by_month(dates: pd.DatetimeIndex) -> bool:
    days = _days_between(dates)
    if len(days) < 2 or np.median(days) < 28 or (days % 28 == 0).mean() > 0.7:
        return False
    months = np.diff(12 * dates.year + dates.month)
    if (months == 13).all():
        raise ValueError("The dates are 13 months apart. Write a fiscal year as its first year.")
    return months.min() > 0 or (days % np.median(days)).any()


def _inferred(dates: pd.DatetimeIndex) -> pd.offsets.BaseOffset | None:
    guess = pd.DatetimeIndex(dates, freq="infer")
    return guess.freq if _has_frequency(guess) else None


def _has_frequency(dates: pd.DatetimeIndex) -> bool:
    if dates.freq is None or isinstance(dates.freq, pd.offsets.BusinessHour):
        return False
    return dates.equals(_date_range(dates[0], dates.freq, dates[-1]))


def _uneven(times: pd.Index, row: int | np.integer) -> ValueError:
    return ValueError(
        f"The dates are unevenly spaced, or mix frequencies: see the step from {spell(times[row])} "
        f"to {spell(times[row + 1])}. Correct that date, or keep only the rows of one frequency."
    )


def _without_stray_hours(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Plain days, if the rows are a day or more apart and their time of day wanders."""
    clock = dates.tz_localize(None)
    days, steps = clock.normalize(), clock[1:] - clock[:-1]
    hours = (clock - days) / pd.Timedelta(hours=1)
    usual_step = steps.sort_values()[len(steps) // 2 - 1]
    if hours.nunique() == 1 or (usual_step < 0.9 * DAY and not days.is_unique):
        return dates
    if (steps % usual_step == pd.Timedelta(0)).all():
        return dates  # evenly spaced already, as every 36 hours is
    # In UTC, London's midnights fall on both sides of midnight.
    early, late = hours <= 2, hours >= 22
    straddles = early.any() and late.any() and (early | late).all()
    if straddles and not (days.is_month_end.all() or days.is_month_start.all()):
        return clock.round("D")
    return days


def _days_between(dates: pd.DatetimeIndex) -> np.ndarray:
    """By the wall clock, so that a day is still a day when the clocks change."""
    return np.diff(dates.tz_localize(None).to_numpy()) / np.timedelta64(1, "D")
