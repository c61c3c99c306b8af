"""Checks for lesson 25, many series."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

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

REGIONS, SHOPS, WEEKS, ALPHA = ["north", "east", "south", "west"], 24, 156, 0.3
REGION_OF = np.repeat(REGIONS, SHOPS // len(REGIONS))
SIZES = np.random.default_rng(1).uniform(400, 1200, SHOPS)
CORRELATION = 0.15 + 0.5 * (REGION_OF[:, None] == REGION_OF) + 0.35 * np.eye(SHOPS)
COVARIANCE = CORRELATION * np.outer(0.04 * SIZES, 0.04 * SIZES)
SUMS = {
    "single shops": np.eye(SHOPS),
    "the regions": np.array([region == REGION_OF for region in REGIONS], float),
    "the whole chain": np.ones((1, SHOPS)),
}
# Three years give an sd to within about 6%. Each limit is three such errors from the truth or more.
LEAST_COVERAGE, MOST_WIDTH = 0.82, 1.3


def _chain() -> tuple[pd.DataFrame, np.ndarray]:
    """Each shop's sales, and its true expectation for the next week."""
    errors = np.random.default_rng(25).normal(size=(WEEKS, SHOPS))
    errors = errors @ np.linalg.cholesky(COVARIANCE).T
    levels = SIZES + ALPHA * np.vstack([np.zeros(SHOPS), errors.cumsum(axis=0)])
    names = [f"{region}_{number % 6 + 1}" for number, region in enumerate(REGION_OF)]
    weeks = pd.date_range("2022-01-02", periods=WEEKS, freq="W")
    return pd.DataFrame((levels[:-1] + errors).round(), weeks, names), levels[-1]


def _judge_paths(answer: Any) -> str:
    """Against every next week that the true process could give."""
    paths = as_shape(answer, (-1, SHOPS), f"at least 200 rows of {SHOPS} numbers")
    expected, scores = _chain()[1], []
    for name, rows in SUMS.items():
        low, high = np.quantile(paths @ rows.T, [0.05, 0.95], axis=0)
        truth = norm(rows @ expected, np.sqrt(np.diag(rows @ COVARIANCE @ rows.T)))
        coverage = np.mean(truth.cdf(high) - truth.cdf(low))
        width = np.mean((high - low) / (truth.ppf(0.95) - truth.ppf(0.05)))
        said = f"For {name}, your 90% intervals hold {coverage:.0%} of what may happen"
        if width > MOST_WIDTH:
            raise Mistake(f"{said}, and are {width:.1f} times as wide as they need be.")
        if coverage < LEAST_COVERAGE and width < 0.9:
            raise Mistake(f"{said}. They are too narrow.")
        if coverage < LEAST_COVERAGE:
            raise Mistake(f"{said}. They are about wide enough, so check their centres.")
        scores.append(f"{coverage:.0%} for {name}")
    return f"Your 90% intervals hold {', '.join(scores)}."


def _normal_paths(sales: pd.DataFrame, correlation: Any = None, alpha: float = 0.3) -> np.ndarray:
    level = sales.ewm(alpha=alpha).mean()
    errors = (sales - level.shift()).dropna()
    if correlation is None:
        correlation = errors.corr()
    covariance = correlation * np.outer(errors.std(), errors.std())
    return np.random.default_rng(0).multivariate_normal(level.iloc[-1], covariance, 2000)


def _window_paths(sales: pd.DataFrame) -> np.ndarray:
    level = sales.rolling(5).mean()
    return np.tile(level.iloc[-1] + (sales - level.shift()).dropna(), (2, 1))


def _smoothed(values: np.ndarray, alpha: float) -> float:
    return pd.Series(values, dtype=float).ewm(alpha=alpha, adjust=False).mean().iloc[-1]


def _with_a_sale(chance: Chance) -> tuple:
    y = chance.rng.poisson(3, 3 + chance.size) * (chance.rng.random(3 + chance.size) < 0.5)
    y[chance.whole(0, len(y) - 1)] += 1
    return y, chance.number(0.05, 0.9)


EXERCISES: dict[str, Exercise] = {
    "least_absolute_error": OneWord(
        mistakes={
            "Croston's method aims at the mean. Which number makes absolute errors least?": "croston",
            "The mean makes squared errors least. Which number does so for absolute ones?": "mean",
        },
        hints=["Absolute error is least at the median. What is a typical part's median month?"],
        takeaway="A score that rewards the median will tell you to stock nothing.",
    ),
    "tsb": Function(
        cases=[
            (np.array([2, 0, 4, 0]), 0.5),
            (np.array([0, 0, 5, 1, 0, 2, 0, 0, 0]), 0.2),
            (np.random.default_rng(2).poisson(0.8, 30), 0.1),
        ],
        random_case=_with_a_sale,
        mistakes={
            "The size learns only from months with a sale. Leave the zeros out of it.": (
                lambda y, alpha: _smoothed(y > 0, alpha) * _smoothed(y, alpha)
            ),
            "That is the size of a sale. Multiply it by the chance of one.": (
                lambda y, alpha: _smoothed(y[y > 0], alpha)
            ),
            "That smooths the sales themselves. Smooth the chance and the size apart.": _smoothed,
        },
        # Sales are never negative.
        harmless=["y = np.abs(y)"],
        hints=[
            "y > 0 is the series of ones and zeros, and y[y > 0] holds the sizes.",
            "ema(values, alpha)[-1] is the latest value of an EMA.",
        ],
        takeaway="Every empty month now lowers the forecast, so a dead part fades away.",
    ),
    "pooled_chance": StanProgram(
        cases=[{"parts": 3, "months": 4, "sold": [0, 3, 0]}],  # so few that the priors show
        compared=["mu", "tau", "chance"],
        sampling={"warmup": 200, "draws": 600, "max_depth": 5},
        mistakes={
            "z needs its standard normal prior. That is what ties the parts together.": {
                "z ~ normal(0, 1);": ""
            },
            "tau never reaches the chances. Each log-odds is mu + tau * z.": {"tau * z": "z"},
            "The data is never used, so that is the prior.": {
                "sold ~ binomial(months, chance);": ""
            },
        },
        also_right=[
            {"binomial(months, chance)": "binomial_logit(months, mu + tau * z)"},
            {
                "sold ~ binomial(months, chance);": "for (j in 1:parts) target += "
                "sold[j] * log(chance[j]) + (months - sold[j]) * log1m(chance[j]);"
            },
        ],
        # z is as likely to be negative as positive.
        harmless=["vector[parts] chance = inv_logit(mu - tau * z);"],
        hints=[
            "The parameters are mu, tau (with a lower bound of 0) and a vector z, one for each part.",
            "In transformed parameters: vector[parts] chance = inv_logit(...);",
            "The model block has three priors and the binomial.",
        ],
        takeaway="Each part's prior is now learnt from all the others.",
    ),
    "sd_of_total": Value(
        tolerance=0.05,
        mistakes={
            "That is for independent errors. Add the covariances.": 20**0.5,
            "That is the variance. Take its square root.": 58,
            "That is what counting each pair once gives. Each appears twice, as (i, j) and (j, i).": 39
            ** 0.5,
            "Standard deviations add only when the correlation is 1.": 20,
        },
        hints=["The matrix has 20 ones on its diagonal, and 20 × 19 other entries."],
        takeaway="A correlation of 0.1 nearly triples the variance, as there are so many pairs.",
    ),
    "shared_gap": Function(
        cases=[
            (100.0, np.array([40.0, 50.0]), 5.0, np.array([1.0, 4.0])),
            (3.0, np.array([9.0, -4.0, 2.5]), 0.7, np.array([2.0, 0.3, 1.1])),
        ],
        random_case=lambda chance: (
            chance.whole(-50, 200),
            chance.series(2),
            chance.number(0.5, 9),
            1 + abs(chance.series(2)),
        ),
        mistakes={
            "That makes the parts do all the moving. The total's forecast may be wrong too.": (
                lambda total, parts, _, each: parts + (total - parts.sum()) * each / each.sum()
            ),
            "Those are the moves. Add them to the parts.": (
                lambda total, parts, own, each: (total - parts.sum()) * each / (own + each.sum())
            ),
            "The gap is the total minus the sum of the parts.": (
                lambda total, parts, own, each: (
                    parts - (total - parts.sum()) * each / (own + each.sum())
                )
            ),
        },
        # Variances are never negative.
        harmless=["variances = np.abs(variances)"],
        hints=["With 100, [40, 50], 5 and [1, 4], the gap is 10 and the parts become 41 and 54."],
        takeaway="The least sure forecast moves most. It is lesson 10's gain, across series.",
    ),
    "chain_paths": Case(
        data=lambda: _chain()[0],
        outcome=_judge_paths,
        mistakes={
            "For the regions": lambda sales: _normal_paths(sales, np.eye(SHOPS)),
            "too narrow": lambda sales: _normal_paths(sales, 0.25 + 0.75 * np.eye(SHOPS)),
            "For the whole chain": lambda sales: _normal_paths(
                sales, CORRELATION * (REGION_OF[:, None] == REGION_OF)
            ),
            "as wide as they need be": lambda sales: _normal_paths(sales, np.ones((SHOPS, SHOPS))),
            "For single shops": lambda sales: np.tile(sales, (2, 1)),
        },
        also_right=[
            lambda sales: _normal_paths(sales, alpha=0.2),
            lambda sales: _normal_paths(sales, alpha=0.4),
            _window_paths,
        ],
        hints=[
            "Forecast each shop one week ahead from every past week, and keep the errors.",
            "Look at the correlations of those errors, within a region and between regions.",
            "Whatever you draw for one shop must be drawn together with all the others.",
        ],
        takeaway="One set of joint paths answers for every sum, even one nobody has asked for yet.",
    ),
}
