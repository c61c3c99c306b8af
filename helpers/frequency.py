"""What a series' dates say: how often it was recorded, and which seasons it could have."""

import numpy as np
import pandas as pd

YEAR = 365.25
WEEKDAYS = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])


def on_regular_dates(y: pd.Series) -> pd.Series:
    """`y`, whose dates are sorted and distinct, with NaN in every period that has no row."""
    dates = pd.DatetimeIndex(y.index)
    if len(dates) < 3:
        raise ValueError(f"A series needs at least 3 dates, and this has {len(dates)}.")
    days = _days_between(dates)
    months = np.diff(12 * dates.year + dates.month)
    if (months == 13).all():
        raise ValueError("The dates are 13 months apart. Write a fiscal year as its first year.")
    if (unbroken := pd.DatetimeIndex(dates, freq="infer").freq) is not None:
        return y.asfreq(unbroken)
    by_month = months.min() > 0 or (days % np.median(days)).any()
    if np.median(days) >= 28 and by_month and (days % 28).any():
        step = _common_step(months, dates)
        if dates.is_month_end.all():
            return y.asfreq(f"{step}ME")
        return y.set_axis(dates.to_period("M").to_timestamp()).asfreq(f"{step}MS")
    if np.median(days) > 1.5 or (days % 1).any():
        elapsed = (dates[1:] - dates[:-1]).total_seconds() if (days % 1).any() else days * 86400
        seconds = _common_step(np.round(np.asarray(elapsed)).astype(int), dates)
        whole_days, rest = divmod(seconds, 86400)
        return y.asfreq(pd.Timedelta(seconds=seconds) if rest else f"{whole_days}D")
    worked = WEEKDAYS[np.unique(dates.day_of_week)] if days.sum() >= 10 else WEEKDAYS
    weekmask = " ".join(worked)
    named = {" ".join(WEEKDAYS): "D", " ".join(WEEKDAYS[:5]): "B"}
    whole = dates.tz_localize(None).to_numpy("datetime64[D]")
    _common_step(np.busday_count(whole[:-1], whole[1:], weekmask), dates)
    return y.asfreq(named.get(weekmask) or pd.offsets.CustomBusinessDay(weekmask=weekmask))


def _days_between(dates: pd.DatetimeIndex) -> np.ndarray:
    """By the wall clock, so that a day is still a day when the clocks change."""
    return np.diff(dates.tz_localize(None).to_numpy()) / np.timedelta64(1, "D")


def _common_step(steps: np.ndarray, dates: pd.DatetimeIndex) -> int:
    """The usual step, provided that every other is a gap of a few such steps."""
    step = int(pd.Series(steps).mode().min())

    def between(position: int | np.integer) -> str:
        return f"from {dates[position]} to {dates[position + 1]}".replace(" 00:00:00", "")

    runs = pd.Series(steps).rolling(6)
    slower = (runs.min() >= 3 * step) & (runs.max() <= 1.2 * runs.min())
    if (odd := slower.to_numpy() | (steps % max(step, 1) != 0) | (steps == 0)).any():
        raise ValueError(
            f"The dates are unevenly spaced, or mix frequencies: see the step {between(odd.argmax())}"
            ". Correct that date, or keep only the rows of one frequency."
        )
    if steps.sum() > 2 * step * (len(steps) + 1):
        raise ValueError(
            f"Over half of the periods have no row. The longest gap is {between(steps.argmax())}. "
            "Correct those dates (quarters are written 2015 Q1), or keep one unbroken stretch."
        )
    return step


def periods_of(index: pd.Index) -> list[float]:
    """The lengths, in steps, of the day, week and year that evenly spaced dates could follow."""
    dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if not isinstance(dates, pd.DatetimeIndex) or len(dates) < 3:
        return []
    days = _days_between(dates)
    step = float(np.median(days))
    if step > 28:
        periods = [12 / round(step * 12 / YEAR)]
    elif step == 1:
        week = dates.day_of_week.nunique() if days.max() > 1 else 7
        periods = [week, YEAR * week / 7]
    else:
        periods = [1 / step, 7 / step] if step < 1 else [YEAR / step]
    return [round(period, 2) for period in periods if period >= 2]
