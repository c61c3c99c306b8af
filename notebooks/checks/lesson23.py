"""Checks for lesson 23, volatility."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from scipy.stats import t as student_t

from helpers import ema
from timeseries_course.exercises.kinds import Case, Exercise, Function, Mistake, OneWord, as_shape
from timeseries_course.exercises.stan_program import StanProgram

DAYS, JUDGED, NU = 1500, 500, 8
LEAST, MOST = 0.025, 0.1  # half and twice the promised chance of a breach


def _garch(n: int, omega: float, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Returns with t errors, and the scale of each."""
    errors = np.random.default_rng(23).standard_t(NU, n)
    variance, scales = omega / (1 - alpha - beta), np.zeros(n)
    for t in range(n):
        scales[t] = np.sqrt(variance * (NU - 2) / NU)
        variance = omega + alpha * (scales[t] * errors[t]) ** 2 + beta * variance
    return scales * errors, scales


def _gas_and_scales() -> tuple[pd.Series, pd.Series]:
    dates = pd.bdate_range("2018-01-01", periods=DAYS)
    returns, scales = _garch(DAYS, 0.02, 0.12, 0.87)
    weekend = np.where(dates.day_of_week == 0, 2, 1)
    gas = pd.Series(returns * weekend, dates, name="return (%)")
    return gas, pd.Series(scales * weekend, dates)


def _foresees(limits: pd.Series, gas: pd.Series, scales: pd.Series) -> bool:
    """An honest limit is fixed before a day's error is drawn, so can't be correlated with it."""
    logs = np.log(pd.DataFrame({"limit": limits, "excess": limits / scales}))
    logs = (logs - logs.groupby(lambda date: date.day_of_week).transform("mean")).round(9)
    surprises, jumps = (gas / scales).abs().rank(), logs.limit.diff().rank()
    # A centred window jumps when a large move enters it, which is half its width before the move.
    early = pd.concat([jumps.shift(days) for days in range(130)], axis=1, ignore_index=True)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant has no correlation
        overall = logs.excess.rank().corr(surprises) * np.sqrt(JUDGED)
        at_one_lead = (early.corrwith(surprises) * np.sqrt(early.count())).max()
    # In standard errors. Chance passes either mark less than once in 500 tries.
    return overall > 3.3 or at_one_lead > 4.3


def _judge_limits(answer: Any) -> str:
    """By each day's true chance of a breach, so that the luck of the returns plays no part."""
    limits = as_shape(answer, (JUDGED,), f"{JUDGED} numbers, one for each day")
    if (limits <= 0).any():
        raise Mistake("Give each day's loss as a positive number.")
    gas, scales = (series.iloc[-JUDGED:] for series in _gas_and_scales())
    if _foresees(pd.Series(limits, gas.index), gas, scales):
        raise Mistake(
            "Your limits rise with surprises that had not yet happened, by far more than chance "
            "explains. Does a day's limit use that day's return, or later ones? A centred window "
            "does, and so does an average that has not been moved one day later."
        )
    chances = student_t.cdf(-limits / scales, NU)
    monday = gas.index.day_of_week == 0
    storminess = (scales / np.where(monday, 2, 1)).rank(pct=True)
    groups = {
        "over all days": np.full(JUDGED, True),
        "in the stormiest fifth of the days": storminess > 0.8,
        "in the calmest fifth of the days": storminess <= 0.2,
        "on one day of the week": monday,
        "on four days of the week": ~monday,
    }
    rates = {where: chances[days].mean() for where, days in groups.items()}
    for where, rate in rates.items():
        if not LEAST <= rate <= MOST:
            raise Mistake(f"The chance of a breach is {rate:.1%} {where}.")
    return (
        f"The chance of a breach is {chances.mean():.1%}, and from {min(rates.values()):.1%} to "
        f"{max(rates.values()):.1%} on the kinds of day that I tried."
    )


def _ema_limits(gas: pd.Series, alpha: float = 0.06, delay: int = 1) -> pd.Series:
    return norm.ppf(0.95) * np.sqrt(ema(gas**2, alpha)).shift(delay).iloc[-JUDGED:]


def _weekday_sd(gas: pd.Series) -> pd.Series:
    spread = gas.iloc[:-JUDGED].groupby(lambda date: date.day_of_week).std()
    return pd.Series(spread[gas.index.day_of_week].to_numpy(), gas.index)


def _weekday_limits(gas: pd.Series, alpha: float = 0.06, delay: int = 1) -> pd.Series:
    spread = _weekday_sd(gas)
    return _ema_limits(gas / spread, alpha, delay) * spread.iloc[-JUDGED:]


def _window_limits(gas: pd.Series) -> pd.Series:
    """A moving window in place of the EMA, and past errors in place of a distribution."""
    spread = _weekday_sd(gas)
    size = (gas / spread).abs().rolling(20).mean().shift() * spread
    return -(gas / size).iloc[:-JUDGED].quantile(0.05) * size.iloc[-JUDGED:]


def _centred_limits(
    gas: pd.Series, days: int, shape: str | None = None, **options: float
) -> pd.Series:
    spread = _weekday_sd(gas)
    windows = ((gas / spread) ** 2).rolling(days, 1, center=True, win_type=shape)
    return (norm.ppf(0.95) * spread * np.sqrt(windows.mean(**options))).iloc[-JUDGED:]


def _variances(start: float, omega: float, persistence: float, days: int) -> np.ndarray:
    long_run = omega / (1 - persistence)
    return long_run + persistence ** np.arange(days) * (start - long_run)


RETURNS = np.random.default_rng(1).normal(size=(2, 40))

EXERCISES: dict[str, Exercise] = {
    "breach_pattern": OneWord(
        mistakes={
            "Independent breaches would come about every 20 days, and a gap of 150 would be a "
            "rarity. Look at the longest gaps.": "sound",
            "Count them: 5% of the days are breaches. A higher limit would be wrong on average, "
            "and the breaches would still come in bunches.": "too low",
        },
        hints=["If yesterday was a breach, is today's chance still one in twenty?"],
        takeaway="A limit must be right given what was known that morning.",
    ),
    "ema_volatility": Function(
        cases=[(np.array([1.0, -3.0, 2.0]), 0.5), (RETURNS[0], 0.06), (RETURNS[1], 0.3)],
        random_case=lambda chance: (chance.series(), chance.number(0.03, 0.9)),
        mistakes={
            "Each day's sd has seen that day's return. Move them one day later.": (
                lambda y, alpha: np.sqrt(ema(y**2, alpha))
            ),
            "Those are variances. Take the square root.": (
                lambda y, alpha: np.r_[np.nan, ema(y**2, alpha)[:-1]]
            ),
            "Average the squares, and take the root afterwards.": (
                lambda y, alpha: np.r_[np.nan, ema(np.abs(y), alpha)[:-1]]
            ),
        },
        # The returns are squared.
        harmless=["y = np.abs(y)"],
        hints=["ema(y**2, alpha)[t] includes day t, so it is the forecast for day t + 1."],
        takeaway="Without that one day's delay, every crash would seem to have been foreseen.",
    ),
    "total_volatility": Function(
        cases=[(4.0, 0.5, 0.1, 0.4, 2), (0.05, 0.011, 0.15, 0.8, 10), (2.0, 0.02, 0.1, 0.87, 60)],
        random_case=lambda chance: (
            chance.number(0.1, 5),
            chance.number(0.01, 0.5),
            chance.number(0.02, 0.2),
            chance.number(0.3, 0.78),
            1 + chance.size,
        ),
        mistakes={
            "That keeps tomorrow's variance for ever. It drifts towards the long-run one.": (
                lambda v, omega, alpha, beta, days: np.sqrt(days * v)
            ),
            "Variances add up, and sds don't.": lambda v, omega, alpha, beta, days: np.sqrt(
                _variances(v, omega, alpha + beta, days)
            ).sum(),
            "That is the variance of the total. Return its sd.": (
                lambda v, omega, alpha, beta, days: _variances(v, omega, alpha + beta, days).sum()
            ),
            "A future return averages zero, but its square doesn't. Keep alpha.": (
                lambda v, omega, alpha, beta, days: np.sqrt(_variances(v, omega, beta, days).sum())
            ),
        },
        hints=["Loop over the days. Add the variance to a total, then move it on one day."],
        takeaway="The root of the days times today's sd is too much in a storm, and too little "
        "in a calm.",
    ),
    "garch_program": StanProgram(
        cases=[{"n": 20, "y": 3 * _garch(20, 0.02, 0.3, 0.6)[0]}],
        compared=["omega", "alpha", "beta", "nu"],
        sampling={"warmup": 150, "draws": 200, "max_depth": 5},
        mistakes={
            "Today's variance may use only yesterday's return.": {"y[t - 1]": "y[t]"},
            "student_t takes a scale, so it needs a square root.": {"sqrt(": "("},
            "The scale of a t is not its sd. Multiply the variance by (nu - 2) / nu.": {
                " * (nu - 2) / nu": ""
            },
        },
        also_right=[
            {
                "y ~ student_t(nu, 0, sqrt(variance * (nu - 2) / nu));": (
                    "for (t in 1:n) target += "
                    "student_t_lpdf(y[t] | nu, 0, sqrt(variance[t] * (1 - 2 / nu)));"
                )
            }
        ],
        hints=[
            "Declare vector[n] variance; set its first entry, and fill the rest in a loop.",
            "mean(square(y)) is the first variance. The loop runs over 2:n.",
            "After the loop, one line does for all the days: y ~ student_t(nu, 0, sqrt(...));",
        ],
        takeaway="The variances follow from the data, so there are only four unknowns.",
    ),
    "gas_limits": Case(
        data=lambda: _gas_and_scales()[0],
        outcome=_judge_limits,
        mistakes={
            "on one day of the week": _ema_limits,
            "fifth of the days": lambda gas: np.full(JUDGED, -gas.iloc[-JUDGED:].quantile(0.05)),
            "that day's return": lambda gas: _weekday_limits(gas, delay=0),
            "moved one day later": lambda gas: _weekday_limits(gas, 0.02, delay=0),
            "A centred window": lambda gas: _centred_limits(gas, 21),
            "or later ones": lambda gas: _centred_limits(gas, 121),
            "had not yet happened": lambda gas: _centred_limits(gas, 61, "gaussian", std=8),
            "over all days": lambda gas: 2 * _weekday_limits(gas),
            "positive number": lambda gas: -_weekday_limits(gas),
        },
        also_right=[_weekday_limits, lambda gas: _weekday_limits(gas, 0.15), _window_limits],
        hints=[
            "Backtest your limits on the earlier days, and group the breaches in several ways.",
            "The market is shut at weekends, but the weather goes on changing. "
            "gas.index.day_of_week is 0 on a Monday, and you can group by it.",
            "Divide out any fixed pattern, follow what is left, and multiply the pattern back.",
        ],
        takeaway="Volatility can have a season, and no average of recent days will find it.",
    ),
}
