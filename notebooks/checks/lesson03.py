"""Checks for lesson 03, autocorrelation."""

from typing import Any

import numpy as np
import pandas as pd

from helpers.autoregression import fit_ar
from helpers.correlation import acf, pacf
from helpers.decomposition import decompose
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    Value,
    as_shape,
    example,
)

SMALL = np.array([1.0, 3, 2, 6, 5, 7])
NOISE = np.random.default_rng(1).normal(size=40)
ZIGZAG = NOISE + np.resize([2, -2], 40)  # negative at odd lags
DAYS, DELAY, SHARE = 1092, 18, 0.3
WEEK = np.array([70.0, 30, 10, 0, -10, -70, -30])


def coffee_orders(seed: int = 0) -> pd.Series:
    extra = np.random.default_rng(seed).normal(0, 15, DAYS + 500)
    for t in range(DELAY, len(extra)):
        extra[t] += 0.55 * extra[t - 1] + SHARE * extra[t - DELAY]
    orders = 400 + np.resize(WEEK, DAYS) + extra[-DAYS:]
    days = pd.date_range("2021-01-04", periods=DAYS, name="date")
    return pd.Series(orders.round(), days, name="orders")


def what_is_wrong(delay: float, share: float) -> str:
    if delay % 7 == 0:
        return (
            "Days that are whole weeks apart look alike because they are the same day of the "
            "week. They would do so if nobody ever came back."
        )
    if delay < 7:
        return "No bag is finished within a week. A busy spell also links days that are so close."
    if delay != DELAY:
        return f"In the recipe of these orders, lag {delay:g} adds nothing to the other lags."
    if share > 1:
        return "The delay is right. Give the share as a fraction, between 0 and 1."
    if share > SHARE:
        return (
            "The delay is right, but the share is too large. Does it include what is passed "
            "along from day to day, as a bar of the ACF does?"
        )
    return (
        "The delay is right, but the share is too small. Is the weekly pattern still in the "
        "series, or has your way of removing it taken more than the pattern?"
    )


def known_cause(delay: float, share: float) -> str:
    """Some ways of removing the week leave their own mark on the PACF."""
    y = coffee_orders()
    overdone = {
        "the residual of decompose. The trend there is a 7-day average, and subtracting it also "
        "removes the link that you are looking for": decompose(y, 7).residual,
        "the differences from a week before. Differencing adds correlations of its own, near "
        "every multiple of 7": y.diff(7),
    }
    for what, series in overdone.items():
        bars = pacf(series.dropna(), 60)
        if delay in range(7, 61) and abs(abs(bars[int(delay)]) - abs(share)) < 0.006:
            return (
                f" Your share matches a bar in the PACF of {what}. If that is what you used, "
                "subtract only the seasonal part from the orders."
            )
    return ""


def reorder_outcome(answer: Any) -> str:
    delay, share = as_shape(answer, (2,), "two numbers, the delay and the share")
    slack = 3 / np.sqrt(DAYS)  # three standard errors of a partial autocorrelation
    if delay != DELAY or abs(share - SHARE) > slack:
        raise Mistake(what_is_wrong(delay, share) + known_cause(delay, share))
    return f"The recipe has a delay of {DELAY} days and a share of {SHARE}."


def without_week(y: pd.Series) -> np.ndarray:
    return np.asarray(y - decompose(y, 7).seasonal)


def tallest_bar(correlations: np.ndarray, first: int = 7) -> tuple[int, float]:
    lag = first + int(np.argmax(correlations[first:]))
    return lag, correlations[lag]


def by_regression(y: pd.Series) -> tuple[int, float]:
    """A constant for each weekday, yesterday, and whichever other lag then fits best."""
    values, fits = y.to_numpy(), {}
    weekdays = np.eye(7)[np.arange(40, len(y)) % 7]
    for lag in range(7, 41):
        columns = np.c_[weekdays, values[39:-1], values[40 - lag : -lag]]
        fits[lag] = np.linalg.lstsq(columns, values[40:])
    best = min(fits, key=lambda lag: fits[lag][1][0])
    return best, fits[best][0][-1]


def pooled(y: np.ndarray, last: int, first: int = 1, power: int = 2) -> float:
    n, k = len(y), np.arange(first, last + 1)
    return n * (n + 2) * np.sum(acf(y, last)[first:] ** power / (n - k))


EXERCISES: dict[str, Exercise] = {
    "autocorrelation": Function(
        cases=[(SMALL, 1), (example(40), 5), (ZIGZAG, 3), (SMALL, 0)],
        random_case=lambda chance: (y := chance.series(4), chance.whole(0, len(y) - 2)),
        mistakes={
            "That is the ordinary correlation of the pairs, where each side has its own mean and "
            "spread. Use those of the whole series.": lambda y, k: pd.Series(y).autocorr(k),
            "You took means above and below the line, so the top is divided by n - k. Use sums.": (
                lambda y, k: acf(y, k)[k] * len(y) / (len(y) - k)
            ),
            "Keep the sign. A series that zigzags has a negative autocorrelation.": (
                lambda y, k: abs(acf(y, k)[k])
            ),
            "Subtract the mean before you multiply.": lambda y, k: (
                y[k:] @ y[: len(y) - k] / (y @ y)
            ),
        },
        hints=[
            "Subtract the mean once. Then pair the deviations from `lag` on with the earliest ones.",
            "d[:-lag] is empty when lag is 0. d[:len(d) - lag] is not.",
        ],
        takeaway="At lag 0 the top equals the bottom, so every ACF starts at 1.",
    ),
    "bars_outside": Value(
        tolerance=0.3,
        mistakes={
            "The true correlations are zero, but those of a sample are not. The band holds "
            "only 95% of them.": 0,
            "Close. What is 5% of 60?": 2,
            "That is how many are inside.": 57,
        },
        hints=["Each bar has a 5% chance of straying."],
        # Both are three bars, to the nearest bar.
        harmless=["bars_outside = 59 * 0.05", "bars_outside = 61 * 0.05"],
        takeaway="A few stray bars are what noise looks like.",
    ),
    "ljung_box": Function(
        cases=[(SMALL, 2), (example(50), 10), (ZIGZAG, 5)],
        random_case=lambda chance: (y := chance.series(5), chance.whole(1, len(y) // 2)),
        mistakes={
            "You included lag 0, which is always 1. Start at lag 1.": lambda y, k: pooled(y, k, 0),
            "You stopped one lag early. Include max_lag.": lambda y, k: pooled(y, k - 1),
            "Square the correlations, or positive and negative ones cancel.": (
                lambda y, k: pooled(y, k, power=1)
            ),
        },
        # No lag is longer than the series.
        harmless=["abs(n - k)"],
        hints=["acf(y, max_lag)[1:] lines up with k = np.arange(1, max_lag + 1)."],
        takeaway="Each term is about 1 for white noise, which is why Q is then near L.",
    ),
    "partial_at_lag_2": Function(
        cases=[
            (np.r_[SMALL, 4, 9],),
            (example(60),),
            (NOISE,),
            (np.array([1.0, 5, 4, -2, -4, 1, 6, 2, -3]),),
        ],
        random_case=lambda chance: (chance.series(7, ties=False),),
        mistakes={
            "That is the coefficient of lag 1.": lambda y: fit_ar(y, 2).coefficients[0],
            "Your regression has no constant. Add a column of ones.": (
                lambda y: np.linalg.lstsq(np.c_[y[1:-1], y[:-2]], y[2:])[0][1]
            ),
            "Lag 1 must be in the regression too, or lag 2 takes the credit for it.": (
                lambda y: np.polyfit(y[:-2], y[2:], 1)[0]
            ),
        },
        hints=[
            "The target is y[2:]. Which slices of the same length come one and two steps earlier?",
            "np.column_stack([np.ones(len(y) - 2), y[1:-1], y[:-2]]) makes the columns.",
        ],
        takeaway="Try it on `chain`: with lag 1 known, lag 2 adds almost nothing.",
    ),
    "read_the_acf": OneWord(
        mistakes={
            "A trend keeps neighbours on the same side of the mean, so its bars start high and "
            "fall slowly. These change sign.": "trend",
            "Noise would leave one or two of these bars just outside the band, at no special "
            "lags. These are far outside, and regular.": "noise",
            "At lag 3 the bar is negative: values three steps apart lie on opposite sides of the "
            "mean. When are they alike again?": "period 3",
            "A period of 12 would bring the first peak at lag 12. There is an earlier one, of "
            "which 12 is a multiple.": "period 12",
        },
        hints=["A season makes values one period apart alike, and so those two periods apart."],
        takeaway="The first peak gives the period. The others are its multiples.",
    ),
    "reorder_delay": Case(
        data=coffee_orders,
        outcome=reorder_outcome,
        also_right=[by_regression, lambda y: tallest_bar(pacf(without_week(y), 60))],
        mistakes={
            "whole weeks apart": lambda y: tallest_bar(acf(y, 40)),
            "busy spell": lambda y: tallest_bar(pacf(without_week(y), 40), first=1),
            "too large": lambda y: (DELAY, acf(without_week(y), DELAY)[DELAY]),
            "too small": lambda y: (DELAY, acf(y, DELAY)[DELAY]),
            "residual of decompose": lambda y: tallest_bar(
                pacf(decompose(y, 7).residual.dropna(), 40)
            ),
            "a week before": lambda y: tallest_bar(pacf(y.diff(7).dropna(), 40)),
            "adds nothing": lambda y: (DELAY + 1, SHARE),
        },
        hints=[
            "Plot the ACF. What makes its tallest peaks? Subtract that part of lesson 02's "
            "decomposition, and no other part.",
            "You want a direct link between two days, and not one that is passed along.",
            "A bar of the PACF is a regression coefficient: so many orders for each earlier one.",
        ],
        takeaway="Take out the pattern that you know, and then ask what each lag adds.",
    ),
}
