"""Which steps of a series are alike: the same hour, weekday, month or holiday."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from timeseries_course.series.dates import periods_of

LONGEST_SHORT_SEASON = 24


@dataclass(frozen=True)
class Grouping:
    """Steps with one label share an effect. Those labelled -1 have none."""

    name: str
    labels: np.ndarray  # for each step of the past, and then of the future
    window: float  # effects are measured from the average of this many steps around them
    smoothing: int = 1  # neighbouring steps, up to this many, pool their evidence
    rare: bool = False  # most labels have no effect, so each must prove its own


@dataclass(frozen=True)
class Calendar:
    period: int = 1  # the main season, in steps
    groupings: list[Grouping] = field(default_factory=list)
    day: int = 0  # the steps in a day, or 0 if they are longer or undated
    year: int = 0  # the steps in 52 weeks, if a step is a day or less

    @property
    def main(self) -> list[Grouping]:
        """The groupings of the main season: for days and hours, those within a week."""
        return [group for group in self.groupings if not self.day or group.window <= self.period]

    @property
    def shock_year(self) -> int:
        """The steps that count as a year when timing a shock. With no season, a guess of four."""
        return max(self.year, self.period, 4)

    def slots(self, length: int) -> np.ndarray:
        """Each step's place in the main season."""
        return self.main[-1].labels if self.main else np.zeros(length, int)


def calendar_of(
    index: pd.Index, known: int, period: float | None, holidays: str | None
) -> Calendar:
    """For the past and future together, of which the first `known` steps are the past."""
    periods = periods_of(index)
    dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if holidays is not None and not isinstance(dates, pd.DatetimeIndex):
        raise ValueError("holidays= needs a series that has dates.")
    names = _holiday_names(dates, holidays)
    if period is not None and period not in periods[:1]:
        return _by_position(len(index), known, period)
    if not periods:
        return Calendar()
    clock = dates.tz_localize(None)  # the wall clock, so that a peak stays at 08:00
    if np.median(np.diff(clock.to_numpy())) <= np.timedelta64(1, "D"):
        return _days_and_hours(clock, known, names)
    return _by_position(len(index), known, periods[0])


def _by_position(length: int, known: int, period: float) -> Calendar:
    if period == 1 or known < period + 4:
        return Calendar()
    # Counted from the first step ahead, so that a week meets the nearest dates of past years.
    labels = np.round((np.arange(length) - known) % period).astype(int) % round(period)
    name = f"period {period:.5g}"
    if period <= LONGEST_SHORT_SEASON:
        return Calendar(round(period), [Grouping(name, labels, period)])
    smooth = Grouping(name, labels, period, round(period / 10))
    return Calendar(round(period), [smooth, Grouping(name, labels, period / 4)])


def _days_and_hours(clock: pd.DatetimeIndex, known: int, holidays: np.ndarray) -> Calendar:
    times, weekday = _labels(clock - clock.normalize()), clock.day_of_week.to_numpy()
    day = int(np.median(np.unique(clock.normalize(), return_counts=True)[1]))
    week, weekend = day * len(set(weekday)), weekday >= 5
    slots = _labels(7 * times + weekday)
    groupings = [Grouping("day of the week", slots, week)]
    if day > 1:
        groupings = [
            Grouping("time of day", times, day),
            Grouping("weekends", 2 * times + weekend, week),
            *groupings,
        ]

    def dates_that_stand_out(name: str, labels: np.ndarray, which: np.ndarray) -> Grouping:
        labels = np.where(which, _labels(labels * (times.max() + 1) + times), -1)
        return Grouping(name, labels, 4 * week, rare=True)

    # A holiday changes a working day more than a weekend, so the two are learnt apart.
    is_holiday = holidays != ""
    if is_holiday.any():
        groupings.append(dates_that_stand_out("holidays", weekend, is_holiday))
        groupings.append(
            dates_that_stand_out("holidays", 2 * _labels(holidays) + weekend, is_holiday)
        )
    if known > 60 * week:
        month, date = clock.month.to_numpy(), clock.day.to_numpy()
        from_the_end = (clock.days_in_month.to_numpy() - date) // 7
        named_day = 5 * (7 * month + weekday)  # as in "the last Monday of May"
        groupings += [
            dates_that_stand_out("fixed dates", 2 * (31 * month + date) + weekend, ~is_holiday),
            dates_that_stand_out("fixed dates", named_day + (date - 1) // 7, ~is_holiday),
            dates_that_stand_out("fixed dates", named_day, ~is_holiday & (from_the_end == 0)),
            Grouping("time of year", 31 * month + date, 52 * week, 9 * week),
            Grouping("time of year", 31 * month + date, 52 * week, 3 * week),
            Grouping("time of year", 31 * month + date, 8 * week, week),
            Grouping("time of year", 31 * month + date, 8 * week, 3 * day, rare=True),
            Grouping("time of year", 7 * month + weekday, week),  # as in "Saturdays in July"
        ]
    if known < week + day:
        return Calendar(day, groupings[: int(day > 1)], day)
    return Calendar(week, groupings, day, 52 * week)


def _holiday_names(dates: pd.Index, country: str | None) -> np.ndarray:
    """The holiday on each date, or an empty name."""
    if country is None:
        return np.full(len(dates), "")
    import holidays  # slow to import

    try:
        code, _, region = str(country).upper().partition("-")
        known = holidays.country_holidays(code, region or None, years=set(dates.year))
    except NotImplementedError:
        raise ValueError(
            f'holidays must be a country\'s code, as "US", or a region\'s, as "DE-BY", '
            f"not {country!r}."
        ) from None
    return pd.Series(dates.date).map(dict(known)).fillna("").to_numpy(str)


def _labels(values: np.ndarray) -> np.ndarray:
    return pd.factorize(values)[0]
