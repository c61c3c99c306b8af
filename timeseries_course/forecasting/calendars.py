"""The calendar's effects as columns for a regression, at any frequency."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, hstack

from timeseries_course.series.dates import DAY, YEAR, periods_of

# The waves of a long season, in bands that are each shrunk by their own amount.
BANDS = [(1, 1), (2, 2), (3, 4), (5, 9), (10, 26)]
LONGEST_SHORT_SEASON = 24  # steps. In a longer one, a single step must prove its own effect
YEARS_NEEDED = 1.15  # with less, a yearly season cannot be told from a trend
WEEK, MARGIN = 7, 366 * DAY
# The age at which a value counts half towards the effects: in years if there are several, since a
# date comes only once a year, and otherwise in weeks or seasons.
YEARS_REMEMBERED, WEEKS_REMEMBERED, SEASONS_REMEMBERED = 4, 6, 8


@dataclass(frozen=True)
class Effects:
    """Columns of one kind, with a row for each step of the past and of the future."""

    name: str
    columns: csc_array
    rare: bool = False  # most of these have no effect. Otherwise they all have about one size
    needs: float = 0  # steps of past data, without which they are left out


@dataclass(frozen=True)
class Calendar:
    slots: np.ndarray  # each step's place in the main season
    periods: list[int] = field(default_factory=list)  # every season in steps, shortest first
    effects: list[Effects] = field(default_factory=list)
    day: int = 0  # the steps in a day, or 0 if a step is longer or has no date

    @property
    def period(self) -> int:
        """The main season: the week for days and hours, and otherwise the only one."""
        return self.periods[1 if self.day > 1 else 0] if self.periods else 1

    @property
    def year(self) -> int:
        """The longest season. With none, four steps stand in for it."""
        return max([*self.periods, 4])

    @cached_property
    def columns(self) -> csc_array:
        return hstack(
            [csc_array((len(self.slots), 0)), *(one.columns for one in self.effects)], "csc"
        )

    @cached_property
    def kinds(self) -> np.ndarray:
        """For each column, the position of its effects."""
        return np.repeat(
            np.arange(len(self.effects)), [one.columns.shape[1] for one in self.effects] or 0
        )

    def periods_to_copy(self, known: int, horizon: int) -> list[int]:
        """The seasons for which "a season ago" can be tested on so many known values."""
        return [period for period in self.periods if known > period + horizon]

    def half_life(self, known: int) -> float:
        if not self.day:
            return SEASONS_REMEMBERED * self.year
        return YEARS_REMEMBERED * self.year if known > self.year else WEEKS_REMEMBERED * self.period

    def between(self, start: int, end: int) -> "Calendar":
        """For a series whose past is only these steps."""
        if start == 0 and all(one.needs <= end for one in self.effects):
            return self
        effects = [
            Effects(one.name, one.columns[start:], one.rare)
            for one in self.effects
            if one.needs <= end - start
        ]
        return Calendar(self.slots[start:], self.periods, effects, self.day)


def calendar_of(index: pd.Index, known: int, period: float | None, country: str | None) -> Calendar:
    """For the past and the future together, of which the first `known` steps are the past."""
    periods = periods_of(index)
    dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if country is not None and not isinstance(dates, pd.DatetimeIndex):
        raise ValueError("holidays= needs a series that has dates.")
    # Counted from the first step ahead, so that a week meets the nearest dates of past years.
    steps = np.arange(len(index)) - known
    if not periods or period not in (None, periods[0]):
        return _by_position(steps, period or 1)
    clock = dates.tz_localize(None)  # the wall clock, so that a peak stays at 08:00
    days = pd.date_range(clock[0].normalize() - MARGIN, clock[-1] + MARGIN)
    holidays = _holiday_names(days, country)
    if np.median(np.diff(clock)) <= DAY:
        return _days_and_hours(clock, holidays)
    calendar = _by_position(steps, periods[0])
    calendar.effects.extend(_counts_of_days(clock, holidays, periods[0]))
    return calendar


def _by_position(steps: np.ndarray, period: float) -> Calendar:
    if period == 1:
        return Calendar(np.zeros(len(steps), int))
    slots = np.round(steps % period).astype(int) % round(period)
    name, needs = f"period {period:.5g}", period + 4
    is_long = period > LONGEST_SHORT_SEASON
    effects = [Effects(name, indicators(slots), is_long, needs)]
    effects += _waves(name, steps / period, period / 2 if is_long else period / 6, needs)
    return Calendar(slots, [round(period)], effects)


def _days_and_hours(clock: pd.DatetimeIndex, holidays: pd.Series) -> Calendar:
    dates, weekday = clock.normalize(), clock.day_of_week.to_numpy()
    day = int(np.median(np.unique(dates, return_counts=True)[1]))
    week, hour = day * len(set(weekday)), clock.hour.to_numpy()
    minute = 60 * hour + clock.minute.to_numpy()
    names = holidays[dates].to_numpy()
    is_holiday, weekend = names != "", weekday >= 5
    effects = [Effects("day of the week", indicators(weekday), needs=week + day)]
    if day > 1:
        effects += [
            Effects("time of day", indicators(minute // 5), needs=day + 4),
            Effects("days off", indicators(minute // 30, weekend | is_holiday), needs=week),
            Effects("day of the week", indicators(24 * weekday + hour), needs=2 * week),
            Effects("holidays", indicators(hour, is_holiday & ~weekend)),
        ]
    # A holiday changes a working day more than it changes a weekend, so the two are learnt apart.
    effects.append(Effects("holidays", indicators(weekend, is_holiday), rare=True))
    for labels in (names, holidays[dates + DAY].to_numpy(), holidays[dates - DAY].to_numpy()):
        by_name = 2 * pd.factorize(labels)[0] + weekend
        effects.append(Effects("holidays", indicators(by_name, labels != ""), rare=True))
    for name, columns in _special_days(dates).items():
        effects.append(Effects(name, columns, rare=True))

    month, date, needs = clock.month.to_numpy(), clock.day.to_numpy(), YEARS_NEEDED * 52 * week
    named_day = 6 * (WEEK * month + weekday)  # as in "the last Monday of May"
    for labels, where in [
        (31 * month + date, ~weekend),
        (31 * month + date, True),
        (named_day + (date - 1) // WEEK, True),
        (named_day, clock.days_in_month - date < WEEK),
    ]:
        effects.append(Effects("fixed dates", indicators(labels, where & ~is_holiday), True, needs))
    effects += _waves("time of year", (clock.day_of_year - 1) / YEAR, np.inf, needs)
    effects.append(Effects("time of year", indicators(month, weekend), needs=needs))
    slots = pd.factorize(WEEK * minute + weekday)[0]
    return Calendar(slots, [day] * (day > 1) + [week, 52 * week], effects, day)


def _counts_of_days(clock: pd.DatetimeIndex, holidays: pd.Series, period: float) -> list[Effects]:
    """For weeks and longer steps: how many days of each kind a step holds."""
    days, length = pd.DatetimeIndex(holidays.index), round(YEAR / period)
    is_working = (days.day_of_week < 5) & (holidays == "")
    kinds = _special_days(days) | {
        "holidays": indicators(holidays.to_numpy(), holidays != ""),
        "working days": csc_array(np.column_stack([is_working, np.ones(len(days))])),
    }
    if length > 2 * WEEK:
        kinds["Easter"] = kinds["Easter"][:, [1, 3]]  # Good Friday and Easter Sunday
        del kinds["days of the month"]
    # A date can be the first day of its step or the last. Only a month's date says which.
    at = days.get_indexer(clock.normalize())
    lengths = np.diff(at)  # the two outermost steps are as long as those a year from them
    a_year = min(round(period), len(lengths))
    spans = [np.r_[at, at[-1] + lengths[-a_year]], np.r_[at[0] - lengths[a_year - 1], at] + 1]
    if clock.is_month_start.all() or clock.is_month_end.all():
        spans = [spans[int(clock.is_month_end.all())]]
    totals = []
    for edges in spans:
        step = np.searchsorted(edges, np.arange(len(days)), "right") - 1
        totals.append(indicators(step, (step >= 0) & (step < len(clock))).T)
    counts = {
        name: hstack([total @ days for total in totals], "csc") for name, days in kinds.items()
    }
    working = counts["working days"].toarray()
    counts["working days"] = csc_array(working - np.median(working, axis=0))
    usual = ("Easter", "working days")  # these few are likely enough to need no special proof
    return [
        Effects(name, one, name not in usual, 2 * period) for name, one in counts.items() if one.nnz
    ]


def _special_days(days: pd.DatetimeIndex) -> dict[str, csc_array]:
    """Days that can matter in any country."""
    easters = pd.date_range(days[0] - MARGIN, days[-1] + WEEK * DAY, freq=pd.offsets.Easter())
    from_easter = (days - easters[easters.get_indexer(days, "nearest")]).days.to_numpy()
    in_month = [days.day, days.days_in_month - days.day + 100]
    for anchor in ("BMS", "BME"):  # the first and the last working day
        in_month.append(days.isin(pd.date_range(days[0], days[-1], freq=anchor)))
    wanted = [True, in_month[1] < 103, *in_month[2:]]
    return {
        "Easter": indicators(from_easter, (from_easter >= -3) & (from_easter <= 1)),
        "days of the month": hstack(list(map(indicators, in_month, wanted)), "csc"),
    }


def _waves(name: str, turns: np.ndarray, most: float, needs: float) -> list[Effects]:
    """Sines and cosines that repeat once, twice and so on up to `most` times in each turn."""
    effects = []
    for first, last in BANDS:
        if first <= most:
            angles = 2 * np.pi * np.outer(turns, np.arange(first, int(min(last, most)) + 1))
            columns = csc_array(np.hstack([np.sin(angles), np.cos(angles)]))
            effects.append(Effects(name, columns, needs=needs))
    return effects


def indicators(labels: np.ndarray, where: np.ndarray | bool = True) -> csc_array:
    """A column for each label, which is 1 in the rows that have it and are in `where`."""
    rows = np.flatnonzero(np.broadcast_to(where, len(labels)))
    found, columns = np.unique(np.asarray(labels)[rows], return_inverse=True)
    return csc_array((np.ones(len(rows)), (rows, columns)), (len(labels), len(found)))


def regions_note(country: str | None) -> dict[str, str]:
    """A country's own list has only the holidays that all of its regions share."""
    if country is None:
        return {}
    import holidays

    code = country.upper()
    if "-" not in code and (regions := holidays.country_holidays(code).subdivisions):
        code += (
            f", for the whole country only. A region, such as {code}-{regions[0]}, may have more"
        )
    return {"holidays": code}


def _holiday_names(days: pd.DatetimeIndex, country: str | None) -> pd.Series:
    """The holiday on each day, or an empty name."""
    if country is None:
        return pd.Series("", days, object)
    import holidays  # slow to import

    try:
        code, _, region = str(country).upper().partition("-")
        known = holidays.country_holidays(code, region or None, years=set(days.year))
    except NotImplementedError:
        raise ValueError(
            f'holidays must be a country\'s code, as "US", or a region\'s, as "DE-BY", '
            f"not {country!r}."
        ) from None
    return pd.Series([known.get(day, "") for day in days.date], days, object)
