"""Stationarity and autoregression."""

import numpy as np

from helpers import (
    adf,
    fit_ar,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Text
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    log_uniform,
    near,
    one_of,
    regress,
    spread_like,
    table,
)

TITLE = "Set 2 · The timber yard"
INTRO = """**Will the price come back?** For after lessons 04 and 05. About two hours.

A yard has 400 weeks of records. `timber` has the `price` that it pays, and a `limit` that never
changes. `trade` has its `orders`, and four indices that might explain them."""
INDICES = ["housing", "credit", "wages", "freight"]
QUESTIONS = [
    Choice(
        "kind",
        "Is the price stationary, or must it be differenced once to make it so?",
        options=["stationary", "difference"],
    ),
    Number(
        "order",
        "Fit an autoregression to the stationary form of the price. Which order, from 1 to 6?",
        whole=True,
        between=(1, 6),
    ),
    Quantiles("prices", "Forecast the price itself for the next 12 weeks.", points=4, steps=12),
    Number(
        "risk",
        """The yard has quoted for a job, and loses money if the price is above `limit` in any of
        those 12 weeks. What is the probability of that?""",
        between=(0, 1),
    ),
    Choice(
        "driver",
        "At most one of the indices affects the orders, and it does so in the same week. Which?",
        options=[*INDICES, "none"],
    ),
    Text(
        "advice",
        """The owner wants a forecast of the price two years ahead. Without making it, say what its
        centre and its width would do, and which of your findings that rests on.""",
        guide="""One point for the shape. If stationary: back to the mean, with a width that levels
        off. If differenced: no return, and a width that grows without limit. One for citing their
        own test or plot, and that it can't tell a slow return from none.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, order = 400, int(rng.integers(1, 5))
    kind = rng.choice(["stationary", "difference"], p=[0.35, 0.65])  # more of these are redrawn
    ar = np.zeros(order)
    ar[0] = rng.uniform(0.3, 0.5)
    ar[-1] += rng.choice([-1, 1]) * rng.uniform(0.25, 0.4) if order > 1 else 0.25
    unit = log_uniform(rng, 0.3, 5)
    steady = unit * arma(rng.normal(size=n), ar)
    steady -= steady.mean()  # so that it makes no odds whether a student fits a drift
    # The order must be clear, under a lighter penalty than AIC's and under BIC's.
    lags = [steady[6 - lag : -lag] for lag in range(1, 7)]
    spreads = [regress(steady[6:], np.ones(n - 6), *lags[:p])[2].var() for p in range(1, 7)]
    if np.argmin(n * np.log(spreads) + 6 * np.arange(6)) + 1 != order:
        return None
    if np.argmin(n * np.log(spreads) + np.arange(6)) + 1 != order:
        return None
    price, paths = steady, fit_ar(steady, order).simulate(12)
    if kind == "difference":
        price = steady.cumsum()
        paths = price[-1] + paths.cumsum(axis=1)
        # The question is fair only if the test is clear.
        if adf(price).pvalue < 0.2:
            return None
    base = unit * rng.uniform(40, 80) - price.min()
    price, paths = price + base, paths + base
    limit = np.quantile(paths.max(axis=1), rng.uniform(0.2, 0.8))

    indices = {name: 100 + rng.normal(0.15, 1, n).cumsum() for name in INDICES}
    driver = rng.choice([*INDICES, "none"], p=[0.22] * 4 + [0.12])  # fewer of these are redrawn
    orders = 300 + rng.normal(0.3, 2, n).cumsum() + 0.7 * indices.get(driver, 0)
    if driver == max(INDICES, key=lambda name: abs(np.corrcoef(orders, indices[name])[0, 1])):
        return None  # correlating the levels must mislead
    for name in set(INDICES) - {driver}:
        if abs(np.corrcoef(np.diff(orders), np.diff(indices[name]))[0, 1]) > 1.7 / np.sqrt(n):
            return None

    at_end = {"That is the chance in week 12 alone.": np.mean(paths[:, -1] > limit)}
    undifferenced = {}
    if kind == "difference":
        undifferenced["One too many, as if for the undifferenced price."] = order + 1
    targets = {
        "kind": one_of(kind, "The plot, the ACF and the Dickey-Fuller test should agree."),
        "order": near(order, 0, undifferenced),
        "prices": spread_like(paths, 0.1),
        "risk": near(np.mean(paths.max(axis=1) > limit), 0.07, at_end),
        "driver": one_of(driver, "Series that wander look related. Compare their differences."),
    }
    tables = {
        "timber": table("week", price=price, limit=limit),
        "trade": table("week", orders=orders, **indices),
    }
    form = "The price" if kind == "stationary" else "The differenced price"
    return Draw(tables, targets, f"{form} is a stationary AR({order}). The driver is {driver}.")
