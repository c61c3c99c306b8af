"""Structural models with a trend and a season."""

import warnings
from typing import Any

import numpy as np
from statsmodels.tsa.arima.model import ARIMA

from helpers import (
    fit_structural,
    kalman_filter,
    state_space,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Text
from timeseries_course.classroom.marking.recipes import (
    PATHS,
    Draw,
    arma,
    dates,
    filtered_paths,
    log_uniform,
    near,
    one_of,
    spread_like,
    table,
)
from timeseries_course.statespace.models import simulate

TITLE = "Set 5 · The museum"
INTRO = """**How many will come next year?** For after lessons 11 and 12. About two hours.

`museum` has 15 years of monthly `visitors`. Its level and its slope both wander, and its season may
have changed."""
QUESTIONS = [
    Choice(
        "scale",
        "Should the model be fitted to the visitors as they are, or to their logs? See the residuals.",
        options=["plain", "log"],
    ),
    Number(
        "adjusted",
        """The director wants one figure for how the museum is doing: the level in the last month,
        with the season and the noise taken out. Give it in visitors.""",
    ),
    Number(
        "summer",
        """Let the last July's season act on that level, and then the last January's. How many more
        visitors does July give? Answer as a percentage of the level, negative if July gives fewer.""",
    ),
    Quantiles("visitors", "Forecast the next 12 months, in visitors.", points=4, steps=12),
    Number(
        "tickets",
        """Tickets are printed once, for all 12 months. How many give a 95% chance of lasting the
        year?""",
    ),
    Text(
        "diagnosis",
        """Report one test of your model's residuals, and one model that you tried and rejected.
        What could still make the forecast wrong?""",
        guide="""One point for a test with its result, read rightly. One for a rejected model with
        the evidence, and a risk that the intervals leave out.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, scale = 180, rng.choice(["plain", "log"])
    model = state_space(
        "linear",
        12,
        sigma_obs=0.05,
        sigma_level=0.008,
        sigma_slope=0.0004,
        sigma_seasonal=rng.choice([0.001, 0.008]),
    )
    month = np.arange(n)
    shape = rng.uniform(0.15, 0.3) * np.cos(2 * np.pi * (month / 12 + rng.uniform()))
    shape += rng.uniform(0, 0.1) * np.cos(2 * np.pi * (month / 6 + rng.uniform()))
    states, y = simulate(model, n, (), rng)
    growth = rng.uniform(0.007, 0.011)
    y += growth * month + shape
    if states[-1, 0] + growth * n < 1.1:  # too little growth to tell the two scales apart
        return None
    size = log_uniform(rng, 2000, 60_000)

    def in_visitors(values: Any) -> Any:
        return size * (np.exp(values) if scale == "log" else 0.8 + values)

    now = kalman_filter(y, model)
    state, level_sd = now.means[-1], np.sqrt(now.covs[-1, 0, 0])
    level, last = in_visitors(state[0]), in_visitors(y[-1])
    tolerance = in_visitors(state[0] + 1.2 * level_sd) - level
    # The state holds the season from December back to February, and January makes it sum to zero.
    july, january = in_visitors(state[0] + np.array([state[7], -state[2:].sum()]))
    paths = in_visitors(filtered_paths(rng, y, model, 12))
    if in_visitors(y).min() <= 0 or abs(last - level) < 2 * tolerance:
        return None

    # A year's total turns on the trend's scales, so it uses what the data says of them.
    museum = table(dates(n, "MS"), visitors=in_visitors(y).round())
    months = fit_structural(museum.visitors, "linear", 12, log=scale == "log").forecast(12).draws
    totals, shuffled_totals = months.sum(axis=1), rng.permuted(months, axis=0).sum(axis=1)
    mistakes = {
        "That adds up each month's 95% point.": np.quantile(months, 0.95, axis=0).sum(),
        "That takes the months as independent.": np.quantile(shuffled_totals, 0.95),
        "That is the median, so the tickets would run out in half of all years.": np.median(totals),
    }
    airline = np.quantile(in_visitors(_airline_paths(rng, y)).sum(axis=1), 0.95)
    low, high = airline - 0.35 * totals.std(), airline + 0.35 * totals.std()
    if any(low <= wrong <= high for wrong in mistakes.values()):
        return None  # a sound answer must not look like a mistake

    # Where the season drifts, the data says less about what it is now.
    contrast = np.eye(len(state))[7] + (np.arange(len(state)) >= 2)
    summer_sd = np.sqrt(contrast @ now.covs[-1] @ contrast)
    summer_tolerance = 100 * (in_visitors(state[0] + 1.5 * summer_sd) - level) / level
    targets = {
        "scale": one_of(scale, "See whether the season and the noise grow with the level."),
        "adjusted": near(
            level,
            tolerance,
            {"That is the last month's value, with its season and noise still in it.": last},
        ),
        "summer": near(
            100 * (july - january) / level,
            max(summer_tolerance, 4 if scale == "log" else 2),
            {"That is a percentage of January, and not of the level.": 100 * (july / january - 1)},
        ),
        "visitors": spread_like(paths, 0.2),
        "tickets": near(np.quantile(totals, 0.95), 0.65 * totals.std(), mistakes, [(low, high)]),
    }
    changing = "drifts" if model.state_sd[2] > 0.005 else "hardly changes"
    truth = f"On the {scale} scale it is a local linear trend, with a season that {changing}."
    return Draw({"museum": museum}, targets, truth)


def _airline_paths(rng: np.random.Generator, y: np.ndarray) -> np.ndarray:
    """Twelve months by ARIMA(0,1,1)(0,1,1), whose seasonal terms add no spread within a year."""
    with warnings.catch_warnings(action="ignore"):  # about where the search starts
        fit = ARIMA(100 * y, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit(cov_type="none")
    ma, _, variance = fit.params
    return (fit.forecast(12) + arma(rng.normal(0, variance**0.5, (PATHS, 12)), [1], [ma])) / 100
