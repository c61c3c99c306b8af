"""Checks for lesson 19, dynamic regression."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.api import GLSAR, OLS
from statsmodels.tsa.api import ARIMA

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

SHORT_X, SHORT_NOISE = np.random.default_rng(2).normal(size=(2, 14))
SHORT_Y = 9 + np.linspace(1.5, -1, 14) * 2 * SHORT_X + 0.6 * SHORT_NOISE
WEEKS, PHI, SIGMA = 260, 0.9, 1.5
EFFECTS = np.array([0, 0, 1.2, 0.9, 0.6, 0.3])  # of a pound, by the weeks since it was spent


def _slope(y: np.ndarray, x: np.ndarray) -> float:
    return np.polyfit(x, y, 1)[0]


def _filtered(values: np.ndarray, phi: float) -> np.ndarray:
    return values[1:] - phi * values[:-1]


def _shop() -> pd.DataFrame:
    wander, errors = lfilter([1], [1, -PHI], np.random.default_rng(19).normal(size=(2, 2 * WEEKS)))
    # Smoother than the errors, so that the lags' estimates are correlated and that has to be used.
    adverts = (30 + 0.7 * lfilter([1], [1, -0.8], wander)).round(1)
    sales = 100 + lfilter(EFFECTS, [1], adverts) + SIGMA * errors
    weeks = pd.date_range("2019-01-06", periods=WEEKS, freq="W")
    return pd.DataFrame({"adverts": adverts[WEEKS:], "sales": sales[WEEKS:].round(1)}, weeks)


def _design(shop: pd.DataFrame, lags: int) -> tuple[np.ndarray, np.ndarray]:
    columns = [shop.adverts.shift(lag) for lag in range(lags + 1)]
    return shop.sales.to_numpy()[lags:], np.column_stack([np.ones(WEEKS), *columns])[lags:]


def _total(fitted: Any, lags: int) -> tuple[float, float]:
    effects = slice(1, lags + 2)
    return fitted.params[effects].sum(), np.sqrt(fitted.cov_params()[effects, effects].sum())


def _without_covariances(fitted: Any) -> tuple[float, float]:
    return fitted.params[1:].sum(), np.sqrt(np.sum(fitted.bse[1:] ** 2))


def _on_changes(shop: pd.DataFrame) -> tuple[float, float]:
    sales, design = _design(shop, 6)
    changes = np.diff(design, axis=0)
    changes[:, 0] = 1
    return _total(OLS(np.diff(sales), changes).fit(), 6)


def _judge_return(answer: Any) -> str:
    """Against the standard error of one who knows the true lags and the errors' true process."""
    estimate, claimed = as_shape(answer, (2,), "an estimate and its standard error")
    design = _filtered(_design(_shop(), len(EFFECTS) - 1)[1], PHI)
    ideal = SIGMA * np.sqrt(np.linalg.inv(design.T @ design)[1:, 1:].sum())
    truth = EFFECTS.sum()
    if estimate < truth - 4 * ideal:
        raise Mistake("Your estimate is too low. Do your lags reach as far as the effect does?")
    if estimate > truth + 4 * ideal:
        raise Mistake("Your estimate is too high. Did you estimate all the lags in one regression?")
    if claimed < ideal * 2 / 3:
        raise Mistake(
            "Your estimate is near, but its standard error is smaller than this data allows. Are "
            "the residuals white noise, and is it the error of the whole sum?"
        )
    if claimed > 2.5 * ideal:
        raise Mistake(
            "Your estimate is near, but its standard error is too large. One possible cause is to "
            "leave out the covariances. The estimates of neighbouring lags are negatively correlated, "
            "so their sum is more certain than their separate errors suggest."
        )
    return (
        f"The truth is {truth:.2f}. Knowing the right model gives a standard error of {ideal:.2f}."
    )


EXERCISES: dict[str, Exercise] = {
    "filtered_slope": Function(
        cases=[
            (np.array([1.0, 3, 2, 6]), np.array([0.0, 1, 1, 3]), 0.5),
            (example(30, 1), example(30, 2), 0.9),
            (-example(25, 3), example(25, 3) + example(25, 4), -0.4),
        ],
        random_case=lambda chance: (
            chance.series(4),
            chance.series(4, ties=False),
            chance.number(-0.95, 0.95),
        ),
        mistakes={
            "That is ordinary least squares. Filter both series first.": (
                lambda y, x, phi: _slope(y, x)
            ),
            "Filter x as well, or the slope is no longer beta.": (
                lambda y, x, phi: _slope(_filtered(y, phi), x[1:])
            ),
            "That is the plain difference. Take away only phi times the last value.": (
                lambda y, x, phi: _slope(np.diff(y), np.diff(x))
            ),
            "The filtered equation still has an intercept.": (
                lambda y, x, phi: (
                    _filtered(y, phi) @ _filtered(x, phi) / np.sum(_filtered(x, phi) ** 2)
                )
            ),
        },
        also_right=[
            lambda y, x, phi: GLSAR(y, np.c_[np.ones(len(x)), x], np.array([phi])).fit().params[1]
        ],
        hints=[
            "y[1:] - phi * y[:-1] is the filtered y.",
            "np.polyfit(x, y, 1) returns the slope and then the intercept.",
        ],
        takeaway="A filter that whitens the errors leaves beta as it was.",
    ),
    "long_run_effect": Value(
        tolerance=0.01,
        mistakes={
            "That is the first quarter alone. The lagged y carries it forward.": 0.2,
            "That is two quarters. The lagged y goes on carrying it.": 0.32,
            "That is 0.2 / 0.6. Each quarter keeps 0.6 of the last, so divide by 1 - 0.6.": 0.2
            / 0.6,
            "The 0.1 is there whether x rises or not, so it is no part of the effect.": 0.75,
        },
        hints=["The effects are 0.2, then 0.2 × 0.6, then 0.2 × 0.6², and so on."],
        takeaway="With a lagged y, the coefficient of x is only the first instalment.",
    ),
    "true_delay": OneWord(
        mistakes={
            "The first plot is high at lag 0 only because x resembles its own past.": "at once",
            "A lasting effect would leave a run of bars after prewhitening.": "spread out",
        },
        hints=["After prewhitening, each bar is in proportion to the effect at that lag."],
        takeaway="The broad hump was the input's own ACF, moved along by three steps.",
    ),
    "varying_program": StanProgram(
        cases=[{"n": 14, "y": SHORT_Y / 10, "x": 2 * SHORT_X, "beta_scale": 0.07}],
        sampling={"chains": 2, "warmup": 200, "draws": 500, "max_depth": 5},
        compared=["intercept", "sigma_beta", "sigma_obs"],
        mistakes={
            "The variance of beta reaches y through x[t] squared.": {
                "square(x[t]) * variance": "variance"
            },
            "The gain needs x[t]: a large x says more about beta.": {
                "variance * x[t] / F": "variance / F"
            },
            "The variance shrinks by the gain times x[t].": {"1 - gain * x[t]": "1 - gain"},
            "normal takes an sd, and F is a variance.": {"sqrt(F)": "F"},
            "beta starts from its prior, so the first value counts too.": {"t in 1:n": "t in 2:n"},
        },
        also_right=[
            {
                "target += normal_lpdf(v | 0, sqrt(F));": (
                    "y[t] ~ normal(intercept + beta * x[t], sqrt(F));"
                ),
                "variance *= 1 - gain * x[t];": (
                    "variance = 1 / (1 / variance + square(x[t] / sigma_obs));"
                ),
            }
        ],
        hints=[
            "Start from lesson 10's program, with beta in place of level.",
            "Before the loop, beta is 0 and variance is square(beta_scale). Loop over 1:n.",
            "x[t] appears four times: in v, in F, in the gain, and where the variance shrinks.",
        ],
        takeaway="With every x equal to 1, this is the local level's filter again.",
    ),
    "usable_regressor": OneWord(
        mistakes={
            "Tomorrow's measured temperature is not known tonight. Only its forecast is, and "
            "the backtest would need the forecasts as they were issued.": "temperature",
            "Tomorrow's visitors are counted at the same time as tomorrow's sales.": "visitors",
        },
        hints=["Which could you write down tonight, exactly?"],
        takeaway="Calendars, plans and lagged values are known. Anything else must be forecast.",
    ),
    "advert_total_return": Case(
        data=_shop,
        outcome=_judge_return,
        mistakes={
            "too low": lambda shop: _total(GLSAR(*_design(shop, 0), 1).iterative_fit(10), 0),
            "smaller than this data allows": lambda shop: _total(OLS(*_design(shop, 6)).fit(), 6),
            "too high": lambda shop: (
                sum(OLS(*_design(shop, 0)).fit().params[1:]) * len(EFFECTS),
                0.1,
            ),
            "leave out the covariances": lambda shop: _without_covariances(
                GLSAR(*_design(shop, 5), 1).iterative_fit(10)
            ),
            "too large": lambda shop: _without_covariances(OLS(*_design(shop, 5)).fit()),
        },
        also_right=[
            _on_changes,
            lambda shop: _total(
                OLS(*_design(shop, 8)).fit(cov_type="HAC", cov_kwds={"maxlags": 12}), 8
            ),
            lambda shop: _total(GLSAR(*_design(shop, 10), 2).iterative_fit(10), 10),
            lambda shop: _total(ARIMA(*_design(shop, 5), order=(1, 0, 0), trend="n").fit(), 5),
        ],
        hints=[
            "Prewhiten, to see which lags matter.",
            "Put those lags in one regression, and look at the ACF of its residuals.",
            "The variance of a sum of coefficients is the sum of their block of cov_params().",
        ],
        takeaway="The lags decide the estimate, and the errors decide how far to trust it.",
    ),
}
