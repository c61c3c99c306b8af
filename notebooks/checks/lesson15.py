"""Checks for lesson 15, gaps and interventions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from helpers import fit_structural
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    as_shape,
    example,
)
from timeseries_course.exercises.random_cases import quantile_limits
from timeseries_course.exercises.stan_program import StanProgram

POINTS = [0.05, 0.5, 0.95]
OBSERVED = np.arange(200) % 10 < 4
WITH_GAPS = np.where(OBSERVED, example(200) + np.random.default_rng(1).normal(size=200), np.nan)
# The densities settle nearly every answer, and two or three parameters need no deep trees.
BRIEFLY = {"warmup": 150, "draws": 500, "max_depth": 5}
STEP = 1.0 * (np.arange(12) < 5)
NOISY = example(12) + np.random.default_rng(2).normal(size=12)

DAYS = pd.date_range("2024-03-04", periods=168, name="date")
OPENING = pd.Timestamp("2024-06-03")
SIGMA_LEVEL, SIGMA_OBS, LANE_EFFECT = 0.015, 0.06, 0.15


def _street() -> pd.DataFrame:
    rng, n = np.random.default_rng(15), len(DAYS)
    wet_spell = (OPENING - pd.Timedelta(days=14) <= DAYS) & (DAYS < OPENING)
    rain = np.where(wet_spell, rng.uniform(4, 10, n), rng.exponential(4, n) * (rng.random(n) < 0.3))
    rain = rain.round(1)
    level = 6 + rng.normal(0.003, SIGMA_LEVEL, n).cumsum()
    week = np.array([0.1, 0.2, 0.2, 0.15, 0.05, -0.3, -0.4])[DAYS.day_of_week]
    logs = level + week - 0.04 * rain + LANE_EFFECT * (DAYS >= OPENING)
    cyclists = np.exp(rng.normal(logs, SIGMA_OBS)).round()
    cyclists[[20, 21, 22, 64, 99, 100, 140]] = 0
    table = pd.DataFrame({"cyclists": cyclists, "rain": rain}, DAYS)
    return table.drop(DAYS[[*range(40, 45), 71, 72, *range(115, 124)]])


def _least_squares(
    street: pd.DataFrame, sigma_level: float, rain: bool = True
) -> tuple[float, float]:
    """The mean and sd of the lane's coefficient, given the scales: generalised least squares."""
    street = street[street.cyclists > 0]
    dates = pd.DatetimeIndex(street.index)
    day = (dates - DAYS[0]).days.to_numpy()
    columns = [dates >= OPENING, day, np.eye(7)[day % 7]]
    if rain:
        columns.append(street.rain.to_numpy())
    design = np.column_stack(columns)
    cov = sigma_level**2 * np.minimum.outer(day, day) + SIGMA_OBS**2 * np.eye(len(day))
    weighted = np.linalg.solve(cov, design).T
    spread = np.linalg.inv(weighted @ design)
    return (spread @ weighted @ np.log(street.cyclists))[0], np.sqrt(spread[0, 0])


def _in_per_cent(mean: float, sd: float) -> np.ndarray:
    return 100 * np.expm1(norm.interval(0.9, mean, sd))


def _judge_lane(answer: Any) -> str:
    low, high = as_shape(answer, (2,), "two numbers, low and high")
    if not -100 < low < high:
        raise Mistake("Give the lower end first, in per cent. A halving is -50.")
    mean, sd = _least_squares(_street(), SIGMA_LEVEL)
    best_low, best_high = _in_per_cent(mean, sd)
    held = np.ptp(norm.cdf(np.log1p([low / 100, high / 100]), mean, sd))
    if low > best_high or (held < 0.7 and (low + high) / 2 > best_high):
        raise Mistake("You give the lane too much credit. What else differs across that date?")
    if high - low > 2 * (best_high - best_low):
        raise Mistake("Your interval is needlessly wide. Is some of your noise explainable?")
    if held < 0.7:
        raise Mistake(
            f"Your interval holds only {held:.0%} of the posterior. Is it in per cent, and does "
            "it allow for a level that wanders?"
        )
    return (
        f"Your interval is {low:.0f}% to {high:.0f}%. Knowing the scales gives {best_low:.0f}% to "
        f"{best_high:.0f}%, and the true effect was {np.expm1(LANE_EFFECT):.0%}."
    )


def _with_a_slope_and_waves(street: pd.DataFrame) -> np.ndarray:
    daily = street[street.cyclists > 0].asfreq("D")
    known = pd.DataFrame({"lane": daily.index >= OPENING, "rain": daily.rain.interpolate()})
    fit = fit_structural(daily.cyclists, "linear", 7, True, known, harmonics=3)
    return 100 * np.expm1(np.quantile(fit["lane"], [0.05, 0.95]))


EXERCISES: dict[str, Exercise] = {
    "filter_with_gaps": StanProgram(
        cases=[{"n": len(OBSERVED), "y": np.nan_to_num(WITH_GAPS), "observed": OBSERVED}],
        sampling=BRIEFLY,
        compared=["sigma_level", "sigma_obs"],
        mistakes={
            "The zeros in the gaps are being used as data.": {"if (observed[t]) ": ""},
            "That is the posterior with the gaps closed up. The level moves even when nobody "
            "looks, so predict at every time.": {
                "variance += square(sigma_level)": "variance += observed[t] * square(sigma_level)"
            },
        },
        also_right=[
            {
                "target += normal_lpdf(y[t] | level, sqrt(innovation_variance))": (
                    "y[t] ~ normal(level, sqrt(innovation_variance))"
                ),
                "variance *= 1 - gain": "variance = gain * square(sigma_obs)",
            }
        ],
        hints=[
            "Start from lesson 10's loop, and add each innovation's log density to `target`.",
            "Only the prediction belongs outside the `if`.",
        ],
        takeaway="A gap is a predict with no update. Nothing has to be filled in.",
    ),
    "level_with_step": StanProgram(
        cases=[{"n": 12, "y": NOISY - 4 * STEP, "x": STEP}],
        sampling=BRIEFLY,
        compared=["sigma_level", "sigma_obs", "effect"],
        mistakes={
            "Your effect has the wrong sign. Take it out of y, to leave the level and the noise.": {
                "y - effect * x": "y + effect * x"
            },
            "The first value holds the effect too, whenever x[1] is not zero.": {
                "level = rest[1]": "level = y[1]"
            },
            "The innovation must allow for the effect. Otherwise the level absorbs the step.": {
                "rest[t] - level": "y[t] - level"
            },
            "An effect can be negative, so it takes no lower bound.": {
                "real effect": "real<lower=0> effect"
            },
        },
        also_right=[
            {
                "rest[t] - level": "y[t] - (level + effect * x[t])",
                "target += normal_lpdf(innovation | 0,": "y[t] ~ normal(level + effect * x[t],",
            }
        ],
        hints=[
            "y - effect * x is a local level, so run the filter on that.",
            "Copy exercise 1's model block without its `if`. Every use of y must change, including "
            "the one before the loop.",
        ],
        takeaway="Any regressor works the same way: take its part out, and filter what is left.",
    ),
    "midpoint_sd": Function(
        cases=[(8, 1.0), (1, 3.0), (9, 0.2)],
        random_case=lambda chance: (chance.whole(1, 60), chance.number(0.1, 5)),
        mistakes={
            "That uses one end only. The other end is just as informative.": (
                lambda h, sigma: sigma * np.sqrt(h)
            ),
            "Averaging two estimates halves the variance, not the sd.": (
                lambda h, sigma: sigma * np.sqrt(h) / 2
            ),
            "That is the sum of the two errors. The guess is their mean.": (
                lambda h, sigma: sigma * np.sqrt(2 * h)
            ),
        },
        hints=["From lesson 07, each estimate has variance h sigma_level². What is their mean's?"],
        takeaway="Filling a gap is easier than forecasting, so it is no test of a forecast.",
    ),
    "percent_change": Function(
        cases=[(np.linspace(-1, 0, 101),), (np.linspace(-0.1, 0.5, 201),)],
        random_case=lambda chance: (chance.array(9 + 4 * chance.size) / 40,),
        limits=lambda draws: quantile_limits(100 * np.expm1(draws), POINTS),
        mistakes={
            "100 times the coefficient is close only for small effects. Undo the log.": (
                lambda draws: 100 * np.quantile(draws, POINTS)
            ),
            "That is what remains. The change is 100 less.": (
                lambda draws: 100 * np.exp(np.quantile(draws, POINTS))
            ),
            "Those are fractions. Multiply by 100.": lambda draws: np.expm1(
                np.quantile(draws, POINTS)
            ),
        },
        # The order makes no difference.
        harmless=["draws = np.sort(draws)"],
        hints=["Adding b to a log multiplies the value by exp(b)."],
        takeaway="A coefficient of -0.24 is a smaller cut than 24%.",
    ),
    "placebo_verdict": OneWord(
        mistakes={
            "No belt law came in 1973, and the model found an effect there too.": "cause",
            "The oil crisis was a real event. At the four arbitrary dates the model found none.": (
                "nothing"
            ),
        },
        hints=["The regressor holds only a date. What does the model know about seat belts?"],
        takeaway="The model measures a change at a date. Naming its cause takes other knowledge.",
    ),
    "lane_effect": Case(
        data=_street,
        outcome=_judge_lane,
        mistakes={
            "too much credit": lambda street: _in_per_cent(
                *_least_squares(street, SIGMA_LEVEL, rain=False)
            ),
            "Is it in per cent": lambda street: (
                _in_per_cent(*_least_squares(street, SIGMA_LEVEL)) / 100
            ),
            "needlessly wide": lambda _: (-20, 60),
        },
        also_right=[
            _with_a_slope_and_waves,
            lambda street: _in_per_cent(*_least_squares(street, 0.02)),
        ],
        hints=[
            "Keep a row for every day, with NaN wherever the count is unknown.",
            "Plot your model's residuals against everything else that you know.",
            "A regressor may have no NaN. Does its value matter on a day with no count?",
        ],
        takeaway="A step takes the credit for whatever changed at its date and was left out.",
    ),
}
