"""Checks for lesson 04, stationarity."""

from typing import Any

import numpy as np
import pandas as pd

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

SMALL = np.array([1.0, 4, 2, 8, 5, 7])
MONTHS, EFFECT, HIRES_STEP, FARE_STEP = 180, 12, 40, 3


def bike_hires(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)

    def walk(start: float, drift: float, step: float) -> np.ndarray:
        return start + rng.normal(drift, step, MONTHS).cumsum()

    summer = -np.cos(2 * np.pi * np.arange(MONTHS) / 12)
    fare = walk(150, 0.6, FARE_STEP)
    columns = {
        "hires": walk(1000, 25, HIRES_STEP) + 700 * summer + EFFECT * fare,
        "followers": walk(500, 30, 15),
        "fuel_price": walk(120, 0.2, 2),
        "bus_fare": fare,
        "hotel_guests": walk(3000, 0, 20) + 900 * summer,
        "cycle_lanes": 20 + rng.exponential(0.5, MONTHS).cumsum(),
    }
    months = pd.date_range("2005-01-01", periods=MONTHS, freq="MS", name="date")
    return pd.DataFrame(columns, months).round(1)


def hires_outcome(answer: Any) -> str:
    table = bike_hires()
    names = list(table.columns[1:])
    if not isinstance(answer, tuple | list) or len(answer) != 2 or str(answer[0]) not in names:
        raise Mistake(f"I expected a name and a number. The names are {', '.join(names)}.")
    name, effect = answer[0], as_shape(answer[1], (), "one number for the effect")
    if name == "hotel_guests":
        raise Mistake(
            "Both peak every summer, and would do so if neither touched the other. Does an "
            "unusual month for hotel_guests go with an unusual month for hires?"
        )
    if name != "bus_fare":
        raise Mistake(
            f"Both hires and {name} drift upwards, as unrelated series often do. Do they also "
            "move together from month to month?"
        )
    # Three standard errors of the slope. A seasonal difference raises its variance by half.
    slack = 3 * HIRES_STEP / FARE_STEP * np.sqrt(1.5 / MONTHS)
    if abs(effect - EFFECT) > slack:
        raise Mistake(
            f"The column is right, but an effect of {effect:.1f} is not. Is there still a drift "
            "or a season in what you regressed? Check too that hires are the target, in hires."
        )
    return f"In the recipe, each penny on the bus fare adds {EFFECT} hires."


def closest(table: pd.DataFrame) -> tuple[str, float]:
    """The column most correlated with hires, and the slope on it."""
    table = table.dropna()
    name = str(table.corr()["hires"].drop("hires").abs().idxmax())
    return name, np.polyfit(table[name], table["hires"], 1)[0]


def t_ratio(x: np.ndarray, y: np.ndarray) -> float:
    r = np.corrcoef(x, y)[0, 1]
    return r * np.sqrt((len(x) - 2) / (1 - r**2))


EXERCISES: dict[str, Exercise] = {
    "neighbour_correlation": Value(
        tolerance=0.03,
        mistakes={
            "They are not independent: one noise term appears in both.": 0,
            "Right size. But the shared term is added in one and subtracted in the other.": 0.5,
            "That is their covariance, for noise of variance 1. Divide by their variance.": -1,
        },
        hints=[
            "Let each e have variance 1. Only the shared term contributes to the covariance.",
            "Each difference is made of two independent terms, so its variance is 2.",
        ],
        takeaway="One high value makes a rise and then a fall.",
    ),
    "dickey_fuller": Function(
        cases=[(SMALL,), (example(80),)],
        random_case=lambda chance: (chance.series(5, ties=False),),
        mistakes={
            "You regressed the value on the one before. The target is the change.": (
                lambda y: t_ratio(y[:-1], y[1:])
            ),
            "You paired each change with the value after it. Use the value before.": (
                lambda y: t_ratio(y[1:], np.diff(y))
            ),
            "That is gamma. Divide it by its standard error.": (
                lambda y: np.polyfit(y[:-1], np.diff(y), 1)[0]
            ),
        },
        hints=["The changes are np.diff(y). The values before them are all but the last of y."],
        takeaway="The more negative it is, the clearer the pull towards a mean.",
    ),
    "simulated_p_value": Function(
        cases=[
            (-2.5, np.array([-3, -2, -1, 0, 3])),
            (-1.9, example(200) - 55),
            (-2.0, np.array([1.0, -2, -4, -2, 0, 3, -1])),
        ],
        random_case=lambda chance: (
            chance.pick(*(null := chance.series())) + chance.pick(0, 0, -0.5, 0.5),
            null,
        ),
        mistakes={
            "That is the other tail. A more stationary series has a more negative statistic.": (
                lambda statistic, null: np.mean(null > statistic)
            ),
            "The test is one-sided: a large positive statistic is no sign of a pull.": (
                lambda statistic, null: np.mean(np.abs(null) >= abs(statistic))
            ),
            "A walk that ties with the observed series is at least as stationary. Count it.": (
                lambda statistic, null: np.mean(null < statistic)
            ),
            "That is a count. Make it a share.": lambda statistic, null: np.sum(null <= statistic),
        },
        # The order makes no difference.
        harmless=["null = np.sort(null)"],
        hints=["The mean of an array of True and False is the share that are True."],
        takeaway="A library's p-value comes from a curve fitted to simulations like this one.",
    ),
    "after_one_difference": OneWord(
        mistakes={
            "A negative bar is not enough for that. If the series were noise about a fixed mean "
            "or line, where would the bar be, and would the first figure wander so?": "undo",
            "Another difference is for an ACF that starts high and falls slowly. It would push "
            "this bar further down.": "again",
        },
        hints=["Compare the first bar with -0.5, and the gap with the half-width of the band."],
        takeaway="The level wanders, so the difference is needed. The bar calls for an MA term.",
    ),
    "what_moves_hires": Case(
        data=bike_hires,
        outcome=hires_outcome,
        also_right=[
            lambda table: closest(table.diff().diff(12)),
            lambda table: closest(table.apply(lambda y: y - decompose(y, 12).seasonal).diff()),
        ],
        mistakes={
            "drift upwards": closest,
            "peak every summer": lambda table: closest(table.diff()),
            "The column is right": lambda table: closest(table[["hires", "bus_fare"]]),
        },
        hints=[
            "Plot every column. Which of them are stationary?",
            "Two series can look related through a shared drift, or through a shared season.",
            "Treat every column in the same way until both are gone, and only then regress.",
        ],
        takeaway="Differencing both sides of a linear relation leaves its slope as it was.",
    ),
}
