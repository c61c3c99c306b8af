"""Checks for lesson 18, ARMA models."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.tsa.api import ARIMA

from helpers import acf, fit_ar
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    Value,
    as_shape,
)
from timeseries_course.exercises.stan_program import StanProgram

SHORT = 5 + lfilter([1, 0.5], [1, -0.5], np.random.default_rng(3).normal(0, 2, 14))
OVEN_PHI, OVEN_THETA = [1.5, -0.7], [0.8]
READINGS, MINUTES = 1200, 20
ALLOWED = 0.2  # of the true response's size: about three times a sound fit's usual error


def _response(phi: Any, theta: Any, count: int = MINUTES) -> np.ndarray:
    return lfilter(np.r_[1, theta], np.r_[1, -np.array(phi)], np.eye(count)[0])


def _oven() -> pd.Series:
    shocks = np.random.default_rng(18).normal(0, 0.3, READINGS + 100)
    gaps = lfilter(np.r_[1, OVEN_THETA], np.r_[1, -np.array(OVEN_PHI)], shocks)[100:]
    minutes = pd.date_range("2024-03-04", periods=READINGS, freq="min")
    return pd.Series(220 + gaps.round(2), minutes, name="temperature (°C)")


def _fitted_response(oven: pd.Series, order: tuple[int, int, int]) -> np.ndarray:
    return ARIMA(oven, order=order).fit().impulse_responses(MINUTES - 1).to_numpy()


def _judge_response(answer: Any) -> str:
    given = as_shape(answer, (MINUTES,), f"{MINUTES} numbers, for minutes 0 to {MINUTES - 1}")
    if not np.isclose(given[0], 1):
        raise Mistake("Start at minute 0, when the whole 1 degree is there.")
    truth = _response(OVEN_PHI, OVEN_THETA)
    error = np.linalg.norm(given - truth) / np.linalg.norm(truth)
    score = f"Your response is off by {error:.0%} of the true one's size."
    if error <= ALLOWED:
        return score
    if given.min() > 0:
        raise Mistake(f"{score} Yours never dips below zero, but the thermostat overshoots.")
    if given.max() <= 1:
        raise Mistake(f"{score} Yours falls from the start, but a shock builds up at first.")
    raise Mistake(f"{score} Its peaks are the wrong size. Are your residuals white noise?")


EXERCISES: dict[str, Exercise] = {
    "psi_weights": Function(
        cases=[(0.5, 0.3, 4), (-0.8, 0.4, 7), (0.9, -1.3, 5), (0.0, 0.6, 3)],
        random_case=lambda chance: (
            chance.number(-0.95, 0.95),
            chance.number(-0.95, 0.95),
            2 + chance.size,
        ),
        mistakes={
            "Start with psi_0, which is 1: the innovation itself.": (
                lambda phi, theta, count: _response([phi], [theta], count + 1)[1:]
            ),
            "That is an AR(1). The innovation also echoes once, with weight theta.": (
                lambda phi, theta, count: _response([phi], [], count)
            ),
            "In this course, as in statsmodels, theta is added.": (
                lambda phi, theta, count: _response([phi], [-theta], count)
            ),
            "The echo becomes part of y, so phi carries it on to later times too.": (
                lambda phi, theta, count: _response([phi], [], count) + theta * np.eye(count)[1]
            ),
        },
        also_right=[lambda phi, theta, count: _response([phi], [theta], count)],
        hints=[
            "Set v to 1 at time 0 and to zero afterwards, and follow the equation.",
            "At time 1 both terms act. From time 2 on, only phi does.",
        ],
        takeaway="theta sets the first step, and phi the rate of fading after it.",
    ),
    "mystery_order": OneWord(
        mistakes={
            "An AR(1) has one bar in its PACF, and an ACF that fades.": "AR(1)",
            "An AR(2) has a PACF that stops after lag 2. Does this one?": "AR(2)",
            "An MA(1) has one bar in its ACF. Count the large ones here.": "MA(1)",
        },
        hints=["Which of the two plots stops abruptly, and after which lag?"],
        takeaway="The plot that stops names the kind, and the lag where it stops is the order.",
    ),
    "reduced_phi": Value(
        tolerance=1e-3,
        mistakes={
            "That is the factor that both sides share. Give the one that is left.": 0.5,
            "That number is a root of the polynomial. The coefficient is one over it.": 1.25,
            "The factor is 1 - phi B, so mind the sign.": -0.8,
        },
        hints=["Write 1 - 1.3 B + 0.4 B² as (1 - 0.5 B)(1 - phi B)."],
        takeaway="Three coefficients described a series that needs one.",
    ),
    "arma_program": StanProgram(
        cases=[{"n": len(SHORT), "y": SHORT}],
        compared=["mu", "phi", "theta", "sigma"],
        mistakes={
            "normal takes an sd, which is sigma times the square root of r.": {"sqrt(r)": "r"},
            "The likelihood needs r, or the first value is held to one innovation's sd.": {
                "sigma * sqrt(r)": "sigma"
            },
            "phi acts on the distance from the mean, y[t] - mu.": {"(y[t] - mu)": "y[t]"},
            "The echo is theta times the innovation, divided by r.": {"v / r": "v"},
            "r starts at the series' own variance, so the first value counts too.": {
                "t in 1:n": "t in 2:n"
            },
        },
        also_right=[
            {
                "target += normal_lpdf(v | 0, sigma * sqrt(r));": "y[t] ~ normal(expected, sigma * sqrt(r));"
            },
            {
                "target += normal_lpdf(v | 0, sigma * sqrt(r));": (
                    "target += -log(sigma) - 0.5 * (log(r) + square(v / sigma) / r);"
                ),
                "1 + square(theta) - square(theta) / r": "1 + theta^2 * (1 - 1 / r)",
            },
        ],
        hints=[
            "Start with the two priors. Then follow log_likelihood line by line.",
            "Before the loop, declare real expected and real r, with their values at time 1.",
            "In the loop: find v, score it, update expected, and update r last.",
        ],
        takeaway="The bounds keep every draw stationary and invertible.",
    ),
    "honest_score": OneWord(
        mistakes={
            "That score predicts each year with the help of the years after it.": "one out",
            "Those residuals come from coefficients that had seen the same years.": "residuals",
        },
        hints=["What will the harbour know on the day that it makes the forecast?"],
        takeaway="Leave-one-out measures how well you fill a gap. Forecasting is harder.",
    ),
    "oven_response": Case(
        data=_oven,
        outcome=_judge_response,
        mistakes={
            "never dips below zero": lambda oven: _response(fit_ar(oven, 1).coefficients, []),
            "falls from the start": lambda oven: acf(oven, MINUTES - 1),
            "peaks are the wrong size": lambda oven: _response(fit_ar(oven, 2).coefficients, []),
            "Start at minute 0": lambda _: _response(OVEN_PHI, OVEN_THETA, MINUTES + 1)[1:],
        },
        also_right=[
            lambda oven: _response(fit_ar(oven, 10).coefficients, []),
            lambda oven: _fitted_response(oven, (3, 0, 1)),
        ],
        hints=[
            "The answer is a model's psi weights, so find a model first.",
            "Read the ACF and PACF, compare a few orders by AICc, and test the residuals.",
        ],
        takeaway="Any model that leaves white noise gives nearly the same response.",
    ),
}
