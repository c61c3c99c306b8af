"""Checks for lesson 12, seasonality."""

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
from timeseries_course.exercises.random_cases import quantile_limits
from timeseries_course.exercises.stan_program import StanProgram

PATHS = np.array([example(18, seed) for seed in range(40)])
QUARTERS = example(16, 4) + np.tile([3, -1, 2, -4], 4) + np.random.default_rng(5).normal(size=16)

MONTHS = 180
FERRY = state_space(
    "linear", 12, sigma_level=0.012, sigma_slope=0.0002, sigma_seasonal=0.025, sigma_obs=0.015
)
FIRST_SEASON = np.array([-0.3, -0.25, -0.05, 0.15, 0.4, 0.45, 0.3, 0.1, 0, -0.15, -0.3])
ALLOWED = 1.25  # times the true process's own error
LEAST_COVERAGE, MOST_WIDTH = 0.75, 2


def _carry_on(states: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Passengers from the true process after each row of `states`, as (row, step)."""
    logs = []
    for _ in range(steps):
        states = rng.normal(states @ FERRY.transition.T, FERRY.state_sd)
        logs.append(rng.normal(states @ FERRY.loading, FERRY.obs_sd))
    return np.exp(logs).T


def _ferry() -> pd.Series:
    start = np.r_[np.log(20), 0.006, FIRST_SEASON]
    passengers = _carry_on(start[None], MONTHS, np.random.default_rng(12))[0]
    months = pd.date_range("2010-01-01", periods=MONTHS, freq="MS")
    return pd.Series(passengers.round(2), months, name="passengers (thousands)")


@cache
def _futures() -> np.ndarray:
    filtered, rng = kalman_filter(np.log(_ferry()), FERRY), np.random.default_rng(0)
    states = rng.multivariate_normal(filtered.means[-1], filtered.covs[-1], 10_000)
    return _carry_on(states, 12, rng)


def _judge_paths(answer: Any) -> str:
    paths, futures = as_shape(answer, (-1, 12), "at least 200 rows of 12 months"), _futures()
    errors = np.abs(futures - np.median(paths, axis=0)).mean(axis=0)
    least = np.abs(futures - np.median(futures, axis=0)).mean(axis=0)
    score = f"Your medians have an MAE of {errors.mean():.1f}, against {least.mean():.1f} at best."
    if errors.mean() > 10 * least.mean():
        raise Mistake(f"{score} Are your paths in thousands of passengers?")
    if errors.mean() > ALLOWED * least.mean():
        month = pd.Timestamp(2025, np.argmax(errors / least).item() + 1, 1).month_name()
        raise Mistake(f"{score} They miss most in {month}. Follow that month through the years.")
    views = {
        "single months": (paths, futures),
        "the year's total": (paths.sum(axis=1), futures.sum(axis=1)),
    }
    for what, (ours, true) in views.items():
        low, high = np.quantile(ours, [0.05, 0.95], axis=0)
        coverage = np.mean((low <= true) & (true <= high))
        held = f"For {what}, your 90% interval holds {coverage:.0%} of the possible futures"
        if coverage < LEAST_COVERAGE:
            raise Mistake(f"{held}.")
        needed = np.diff(np.quantile(true, [0.05, 0.95], axis=0), axis=0)
        if np.mean(high - low) > MOST_WIDTH * needed.mean():
            raise Mistake(f"{held}, but is over twice as wide as it need be.")
    if pd.DataFrame(paths).corr("spearman").min(axis=None) > 0.99:
        raise Mistake(
            "A path of yours that is high in one month is just as high in every other. That makes "
            "the year's total too uncertain. Are your rows quantiles, and not simulated paths?"
        )
    return f"{score} {held}."


@cache
def _paths(harmonics: int | None = None) -> np.ndarray:
    return fit_structural(_ferry(), period=12, log=True, harmonics=harmonics).forecast(12).draws


def _last_year_grown(past: pd.Series) -> np.ndarray:
    """Last year times the usual growth, with a past year's departures from that rule."""
    growth = np.log(past).diff(12).dropna().to_numpy()
    years = np.lib.stride_tricks.sliding_window_view(growth, 12)
    return past.to_numpy()[-12:] * np.exp(np.tile(years, (2, 1)))


def _run(recent: np.ndarray, noise: np.ndarray, sign: int = -1, keep_all: bool = False) -> list:
    values = list(recent)
    for step in noise:
        values.append(step + sign * sum(values if keep_all else values[-len(recent) :]))
    return values[len(recent) :]


EXERCISES: dict[str, Exercise] = {
    "next_seasonals": Function(
        cases=[
            (np.array([3.0, -1]), np.array([0, 0, 1.0, 0])),
            (example(11) - 50, example(30) - 50),
        ],
        random_case=lambda chance: (chance.array(chance.pick(1, 2, 3, 6, 11)), chance.series(2)),
        mistakes={
            "The new value must cancel the others, so it is minus their sum.": (
                lambda recent, noise: _run(recent, noise, sign=1)
            ),
            "You summed every value so far. Sum only the last len(recent).": (
                lambda recent, noise: _run(recent, noise, keep_all=True)
            ),
            "Each new value joins the recent ones, and the oldest leaves.": (
                lambda recent, noise: noise - recent.sum()
            ),
        },
        hints=["Keep a list. At each step, append the noise minus the sum of its last few values."],
        takeaway="With no noise the pattern repeats exactly. Each bit of noise changes it for good.",
    ),
    "yearly_interval": Function(
        cases=[(PATHS[:, :12],), (PATHS,)],
        random_case=lambda chance: (
            100 + chance.array(10 + 4 * chance.size, chance.pick(12, 13, 24)),
        ),
        limits=lambda paths: quantile_limits(paths[:, :12].sum(axis=1), [0.05, 0.95]),
        mistakes={
            "You added up each month's bounds, as if all twelve would be extreme together. "
            "Total each path first.": (
                lambda paths: np.quantile(paths[:, :12], [0.05, 0.95], axis=0).sum(axis=1)
            ),
            "Use only the first 12 months.": (
                lambda paths: np.quantile(paths.sum(axis=1), [0.05, 0.95])
            ),
        },
        # Passengers are never negative.
        harmless=["paths = np.abs(paths)"],
        hints=["Each path gives one possible total. You want two quantiles of those totals."],
        takeaway="The paths know how the months move together, which twelve intervals do not.",
    ),
    "seasonal_filter": StanProgram(
        cases=[{"n": len(QUARTERS), "y": QUARTERS}],
        compared=["sigma_level", "sigma_slope", "sigma_seasonal", "sigma_obs"],
        sampling={"warmup": 200, "draws": 300},
        mistakes={
            "The new seasonal value is minus the sum of the last three.": {"-1, -1, -1": "1, 1, 1"},
            "The last two rows must copy the entry above them, so that each value grows a quarter "
            "older. Yours keep their own.": {
                "[0, 0, 0, 1, 0]": "[0, 0, 0, 0, 1]",
                "[0, 0, 1, 0, 0]": "[0, 0, 0, 1, 0]",
            },
            "Z must pick up this quarter's seasonal value as well as the level.": {
                "[1, 0, 1, 0, 0]": "[1, 0, 0, 0, 0]"
            },
            "Only the newest seasonal value gets noise. The older ones are exact copies.": {
                "sigma_seasonal, 0, 0]": "sigma_seasonal, sigma_seasonal, sigma_seasonal]"
            },
            "Q holds variances, so square the scales.": {"square(noise)": "noise"},
        },
        also_right=[
            {"diag_matrix(square(noise))": "diag_matrix(noise) * diag_matrix(noise)"},
            # The same season, with the oldest value first.
            {
                "[0, 0, 1, 0, 0]": "[0, 0, 0, 0, 1]",
                "[0, 0, 0, 1, 0]": "[0, 0, -1, -1,  -1]",
                "[0, 0, -1, -1, -1]": "[0, 0, 0, 1, 0]",
                "[1, 0, 1, 0, 0]": "[1, 0, 0, 0, 1]",
                "sigma_seasonal, 0, 0]": "0, 0, sigma_seasonal]",
            },
        ],
        # The level plus the slope is itself a level, so the scales' posterior is the same.
        harmless=["row_vector[5] Z = [1, 1, 1, 0, 0];"],
        hints=[
            "Row i of T says how entry i of the new state is made from the five old entries.",
            "The first two rows are lesson 11's, with three zeros added. The third is the rule "
            "for the new seasonal value.",
            "The new seasonal[t-1] is the old state's third entry, so row four is [0, 0, 1, 0, 0].",
        ],
        takeaway="Each part of a structural model is one block on the diagonal of T.",
    ),
    "residual_verdict": OneWord(
        mistakes={
            "Twelve lags pass, but they stop short of the tallest bar. White noise gives a "
            "p-value like the second about once in 2,500 tries.": "keep",
            "The diagnostics passed. More draws would give the same residuals more exactly.": (
                "sample longer"
            ),
            "A trend that is too stiff shows as positive bars at lags 1, 2 and 3. Here the "
            "positive ones gather near 12 and 24.": "change the trend",
        },
        hints=["Near which lags are the bars positive, and what is special about those?"],
        takeaway="A pattern that repeats each year in the residuals is the season's to explain.",
    ),
    "ferry_paths": Case(
        data=_ferry,
        outcome=_judge_paths,
        mistakes={
            "They miss most in": lambda past: _paths(harmonics=6),
            "Follow that month": lambda past: np.tile(past.iloc[-12:], (200, 1)),
            "in thousands of passengers": lambda past: np.log(_paths()),
            "For the year's total": lambda past: np.random.default_rng(0).permuted(
                _paths(), axis=0
            ),
            "rows quantiles": lambda past: np.sort(_paths(), axis=0),
            "For single months": lambda past: np.tile(np.median(_paths(), axis=0), (200, 1)),
        },
        also_right=[lambda past: _paths(), _last_year_grown],
        hints=[
            "Does the season grow with the level? Has its shape stayed the same?",
            "Test the residuals of whatever you fit, out to 24 lags.",
            "Hand in whole paths. The year's total depends on how the months move together.",
        ],
        takeaway="When a season drifts, the last few years say more about it than all fifteen.",
    ),
}
