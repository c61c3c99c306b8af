"""Checks for lesson 24, series that move together."""

from typing import Any

import numpy as np
import pandas as pd

from helpers import fit_structural
from timeseries_course.exercises.kinds import Case, Exercise, Function, Mistake, OneWord, as_shape
from timeseries_course.exercises.stan_program import StanProgram

BEFORE, AFTER, LAST = 104, 52, 13  # weeks
LIFT = 25  # per cent
# On this data, comparisons with untouched shops give from 23.8 to 27. Using shop D and averaging
# the whole year are errors that partly cancel, and together give about 22.
LEAST, MOST = LIFT - 2, LIFT + 4
UNTOUCHED = ["B", "C", "E"]


def _shops() -> pd.DataFrame:
    rng = np.random.default_rng(24)
    weeks = np.arange(BEFORE + AFTER)
    slump = -0.15 * np.clip((weeks - BEFORE - 10) / 25, 0, 1)
    market = rng.normal(0, 0.01, len(weeks)).cumsum() + slump
    logs = np.log([900, 1200, 700, 1000, 550]) + market[:, None]
    logs += rng.normal(0, 0.03, logs.shape)
    progress = np.clip((weeks - BEFORE + 1) / 36, 0, 1)
    logs[:, 0] += np.log(1 + LIFT / 100) * progress
    logs[:, 3] += np.log(0.75) * progress
    dates = pd.date_range("2022-01-09", periods=len(weeks), freq="W")
    return pd.DataFrame(np.exp(logs).round(), dates, list("ABCDE"))


def _judge_lift(answer: Any) -> str:
    lift = float(as_shape(answer, (), "one number"))
    if LEAST <= lift <= MOST:
        return f"You say {lift:.1f}%, and the truth is {LIFT}%."
    if 0 < lift < 0.5:
        raise Mistake("That is very small. Is it in per cent, with 10 for a tenth more?")
    if lift > LIFT:
        raise Mistake(
            f"{lift:.1f}% is too high. Did the card leave every one of your controls alone?"
        )
    if lift > 21:
        raise Mistake(
            f"{lift:.1f}% is too low. Two methods give about that. One reports a difference of "
            "logs as if it were a percentage. The other averages the whole year, which is too "
            "low, and also uses a control that the card affected, which hides part of that error."
        )
    raise Mistake(
        f"{lift:.1f}% is too low. Does your estimate allow for what the whole market did, and "
        "for how the effect changed during the year?"
    )


def _gap(shops: pd.DataFrame, controls: list[str]) -> pd.Series:
    return np.log(shops.A / shops[controls].sum(axis=1))


def _change(logs: pd.Series, weeks: int = LAST) -> float:
    return 100 * np.expm1(logs.iloc[-weeks:].mean() - logs.iloc[:BEFORE].mean())


def _by_regressor(shops: pd.DataFrame, weeks_to_build: int) -> float:
    card = np.clip((np.arange(len(shops)) - BEFORE + 1) / weeks_to_build, 0, 1)
    regressors = pd.DataFrame({"card": card}, shops.index)
    fit = fit_structural(_gap(shops, UNTOUCHED), "level", regressors=regressors)
    return 100 * np.expm1(fit["card"].mean())


def _cross(x: np.ndarray, y: np.ndarray, lag: int) -> float:
    full = np.correlate(y - y.mean(), x - x.mean(), "full")
    return full[len(x) - 1 + lag] / (len(x) * x.std() * y.std())


def _powers(matrix: np.ndarray, shock: np.ndarray, steps: range) -> np.ndarray:
    return np.array([np.linalg.matrix_power(matrix, step) @ shock for step in steps])


RNG = np.random.default_rng(4)
PAIR = RNG.normal(3, 2, size=(2, 30))
SERIES = RNG.normal(size=(13, 2)) @ [[1, 1.5], [0, 0.6]] + 1

EXERCISES: dict[str, Exercise] = {
    "cross_correlation": Function(
        cases=[
            (np.array([0.0, 4, 0, 0]), np.array([1.0, 1, 3, 1]), 1),
            *[(*PAIR, lag) for lag in (0, 2, 5)],
            (PAIR[0], -PAIR[1], 2),
        ],
        random_case=lambda chance: (
            x := chance.series(4),
            chance.series(4),
            chance.whole(0, len(x) - 3),
        ),
        mistakes={
            "That has y leading x. Pair each y with an earlier x.": (
                lambda x, y, lag: _cross(y, x, lag)
            ),
            "Use the means and sds of the whole series, and divide by n, as the ACF does.": (
                lambda x, y, lag: np.corrcoef(x[: len(x) - lag], y[lag:])[0, 1]
            ),
            "Divide by n, and not by the number of pairs.": (
                lambda x, y, lag: _cross(x, y, lag) * len(x) / (len(x) - lag)
            ),
        },
        also_right=[_cross],
        hints=["Standardise both series. Then pair x[: n - lag] with y[lag:]."],
        takeaway="Swap the two series and you get the other side of the plot.",
    ),
    "var_program": StanProgram(
        cases=[
            {
                "n": 12,
                "m": 3,
                "Y": SERIES[1:],
                "X": np.column_stack([np.ones(12), SERIES[:-1]]),
                "prior_sd": np.array([1, 0.5, 0.25]),
            }
        ],
        compared=["B", "link", "sigma"],
        sampling={"draws": 400},
        mistakes={
            "The second error's mean is link times the first error.": {"link * errors[:, 1]": "0"},
            "link multiplies the first series' error, and not the series itself.": {
                "link * errors[:, 1]": "link * Y[:, 1]"
            },
            "Both columns of B need their prior.": {"B[:, 2] ~ normal(0, prior_sd);": ""},
            "Each series has its own sigma.": {"sigma[2]": "sigma[1]"},
        },
        also_right=[
            {
                "errors[:, 1] ~ normal(0, sigma[1]);": "",
                "errors[:, 2] ~ normal(link * errors[:, 1], sigma[2]);": (
                    "for (t in 1:n) Y[t] ~ multi_normal_cholesky("
                    "X[t] * B, [[sigma[1], 0], [link * sigma[1], sigma[2]]]);"
                ),
            }
        ],
        hints=[
            "The priors take four lines: one for each column of B, one for link, one for sigma.",
            "A local matrix[n, 2] errors = Y - X * B; holds every error at once.",
            "Then one ~ for each column of errors. No loop is needed.",
        ],
        takeaway="A VAR is one regression for each series, tied together by their errors.",
    ),
    "impulse_response": Function(
        cases=[
            (np.array([[0.5, 0], [1, 0.2]]), np.array([1.0, 0]), 3),
            (RNG.normal(0, 0.5, (3, 3)), RNG.normal(size=3), 6),
        ],
        random_case=lambda chance: (
            chance.rng.uniform(-0.6, 0.6, (k := chance.whole(2, 4), k)).round(1),
            chance.array(k),
            chance.whole(1, 3 + chance.size // 3),
        ),
        mistakes={
            "The first row is the shock itself.": (
                lambda A, shock, steps: _powers(A, shock, range(1, steps + 1))
            ),
            "The matrix goes on the left: A @ response.": (
                lambda A, shock, steps: _powers(A.T, shock, range(steps))
            ),
            "A**h raises each entry to a power. You need matrix products.": (
                lambda A, shock, steps: [shock, *[A**h @ shock for h in range(1, steps)]]
            ),
        },
        hints=["Start a list with the shock. Each new row is A @ the last one."],
        takeaway="It is an AR(1)'s decay, except that a shock can pass from series to series.",
    ),
    "granger_verdict": OneWord(
        mistakes={
            "Suppose that households hear of good times early, and firms take a quarter to "
            "build. Would the test look any different?": "causes",
            "A p-value this small is no accident, and the backtest agrees with it.": "nothing",
        },
        hints=["The test compares two regressions. What does the better one do better?"],
        takeaway="Granger's test is about forecasts. Cause needs an argument from outside the data.",
    ),
    "card_lift": Case(
        data=_shops,
        outcome=_judge_lift,
        mistakes={
            "too high": lambda shops: _change(_gap(shops, list("BCDE"))),
            "what the whole market did": lambda shops: _change(np.log(shops.A)),
            "how the effect changed": lambda shops: _change(_gap(shops, UNTOUCHED), AFTER),
            "averages the whole year": lambda shops: _change(_gap(shops, list("BCDE")), AFTER),
            "difference of logs": lambda shops: (
                100 * np.log1p(_change(_gap(shops, UNTOUCHED)) / 100)
            ),
            "too low": lambda shops: _by_regressor(shops, 1),
            "in per cent": lambda shops: _change(_gap(shops, UNTOUCHED)) / 100,
        },
        also_right=[
            lambda shops: _change(_gap(shops, ["B"])),
            lambda shops: _change(np.log(shops.A / shops[["C", "E"]].mean(axis=1))),
            lambda shops: _by_regressor(shops, 36),
            lambda shops: (
                100 * np.expm1(_gap(shops, ["E"]).rolling(LAST).mean().diff(AFTER).iloc[-1])
            ),
        ],
        hints=[
            "Plot the log of A's sales over those of the other shops. Is the change a step?",
            "Try a placebo: treat each other shop as if it had had the card.",
        ],
        takeaway="A control must share the shocks and escape the treatment. Test it for both.",
    ),
}
