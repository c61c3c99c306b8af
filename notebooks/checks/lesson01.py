"""Checks for lesson 01, moving averages."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.regression import lagged
from helpers.smoothing import ema, sma
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    Value,
    as_numbers,
    example,
)

SMALL = np.array([2.0, 4, 9, 5, 1, 6])
SIGNED = np.random.default_rng(1).normal(size=25)
DAYS, WARM_UP = 364, 56
WEEK = np.array([150.0, 190, 170, 130, 40, -360, -320])


def website(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A year of daily visits from a Monday on, and the level beneath them."""
    rng = np.random.default_rng(seed)
    level = 1500 + rng.normal(0, 8, DAYS).cumsum()
    return (level + np.resize(WEEK, DAYS) + rng.normal(0, 40, DAYS)).round(), level


def visits() -> pd.Series:
    days = pd.date_range("2024-01-01", periods=DAYS, name="date")
    return pd.Series(website(0)[0], days, name="visits")


def dashboard_line(method: Any, y: np.ndarray) -> np.ndarray:
    """What the learner's function shows after the warm-up."""
    try:
        line = method(y.copy())
    except Exception as error:
        raise Mistake(f"Given an array of {len(y)} days, your function raised {error!r}.") from None
    numbers = as_numbers(line)
    if numbers.shape != y.shape:
        raise Mistake(f"Given {len(y)} days, return {len(y)} values: one for each day.")
    if not np.isfinite(numbers[WARM_UP:]).all():
        raise Mistake(
            f"Some days after the first {WARM_UP} have no value. If they are the last days, "
            "your average is waiting for the future."
        )
    return numbers[WARM_UP:]


def dashboard_outcome(method: Any) -> str:
    if not callable(method):
        raise Mistake("Pass the function itself, with no brackets after its name.")
    years, levels = zip(*[website(seed) for seed in range(1, 41)])
    lines = np.array([dashboard_line(method, y) for y in years])
    for day in (100, 201, 302):
        altered = years[0] + 500 * (np.arange(DAYS) >= day)
        known = slice(day - WARM_UP)
        if not np.allclose(dashboard_line(method, altered)[known], lines[0, known]):
            raise Mistake("Your line for a day changes when later days do, so it looks ahead.")

    truth = np.array(levels)[:, WARM_UP:]
    misses = lines - truth
    # The yardstick: the best weights for the last eight weeks, found by peeking at the truth.
    recent = np.vstack([np.c_[y[WARM_UP:], lagged(y, WARM_UP)] for y in years])
    weights = np.linalg.lstsq(recent, truth.ravel())[0]
    best = np.abs(recent @ weights - truth.ravel()).mean()
    error = np.abs(misses).mean()
    report = f"You miss the level by {error:.1f} visits, and the best weights by {best:.1f}."
    if error <= 1.25 * best:
        return report

    by_weekday = misses.reshape(-1, 7).mean(axis=0)
    if abs(misses.mean()) > best:
        raise Mistake(f"{report} Your line is off to one side, by {misses.mean():.0f} on average.")
    if by_weekday.std() > best / 2:
        raise Mistake(
            f"{report} Your line rises and falls with the day of the week, "
            f"by {np.ptp(by_weekday):.0f} visits from top to bottom."
        )
    recent_rise = truth - np.array(levels)[:, WARM_UP - 14 : -14]
    if np.corrcoef(misses.ravel(), recent_rise.ravel())[0, 1] < -0.5:
        raise Mistake(f"{report} Your line runs late: too low after a rise, too high after a fall.")
    raise Mistake(f"{report} One possible cause is that your line follows each day's noise.")


EXERCISES: dict[str, Exercise] = {
    "trailing_average": Function(
        cases=[(SMALL, 3), (SIGNED, 4), (example(13), 13), (SMALL, 1)],
        random_case=lambda chance: (y := chance.series(), chance.whole(1, len(y))),
        mistakes={
            "Your average for a week changes when later weeks do, so it looks ahead. "
            "The window should end at week t.": lambda y, w: np.roll(sma(y, w), 1 - w),
            "Your window is centred on week t, so it looks ahead. It should end at week t.": (
                lambda y, w: pd.Series(y).rolling(w, center=True).mean()
            ),
            "Your window stops at week t - 1. A slice leaves out its end, and week t "
            "belongs in its own average.": lambda y, w: np.r_[np.nan, sma(y, w)[:-1]],
            "The first full window is missing: it ends at position window - 1.": (
                lambda y, w: np.r_[np.full(w, np.nan), sma(y, w)[w:]]
            ),
            "The first weeks average fewer values than the window. Leave them as NaN.": (
                lambda y, w: pd.Series(y).rolling(w, min_periods=1).mean()
            ),
            "Those are sums. Divide by the window.": lambda y, w: w * sma(y, w),
        },
        hints=[
            "With a window of 4, the first full window is y[0:4], and its mean goes in averages[3].",
            "Loop t from window - 1 to the end. The slice stops at t + 1 and holds `window` values.",
        ],
        # The extra window is an empty slice, whose mean is the NaN that was there.
        harmless=["for t in range(window - 2, len(y)):"],
        takeaway="Each average uses its own week and earlier ones only.",
    ),
    "shortfall": Value(
        mistakes={
            "That is half a week too much. The ages of the 13 values run from 0 to 12.": 65,
            "That is what ages from 1 to 13 would give. They run from 0 to 12.": 70,
            "That is the delay in weeks. How many units do sales gain in that time?": 6,
            "That is 13 weeks' growth. How old is the average value in the window?": 130,
            "Give the shortfall as a positive number.": -60,
            "That is how far behind the oldest week is. The average is of all 13.": 120,
            "The average includes twelve earlier weeks, all of them lower.": 0,
        },
        hints=[
            "Compared with this week, the 13 values are 0, 10, 20, ... units lower.",
            "The mean of evenly spaced numbers is the middle one.",
        ],
        takeaway="The average equals the sales of six weeks ago.",
    ),
    "exponential_average": Function(
        cases=[(SMALL, 0.25), (SIGNED, 0.3), (np.array([100, 120, 101]), 0.9)],
        random_case=lambda chance: (chance.series(), chance.number(0.05, 0.95)),
        mistakes={
            "Your weights are swapped: alpha goes with the new value.": (
                lambda y, alpha: ema(y, 1 - alpha)
            ),
            "You blend each value with the previous value. Blend it with the previous average.": (
                lambda y, alpha: np.r_[y[0], alpha * y[1:] + (1 - alpha) * y[:-1]]
            ),
            "Given whole numbers, your averages lose their decimals. Keep them in a list, or in an "
            "array of floats.": lambda y, alpha: ema(y, alpha).astype(y.dtype),
            "Your average starts from zero. Start it at y[0].": (
                lambda y, alpha: ema(np.r_[0, y[1:]], alpha)
            ),
            "That is pandas' default, which weights the first weeks differently. "
            "Follow the recursion.": lambda y, alpha: pd.Series(y).ewm(alpha=alpha).mean(),
        },
        hints=[
            "Keep a list of averages that starts as [y[0]], and loop over the other values.",
            "At each step the innovation is the new value minus the last entry of your list.",
        ],
        takeaway="One stored number carries the whole past.",
    ),
    "matching_alpha": Function(
        cases=[(3,), (13,), (52,)],
        random_case=lambda chance: (chance.whole(2, 100),),
        mistakes={
            "That matches the weight on the newest value, not the delay.": lambda w: 1 / w,
            "That is 1 / delay. The EMA's delay is (1 - alpha) / alpha.": lambda w: 2 / (w - 1),
        },
        hints=[
            "Set (1 - alpha) / alpha equal to (window - 1) / 2.",
            "The left side is 1 / alpha - 1, so add 1 to both sides.",
        ],
        # Alpha is always positive.
        harmless=["return abs(2 / (window + 1))"],
        takeaway="A 13-week window matches an alpha of about 0.14. pandas calls the 13 its `span`.",
    ),
    "next_week_error": Function(
        cases=[(SMALL, 0.5), (example(40), 0.2), (SIGNED, 0.7)],
        random_case=lambda chance: (chance.series(), chance.number(0.05, 0.95)),
        mistakes={
            "You compare each week with an average that already contains it, so alpha = 1 would "
            "look perfect. Use the week before's average.": (
                lambda y, alpha: np.abs(y - ema(y, alpha)).mean()
            ),
            "Your forecast for each week has already seen that week. Use the week before's average.": (
                lambda y, alpha: np.abs(y - ema(y, alpha))[1:].mean()
            ),
            "Misses above and below cancel in your mean. Take absolute values first.": (
                lambda y, alpha: (y[1:] - ema(y, alpha)[:-1]).mean()
            ),
        },
        hints=[
            "The forecast of y[1] is the EMA at time 0, that of y[2] is the EMA at time 1, ...",
            "Line up y[1:] with all but the last of the averages.",
        ],
        takeaway="A forecast is scored only on values that it has not seen.",
    ),
    "too_good_a_rule": OneWord(
        mistakes={
            "A long window makes an average late, which would make its forecasts worse. These "
            "are suspiciously good.": "window",
            "Luck would not last for 91 weeks. Which weeks go into the average at week t?": "luck",
            "Try it in week 103. Which weeks would you need to compute its forecast?": "nothing",
        },
        hints=["Write down the weeks in the forecast of week 50. Is week 50 among them?"],
        takeaway="The week being forecast is inside its own forecast, and so are five later ones.",
    ),
    "dashboard": Case(
        data=visits,
        outcome=dashboard_outcome,
        also_right=[
            lambda _: lambda y: sma(y, 14),
            lambda _: lambda y: pd.Series(y).rolling(7).mean().ewm(alpha=0.5).mean(),
            lambda _: lambda y: (sma(y, 7) + sma(y, 21)) / 2,
        ],
        mistakes={
            "with the day of the week": lambda _: lambda y: ema(y, 0.1),
            "rises and falls": lambda _: lambda y: sma(y, 10),
            "runs late": lambda _: lambda y: sma(y, 35),
            "waiting for the future": lambda _: lambda y: pd.Series(sma(y, 7)).shift(-3),
            "looks ahead": lambda _: lambda y: pd.Series(y).rolling(7, 1, center=True).mean(),
            "off to one side": lambda _: lambda y: 7 * sma(y, 7),
            "each day's noise": lambda _: lambda y: y - np.resize(WEEK, len(y)),
        },
        hints=[
            "Plot eight weeks of the visits, with your line over them. What is left in the line?",
            "Some of the jumping about repeats. Which windows hold every part of it equally often?",
            "Among those windows, trade noise against delay.",
        ],
        takeaway="A window of whole weeks cancels the weekly pattern. Lesson 02 builds on that.",
    ),
}
