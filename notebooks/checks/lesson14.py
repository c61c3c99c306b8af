"""Checks for lesson 14, forecast evaluation."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from helpers import backtest, ema, fit_ar, seasonal_naive
from helpers.evaluation import Method
from timeseries_course.exercises import wording
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    NotAttempted,
    OneWord,
    example,
)

SHOWN, ORIGINS, STEP, HORIZON = 280, 30, 8, 7
SIGMA_LEVEL, SIGMA_OBS = 0.015, 0.1
WEEK = np.array([0.3, 0.2, 0.1, 0.1, 0.15, -0.25, -0.6])


def _mae(a: np.ndarray, b: np.ndarray) -> float:
    return np.abs(a - b).mean()


def _parcels() -> pd.Series:
    """The days that the learner sees, and then those on which the answer is tested."""
    rng, n = np.random.default_rng(14), SHOWN + STEP * (ORIGINS - 1) + HORIZON
    days = pd.date_range("2023-01-02", periods=n, name="date")
    level = 7 + rng.normal(0, SIGMA_LEVEL, n).cumsum()
    logs = rng.normal(level + WEEK[days.day_of_week], SIGMA_OBS)
    return pd.Series(np.exp(logs).round(), days, name="parcels")


def _smoothed(past: pd.Series, week: np.ndarray, alpha: float, sd: Any) -> np.ndarray:
    """Paths about an EMA of the logs less their weekly pattern. `past` starts on a Monday."""
    season = week[np.arange(len(past) + HORIZON) % 7]
    level = np.asarray(ema(np.log(past.to_numpy()) - season[:-HORIZON], alpha))[-1]
    return np.exp(np.random.default_rng(1).normal(level + season[-HORIZON:], sd, (2000, HORIZON)))


def _knowing_the_process(past: pd.Series, horizon: int) -> np.ndarray:
    ratio = (SIGMA_LEVEL / SIGMA_OBS) ** 2
    gain = (np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2
    sd = SIGMA_OBS * np.sqrt(1 + gain + ratio * np.arange(1, horizon + 1))
    return _smoothed(past, WEEK, gain, sd)


def _weekday_means_and_ema(past: pd.Series, _: int) -> np.ndarray:
    logs, weekday = np.log(past.to_numpy()), np.arange(len(past)) % 7
    week = np.bincount(weekday, logs) / np.bincount(weekday)
    rest = logs - week[weekday]
    return _smoothed(past, week, 0.2, np.std(rest[4:] - np.asarray(ema(rest, 0.2))[:-4]))


def _four_weeks(past: pd.Series, horizon: int) -> np.ndarray:
    weeks = past.to_numpy()[-28:].reshape(4, 7)
    return np.random.default_rng(1).normal(weeks.mean(axis=0), weeks.std(axis=0), (1000, horizon))


def _scores(method: Method) -> pd.Series:
    return backtest(_parcels(), method, HORIZON, ORIGINS, STEP).scores()


@cache
def _yardsticks() -> tuple[float, float]:
    return _scores(seasonal_naive).CRPS, _scores(_knowing_the_process).CRPS


def _judge_depot(answer: Any) -> str:
    if not callable(answer):
        raise Mistake("Pass the function itself, with no brackets after its name.")

    def method(past: pd.Series, horizon: int) -> Any:
        paths = answer(past, horizon)
        if paths is ...:
            raise NotAttempted
        if paths is None:
            raise Mistake("I got None. Is a `return` missing?")
        return paths

    try:
        scores = _scores(method)
    except (Mistake, NotAttempted):
        raise
    except Exception as error:
        raise Mistake(f"In the backtest, {wording.failure(answer, error)}") from None
    baseline, best = _yardsticks()
    standing = (
        f"Your CRPS is {scores.CRPS:.0f}, against {baseline:.0f} for seasonal naive and "
        f"{best:.0f} for knowing the process."
    )
    if np.isnan(scores.coverage):
        raise Mistake("That is a single path, with no interval. Return many, as (path, day).")
    complaints = []
    if (baseline + best) / 2 < scores.CRPS:
        complaints.append(f"{standing} That closes less than half of the gap.")
    if scores.coverage < 0.8:
        complaints.append(
            f"Your 90% intervals hold only {scores.coverage:.0%} of the values. Compare their "
            "width with the errors in a backtest of your own."
        )
    if complaints:
        raise Mistake(" ".join(complaints))
    return f"{standing} Your coverage is {scores.coverage:.0%}."


EXERCISES: dict[str, Exercise] = {
    "leaky_step": OneWord(
        mistakes={
            "The log of a value depends on that value alone.": "logs",
            "A trailing average looks only backwards. A centred one would leak.": "average",
        },
        hints=["Suppose that the last month before an origin is a gap. What is it filled from?"],
        takeaway="A gap just before the origin gets filled from the very values under test.",
    ),
    "mase": Function(
        cases=[
            (np.array([1.0, 5, 3, 11]), np.array([6.0, 12]), np.array([5.0, 15]), 2),
            (example(40), example(6, 1), example(6, 2), 12),
        ],
        random_case=lambda chance: (
            chance.series((period := chance.whole(1, 7)) + 2, ties=False),
            chance.array(ahead := chance.whole(1, 6)),
            chance.array(ahead),
            period,
        ),
        mistakes={
            "That is the MAE. Divide it by the yardstick.": (
                lambda train, actual, guess, m: _mae(actual, guess)
            ),
            "Your yardstick compares neighbours. Compare values a whole period apart.": (
                lambda train, actual, guess, m: _mae(actual, guess) / _mae(train[1:], train[:-1])
            ),
            "np.diff(train, period) differences again and again. Subtract two slices.": (
                lambda train, actual, guess, m: (
                    _mae(actual, guess) / np.abs(np.diff(train, m)).mean()
                )
            ),
        },
        hints=["train[period:] and train[:-period] line each value up with the one a period back."],
        takeaway="At 1, you miss by as much as repeating last year did in the training data.",
    ),
    "crps": Function(
        cases=[(np.array([1.0, 2, 6]), 3.0), (example(50), 47.0), (np.array([4.0, 4]), 1.0)],
        random_case=lambda chance: (
            draws := chance.series(),
            chance.pick(*draws) + chance.pick(0, 0.5, -40, 40),
        ),
        mistakes={
            "That is the first term alone, which would reward a forecast with no spread.": _mae,
            "Take off only half of the mean distance between draws.": (
                lambda draws, actual: _mae(draws, actual) - _mae(draws[:, None], draws)
            ),
        },
        # A CRPS is never negative, and the order of the draws makes no difference.
        harmless=[
            "abs(np.abs(draws - actual).mean() - np.abs(draws[:, None] - draws).mean() / 2)",
            "draws = np.sort(draws)",
        ],
        hints=["draws[:, None] - draws is the table of differences between all pairs."],
        takeaway="It is in the data's units, so a distribution and a single line can be compared directly.",
    ),
    "pit_shape": OneWord(
        mistakes={
            "That is an honest forecast.": "flat",
            "A hump means that the actual values keep landing near the middle: too wide.": "hump",
            "A slope means that they land more on one side: a wrong centre.": "slope",
        },
        hints=["What is the PIT of a value below all the draws? And of one above them all?"],
        takeaway="Too many values fall outside the intervals, on both sides, and pile up at 0 and 1.",
    ),
    "depot_method": Case(
        data=lambda: _parcels().iloc[:SHOWN],
        outcome=_judge_depot,
        mistakes={
            "hold only": lambda _: _four_weeks,
            "less than half": lambda _: seasonal_naive,
            "a single path": lambda _: lambda past, horizon: past.iloc[-horizon:],
        },
        also_right=[
            lambda _: _weekday_means_and_ema,
            lambda _: lambda past, horizon: np.exp(fit_ar(np.log(past), 28).simulate(horizon)),
        ],
        hints=[
            "Write two or three methods, and compare them with backtest(parcels, method, 7, 20).",
            "The weekly pattern is steady and the days are noisy, so average over many of them.",
            "Read the coverage as well as the CRPS.",
        ],
        takeaway="Your own backtest could have told you this before the depot found out.",
    ),
}
