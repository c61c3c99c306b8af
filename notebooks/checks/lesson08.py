"""Checks for lesson 08, trend models."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from statsmodels.tsa.statespace.structural import UnobservedComponents

from helpers import fit_structural, kalman_filter, state_space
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

RANDOM = np.random.default_rng(0)
WEEKS, AHEAD, SIGMA_SLOPE, SIGMA_OBS, CAPACITY = 40, 60, 0.5, 1.1, 450
LEVEL_LINE = "level[3:n] ~ normal(2 * level[2:(n - 1)] - level[1:(n - 2)], sigma_slope);"


def r_hat(chains: np.ndarray) -> float:
    return np.sqrt(chains.var() / chains.var(axis=1).mean())


def _archive() -> pd.Series:
    rng = np.random.default_rng(13)
    level = 40 + np.cumsum(2 + rng.normal(0, SIGMA_SLOPE, WEEKS).cumsum())
    weeks = pd.RangeIndex(1, WEEKS + 1, name="week")
    return pd.Series(rng.normal(level, SIGMA_OBS), weeks, name="stored (TB)")


@cache
def _exact_paths() -> np.ndarray:
    """Future readings from the smooth trend's posterior, with flat priors on the two scales."""
    rng, count = np.random.default_rng(0), 20_000
    grid = np.meshgrid(np.geomspace(0.1, 3, 30), np.geomspace(0.3, 3, 30))
    sigma_slope, sigma_obs = np.reshape(grid, (2, -1))
    models = state_space("smooth", sigma_slope=sigma_slope, sigma_obs=sigma_obs)
    filtered = kalman_filter(_archive(), models)
    weights = softmax(filtered.log_likelihood(skip=2) + np.log(sigma_slope * sigma_obs))
    cells = rng.choice(len(weights), count, p=weights)
    doubt = np.linalg.cholesky(filtered.covs[-1, cells]) @ rng.normal(size=(count, 2, 1))
    level, slope = (filtered.means[-1, cells] + doubt[..., 0]).T
    bends = rng.normal(0, sigma_slope[cells], (AHEAD, count))
    return rng.normal(
        level + (slope + bends.cumsum(axis=0) - bends).cumsum(axis=0), sigma_obs[cells]
    ).T


def _chance_full(paths: np.ndarray) -> np.ndarray:
    return np.mean(np.maximum.accumulate(paths, axis=1) > CAPACITY, axis=0)


def _judge_weeks(answer: Any) -> str:
    """By what the readings allow: 40 of them leave the true scales in too much doubt to judge by."""
    weeks = as_shape(answer, (2,), "two numbers of weeks")
    early, middle = np.interp(weeks, np.arange(1, AHEAD + 1), _chance_full(_exact_paths()))
    said = (
        f"Given these readings, the chance of being full is {early:.0%} after "
        f"{weeks[0]:.0f} weeks and {middle:.0%} after {weeks[1]:.0f}."
    )
    if not 0.35 < middle < 0.65:
        raise Mistake(f"{said} The second should be near a half. How fast is it growing now?")
    # A week adds about 4 points. A fit that takes its scales as known comes up to two weeks later.
    if early > 0.2:
        raise Mistake(f"{said} The first is too late. Can growth speed up in your forecast?")
    if early < 0.075:
        raise Mistake(
            f"{said} The first is needlessly early: it should be near 10%. One possible cause is "
            "to read it from the top of a 90% or 95% interval, which has less than 10% above it."
        )
    return said


def _weeks(paths: np.ndarray, risk: float = 0.1) -> np.ndarray:
    return 1 + np.searchsorted(_chance_full(paths), [risk, 0.5])


def _straight_line(y: pd.Series, last: int) -> np.ndarray:
    line = np.polynomial.Polynomial.fit(y.index[-last:], y.iloc[-last:], 1)
    noise = np.std(y.iloc[-last:] - line(y.index[-last:]))
    return _weeks(RANDOM.normal(line(WEEKS + 1 + np.arange(AHEAD)), noise, (1000, AHEAD)))


def _by_statsmodels(y: pd.Series, trend: str, risk: float = 0.1) -> np.ndarray:
    fit = UnobservedComponents(y.to_numpy(), trend).fit(disp=False)
    ends = fit.get_forecast(AHEAD)
    upper = ends.conf_int(alpha=2 * risk)[:, 1]
    return 1 + np.argmax(np.array([upper, ends.predicted_mean]) > CAPACITY, axis=1)


EXERCISES: dict[str, Exercise] = {
    "level_in_ten": Value(
        mistakes={
            "That is the local level's forecast. This model expects the last move again.": 104,
            "That is one step ahead. The move is expected at each of the ten steps.": 108,
            "Count the ten steps from 104.": 140,
        },
        hints=["Apply the equation with no noise, twice, and look for the pattern."],
        takeaway="The mean forecast is the straight line through the last two levels.",
    ),
    "smooth_trend_program": StanProgram(
        # So little scatter that sigma_obs is pulled below 1, where a wrong bound would show.
        cases=[{"n": 9, "y": [-6.0, -3.2, -1.5, 1.1, 2.4, 4.3, 4.9, 5.8, 5.5]}],
        compared=["level", "sigma_slope", "sigma_obs"],
        mistakes={
            "That is the local level. The prediction must repeat the last move as well.": {
                LEVEL_LINE: "level[2:n] ~ normal(level[1:(n - 1)], sigma_slope);"
            },
            "Your two lags have changed places. It is the nearer level that is doubled.": {
                "2 * level[2:(n - 1)] - level[1:(n - 2)]": "2 * level[1:(n - 2)] - level[2:(n - 1)]"
            },
            "The first two values are observations too. The line for y covers all n.": {
                "y ~ normal(level,": "y[3:n] ~ normal(level[3:n],"
            },
        },
        also_right=[
            {
                LEVEL_LINE: "for (t in 3:n) level[t] - level[t - 1] ~ "
                "normal(level[t - 1] - level[t - 2], sigma_slope);"
            },
            {
                "vector[n] level;": "vector[n] moves;",
                "model {": "transformed parameters { vector[n] level = cumulative_sum(moves); } "
                "model {",
                LEVEL_LINE: "moves[3:n] ~ normal(moves[2:(n - 1)], sigma_slope);",
            },
        ],
        hints=[
            "Start from your local level. One name and one line change.",
            "The third level is the first that has two before it.",
            "With slices, all three must have n - 2 entries. A loop from 3 to n is easier.",
        ],
        takeaway="One line turned a level that wanders into a slope that wanders.",
    ),
    "trend_levels": Function(
        cases=[
            (100, 2, np.array([0.0, 5, 0]), np.array([1.0, 0, -3])),
            (0, -1, *RANDOM.normal(size=(2, 20))),
        ],
        random_case=lambda chance: (
            chance.whole(-50, 50),
            chance.whole(-5, 5),
            chance.series(),
            chance.series(),
        ),
        mistakes={
            "You move the level by the new slope. It moves by the slope of the time before.": (
                lambda level, slope, a, b: level + np.cumsum(slope + b.cumsum() + a)
            ),
            "Your slope never changes. Add its steps as you go.": (
                lambda level, slope, a, b: level + np.cumsum(slope + a)
            ),
            "The level's own steps are missing.": (
                lambda level, slope, a, b: level + np.cumsum(slope + b.cumsum() - b)
            ),
        },
        hints=["Loop over the two arrays together. Update the level first, and then the slope."],
        takeaway="A step in the slope first shows in the level one time later.",
    ),
    "scale_at_zero": OneWord(
        mistakes={
            "Then the slope could never change, and the level would be a random walk about a "
            "straight line.": "sigma_slope",
            "That changes how we see the level, and not how it moves.": "sigma_obs",
        },
        hints=["In the smooth trend, the level's move is the slope and nothing else."],
        takeaway="And with no slope at all, it becomes the local level.",
    ),
    "simple_r_hat": Function(
        cases=[
            (np.array([[1.0, 3, 2], [6, 9, 3]]),),
            (RANDOM.normal(size=(4, 50)).cumsum(axis=1),),
        ],
        random_case=lambda chance: (chance.array(chance.whole(2, 5), 3 + chance.size, ties=False),),
        mistakes={
            "Your axes are swapped. A chain is a row, so reduce with axis=1.": lambda c: r_hat(c.T),
            "Take the square root, to compare widths and not variances.": lambda c: r_hat(c) ** 2,
        },
        # The order within a chain makes no difference.
        harmless=["chains = np.sort(chains)"],
        hints=["chains.var(axis=1) and chains.mean(axis=1) give one number for each chain."],
        takeaway="Agreeing chains give 1. The verdict's R-hat is stricter, as lesson 09 explains.",
    ),
    "fit_to_report": OneWord(
        mistakes={
            "Its curve looks best, but what do its R-hat and ESS say?": "smooth_trend",
            "It goes through the data, as a level for each month can under very different "
            "scales. Do its chains agree on them?": "local_level",
            "A wide fan is not a safe one. Its width comes from sigma_slope: do the chains agree "
            "on that?": "local_linear_trend",
        },
        hints=["Is any of the three known to be a sample from its posterior?"],
        takeaway="The least bad of three failed fits is still a failed fit.",
    ),
    "archive_full": Case(
        data=_archive,
        outcome=_judge_weeks,
        mistakes={
            "near a half": lambda y: _straight_line(y, WEEKS),
            "too late": lambda y: _straight_line(y, 5),
            "needlessly early": lambda y: (1, _by_statsmodels(y, "strend")[1]),
            "near 10%": lambda y: _by_statsmodels(y, "strend", risk=0.03),
            "top of a 90%": lambda y: _weeks(_exact_paths(), risk=0.05),
        },
        also_right=[
            lambda y: _by_statsmodels(y, "strend"),
            lambda y: _by_statsmodels(y, "lltrend"),
            lambda y: _weeks(fit_structural(y.to_numpy(), "smooth").forecast(AHEAD).draws),
        ],
        hints=[
            "Plot the weekly growth. Does it keep to one value, or wander?",
            "Fit a model in which the slope can change, and read its verdict first.",
            "For each week ahead, count the paths that have been above the limit by then.",
        ],
        takeaway="Far ahead, nearly all of the doubt is about the slope.",
    ),
}
