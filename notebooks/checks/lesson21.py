"""Checks for lesson 21, days and hours."""

from typing import Any

import numpy as np
import pandas as pd

from timeseries_course.exercises.kinds import Case, Exercise, Function, Mistake, OneWord, as_shape
from timeseries_course.exercises.random_cases import Chance
from timeseries_course.exercises.stan_program import StanProgram

ZONE = "Europe/London"
PAST = pd.date_range("2023-08-07", "2024-03-24 23:00", freq="h", tz="UTC", name="time")
FUTURE = pd.date_range("2024-03-25", periods=336, freq="h", tz="UTC")
BANK_HOLIDAYS = pd.to_datetime(
    ["2023-08-28", "2023-12-25", "2023-12-26", "2024-01-01", "2024-03-29", "2024-04-01"]
)
ALLOWED = 1.2  # times the error of someone who knows the true rates


def _is_holiday(times: pd.DatetimeIndex) -> np.ndarray:
    return times.tz_convert(ZONE).tz_localize(None).normalize().isin(BANK_HOLIDAYS)


def _rates(times: pd.DatetimeIndex) -> np.ndarray:
    clock = times.tz_convert(ZONE)
    hour = clock.hour.to_numpy()

    def peak(at: float, width: float) -> np.ndarray:
        return np.exp(-0.5 * ((hour - at) / width) ** 2)

    working = 2 + 70 * peak(9, 1) + 40 * peak(13, 2.5) + 45 * peak(17.5, 1)
    working *= np.where(clock.day_of_week == 0, 1.2, 1)
    resting = 2 + 22 * peak(12, 3)
    return np.where((clock.day_of_week >= 5) | _is_holiday(times), resting, working)


def _calls() -> pd.Series:
    return pd.Series(np.random.default_rng(21).poisson(_rates(PAST)), PAST, name="calls")


def _profile(calls: pd.Series, zone: str, holiday_as: int | None) -> np.ndarray:
    """The mean of each weekday and hour, with holidays counted as the day `holiday_as`."""

    def slots(times: pd.DatetimeIndex) -> np.ndarray:
        clock = times.tz_convert(zone)
        day = clock.day_of_week.to_numpy()
        if holiday_as is not None:
            day = np.where(_is_holiday(times), holiday_as, day)
        return 24 * day + clock.hour.to_numpy()

    return calls.groupby(slots(calls.index)).mean()[slots(FUTURE)].to_numpy()


def _judge_calls(answer: Any) -> str:
    """By the RMSE over every fortnight that the true rates could give."""
    expected = as_shape(answer, (len(FUTURE),), f"{len(FUTURE)} numbers, one for each hour")
    rates = _rates(FUTURE)
    miss = expected - rates
    error, least = np.sqrt(np.mean(miss**2 + rates)), np.sqrt(rates.mean())
    score = f"Your RMSE is {error:.1f} calls, and the least possible is {least:.1f}."
    if error <= ALLOWED * least:
        return score
    holiday = _is_holiday(FUTURE)
    if np.sum(miss[holiday] ** 2) > np.sum(miss[~holiday] ** 2):
        friday, monday = (np.sum(half**2) for half in np.split(miss[holiday], 2))
        if monday > 10 * friday:
            raise Mistake(
                f"{score} Most of the miss comes on one Monday. Is your calendar England's own?"
            )
        raise Mistake(f"{score} Most of the miss comes on two days, a Friday and a Monday.")
    second_week = ~holiday & (np.arange(len(FUTURE)) >= 168)
    delay = (np.roll(rates, 1) - rates)[second_week]
    if miss[second_week] @ delay > 0.5 * np.linalg.norm(miss[second_week]) * np.linalg.norm(delay):
        raise Mistake(f"{score} In the second week your peaks come late.")
    raise Mistake(f"{score} Ordinary hours are off too. How many past hours is each one based on?")


def _hours(stamp: str, zone: str, day_length: int = 24, first_day: int = 0) -> int:
    clock = pd.to_datetime(stamp, utc=True).tz_convert(zone)
    return day_length * ((clock.day_of_week - first_day) % 7) + clock.hour


def _weather(n: int) -> dict[str, Any]:
    rng = np.random.default_rng(21)
    temperature, working = rng.uniform(6, 32, n), (np.arange(n) % 7 < 5).astype(float)
    error = np.zeros(n)
    error[0] = 0.5
    for t in range(1, n):
        error[t] = 0.6 * error[t - 1] + rng.normal(0, 0.2)
    weather = 0.06 * np.maximum(17 - temperature, 0) + 0.15 * np.maximum(temperature - 17, 0)
    y = 4 + 0.7 * working + weather + error
    return {"n": n, "y": y, "temperature": temperature, "working": working}


AR_ERRORS = "error[2:n] ~ normal(phi * error[1:(n - 1)], sigma);"


def _some_time_and_zone(chance: Chance) -> tuple:
    time = pd.Timestamp("2022-01-01") + pd.Timedelta(hours=chance.whole(0, 3 * 365 * 24))
    zone = chance.pick(ZONE, "America/Los_Angeles", "Asia/Tokyo", "Australia/Melbourne")
    return f"{time:%Y-%m-%d %H:%M}", zone


EXERCISES: dict[str, Exercise] = {
    "best_day_to_copy": OneWord(
        mistakes={
            "A year is 52 weeks and a day. On which weekday was this Monday's date last year?": (
                "same date"
            ),
            "That has the right weekdays. But which week of the year would it copy 52 times?": (
                "last week"
            ),
        },
        hints=["Which is larger in the plot: the weekly pattern or the yearly one?"],
        takeaway="364 days is 52 whole weeks, so it gets both seasons nearly right at once.",
    ),
    "hour_of_week": Function(
        cases=[
            ("2014-01-05 21:00", "Australia/Melbourne"),
            ("2014-07-06 22:00", "Australia/Melbourne"),
            ("2024-03-31 01:00", "Europe/London"),
            ("2023-11-06 03:00", "America/New_York"),
            ("2023-06-02 12:00", "America/New_York"),
        ],
        random_case=_some_time_and_zone,
        mistakes={
            "That is the hour in UTC. Convert the time to the zone first.": (
                lambda stamp, zone: _hours(stamp, "UTC")
            ),
            "That is the hour of the day. Add 24 for each day since Monday.": (
                lambda stamp, zone: _hours(stamp, zone, day_length=0)
            ),
            "Start the week on Monday, as day_of_week does.": (
                lambda stamp, zone: _hours(stamp, zone, first_day=6)
            ),
        },
        harmless=["return abs(24 * clock.day_of_week + clock.hour)"],  # it is never negative
        hints=["pd.to_datetime(stamp, utc=True).tz_convert(zone) has .day_of_week and .hour."],
        takeaway="Label each row by its clock. Counting rows goes wrong twice a year.",
    ),
    "worst_in_a_week": OneWord(
        mistakes={
            "The profile ignores the latest hours, so its error is the same at any distance. "
            "Could another's grow without limit?": "profile",
            "Today's residual may be stale in a week, but it is no larger than it is today.": (
                "level"
            ),
        },
        hints=["Suppose that the residual rose by 0.05 in the last hour. Put h = 168 in each."],
        takeaway="Test a method at the horizon at which you will use it.",
    ),
    "heating_and_cooling": StanProgram(
        cases=[_weather(30)],
        compared=["base", "work", "heating", "cooling", "comfort", "phi", "sigma"],
        sampling={"chains": 2, "warmup": 200, "draws": 400, "max_depth": 6},
        mistakes={
            "Heating is for the degrees below comfort, and cooling for those above.": {
                "heating * fmax": "cooling  * fmax",
                "cooling * fmax": "heating * fmax",
            },
            "Without fmax, each line carries on past comfort, and the two merge into one.": {
                "fmax(comfort - temperature, 0)": "(comfort - temperature)",
                "fmax(temperature - comfort, 0)": "(temperature - comfort)",
            },
            "Those errors are independent. Each should start from phi times the last.": {
                AR_ERRORS: "error ~ normal(0, sigma);"
            },
            "phi multiplies yesterday's error, and not yesterday's demand.": {
                "phi * error[1:(n - 1)]": "phi * y[1:(n - 1)]"
            },
        },
        also_right=[
            {
                AR_ERRORS: "for (t in 2:n) {\n"
                "y[t] ~ normal(expected[t] + phi * (y[t - 1] - expected[t - 1]), sigma); }"
            },
            {AR_ERRORS: "target += normal_lpdf(error[2:] - phi * error[:(n - 1)] | 0, sigma);"},
        ],
        hints=[
            "Make two local vectors: vector[n] expected = ...; and then vector[n] error = ...;",
            "The cold term is heating * fmax(comfort - temperature, 0).",
            "The last line is lesson 06's AR(1) on error, with the slices 2:n and 1:(n - 1).",
        ],
        takeaway="The bend is a parameter like any other, and its uncertainty reaches the slopes.",
    ),
    "shrunk_effect": Function(
        cases=[
            (np.array([2.0, 4.0]), 2.0, 1.0),
            (np.array([-0.31, -0.02, -0.12, 0.05, -0.4]), 0.3, 0.15),
            (np.array([7.0]), 1.5, 4.0),
        ],
        random_case=lambda chance: (chance.series(2), chance.number(0.2, 5), chance.number(0.2, 5)),
        mistakes={
            "That is the plain mean. Multiply it by the share that is kept.": (
                lambda deviations, sigma, spread: deviations.mean()
            ),
            "The noise in a mean falls with the number of values: divide by their count.": (
                lambda deviations, sigma, spread: (
                    deviations.mean() * spread**2 / (spread**2 + sigma**2)
                )
            ),
            "The share is one of variances, so square both scales.": (
                lambda deviations, sigma, spread: (
                    deviations.mean() * spread / (spread + sigma / len(deviations))
                )
            ),
        },
        # The order makes no difference.
        harmless=["deviations = np.sort(deviations)"],
        hints=["In the first case the mean is 3, its noise has variance 2, and a third is kept."],
        takeaway="A label seen often keeps its mean. One seen twice in noisy data keeps little.",
    ),
    "helpline_calls": Case(
        data=_calls,
        outcome=_judge_calls,
        mistakes={
            "a Friday and a Monday": lambda calls: _profile(calls, ZONE, None),
            "on one Monday": lambda calls: np.r_[
                _profile(calls, ZONE, 6)[:168], _profile(calls, ZONE, None)[168:]
            ],
            "your peaks come late": lambda calls: _profile(calls, "UTC", 6),
            "on two days": lambda calls: np.tile(calls.iloc[-168:], 2),
            "How many past hours": lambda calls: _profile(calls.iloc[-168:], ZONE, 6),
            "Ordinary hours": lambda calls: np.full(len(FUTURE), calls.mean()),
        },
        also_right=[
            lambda calls: _profile(calls, ZONE, 7),  # holidays as a day of their own
            lambda calls: _profile(calls.iloc[-6 * 168 :], ZONE, 5),
        ],
        hints=[
            "Look up the fortnight in a calendar for England. Two things happen in it.",
            "The callers live by the clock in Europe/London, and the log is in UTC.",
            'England has its own bank holidays: holidays.country_holidays("GB", "ENG").',
            "The past has four bank holidays. Which day of the week do they look like?",
        ],
        takeaway="Both surprises were in the calendar, and neither was in the last few weeks.",
    ),
}
