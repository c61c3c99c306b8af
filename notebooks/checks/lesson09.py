"""Checks for lesson 09, sampler diagnostics."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from helpers import kalman_filter, sample, state_space
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    Value,
    as_shape,
)
from timeseries_course.exercises.random_cases import Chance
from timeseries_course.exercises.stan_program import StanProgram

NOISY = np.random.default_rng(9).normal(size=50) + np.linspace(0, 1, 50)
TONNES = np.array([5.2, 5.5, 5.4, 5.9, 6.6, 6.9, 6.8, 7.3])
MONTHS = 240


def _r_hat(chains: np.ndarray) -> float:
    return np.sqrt(1 + chains.mean(axis=1).var() / chains.var(axis=1).mean())


def _unshifted_share(logs: np.ndarray, inside: np.ndarray) -> float:
    return np.exp(logs[inside]).sum() / np.exp(logs).sum()


def _water() -> pd.Series:
    rng = np.random.default_rng(9)
    trend = 900 + np.cumsum(1 + rng.normal(0, 0.3, MONTHS).cumsum())
    summer = -50 * np.cos(2 * np.pi * np.arange(MONTHS) / 12)
    months = pd.date_range("2000-01", periods=MONTHS, freq="MS")
    return pd.Series(rng.normal(trend + summer, 38), months, name="water (megalitres)")


@cache
def _exact_posterior() -> tuple[np.ndarray, np.ndarray]:
    """Values of sigma_slope, and the posterior probability below each."""
    slopes = np.geomspace(0.01, 60, 90)
    sigma_slope, sigma_obs = np.meshgrid(slopes, np.geomspace(25, 75, 35))
    models = state_space("smooth", sigma_slope=sigma_slope, sigma_obs=sigma_obs)
    logs = kalman_filter(_water(), models).log_likelihood(skip=2)
    weights = softmax(logs + np.log(sigma_slope * sigma_obs)).sum(axis=0)
    return slopes, weights.cumsum() - weights / 2


def _judge_interval(answer: Any) -> str:
    low, high = as_shape(answer, (2,), "two numbers, low and then high")
    below, up_to = np.interp([low, high], *_exact_posterior())
    above = 1 - up_to
    said = f"Of the exact posterior, {below:.1%} is below your interval and {above:.1%} above it."
    if below + above > 0.5:
        raise Mistake(f"{said} You have missed most of it. Is there higher ground elsewhere?")
    # Each should be 5%. This leaves room for a coarse grid or a short run.
    if min(below, above) < 0.01:
        raise Mistake(f"{said} One end is too far out. Do all your draws belong in the answer?")
    if max(below, above) > 0.12:
        raise Mistake(f"{said} Each should be near 5%. On a grid, did you count the areas?")
    if not 0.06 < below + above < 0.17:
        raise Mistake(f"{said} Each should be near 5%. Did you take the 5% and 95% points?")
    return said


def _by_stan(y: pd.Series, *starts: tuple[float, float]) -> np.ndarray:
    data, draws = {"y": y, "n": MONTHS}, []
    for slope, obs in starts:
        init = {"sigma_slope": slope, "sigma_obs": obs}
        fit = sample("smooth_trend_kalman", data, chains=1, warmup=150, draws=600, init=init)
        draws.append(fit["sigma_slope"])
    return np.quantile(draws, [0.05, 0.95])


def _by_grid(y: pd.Series, slopes: np.ndarray) -> np.ndarray:
    """Takes the cells to have equal areas, which is right only if `slopes` is evenly spaced."""
    sigma_slope, sigma_obs = np.meshgrid(slopes, np.linspace(30, 70, 20))
    models = state_space("smooth", sigma_slope=sigma_slope, sigma_obs=sigma_obs)
    weights = softmax(kalman_filter(y, models).log_likelihood(skip=2)).sum(axis=0)
    return np.interp([0.05, 0.95], weights.cumsum(), slopes)


def _on_a_grid(chance: Chance) -> tuple:
    logs = chance.array(chance.whole(2, 4), 2 + chance.size) / 4 + chance.pick(0, -1000)
    inside = chance.rng.permutation(logs.size).reshape(logs.shape) < logs.size // 2
    return logs, inside


EXERCISES: dict[str, Exercise] = {
    "split_r_hat": Function(
        cases=[
            (np.array([[1.0, 3, 5, 7], [0, 4, 6, 8]]),),
            (np.random.default_rng(0).normal(size=(4, 30)).cumsum(axis=1),),
        ],
        random_case=lambda chance: (
            chance.array(chance.whole(2, 5), 4 + 2 * chance.size, ties=False),
        ),
        mistakes={
            "You have not split the chains, so a drift that they share goes unseen.": _r_hat,
            "You split into odd and even draws, which drift together. Cut each in the middle.": (
                lambda chains: _r_hat(np.vstack([chains[:, ::2], chains[:, 1::2]]))
            ),
            "Take the square root.": lambda chains: (
                _r_hat(chains.reshape(2 * len(chains), -1)) ** 2
            ),
        },
        hints=[
            "Build an array with twice as many rows, each half as long.",
            "np.hsplit(chains, 2) gives the two halves, and np.vstack stacks them.",
        ],
        takeaway="A chain that is still on its way somewhere now disagrees with itself.",
    ),
    "slow_chain_ess": Value(
        tolerance=0.55,
        mistakes={
            "That is twice the answer. Did you count each correlation twice, once in each direction?": 40,
            "That is what the first correlation alone gives. Add up all of them.": 4000 / 2.98,
        },
        hints=["Sum 0.99**k over a few thousand k, or use x + x² + ... = x / (1 - x)."],
        takeaway="About 20. To reach 400, these chains would need twenty times as many draws.",
    ),
    "non_centred": StanProgram(
        cases=[{"n": len(NOISY), "y": NOISY}],
        compared=["sigma_level", "sigma_obs"],
        must_mix=True,
        # With the usual stride, a right program diverges too often on one seed in three.
        sampling={"warmup": 300, "draws": 700, "adapt_delta": 0.99},
        mistakes={
            "Your level adds the steps as they are. Multiply each by sigma_level there, and give "
            "the steps a distribution that doesn't mention it.": {
                "sigma_level * steps": "steps",
                "steps ~ normal(0, 1)": "steps ~ normal(0, sigma_level)",
            },
            "Your steps are not standard normal. If the level scales them by sigma_level, their "
            "own distribution must not.": {
                "steps ~ normal(0, 1)": "steps ~ normal(0, sigma_level)"
            },
        },
        also_right=[
            {
                "level[t - 1] + sigma_level * steps[t - 1]": (
                    "first_level + sigma_level * sum(steps[1:(t - 1)])"
                ),
                "steps ~ normal(0, 1)": "target += -dot_self(steps) / 2",
            }
        ],
        # A standard normal step may as well be subtracted, and spare steps change nothing.
        harmless=[
            "level[t] = level[t - 1] - sigma_level * steps[t - 1];",
            "vector[n + 1] steps;",
            "vector[n - 0] steps;",
        ],
        hints=[
            "A draw from normal(0, sigma_level) is sigma_level times a draw from normal(0, 1).",
            "The unknowns are now the first level and n - 1 standard normal steps.",
            "Declare level in transformed parameters, set level[1], and fill the rest in a loop.",
        ],
        takeaway="The steps no longer have to shrink with sigma_level, so the neck is gone.",
    ),
    "after_a_pass": OneWord(
        mistakes={
            "They say that the chains agree. Where did all four start?": "everything",
            "A pass does tell you something: within their reach, the chains mixed well.": "nothing",
        },
        hints=["Every diagnostic is computed from the draws. Where are there no draws?"],
        takeaway="Diagnostics can't see a place that no chain has visited.",
    ),
    "share_of_posterior": Function(
        cases=[
            (np.log(np.array([[1, 2], [3, 4]])), np.array([[True, False], [True, False]])),
            (np.array([[-1000.0, -1001], [-1003, -999]]), np.array([[True, True], [True, False]])),
            (np.array([[-5.0, -9000], [-6, -4000]]), np.array([[True, True], [False, False]])),
        ],
        random_case=_on_a_grid,
        mistakes={
            "With logs near -1,000 you get NaN, probably from 0 / 0. Subtract the largest log first.": (
                _unshifted_share
            ),
            "With logs far apart you get NaN, probably from an overflow. Subtract the largest log.": (
                lambda logs, inside: _unshifted_share(logs - logs.min(), inside)
            ),
            "Those are logs. Turn them into weights before you add.": (
                lambda logs, inside: logs[inside].sum() / logs.sum()
            ),
        },
        # No share is negative, and any log near the largest will do as the shift.
        harmless=[
            "return abs(weights[inside].sum() / weights.sum())",
            "inside = np.abs(inside)",
            "np.max(log_weights[1:])",
            "np.max(log_weights[:-1])",
        ],
        hints=[
            "Adding one number to every log multiplies every weight by the same factor.",
            "Choose that number so that the largest log becomes 0.",
        ],
        takeaway="What counts is a mode's total weight, which is its height times its breadth.",
    ),
    "scaled_priors": StanProgram(
        cases=[{"n": len(y), "y": y} for y in (TONNES, 1000 * TONNES)],
        compared=["drift", "phi", "sigma"],
        mistakes={
            "phi multiplies one change to give another, so it has no units. Leave its prior.": {
                "phi ~ normal(0, 0.5)": "phi ~ normal(0, typical_step)"
            },
            "The drift is in the units of y too.": {
                "drift ~ normal(0, typical_step)": "drift ~ normal(0, 1)"
            },
            "sigma is in the units of y too.": {
                "sigma ~ normal(0, typical_step)": "sigma ~ normal(0, 1)"
            },
            "The typical step is the sd of the changes, and not of y.": {"sd(change)": "sd(y)"},
        },
        also_right=[
            {
                "real drift;": "real unit_drift;",
                "model {": "transformed parameters { real drift = typical_step * unit_drift; } "
                "model {",
                "drift ~ normal(0, typical_step)": "unit_drift ~ normal(0, 1)",
            }
        ],
        hints=[
            "Compute typical_step once, in transformed data, from the vector of changes.",
            "If y were multiplied by 1,000, which of the three parameters would be too?",
        ],
        takeaway="Tonnes or kilograms, your program now tells the same story.",
    ),
    "water_trend": Case(
        data=_water,
        outcome=_judge_interval,
        mistakes={
            "missed most": lambda y: _by_stan(y, (20, 20)),
            "too far out": lambda y: _by_stan(y, (20, 20), (0.3, 40)),
            "5% and 95% points": lambda _: np.interp([0.025, 0.975], *_exact_posterior()[::-1]),
            "Did you take": lambda _: np.interp([0.1, 0.9], *_exact_posterior()[::-1]),
            "near 5%": lambda y: _by_grid(y, np.geomspace(0.01, 80, 40)),
        },
        also_right=[
            lambda y: _by_stan(y, (0.3, 40)),
            lambda y: _by_grid(y, np.linspace(0.01, 1.5, 100)),
        ],
        hints=[
            "Try several starting points. Do they all lead to the same place?",
            "Map the posterior on a grid that is wide enough, and weigh each mode.",
            "Then start the chains in the mode that has the weight, or read the grid itself.",
        ],
        takeaway="Neither looks nor a count of chains can choose a mode. Only its weight can.",
    ),
}
