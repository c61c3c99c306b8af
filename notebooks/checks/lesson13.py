"""Checks for lesson 13, ETS and ARIMA."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from statsmodels.tsa.api import ARIMA, ETSModel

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
from timeseries_course.exercises.stan_program import StanProgram

CLIMB = np.array([0.7, 1.4, 1.5, 2.4, 3.5, 4.2, 5.6])

WEEKS, AHEAD = 120, 26
ALPHA, BETA, SIGMA = 0.6, 0.2, 2.0
FIRST_LEVEL, FIRST_SLOPE = 300.0, 8.0


def _holt(
    y: np.ndarray,
    level: float,
    slope: float,
    alpha: float,
    beta: float,
    horizon: int,
    first_step: int = 1,
    new_slope: bool = False,
) -> np.ndarray:
    for value in y:
        innovation = value - level - slope
        level += slope + (alpha + beta * new_slope) * innovation
        slope += beta * innovation
    return level + slope * (first_step + np.arange(horizon))


def _archive() -> pd.Series:
    level, slope, sizes = FIRST_LEVEL, FIRST_SLOPE, []
    for innovation in np.random.default_rng(13).normal(0, SIGMA, WEEKS):
        sizes.append(level + slope + innovation)
        level, slope = level + slope + ALPHA * innovation, slope + BETA * innovation
    weeks = pd.date_range("2022-01-02", periods=WEEKS, freq="W", name="week")
    return pd.Series(sizes, weeks, name="archive (TB)")


def _judge_archive(answer: Any) -> str:
    low, high = as_shape(answer, (2,), "two numbers, low and high")
    if low >= high:
        raise Mistake("Give the lower end first, and then a higher one.")
    mean = _holt(_archive().to_numpy(), FIRST_LEVEL, FIRST_SLOPE, ALPHA, BETA, AHEAD)[-1]
    echoes = ALPHA + BETA * np.arange(1, AHEAD)  # of each earlier innovation, in the last week
    future = norm(mean, SIGMA * np.sqrt(1 + np.sum(echoes**2)))
    below, above = future.cdf(low), future.sf(high)
    best_low, best_high = future.interval(0.9)
    if not best_low < (low + high) / 2 < best_high:
        raise Mistake("Your interval is in the wrong place. How fast is the archive growing now?")
    if below + above > 0.25:
        raise Mistake(
            f"Your interval misses too many futures: {below:.0%} fall below it and {above:.0%} "
            "above. What does your model take to be fixed? Test its residuals."
        )
    if high - low > 2 * (best_high - best_low):
        raise Mistake("Your interval is needlessly wide. Does it take passing noise for a change?")
    return (
        f"{low:.0f} to {high:.0f} holds {1 - below - above:.0%} of the futures. The process's own "
        f"interval is {best_low:.0f} to {best_high:.0f}."
    )


def _by_arima(archive: pd.Series, order: tuple[int, int, int], trend: str = "n") -> pd.Series:
    fitted = ARIMA(archive, order=order, trend=trend).fit()
    return fitted.get_forecast(AHEAD).conf_int(alpha=0.1).iloc[-1]


def _by_ets(archive: pd.Series) -> pd.Series:
    fitted = ETSModel(archive, trend="add").fit(disp=False)
    table = fitted.get_prediction(WEEKS, WEEKS + AHEAD - 1).summary_frame(alpha=0.1)
    return table[["pi_lower", "pi_upper"]].iloc[-1]


EXERCISES: dict[str, Exercise] = {
    "holt": Function(
        cases=[(np.array([13.0]), 10, 1, 0.5, 0.25, 2), (example(20), 50, 0.3, 0.6, 0.1, 5)],
        random_case=lambda chance: (
            chance.series(2),
            chance.whole(-20, 20),
            chance.whole(-3, 3),
            chance.number(0.1, 0.9),
            chance.number(0.05, 0.5),
            chance.whole(1, 6),
        ),
        mistakes={
            "Your first forecast is the last level. It should be one slope further on.": (
                partial(_holt, first_step=0)
            ),
            "Your level moves by the new slope. It must move by the old one.": (
                partial(_holt, new_slope=True)
            ),
            "Your slope's gain is alpha times beta, as in some books. Here it is beta alone.": (
                lambda y, level, slope, a, b, horizon: _holt(y, level, slope, a, a * b, horizon)
            ),
        },
        hints=[
            "In a loop over y, compute the innovation once, and use it in both updates.",
            "The forecast h steps ahead is level + h * slope, for h from 1.",
        ],
        takeaway="Predict, then correct by a gain times the innovation: the filter's own two steps.",
    ),
    "holt_model": StanProgram(
        cases=[{"n": 7, "y": CLIMB, "prior_scale": 0.5, "horizon": 4}],
        compared=["alpha", "beta", "sigma", "first_slope", "future_y"],
        sampling={"warmup": 200, "draws": 750},
        mistakes={
            "The forecast of y[t] is the level plus the slope, so take both off.": {
                "y[t] - (level + slope)": "y[t] - level"
            },
            "The level moves on by the slope, as well as by its share of the innovation.": {
                "level += slope + alpha": "level += alpha"
            },
            "Your level moves by the new slope. It must move by the old one.": {
                "level += slope + alpha": "level += slope + (alpha + beta)"
            },
            "The fit is right. In the forecast, each innovation must move the slope too.": {
                "slope_now += beta * innovation;": ""
            },
        },
        also_right=[
            {
                "innovations ~ normal(0, sigma);": (
                    "for (t in 2:n) target += normal_lpdf(innovations[t - 1] | 0, sigma);"
                ),
                "level += slope + alpha * innovations[t - 1]": (
                    "level = alpha * y[t] + (1 - alpha) * (level + slope)"
                ),
            }
        ],
        hints=[
            "Add two parameters, beta and first_slope, and a prior for first_slope.",
            "Beside `real level = y[1];` put `real slope = first_slope;`. In the loop, find the "
            "innovation, then move the level, and only then the slope.",
            "The forecast needs a slope_now beside level_now, and makes the same two updates.",
        ],
        takeaway="This is ETS(A,A,N): additive errors, an additive trend and no season.",
    ),
    "ma_correlation": Function(
        cases=[(0.5,), (-0.733,), (-1.0,)],
        random_case=lambda chance: (chance.number(-1, 1),),
        mistakes={
            "That is the covariance, for noise of variance 1. Divide by a change's variance.": (
                lambda theta: theta
            ),
            "The echo's variance is theta squared.": lambda theta: theta / (1 + abs(theta)),
            "Both values have the same sd, so divide by the variance and not by its root.": (
                lambda theta: theta / np.sqrt(1 + theta**2)
            ),
        },
        hints=["Let the noise have variance 1. Which v is in both values, and with what weights?"],
        takeaway="It can never pass ±0.5. At lag 2 the values share no noise, so the ACF stops.",
    ),
    "after_theta": OneWord(
        mistakes={
            "Another difference would push the autocorrelation further below zero.": "difference",
            "The MA term already accounts for that correlation. What is 1 + theta?": "ar",
        },
        hints=["The gain is 1 + theta. How much does such a level learn from a new value?"],
        takeaway="A gain of zero is a level that never wanders, so it needed no differencing.",
    ),
    "linear_trend_order": Value(
        mistakes={
            "That is the local level. After one difference the slope is still wandering.": (
                0,
                1,
                1,
            ),
            "Two differences, yes. But an error e appears in them as e, -2e, e.": (0, 2, 1),
            "An error reaches three values, but q counts only the later ones.": (0, 2, 3),
            "That would be so with no noise in the level or the observations.": (0, 2, 0),
        },
        hints=["Try np.diff([0, 0, 1, 0, 0], 2) to follow a single error."],
        takeaway="Two differences and two echoes, which match Holt's two gains.",
    ),
    "archive_size": Case(
        data=_archive,
        outcome=_judge_archive,
        mistakes={
            "wrong place": lambda archive: _by_arima(archive, (0, 1, 0)),
            "misses too many futures": lambda archive: _by_arima(archive, (0, 1, 1), "t"),
            "needlessly wide": lambda archive: _by_arima(archive, (0, 2, 0)),
        },
        also_right=[_by_ets, lambda archive: _by_arima(archive, (0, 2, 1))],
        hints=[
            "Look at the weekly changes, with archive.diff().plot(). Is their mean steady?",
            "Test the residuals of your model, leaving out the first one for each difference.",
        ],
        takeaway="Far ahead, nearly all the doubt is about the slope.",
    ),
}
