"""Checks for lesson 10, the Kalman filter."""

from typing import Any

import numpy as np
import pandas as pd

from helpers import ema, fit_structural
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

NOISY_WALK = 5 * example(20) + np.random.default_rng(3).normal(0, 5, 20)
WEEKS, SIGMA_SUPPORT = 100, 0.7
ALLOWED = 1.15  # times the error of the smoother that knows the true scales


def _polls() -> pd.DataFrame:
    rng = np.random.default_rng(10)
    support = 46 + rng.normal(0, SIGMA_SUPPORT, WEEKS).cumsum()
    asked = rng.choice([60, 80, 100, 150, 1500, 3000], WEEKS)
    percent = 100 * rng.binomial(asked, support / 100) / asked
    weeks = pd.date_range("2023-01-01", periods=WEEKS, freq="W")
    return pd.DataFrame({"percent": percent.round(1), "asked": asked}, weeks)


def _support_given(polls: pd.DataFrame, sigma_level: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each week's support, by linear algebra and with no filter."""
    steps = np.diff(np.eye(WEEKS), axis=0) / sigma_level
    weights = polls.asked.to_numpy() / 50**2
    cov = np.linalg.inv(steps.T @ steps + np.diag(weights))
    return cov @ (weights * polls.percent.to_numpy()), cov.diagonal()


def _weighted_filter(polls: pd.DataFrame, sigma_level: float = SIGMA_SUPPORT) -> list[float]:
    level, variance, levels = 50.0, 1e6, []
    for percent, asked in zip(polls.percent, polls.asked):
        variance += sigma_level**2
        gain = variance / (variance + 50**2 / asked)
        level, variance = level + gain * (percent - level), (1 - gain) * variance
        levels.append(level)
    return levels


def _weighted_window(polls: pd.DataFrame) -> np.ndarray:
    distance = np.abs(np.subtract.outer(np.arange(WEEKS), np.arange(WEEKS)))
    weights = 0.5**distance * polls.asked.to_numpy()
    return weights @ polls.percent.to_numpy() / weights.sum(axis=1)


def _judge_support(answer: Any) -> str:
    """By the RMSE over every path of the support that could have given these polls."""
    estimate = as_shape(answer, (WEEKS,), f"{WEEKS} numbers, one for each week")
    if not ((estimate > 1) & (estimate < 100)).all():
        raise Mistake("Give the support in per cent, as the polls do.")
    polls = _polls()
    mean, variance = _support_given(polls, SIGMA_SUPPORT)
    miss = estimate - mean
    error, least = np.sqrt(np.mean(miss**2 + variance)), np.sqrt(variance.mean())
    score = f"Your RMSE is {error:.2f} points, and the least possible is {least:.2f}."
    if error <= ALLOWED * least:
        return score
    filters = np.array([_weighted_filter(polls, sigma) for sigma in np.geomspace(0.2, 3, 30)])
    if np.abs(estimate - filters)[:, 10:].mean(axis=1).min() < 0.05:  # once the start is forgotten
        raise Mistake(
            f"{score} Your line matches the Kalman filter, and weighs the polls rightly. But the "
            "filter uses only the polls up to each week. Run the smoother, to use later ones too."
        )
    if np.corrcoef(miss[2:], mean[:-2] - mean[2:])[0, 1] > 0.5:
        raise Mistake(f"{score} Your line runs late: it is low in rises, and high in falls.")
    small = polls.asked.to_numpy() < 1000
    if np.corrcoef(miss[small], (polls.percent - mean)[small])[0, 1] > 0.2:
        raise Mistake(
            f"{score} Your errors follow the errors of the small polls. Do those get too much weight?"
        )
    raise Mistake(f"{score} Does your line stay close to the large polls, and move between them?")


def _steady_gain(ratio: float) -> float:
    """`ratio` is the level's variance over the observation's."""
    return (np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2


EXERCISES: dict[str, Exercise] = {
    "updated_level": Value(
        tolerance=0.1,
        mistakes={
            "Predict first: a year has passed, so the variance has grown.": 1000 + 200 * 16 / 116,
            "The gain is a ratio of variances. Square each sd.": 1000 + 200 * 70 / 170,
            "The predicted sd is 50, and the gain needs its square.": 1000 + 200 * 50 / 150,
            "That is what a gain of 0.8 gives. The gain is the level's share of the variance.": 1160,
        },
        hints=["The predicted variance is 40² + 30².", "The gain comes to a fifth."],
        takeaway="An innovation of 200 moves the level by 40. The rest is put down to noise.",
    ),
    "best_alpha": Function(
        cases=[(1.0, 2.0), (38.3, 122.9), (5.0, 0.5)],
        random_case=lambda chance: (chance.number(1, 9), chance.number(0.5, 4)),
        tolerance=1e-4,
        mistakes={
            "The filter works with variances, so square both scales.": (
                lambda level, obs: _steady_gain(level / obs)
            ),
            "That gain assumes that last year's level was known exactly. Its variance counts too.": (
                lambda level, obs: level**2 / (level**2 + obs**2)
            ),
            "That is the variance. Return the gain.": (
                lambda level, obs: _steady_gain((level / obs) ** 2) * obs**2
            ),
        },
        # The gain is positive, and settles long before the end wherever it starts.
        harmless=[
            "for _ in range(4999):",
            "for _ in range(5001):",
            "return abs(gain)",
            "variance = sigma_obs**1",
            "variance = sigma_obs**3",
        ],
        hints=["Loop over three lines: grow the variance, compute the gain, shrink the variance."],
        takeaway="Only the ratio of the scales matters. Choosing alpha was choosing that ratio.",
    ),
    "same_year": OneWord(
        mistakes={
            "In the first year the filter has seen one value, and the smoother all 100.": "first",
            "Is there a year in which the filter has seen all that the smoother has?": "neither",
        },
        hints=["The smoother differs from the filter only by using later data."],
        takeaway="So a forecast needs only the filter: at the end, there is no hindsight to add.",
    ),
    "kalman_likelihood": StanProgram(
        cases=[{"n": len(NOISY_WALK), "y": NOISY_WALK}],
        compared=["sigma_level", "sigma_obs"],
        mistakes={
            "normal_lpdf takes an sd, and F is a variance.": {"sqrt(F)": "F"},
            "The variance must shrink after each update.": {"variance *= 1 - gain;": ""},
            "The level never moves. Update it by the gain times the innovation.": {
                "level += gain * v;": ""
            },
            "The filter adds variances, so square each scale.": {
                "square(sigma_level)": "sigma_level",
                "square(sigma_obs)": "sigma_obs",
            },
            "The first value has started the filter, and must not be used again.": {
                "t in 2:n": "t in 1:n"
            },
            "The data has no effect on your posterior. Does the loop add to target?": {
                "target += normal_lpdf(v | 0, sqrt(F));": ""
            },
        },
        also_right=[
            {"target += normal_lpdf(v | 0, sqrt(F));": "y[t] ~ normal(level, sqrt(F));"},
            {
                "normal_lpdf(v | 0, sqrt(F))": "-0.5 * (log(F) + v^2 / F)",
                "variance *= 1 - gain;": "variance = gain * square(sigma_obs);",
            },
        ],
        hints=[
            "Follow run_filter line by line. Each new name needs its type: real v = y[t] - level;",
            "Before the loop, level is y[1] and variance is square(sigma_obs). Loop over 2:n.",
            "In the loop: grow the variance, find v and F, add to target, then update both.",
        ],
        takeaway="Stan now explores two dimensions, however long the series.",
    ),
    "wrong_scale": OneWord(
        mistakes={
            "A level that is too free chases each value, and then overshoots. Its innovations "
            "would tend to alternate in sign.": "too large",
            "With the right scales, no innovation says anything about the next. Count how many "
            "in a row are below zero after 1898.": "about right",
        },
        hints=["After the river fell, how long did the filter go on expecting too much?"],
        takeaway="A level that may hardly move is wrong on the same side for years on end.",
    ),
    "weekly_support": Case(
        data=_polls,
        outcome=_judge_support,
        mistakes={
            "errors of the small polls": lambda polls: (
                fit_structural(polls.percent, "level").components()["level"].mean()
            ),
            "Run the smoother": _weighted_filter,
            "matches the Kalman filter": lambda polls: _weighted_filter(polls, 1.1),
            "runs late": lambda polls: np.roll(_support_given(polls, 0.7)[0], 2),
            "Your RMSE is": lambda polls: ema(polls.percent, 0.3),
            "too much weight": lambda polls: polls.percent,
            "stay close to the large polls": lambda polls: np.full(WEEKS, polls.percent.mean()),
            "in per cent": lambda polls: polls.percent / 100,
        },
        also_right=[
            lambda polls: _support_given(polls, 0.5)[0],
            lambda polls: _support_given(polls, 1.0)[0],
            _weighted_window,
        ],
        hints=[
            "Which of the model's two scales is known here, and is it the same every week?",
            "Nothing in the filter needs sigma_obs to be constant. Use each week's own in F.",
            "The question is about the past, so later polls may be used.",
        ],
        takeaway="The gain weighs each value by its precision, so a small poll counts for little.",
    ),
}
