"""Checks for lesson 16, counts and outliers."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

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

# So few counts that every prior shows in the posterior.
FEW_COUNTS = {"n": 5, "y": np.array([2, 6, 3, 19, 11])}
STEP = "level[t - 1] + sigma_level * steps[t - 1]"
FIRST_LEVEL_NON_CENTRED = {
    "= first_level;": "= 2 + 0.5 * first_level;",
    "first_level ~ normal(2, 0.5)": "first_level ~ normal(0, 1)",
}
# Steps are symmetric about zero, and a spare one that nothing uses changes nothing.
HARMLESS = [
    "level[t] = level[t - 1] - sigma_level * steps[t - 1];",
    "vector[n + 1] steps;",
    "vector[n - 0] steps;",
]

WEEKS, EXTRA, RISK = 80, 0.5, 0.01
RATES = np.geomspace(5, 20, WEEKS + 1)  # the last is next week's


def _negative_binomial(rate: Any, extra: float) -> Any:
    return stats.nbinom(extra**-2, 1 / (1 + rate * extra**2))


def _kits() -> pd.Series:
    rng = np.random.default_rng(16)
    used = rng.poisson(RATES[:-1] * rng.gamma(EXTRA**-2, EXTRA**2, WEEKS))
    return pd.Series(used, pd.RangeIndex(1, WEEKS + 1, name="week"), name="kits used")


def _judge_order(answer: Any) -> str:
    order = float(as_shape(answer, (), "one number"))
    demand = _negative_binomial(RATES[-1], EXTRA)
    risk, needed = demand.sf(order), demand.isf(RISK)
    if risk > 2 * RISK:
        raise Mistake(
            f"With {order:.0f} kits the clinic runs out too often: the chance is {risk:.1%}. "
            "How often would your rule have failed in the last few months?"
        )
    if order > 1.5 * needed:
        raise Mistake(f"{order:.0f} kits are safe, but far more than that risk calls for.")
    return f"With {order:.0f} kits the chance is {risk:.1%}. Knowing the process, {needed:.0f} do."


def _by_trend_and_moments(kits: pd.Series) -> float:
    weeks = np.arange(len(kits) + 1)
    shape = np.exp(np.polyfit(weeks[:-1], np.log(kits + 0.5), 1)[0] * weeks)
    rates = shape * np.mean(kits / shape[:-1])
    excess = ((kits - rates[:-1]) ** 2 - rates[:-1]) / rates[:-1] ** 2
    return _negative_binomial(rates[-1], np.sqrt(excess.mean())).isf(RISK)


def _by_recent_moments(kits: pd.Series) -> float:
    recent = kits.iloc[-20:]
    extra = np.sqrt(recent.var() - recent.mean()) / recent.mean()
    return _negative_binomial(recent.mean(), extra).isf(RISK)


EXERCISES: dict[str, Exercise] = {
    "poisson_level": StanProgram(
        cases=[FEW_COUNTS],
        sampling={"warmup": 200},
        compared=["sigma_level", "level"],
        mistakes={
            "poisson_log takes the log of the rate, and the level is that already.": {
                "poisson_log(level)": "poisson_log(exp(level))"
            },
            "Each level starts from the one before, so that the steps add up.": {
                STEP: "first_level + sigma_level * steps[t - 1]"
            },
            "The steps are standard normal. You have scaled them by sigma_level twice.": {
                "steps ~ normal(0, 1)": "steps ~ normal(0, sigma_level)"
            },
            "The first level needs its prior.": {"first_level ~ normal(2, 0.5);": ""},
        },
        also_right=[{"poisson_log(level)": "poisson(exp(level))"}, FIRST_LEVEL_NON_CENTRED],
        harmless=HARMLESS,
        hints=[
            "The parameters are the first level, n - 1 standard normal steps, and sigma_level.",
            "Build `level` as in lesson 09: each is the one before, plus sigma_level times a step.",
            "The model block has three priors, and one line for y. There is no sigma_obs.",
        ],
        takeaway="The level is lesson 09's. Only the line for y knows that these are counts.",
    ),
    "negative_binomial_level": StanProgram(
        cases=[{"n": 4, "y": np.array([3, 32, 1, 5])}],
        sampling={"warmup": 200},
        compared=["sigma_level", "extra", "level"],
        mistakes={
            "A large phi means little extra scatter, so phi cannot be `extra` itself.": {
                "1 / square(extra)": "extra"
            },
            "The variance has `extra` squared in it, so phi must too.": {
                "1 / square(extra)": "1 / extra"
            },
            "Your counts are still Poisson, so the data says nothing about `extra`.": {
                "neg_binomial_2_log(level, 1 / square(extra))": "poisson_log(level)"
            },
        },
        also_right=[
            {"_log(level, 1 / square(extra))": "(exp(level), extra^-2)"},
            FIRST_LEVEL_NON_CENTRED,
        ],
        harmless=HARMLESS,
        hints=[
            "Three lines differ from the Poisson level: a declaration, a prior and the likelihood.",
            "Set rate² / phi equal to (extra * rate)², and solve for phi.",
        ],
        takeaway="An `extra` of zero is the Poisson, so this prior leaves the simpler model open.",
    ),
    "dispersion": Function(
        cases=[
            (np.array([0, 6, 12]), np.array([2.0, 4, 8])),
            (example(30).round(), example(30, 1)),
        ],
        random_case=lambda chance: (abs(chance.series()).astype(int), 0.5 + abs(chance.series())),
        mistakes={
            "That counts the movement of the rate as scatter. Compare each count with its own rate.": (
                lambda y, rates: y.var() / y.mean()
            ),
            "The Poisson's variance is the rate itself, not its square.": (
                lambda y, rates: np.mean((y - rates) ** 2 / rates**2)
            ),
            "Divide each squared residual by its own rate, and average afterwards.": (
                lambda y, rates: np.mean((y - rates) ** 2) / rates.mean()
            ),
        },
        # Counts and rates are never negative, and the residual is squared.
        harmless=[
            "abs(y - rates)",
            "rates = np.abs(rates)",
            "y = np.abs(y)",
            "y = np.abs(y); rates = np.abs(rates)",
        ],
        hints=["A residual is y - rates, and a Poisson's variance equals its mean."],
        takeaway="Use rates that move slowly: a level that chases the counts will hide the excess.",
    ),
    "student_pull": Function(
        cases=[(1.0, 4), (20.0, 4), (-3.0, 10)],
        random_case=lambda chance: (chance.number(-12, 12), chance.whole(2, 30)),
        tolerance=1e-4,
        mistakes={
            "That is the derivative. The force is minus that.": (
                lambda z, nu: -(nu + 1) * z / (nu + z**2)
            ),
            "The chain rule also gives a factor of 1 / nu, from inside the log.": (
                lambda z, nu: (nu + 1) * z / (1 + z**2 / nu)
            ),
        },
        hints=["The derivative of log(1 + z²/nu) is 2z / (nu + z²)."],
        takeaway="It peaks at z = √nu and then fades. A value that is wild enough is ignored.",
    ),
    "quicker_model": OneWord(
        mistakes={"The model cannot know that it is no typo. How hard does it pull?": "student"},
        hints=["On the day, a lasting jump and an outlier look exactly alike."],
        takeaway="That is the price: the robust model waits for more values before it believes.",
    ),
    "kits_to_order": Case(
        data=_kits,
        outcome=_judge_order,
        mistakes={
            "runs out too often": lambda kits: stats.poisson.isf(RISK, kits.iloc[-12:].mean()),
            "your rule have failed": lambda kits: kits.mean() + 2.33 * kits.std(),
            "With 45 kits the clinic": lambda _: 45,  # what the Poisson level orders
            "far more than": lambda kits: 2 * kits.max(),
        },
        also_right=[_by_trend_and_moments, _by_recent_moments],
        hints=[
            "Is the rate steady? Do the counts scatter about it as a Poisson's would?",
            "The order is a high quantile of next week's count, and not of its rate.",
        ],
        takeaway="The choice of distribution hardly moves the mean, and decides the tail.",
    ),
}
