"""Checks for lesson 07, the local level."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from statsmodels.tsa.statespace.structural import UnobservedComponents

from helpers import sample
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

DAYS, SIGMA_LEVEL, SIGMA_OBS = 100, 1.0, 2.0
SHORT = {"n": 6, "y": [-3.0, 1.5, -2, 2.5, 0.5, 8]}
LEVEL_LINE = "level[2:n] ~ normal(level[1:(n - 1)], sigma_level);"


def _cartons() -> pd.Series:
    rng = np.random.default_rng(7)
    level = 20 + rng.normal(0, SIGMA_LEVEL, DAYS).cumsum()
    days = pd.RangeIndex(1, DAYS + 1, name="day")
    return pd.Series(rng.normal(level, SIGMA_OBS), days, name="overfill (g)")


def _judge_band(answer: Any) -> str:
    low, high = as_shape(answer, (2, DAYS), f"two rows of {DAYS}, low and then high")
    if (low > high).any():
        raise Mistake("Put the row of low ends first.")
    # Given the true scales, the levels' posterior is normal. It covers every possible truth.
    steps = np.diff(np.eye(DAYS), axis=0)
    covariance = np.linalg.inv(np.eye(DAYS) / SIGMA_OBS**2 + steps.T @ steps / SIGMA_LEVEL**2)
    mean, sd = covariance @ _cartons().to_numpy() / SIGMA_OBS**2, np.sqrt(covariance.diagonal())
    held = np.mean(norm.cdf(high, mean, sd) - norm.cdf(low, mean, sd))
    width = np.mean((high - low) / (2 * norm.ppf(0.95) * sd))
    said = (
        f"Your band can be expected to hold the true setting on {held:.0%} of days, and is "
        f"{width:.1f} times as wide as if you knew the scales."
    )
    if width > 1.4:
        raise Mistake(f"{said} That is too wide. Is it a band for the setting, or for a carton?")
    if held < 0.8:
        raise Mistake(f"{said} That is too seldom. Does it follow the drift, and not the noise?")
    return said


def _around(centre: pd.Series, sd: Any) -> list[pd.Series]:
    return [centre - 1.645 * sd, centre + 1.645 * sd]


def _by_noise(y: pd.Series) -> np.ndarray:
    data = {"y": y, "n": DAYS, "horizon": 0}
    fit = sample("local_level_by_noise", data, chains=2, warmup=500)
    return np.quantile(fit["level"], [0.05, 0.95], axis=0)


def _by_statsmodels(y: pd.Series) -> list[pd.Series]:
    level = UnobservedComponents(y.to_numpy(), "llevel").fit(disp=False).level
    return _around(level.smoothed, np.sqrt(level.smoothed_cov))


EXERCISES: dict[str, Exercise] = {
    "local_level_program": StanProgram(
        # So little scatter that sigma_obs is pulled below 1, where a wrong bound would show.
        cases=[{"n": 8, "y": [-1.0, 0.1, -0.4, 0.6, 0.3, 1.2, 0.9, 2.1]}],
        compared=["level", "sigma_level", "sigma_obs"],
        mistakes={
            "Your level steps from the last observation. It should step from the last level.": {
                "normal(level[1:(n - 1)],": "normal(y[1:(n - 1)],"
            },
            "Your two scales have changed places. sigma_level belongs to the steps.": {
                "], sigma_level)": "], sigma_obs)",
                "(level, sigma_obs)": "(level, sigma_level)",
            },
            "The first value is an observation too. The line for y covers all n.": {
                "y ~ normal(level,": "y[2:n] ~ normal(level[2:n],"
            },
            "Nothing ties a level to the one before it.": {LEVEL_LINE: ""},
        },
        also_right=[
            {LEVEL_LINE: "for (t in 2:n) level[t] ~ normal(level[t - 1], sigma_level);"},
            {
                "vector[n] level;": "vector[n] noise;",
                "model {": "transformed parameters { vector[n] level = y - sigma_obs * noise; } "
                "model {",
                "y ~ normal(level, sigma_obs);": "noise ~ normal(0, 1);",
            },
        ],
        hints=[
            "The levels are unknown, so they are parameters: a vector of length n.",
            "The model block has four lines: two priors, and one for each equation.",
            "The line for the level is lesson 06's AR(1), with no intercept and a phi of 1.",
        ],
        takeaway="To Stan, a hidden state is one more parameter.",
    ),
    "without_jacobian": OneWord(
        mistakes={
            "It would be with the Jacobian, but her program lacks that factor.": "same",
            "Her density is the right one divided by sigma_obs to the power n. Which values of "
            "sigma_obs does that favour?": "larger",
        },
        hints=["Her line is the left side of the equation above, without its last factor."],
        takeaway="The extra 1 / sigma_obs^n grows without limit near zero, and swamps the data.",
    ),
    "direction": OneWord(
        mistakes={
            "That takes momentum. In this model, does a step depend on the steps before?": "rise",
            "That takes a pull towards a mean, as in lesson 05. Does this model have one?": "fall",
        },
        hints=["What is the mean of each future step of the level?"],
        takeaway="Every future step has mean zero, whatever came before.",
    ),
    "level_forecast": StanProgram(
        cases=[SHORT | {"horizon": 8}],
        compared=["future_level", "future_y"],
        sampling={"warmup": 300, "draws": 800, "adapt_delta": 0.8},
        mistakes={
            "Your forecast starts from the last observation, error and all. Start from the last "
            "level.": {"normal_rng(level[n],": "normal_rng(y[n],"},
            "Every step starts again from level[n], so your fan never widens.": {
                "future_level[h - 1]": "level[n]"
            },
            "Your future_y is the level itself. An observation has an error of its own.": {
                "normal_rng(future_level[h], sigma_obs)": "future_level[h]"
            },
        },
        also_right=[
            {"normal_rng(level[n], sigma_level)": "level[n] + sigma_level * normal_rng(0, 1)"},
            {
                "future_y[h] = normal_rng(future_level[h], sigma_obs);": (
                    "future_y = to_vector(normal_rng(future_level, sigma_obs));"
                )
            },
        ],
        hints=[
            "Declare both vectors first. Then fill them, with = and normal_rng in place of ~.",
            "future_level[1] steps from level[n]. Each later one steps from the one before it.",
            "A second loop, from 1, draws each future_y[h] about future_level[h].",
        ],
        takeaway="The forecast is the model's two equations, run forwards from each draw.",
    ),
    "forecast_sd": Function(
        cases=[(4, 2.0, 3.0), (1, 0.5, 2.0), (100, 1.5, 0.3)],
        random_case=lambda chance: (
            chance.whole(1, 60),
            chance.number(0.1, 5),
            chance.number(0.1, 5),
        ),
        mistakes={
            "That is the variance. Take its root.": lambda h, level, obs: h * level**2 + obs**2,
            "That is the sd of the future level. An observation has its own error too.": (
                lambda h, level, obs: np.sqrt(h) * level
            ),
            "Standard deviations don't add. Add the variances, then take the root.": (
                lambda h, level, obs: np.sqrt(h) * level + obs
            ),
            "Only one observation error counts. The earlier ones are not carried forward.": (
                lambda h, level, obs: np.sqrt(h * (level**2 + obs**2))
            ),
        },
        hints=["The future observation is the last level, plus h steps, plus one error."],
        takeaway="Stan's fan is a little wider, as it also doubts the last level and the scales.",
    ),
    "chance_of_alarm": Function(
        cases=[
            (np.array([[3, -1, 2], [1, 2, 3], [2, 1, -2], [-1, -2, 1], [2, 0, 1]]), 0),
            (np.array([example(30, seed) for seed in range(50)]), 46),
        ],
        random_case=lambda chance: (
            paths := chance.array(chance.whole(2, 3 + chance.size), 2 + chance.size),
            chance.pick(*paths.min(axis=1)) + chance.pick(0, 0.5),
        ),
        mistakes={
            "You looked only at the last step. A path can dip below and recover.": (
                lambda paths, limit: np.mean(paths[:, -1] < limit)
            ),
            "That is the share of all values below the limit. Count each path once.": (
                lambda paths, limit: np.mean(paths < limit)
            ),
            "You took the least value at each time. Take the least of each path, with axis=1.": (
                lambda paths, limit: np.mean(paths.min(axis=0) < limit)
            ),
            "A path that only touches the limit has not gone below it.": (
                lambda paths, limit: np.mean(paths.min(axis=1) <= limit)
            ),
        },
        # The order within a path makes no difference.
        harmless=["paths = np.sort(paths)"],
        hints=["A path sounds the alarm if its lowest value is below the limit."],
        takeaway="Any question about the future can be put to the paths, one at a time.",
    ),
    "filler_setting": Case(
        data=_cartons,
        outcome=_judge_band,
        mistakes={
            "too wide": lambda y: _around(y, SIGMA_OBS),
            "too seldom": lambda y: _around(0 * y + y.mean(), y.sem()),
            "follow the drift": lambda y: _around(
                y.rolling(14, min_periods=1).mean(), SIGMA_OBS / np.sqrt(14)
            ),
        },
        also_right=[_by_noise, _by_statsmodels],
        hints=[
            "The setting is a hidden level. You have two programs that estimate one.",
            "Is sigma_obs small here? Try both programs, and read their verdicts.",
            "If only R-hat and ESS fail, and narrowly, ask for more draws.",
        ],
        takeaway="Each day borrows from its neighbours, so the band is far tighter than the data.",
    ),
}
