"""Checks for lesson 22, breaks and regimes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import norm

from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    as_shape,
    example,
)
from timeseries_course.exercises.stan_program import StanProgram

GROWTH = np.repeat([-1.0, 1.2, -1.0, 1.2], [3, 9, 3, 5]) + np.random.default_rng(22).normal(
    0, 0.6, 20
)
DAYS, FIRST_LOW_DAY = 200, 127
USUAL, SHIFT, SIGMA = 505.0, -3.0, 2.0
FAULTY_DAYS = [23, 58, 59, 60, 141, 166, 183, 199, 200]
LEAST_ODDS = 0.01  # of a day that passes, against the likeliest day
GRAMS_ALLOWED = 3 * SIGMA * np.sqrt(1 / FIRST_LOW_DAY + 1 / (DAYS - FIRST_LOW_DAY))


def _weights() -> pd.Series:
    rng = np.random.default_rng(22)
    days = pd.RangeIndex(1, DAYS + 1, name="day")
    grams = pd.Series(rng.normal(USUAL, SIGMA, DAYS), days, name="grams")
    grams.loc[FIRST_LOW_DAY:] += SHIFT
    grams.loc[FAULTY_DAYS] += rng.uniform(25, 45, len(FAULTY_DAYS))
    return grams.round(1)


def _best_split(grams: pd.Series, robust: bool = False) -> tuple[int, float]:
    """By least squares, or by least absolute deviations."""
    y, centre, power = grams.to_numpy(), np.mean, 2
    if robust:
        centre, power = np.median, 1  # type: ignore[assignment]
    losses = [
        sum(np.sum(np.abs(part - centre(part)) ** power) for part in (y[:k], y[k:]))
        for k in range(1, len(y))
    ]
    k = int(np.argmin(losses)) + 1
    return grams.index[k], centre(y[k:]) - centre(y[:k])


def _odds_of_days() -> pd.Series:
    """Each first day's likelihood over the best's, knowing all but the date."""
    grams = _weights()
    gain = (grams - USUAL) ** 2 - (grams - USUAL - SHIFT) ** 2
    gain.loc[FAULTY_DAYS] = 0
    logs = gain[::-1].cumsum() / (2 * SIGMA**2)
    return np.exp(logs - logs.max())


def _judge_shift(answer: Any) -> str:
    day, size = as_shape(answer, (2,), "two numbers, the day and the change in grams")
    if not 2 <= day <= DAYS:
        raise Mistake(f"Give the day first, as a number from 2 to {DAYS}.")
    if _odds_of_days()[round(day)] < LEAST_ODDS:
        if min(abs(day - faulty) for faulty in FAULTY_DAYS) <= 1:
            raise Mistake(
                f"Day {day:.0f} is at or beside a wild reading. Is that a lasting change?"
            )
        raise Mistake(
            f"The ordinary readings fit a change on another day far better than on day {day:.0f}."
        )
    if abs(size + SHIFT) <= GRAMS_ALLOWED:
        raise Mistake("The day will do. Give the new weight minus the old, with its sign.")
    if abs(size - SHIFT) > GRAMS_ALLOWED:
        raise Mistake("The day will do, but the size is off. Which readings went into your means?")
    odds = _odds_of_days()
    allowed = odds.index[odds >= LEAST_ODDS]
    return (
        f"The weight changed by {SHIFT:g} g on day {FIRST_LOW_DAY}. The readings allow days from "
        f"{allowed.min()} to {allowed.max()}, so a recall should start at the earliest."
    )


def _logs(y: np.ndarray, before: float, after: float, sigma: float) -> np.ndarray:
    early, late = norm.logpdf(y, before, sigma).cumsum(), norm.logpdf(y, after, sigma).cumsum()
    return (early + late[-1] - late)[:-1]


START = "real chance = (1 - stay[2]) / (2 - stay[1] - stay[2]);"
UPDATE = "chance = low / (low + high);"
PREDICT = "chance = chance * stay[1] + (1 - chance) * (1 - stay[2]);"

EXERCISES: dict[str, Exercise] = {
    "last_value_kind": OneWord(
        mistakes={
            "Write out the pulse and the step for the last year. In which year do they differ?": (
                "pulse"
            ),
            "A step differs from a pulse only in the years after it. How many are there?": "step",
        },
        hints=["Both shapes are 0 before their year, and 1 in it."],
        takeaway="Only later values can tell an outlier from a level shift.",
    ),
    "break_chances": Function(
        cases=[
            (np.array([0.0, 1.0, 2.0, 2.0]), 0.0, 2.0, 1.0),
            (example(12), 50.5, 49.0, 2.5),
            (np.repeat([900.0, 700.0], 150) + 40 * np.sin(np.arange(300)), 880.0, 720.0, 130.0),
        ],
        random_case=lambda chance: (
            y := chance.array(3 + chance.size // 2),
            chance.pick(*y),
            chance.pick(*y) + 1,
            chance.number(3, 12),
        ),
        mistakes={
            "Those are the log likelihoods. Turn them into chances that sum to 1.": _logs,
            "The first k values have the mean `before`, and the rest have `after`.": (
                lambda y, before, after, sigma: softmax(_logs(y, after, before, sigma))
            ),
            "On a long series you get NaN, probably because the likelihoods round to zero. Keep to "
            "logs, and use softmax.": (
                lambda *case: np.exp(_logs(*case)) / np.exp(_logs(*case)).sum()
            ),
        },
        # Chances are never negative. The first and the last value add the same to every total.
        harmless=[
            "return abs(softmax(logs))",
            "np.sum(norm.logpdf(y[:k], before, sigma)[1:])",
            "np.sum(norm.logpdf(y[k:], after, sigma)[:-1])",
        ],
        hints=[
            "For each k from 1 to len(y) - 1, y[:k] is before the break and y[k:] after it.",
            "Add up norm.logpdf over both parts, and give the list of totals to softmax.",
        ],
        takeaway="That is Bayes' rule on a list of dates. No sampler is needed for it.",
    ),
    "break_in_a_walk": OneWord(
        mistakes={
            "That would suit white noise. A walk stays high or low for long stretches, so will "
            "every split fit about equally well?": "spread",
        },
        hints=["The model must explain the series by two means and independent noise."],
        takeaway="The posterior says where a break is, if there is one. It does not say whether.",
    ),
    "two_regimes": StanProgram(
        cases=[{"n": len(GROWTH), "y": GROWTH}],
        compared=["mu", "stay", "sigma"],
        sampling={"warmup": 300, "draws": 400},
        mistakes={
            "Each value must update the chance, by Bayes' rule, before the next is predicted.": {
                UPDATE: ""
            },
            "The regime may change between steps. Predict after each update.": {PREDICT: ""},
            "Regime 1 is entered when regime 2 ends, which has probability 1 - stay[2].": {
                "(1 - chance) * (1 - stay[2])": "(1 - chance) * stay[2]"
            },
            "target is a log density, so add the log of the sum.": {
                "log(low + high)": "low + high"
            },
            "Start from the long-run share of regime 1, and not from a half.": {
                START: "real chance = 0.5;"
            },
        },
        also_right=[
            {
                "target += log(low + high);": "target += log_mix(chance, "
                "normal_lpdf(y[t] | mu[1], sigma), normal_lpdf(y[t] | mu[2], sigma));"
            },
            {
                UPDATE: "",
                PREDICT: "chance = (low * stay[1] + high * (1 - stay[2])) / (low + high);",
            },
        ],
        hints=[
            "Follow `forward` line by line. Stan counts from 1, so mu[0] becomes mu[1].",
            "Declare real chance before the loop, and real low and real high inside it.",
            "In the loop: find low and high, add the log of their sum to target, update, predict.",
        ],
        takeaway="Stan samples five numbers, and every possible history of regimes is counted.",
    ),
    "filler_shift": Case(
        data=_weights,
        outcome=_judge_shift,
        mistakes={
            "beside a wild reading": _best_split,
            "Is that a lasting change?": lambda grams: (grams.diff().idxmin(), grams.diff().min()),
            "the size is off": lambda grams: (
                FIRST_LOW_DAY,
                grams.loc[FIRST_LOW_DAY:].mean() - grams.loc[: FIRST_LOW_DAY - 1].mean(),
            ),
            "with its sign": lambda grams: (FIRST_LOW_DAY, -SHIFT),
            "another day": lambda grams: (DAYS / 2, SHIFT),
            "the day first": lambda grams: (SHIFT, FIRST_LOW_DAY),
        },
        also_right=[
            lambda grams: (FIRST_LOW_DAY, SHIFT),
            lambda grams: _best_split(grams, robust=True),
            lambda grams: _best_split(grams[grams < 515]),
            lambda grams: _best_split(grams.rolling(9, center=True).median().dropna()),
        ],
        hints=[
            "The change is small beside the wild readings. Deal with those first.",
            "Medians ignore wild values. Set aside what is far from one, and keep the dates.",
            "Then try every split of what is left, and compare the two means at the best.",
        ],
        takeaway="Outliers hide a shift and can pose as one, so deal with them first.",
    ),
}
