"""Checks for lesson 26, combining and learning."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import norm

from timeseries_course.exercises.kinds import Case, Exercise, Function, Mistake, OneWord, as_shape

SHOPS, WEEKS, LIVE = 200, 26, 20  # D's first 20 weeks were forecast with hindsight
SUPPLIERS = list("ABCD")
# As shares of a shop's usual sales: what can be foreseen, what cannot, and each supplier's error.
SIGNAL, NOISE, ERRORS = 0.25, 0.05, np.array([0.09, 0.1, 0.11, 0.14])
ALLOWED = 1.2  # times the least error. Equal weights expect 1.04, and the best supplier 1.4.
COVERAGE = (0.83, 0.96)


def _record() -> pd.DataFrame:
    rng = np.random.default_rng(26)
    usual = np.tile(np.geomspace(200, 20_000, SHOPS).round(), WEEKS + 1)
    week = np.repeat(np.arange(1, WEEKS + 2), SHOPS)
    signal = rng.normal(0, SIGNAL, len(week)).clip(-0.75, 0.75)
    sold = 1 + signal + rng.normal(0, NOISE, len(week))
    forecasts = 1 + signal[:, None] + rng.normal(0, ERRORS, (len(week), 4))
    hindsight = sold + rng.normal(0, 0.02, len(week))
    forecasts[:, 3] = np.where(week <= LIVE, hindsight, forecasts[:, 3])
    table = pd.DataFrame({"week": week, "shop": np.arange(len(week)) % SHOPS + 1, "usual": usual})
    table[SUPPLIERS] = (usual[:, None] * forecasts).round().clip(0)
    table["sold"] = np.where(week <= WEEKS, (usual * sold).round(), np.nan)
    return table


def _judge_week(answer: Any) -> str:
    """Against every outcome that the four forecasts leave possible, in shares of usual sales."""
    given = as_shape(answer, (SHOPS, 3), f"{SHOPS} rows of low, forecast and high")
    coming = _record().tail(SHOPS)
    usual = coming[["usual"]].to_numpy()
    low, centre, high = (given / usual).T
    if (low > centre).any() or (centre > high).any():
        raise Mistake("Each row must be in the order low, forecast, high.")
    precision = SIGNAL**-2 + np.sum(ERRORS**-2)
    mean = 1 + (coming[SUPPLIERS].to_numpy() / usual - 1) @ ERRORS**-2 / precision
    least = np.sqrt(1 / precision + NOISE**2)
    error = np.sqrt(np.mean((centre - mean) ** 2) + least**2)
    score = f"Your RMSE is {error:.1%} of usual sales, and the least possible is {least:.1%}."
    if error > ALLOWED * least:
        for name in SUPPLIERS:
            if np.corrcoef(centre - mean, coming[name] / coming.usual - mean)[0, 1] > 0.9:
                raise Mistake(f"{score} Your errors follow those of {name}.")
        raise Mistake(f"{score} Does your forecast give a fair weight to several suppliers?")
    held = norm.cdf(high, mean, least) - norm.cdf(low, mean, least)
    small, large = held.reshape(2, -1).mean(axis=1)
    score += f" Your intervals hold {small:.0%} for the small shops and {large:.0%} for the large."
    if abs(small - large) > 0.1:
        raise Mistake(f"{score} They should suit both.")
    if min(small, large) < COVERAGE[0]:
        raise Mistake(
            f"{score} They are too narrow. Are the errors that set them like next week's?"
        )
    if max(small, large) > COVERAGE[1]:
        raise Mistake(f"{score} They are wider than they need be.")
    return score


def _blend(
    record: pd.DataFrame, weights: Any, since: int = LIVE, scaled: bool = True, level: float = 0.9
) -> np.ndarray:
    centre = record[SUPPLIERS] @ np.divide(weights, np.sum(weights))
    scale = record.usual if scaled else 1
    margin = ((record.sold - centre).abs() / scale)[record.week > since].quantile(level) * scale
    return np.column_stack([centre - margin, centre, centre + margin])[-SHOPS:]


def _regression_weights(record: pd.DataFrame, since: int) -> np.ndarray:
    known = record[record.week > since].dropna()
    return nnls(known[SUPPLIERS].div(known.usual, axis=0), known.sold / known.usual)[0]


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum()


RNG = np.random.default_rng(0)

EXERCISES: dict[str, Exercise] = {
    "inverse_error_weights": Function(
        cases=[(np.array([[1.0, -1.0], [2.0, 2.0]]),), (RNG.normal(0.5, 2, (4, 7)),)],
        random_case=lambda chance: (chance.array(chance.whole(2, 5), 2 + chance.size, ties=False),),
        mistakes={
            "The weights must add up to one.": lambda e: 1 / np.mean(e**2, axis=1),
            "That gives the worst member the most. Take the inverse.": (
                lambda e: _shares(np.mean(e**2, axis=1))
            ),
            "Use the mean squared error, without its root.": (
                lambda e: _shares(np.mean(e**2, axis=1) ** -0.5)
            ),
            "That has a weight for each month. The members are the rows.": (
                lambda e: _shares(1 / np.mean(e**2, axis=0))
            ),
            "A variance forgives a member that is always too high. Use the mean square.": (
                lambda e: _shares(1 / np.var(e, axis=1))
            ),
        },
        # Scaling every member's error alike changes no weight, and none is negative.
        # Only the sizes of the errors count, in any order.
        harmless=[
            "errors = np.abs(errors)",
            "errors = np.sort(errors)",
            "precision = 1 / np.sum(errors**2, axis=1)",
            "return abs(precision / precision.sum())",
            "precision = 2 / np.mean(errors**2, axis=1)",
        ],
        hints=["np.mean(errors**2, axis=1) has one number for each member."],
        takeaway="No weight is negative and none is huge, so little can go wrong.",
    ),
    "conformal_margin": Function(
        cases=[
            (np.array([3.0, -1.0, 4.0, -9.0, 2.0, 6.0]), 0.5),
            (RNG.normal(size=25), 0.9),
            (RNG.normal(size=40), 0.8),
            (RNG.normal(size=12), 0.9),
            (RNG.normal(size=5), 0.9),
            (RNG.normal(size=15), 0.75),  # k is whole before it is rounded
        ],
        random_case=lambda chance: (chance.series(), chance.pick(0.5, 0.75, 0.8, 0.9, 0.95)),
        mistakes={
            "Rank the sizes of the errors, without their signs.": (
                lambda e, level: np.r_[np.sort(e), np.inf][math.ceil((len(e) + 1) * level) - 1]
            ),
            "np.quantile ranks among n errors. The new error makes n + 1.": (
                lambda e, level: np.quantile(np.abs(e), level)
            ),
            "The new error counts too: use n + 1.": (
                lambda e, level: np.sort(np.abs(e))[math.ceil(len(e) * level) - 1]
            ),
            "Python counts from 0, so the k-th smallest is at position k - 1.": (
                lambda e, level: np.sort(np.abs(e))[math.ceil((len(e) + 1) * level)]
            ),
            "With too few errors, no finite margin keeps the promise. Return np.inf.": (
                lambda e, level: np.sort(np.abs(e))[
                    min(math.ceil((len(e) + 1) * level), len(e)) - 1
                ]
            ),
        },
        # Only the sizes of the errors count, in any order.
        harmless=["return abs(np.inf)", "errors = np.abs(errors)", "errors = np.sort(errors)"],
        hints=["np.ceil rounds up, and the k-th smallest is at position k - 1 once sorted."],
        takeaway="A 90% interval needs at least nine past errors, and a steady one needs far more.",
    ),
    "beyond_the_data": OneWord(
        mistakes={
            "To go on rising, some leaf would have to hold a value that no target had.": "rises",
            "Every later time falls on the same side of every split as the last one did.": "falls",
        },
        hints=["Which leaf does a time of 100 reach, if the last split is at 57?"],
        takeaway="Trees only interpolate. Give them a target that stays in its old range.",
    ),
    "leaky_feature": OneWord(
        mistakes={
            "That is one month of `past`, which ends at the origin.": "last year",
            "That is the mean of the last three rows of `past`.": "last quarter",
            "That comes from `level`, which is a mean of the last year of `past`.": "size",
        },
        hints=["For each column, find the latest month that goes into it."],
        takeaway="Build features in a function that is handed only the past, and they can't leak.",
    ),
    "blended_week": Case(
        data=_record,
        outcome=_judge_week,
        mistakes={
            "follow those of D": lambda record: _blend(record, _regression_weights(record, 0)),
            "follow those of A": lambda record: _blend(record, [1, 0, 0, 0]),
            "Your RMSE is": lambda record: _blend(record, [0.22, 0.18, 0.16, 0.44], since=0),
            "should suit both": lambda record: _blend(record, [1, 1, 1, 1], scaled=False),
            "too narrow": lambda record: _blend(record, [1, 1, 1, 1], level=0.7),
            "wider than": lambda record: _blend(record, [1, 1, 1, 1], level=0.995),
            "in the order": lambda record: _blend(record, [1, 1, 1, 1])[:, ::-1],
            "a fair weight": lambda record: np.outer(record.usual.tail(SHOPS), [0.6, 1, 1.4]),
        },
        also_right=[
            lambda record: _blend(record, [1, 1, 1, 1]),
            lambda record: _blend(record, [1, 1, 1, 0], since=0),
            lambda record: _blend(record, _regression_weights(record, LIVE)),
        ],
        hints=[
            "Divide every error by the shop's usual sales, so that the shops compare.",
            "Plot each supplier's error week by week. Is the whole record equally believable?",
            "Set the margin from your own blend's errors, in weeks that you trust.",
        ],
        takeaway="A record that is too good is a question, and equal weights are hard to fool.",
    ),
}
