"""Simulated processes, whose best possible forecast is known because they can be run again."""

from collections.abc import Callable
from dataclasses import dataclass

import holidays
import numpy as np
import pandas as pd
from scipy.signal import lfilter

Mean = Callable[[pd.DatetimeIndex], np.ndarray]
FUTURES = 2000


@dataclass(frozen=True)
class Process:
    frequency: str
    length: int  # of the past
    origin: str  # the forecast starts at the first step on or after this date
    horizon: int
    mean: Mean
    sd: float | None = None  # of each new error. None gives Poisson counts
    ar: tuple[float, ...] = ()  # how much of each earlier error, or count, is carried forward
    relative: bool = False  # the errors are in the logarithm, so a mean of 0 gives exactly 0
    holidays: str | None = None

    def simulate(self, rng: np.random.Generator) -> tuple[pd.Series, np.ndarray]:
        """One past, and many futures that could follow it, as (future, step ahead)."""
        last = pd.date_range(self.origin, periods=self.horizon, freq=self.frequency)[-1]
        dates = pd.date_range(end=last, periods=self.length + self.horizon, freq=self.frequency)
        mean, shape = np.asarray(self.mean(dates), float), (FUTURES, len(dates))
        news = rng.poisson(mean, shape) if self.sd is None else rng.normal(0, self.sd, shape)
        news[:, : self.length] = news[0, : self.length]
        paths = lfilter([1.0], [1.0, *-np.array(self.ar)], news)
        if self.sd is not None:
            paths = mean * np.exp(paths) if self.relative else mean + paths
        past = pd.Series(paths[0], dates, copy=True).iloc[: self.length]
        return past, paths[:, self.length :].copy()


def line(start: float, slope: float = 0) -> Mean:
    return lambda dates: start + slope * np.arange(len(dates))


def growth(start: float, rate: float) -> Mean:
    return lambda dates: start * (1 + rate) ** np.arange(len(dates))


def times(*factors: Mean) -> Mean:
    return lambda dates: np.prod([factor(dates) for factor in factors], axis=0)


def wave(period: float, size: float) -> Mean:
    """A smooth season with two unequal peaks, as a factor around 1."""

    def factor(dates: pd.DatetimeIndex) -> np.ndarray:
        angle = 2 * np.pi * np.arange(len(dates)) / period
        return np.exp(size * (np.sin(angle) + 0.5 * np.cos(2 * angle + 1)))

    return factor


def weekdays(*factors: float) -> Mean:
    return lambda dates: np.array(factors)[dates.day_of_week]


def open_hours(first: int, last: int) -> Mean:
    return lambda dates: (dates.hour >= first) & (dates.hour <= last)


def on_days(is_chosen: Mean, factor: float) -> Mean:
    """`factor` for each step that includes a chosen day, and 1 for the others."""
    return lambda dates: np.where(count_of(is_chosen)(dates) > 0, factor, 1)


def count_of(is_chosen: Mean) -> Mean:
    """The chosen days in each step, which starts at its date. Within a day, it is 1 or 0."""

    def count(dates: pd.DatetimeIndex) -> np.ndarray:
        following = dates[-1] + dates.freq
        days = pd.date_range(dates[0].normalize(), following, inclusive="left")
        chosen = pd.Series(is_chosen(days), days, float)
        if len(days) < len(dates):
            return chosen[dates.normalize()].to_numpy()
        return chosen.groupby(dates.searchsorted(days, "right")).sum().to_numpy()

    return count


def day_of_month(*numbers: int) -> Mean:
    return lambda days: days.day.isin(numbers)


def month_end(days: pd.DatetimeIndex) -> np.ndarray:
    return days.is_month_end


def last_weekday_of_month(days: pd.DatetimeIndex) -> np.ndarray:
    return days == days + pd.offsets.BMonthEnd(0)


def holiday(country: str, name: str = "") -> Mean:
    """The country's public holidays, or only those whose English name includes `name`."""

    def is_holiday(days: pd.DatetimeIndex) -> np.ndarray:
        names = holidays.country_holidays(country, years=set(days.year), language="en_US")
        chosen = [day for day in names if name in names[day]]
        if not chosen:
            raise LookupError(f"{country} has no holiday called {name}.")
        return days.isin(pd.to_datetime(chosen))

    return is_holiday


def working_day(country: str) -> Mean:
    return lambda days: (days.day_of_week < 5) & ~holiday(country)(days)


DEVELOPMENT = {
    "noise, weeks": Process("W", 110, "2023-03", 13, line(4200), 150),
    "line, quarters": Process("QS", 36, "2022", 8, line(80, 2.5), 1.5),
    "falling line, days": Process("D", 210, "2023-05-10", 45, line(9000, -14), 40),
    "growth, months": Process("MS", 54, "2023-07", 12, growth(30, 0.04), 0.02, relative=True),
    "running total, hours": Process("h", 400, "2023-08-09", 36, line(12), ar=(1,)),
    "walk with drift, weekdays": Process("B", 420, "2023-10", 20, line(150, 0.3), 1, (1,)),
    "AR(1), months": Process("MS", 160, "2022-04", 18, line(0), 2, (0.7,)),
    "cycle, days": Process("D", 380, "2023-02", 24, line(60), 1, (1.75, -0.92)),
    "rare counts, weeks": Process("W", 130, "2023-09", 13, line(0.6)),
    "season and line, months": Process(
        "MS", 75, "2023-04", 18, times(line(500, 3), wave(12, 0.2)), 0.02, relative=True
    ),
    "day and week, hours": Process(
        "h",
        1100,
        "2023-06-15",
        96,
        times(line(70), wave(24, 0.4), weekdays(1, 1, 1, 1, 1.1, 0.7, 0.6)),
        2,
    ),
    "paydays, days": Process(
        "D", 520, "2023-06-05", 40, times(line(800), on_days(day_of_month(10, 25), 1.7)), 30
    ),
    "month ends, weeks": Process(
        "W-MON", 190, "2023-09", 17, times(line(3000, 2), on_days(month_end, 1.4)), 60
    ),
    "Easter, months": Process(
        "MS",
        132,
        "2024",
        6,
        times(line(240), on_days(holiday("PL", "Easter Sunday"), 1.35)),
        5,
        holidays="PL",
    ),
    "working days, weeks": Process(
        "W-MON", 170, "2023-04", 13, times(line(90), count_of(working_day("FR"))), 8, holidays="FR"
    ),
    "closed days, days": Process(
        "D",
        850,
        "2023-04-03",
        35,
        times(line(320, 0.1), weekdays(0, 0.8, 0.9, 1, 1.3, 1.5, 1.1), on_days(holiday("IT"), 0)),
        0.06,
        relative=True,
        holidays="IT",
    ),
}

REPORTED = {
    "noise, hours": Process("h", 600, "2022-11-08", 48, line(-3), 0.4),
    "line, years": Process("YS", 32, "2015", 6, line(12000, 450), 300),
    "line, half hours": Process("30min", 900, "2022-05-18", 96, line(40, 0.02), 0.3),
    "growth, weeks": Process("W", 80, "2022-09", 13, growth(2000, 0.03), 0.015, relative=True),
    "running total, weeks": Process("W", 95, "2022-06", 20, line(140), ar=(1,)),
    "walk, months": Process("MS", 140, "2021-03", 12, line(900), 12, (1,)),
    "AR(1), hours": Process("h", 800, "2022-02-10", 24, line(18), 0.5, (0.9,)),
    "cycle, quarters": Process("QS", 170, "2020", 12, line(50), 1.2, (1.5, -0.85)),
    "counts by weekday, days": Process("D", 280, "2022-10-12", 28, weekdays(7, 5, 5, 4, 4, 1.5, 1)),
    "season and growth, quarters": Process(
        "QS", 44, "2022", 8, times(growth(700, 0.015), wave(4, 0.15)), 0.015, relative=True
    ),
    "week and year, days": Process(
        "D",
        1250,
        "2022-08-17",
        75,
        times(line(400, 0.08), wave(365.25, 0.2), wave(7, 0.15)),
        10,
        (0.5,),
    ),
    "paydays, weeks": Process(
        "W-MON", 160, "2022-05", 18, times(line(56000), on_days(day_of_month(20), 1.3)), 1100
    ),
    "month ends, days": Process(
        "D", 760, "2022-04-11", 56, times(line(45), on_days(last_weekday_of_month, 2.2)), 3
    ),
    "Chuseok, weeks": Process(
        "W-MON",
        340,
        "2022-08",
        13,
        times(line(1500), on_days(holiday("KR", "Chuseok"), 0.6)),
        35,
        holidays="KR",
    ),
    "working days, months": Process(
        "MS",
        70,
        "2022-03",
        12,
        times(line(36, 0.05), count_of(working_day("JP"))),
        7,
        holidays="JP",
    ),
    "closed days, hours": Process(
        "h",
        2900,
        "2022-05-23",
        120,
        times(line(90), wave(24, 0.3), open_hours(8, 17), count_of(working_day("SE"))),
        holidays="SE",
    ),
}
