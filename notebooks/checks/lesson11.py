"""Checks for lesson 11, forecasting with trends."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from helpers import fit_structural, kalman_filter, state_space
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

CLIMB = example(20, 2).cumsum() - 48 * np.arange(20) + np.random.default_rng(3).normal(size=20)
TREND_DATA = [{"n": len(CLIMB), "y": CLIMB}]
SCALES = ["sigma_level", "sigma_slope", "sigma_obs"]
SAME_POSTERIOR = [
    # The second value's F is so large that its term is the same for any scales.
    "if (t > 1) target += normal_lpdf(v | 0, sqrt(F));",
    "if (t >= 2) target += normal_lpdf(v | 0, sqrt(F));",
    # The level plus the slope is itself a level, with the same noises.
    "row_vector[2] Z = [1, 1];",
]

WEEKS, CAPACITY, HORIZON = 156, 540, 104
STORAGE = state_space("linear", sigma_level=1.0, sigma_slope=0.2, sigma_obs=1.5)
LEAST_RISK, MOST_RISK = 0.03, 0.25  # about 10%, with room for scales that had to be estimated


def _carry_on(states: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Readings of the true process after each row of `states`, as (row, step)."""
    readings = []
    for _ in range(steps):
        states = rng.normal(states @ STORAGE.transition.T, STORAGE.state_sd)
        readings.append(rng.normal(states[:, 0], STORAGE.obs_sd))
    return np.transpose(readings)


def _storage() -> pd.Series:
    used = _carry_on(np.array([[200.0, 1.5]]), WEEKS, np.random.default_rng(0))[0]
    weeks = pd.date_range("2022-01-02", periods=WEEKS, freq="W")
    return pd.Series(used.round(1), weeks, name="storage used (TB)")


def _risks(paths: np.ndarray) -> np.ndarray:
    return (np.maximum.accumulate(paths, axis=1) >= CAPACITY).mean(axis=0)


@cache
def _true_risks() -> np.ndarray:
    filtered, rng = kalman_filter(_storage(), STORAGE), np.random.default_rng(0)
    states = rng.multivariate_normal(filtered.means[-1], filtered.covs[-1], 10_000)
    return _risks(_carry_on(states, HORIZON, rng))


def _judge_week(answer: Any) -> str:
    week = as_shape(answer, (), "one number of weeks").item()
    if week < 1:
        raise Mistake("Give a number of weeks after the last reading, at least 1.")
    if week > HORIZON:
        raise Mistake(
            "That is over two years away, and too late. Does your forecast keep climbing?"
        )
    risk = _true_risks()[int(week) - 1]
    score = f"By week {int(week)} the store has filled in {risk:.1%} of the possible futures."
    if risk > MOST_RISK:
        raise Mistake(f"{score} That is too late. How steep is your forecast, and how wide?")
    if risk < LEAST_RISK:
        raise Mistake(f"{score} That is too early: the new disks would stand idle.")
    return score


def _week(past: pd.Series, trend: str, risk: float = 0.1) -> int:
    return int(np.sum(_risks(fit_structural(past, trend).forecast(HORIZON).draws) <= risk))


def _straight_line(past: pd.Series) -> float:
    slope = np.polyfit(np.arange(len(past)), past, 1)[0]
    return min((CAPACITY - past.iloc[-1]) / slope, HORIZON)


def _week_by_statsmodels(past: pd.Series) -> int:
    from statsmodels.tsa.api import UnobservedComponents

    fit = UnobservedComponents(past, "local linear trend").fit(disp=False)
    return np.sum(fit.get_forecast(HORIZON).conf_int(alpha=0.2).iloc[:, 1] < CAPACITY)


def _sd(h: int, level: float, slope: float, obs: float, weights: np.ndarray) -> float:
    return np.sqrt(h * level**2 + slope**2 * weights.sum() + obs**2)


EXERCISES: dict[str, Exercise] = {
    "widest_fan": OneWord(
        mistakes={
            "Its steps are added once each. Which model has large steps that are added again "
            "every month?": "level",
            "It has the most kinds of noise, but compare the sizes of sigma_slope.": "linear",
        },
        hints=["In lesson 08, tiny steps of the slope went as far as large steps of the level."],
        takeaway="Its slope changes by 34 a month, and each change is added up ever after.",
    ),
    "trend_sd": Function(
        cases=[(3, 1.0, 2.0, 3.0), (1, 2.0, 5.0, 1.0), (100, 34.0, 0.8, 3.0)],
        random_case=lambda chance: (
            chance.whole(1, 60),
            chance.number(0.1, 5),
            chance.number(0.1, 2),
            chance.number(0.1, 5),
        ),
        mistakes={
            "One slope step too many: they count 1, 2, ..., h - 1 times.": (
                lambda h, level, slope, obs: _sd(h, level, slope, obs, np.arange(h + 1) ** 2)
            ),
            "A step that counts k times has k² times the variance.": (
                lambda h, level, slope, obs: _sd(h, level, slope, obs, np.arange(h))
            ),
            "You counted each step of the slope once, like a step of the level.": (
                lambda h, level, slope, obs: _sd(h, level, slope, obs, np.ones(h))
            ),
        },
        # The first term is zero.
        harmless=["np.sum((np.arange(h) ** 2)[1:])"],
        hints=[
            "Start from lesson 07's variance, h sigma_level² + sigma_obs², and add the slope's part.",
            "For h = 3, one step of the slope counts twice and another once: (2² + 1²) sigma_slope².",
        ],
        takeaway="The sum of squares is close to h³/3, so in the end the slope's noise wins.",
    ),
    "matrix_filter": StanProgram(
        cases=TREND_DATA,
        sampling={"warmup": 200, "draws": 300},
        compared=SCALES,
        mistakes={
            # T * P and T * P * T give this posterior too, so one message serves all three.
            "Your filter never learns the slope. T's rows are [1, 1] and [0, 1], and P is carried "
            "forward as T * P * T', with the second T transposed.": {
                "[[1, 1], [0, 1]]": "[[1, 0], [1, 1]]"
            },
            "Q holds variances, so square the scales.": {
                "square([sigma_level, sigma_slope]')": "[sigma_level, sigma_slope]'"
            },
            "The level's noise comes first in Q, as the level does in the state.": {
                "[sigma_level, sigma_slope]": "[sigma_slope, sigma_level]"
            },
            "normal_lpdf takes an sd, and F is a variance.": {"sqrt(F)": "F"},
            "P must shrink in the update.": {"P -= K * K' * F;": ""},
        },
        also_right=[
            {"P -= K * K' * F;": "P = (identity_matrix(2) - K * Z) * P;"},
            {"Z * P * Z'": "P[1, 1]", "Z * a": "a[1]", "P * Z' / F": "col(P, 1) / F"},
        ],
        harmless=SAME_POSTERIOR,
        hints=[
            "Declare T, Z and Q before the loop, as matrix[2, 2], row_vector[2] and matrix[2, 2].",
            "Follow trend_filter line by line. v and F are real, and K is a vector[2].",
            "For instance: real F = Z * P * Z' + square(sigma_obs);",
        ],
        takeaway="That loop never mentions a level or a slope. It serves any state-space model.",
    ),
    "damped_filter": StanProgram(
        cases=TREND_DATA,
        sampling={"warmup": 200, "draws": 300},
        compared=[*SCALES, "damping"],
        mistakes={
            "damping has no effect on your likelihood. Is it in T?": {"[0, damping]": "[0, 1]"},
            "In this model the level gets the whole of the last slope. Only the slope's own "
            "entry of T changes.": {"[[1, 1], [0, damping]]": "[[1, damping], [0, damping]]"},
            "You damped the level. The slope's row of T is the second.": {
                "[[1, 1], [0, damping]]": "[[damping, 1], [0, 1]]"
            },
        },
        also_right=[
            {"damping ~ beta(8, 2);": "target += 7 * log(damping) + log1m(damping);"},
            {"a = T * a;": "a = [a[1] + a[2], damping * a[2]]';"},
        ],
        harmless=SAME_POSTERIOR,
        hints=[
            "The loop stays as it is. The prior goes with a ~, like any other.",
            "Write out T x for the damped equations. One entry of T differs from exercise 1.",
        ],
        takeaway="A new model took a new matrix, and the filter stayed as it was.",
    ),
    "missing_part": OneWord(
        mistakes={
            "A slope that is too stiff gives long runs of one sign, and so tall bars at the first "
            "few lags. Where are the tallest here?": "slope",
            "Observation noise is independent from month to month, so more of it can't account "
            "for a correlation.": "noise",
            "White noise would leave about one bar in twenty outside the band.": "nothing",
        },
        hints=["What do the lags of the two tallest bars have in common?"],
        takeaway="The lag at which the residuals are correlated says what the model lacks.",
    ),
    "weeks_to_order": Case(
        data=_storage,
        outcome=_judge_week,
        mistakes={
            "too late": _straight_line,
            "That is too late": lambda past: _week(past, "linear", risk=0.5),
            "How steep": lambda past: _week(past, "level"),
            "and how wide": lambda past: _week(past, "damped"),
            "keep climbing": lambda past: 150,
            "too early": lambda past: 10,
        },
        also_right=[_week_by_statsmodels, lambda past: _week(past, "smooth")],
        hints=[
            "Plot the weekly changes. Has the rate of growth been steady?",
            "Each row of a forecast's draws is a future. In what share has the store filled by "
            "week 20? By week 40?",
            "Check a trend's residuals before you trust its intervals.",
        ],
        takeaway="A safe date comes from the edge of the prediction interval, not its middle.",
    ),
}
