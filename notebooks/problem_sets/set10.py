"""Volatility, series that move together, and many series."""

import numpy as np
import pandas as pd

from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Stan, Text
from timeseries_course.classroom.marking.recipes import (
    PATHS,
    Draw,
    arma,
    log_uniform,
    near,
    one_of,
    regress,
    spread_like,
    table,
)

TITLE = "Set 10 · The finance office"
INTRO = """**How bad could it be?** For after lessons 23 to 25. About two hours.

A retailer has four tables. `currency` has 1,500 daily returns, in per cent, in the column `change`.
`regions` has 300 weeks of growth in the `north` and the `south`. `shops` has 150 weeks of sales in
12 shops, each of which varies about a steady mean of its own. `opening` is for question 5."""
QUESTIONS = [
    Number(
        "value_at_risk",
        """By a GARCH model, what loss has a 1% chance of being exceeded tomorrow? Give it in per
        cent, as a positive number.""",
    ),
    Stan(
        "program",
        "Write that model in Stan, and draw tomorrow's return in `generated quantities`.",
        points=4,
        guide="""A point each for: a variance that follows the last return and the last variance;
        bounds that keep it positive and stationary; a sensible start and priors; tomorrow's return,
        drawn with tomorrow's variance and not today's.""",
    ),
    Choice(
        "leader",
        "Which region's past helps to predict the other, beyond what the other's own past does?",
        options=["north", "south", "neither"],
    ),
    Quantiles(
        "total",
        """Forecast the total of the 12 shops for each of the next 4 weeks. Ask yourself whether the
        shops have their bad weeks together.""",
        points=4,
        steps=4,
    ),
    Number(
        "new_shop",
        """A thirteenth shop, like the others, has had one week, which is in the table `opening`.
        Nothing is known of the others in that week. What is your best estimate of its steady
        mean? Pool it with the others, in Stan or by lesson 21's formula for shrinkage.""",
    ),
    Text(
        "advice",
        """The board reads your answer on the regions, and wants to advertise in one of them to lift
        the other. What does your test show, and what does it not?""",
        guide="""One point for reading their own test as one of prediction. One for a reason why that
        is no proof of cause, such as a third influence that reaches one region first.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    alpha, usual = rng.uniform(0.1, 0.15), log_uniform(rng, 0.3, 2)
    variance, changes = usual**2, rng.normal(size=1500)
    for t in range(1500):
        changes[t] *= np.sqrt(variance)
        variance = 0.02 * usual**2 + alpha * changes[t] ** 2 + (0.98 - alpha) * variance
    at_risk, on_average = 2.326 * np.sqrt(variance), 2.326 * changes.std()
    if 0.7 < on_average / at_risk < 1.35 or at_risk < 0.5 * on_average:
        return None  # tomorrow must be unusual, but not so calm that every fit is far off

    leader = rng.choice(["north", "south", "neither"])
    shocks = rng.normal(size=(2, 300)) + 0.7 * rng.normal(size=300)
    first = arma(shocks[0], [0.5])
    push = 0 if leader == "neither" else 0.35
    second = arma(shocks[1] + push * np.r_[0, first[:-1]], [0.4])
    for cause, effect, is_real in ((first, second, push > 0), (second, first, False)):
        estimates, errors, _ = regress(effect[1:], cause[:-1], effect[:-1], np.ones(299))
        z = abs(estimates[0] / errors[0])
        if (is_real and z < 4) or (not is_real and z > 1):
            return None
    north, south = (second, first) if leader == "south" else (first, second)

    unit = log_uniform(rng, 5, 200)
    means = unit * rng.normal(20, 1, (12, 1))
    sales = means + unit * (
        rng.normal(size=(12, 150)) + rng.uniform(0.7, 1.1) * rng.normal(size=150)
    )
    totals = sales.sum(axis=0)
    centre, between, within = sales.mean(), sales.mean(axis=1).var(ddof=1), sales.var(axis=1).mean()
    opening = centre + rng.choice([-1, 1]) * rng.uniform(1.5, 2.5) * np.sqrt(between + within)
    weight = between / (between + within)
    if not 0.25 < weight < 0.6:
        return None

    mistakes = {
        "That is the new shop's one week, with no pooling.": opening,
        "That is the other shops' mean, without the new shop's week.": centre,
    }
    wrong_risks = {
        "That is for an average day, and not for tomorrow.": on_average,
        "That is the 5% value at risk.": 1.645 * np.sqrt(variance),
        "Give the loss as a positive number.": -at_risk,
    }
    targets = {
        "value_at_risk": near(at_risk, 0.17 * at_risk, wrong_risks),
        "leader": one_of(leader, "A correlation in the same week is no lead. Test the lags."),
        "total": spread_like(rng.normal(totals.mean(), totals.std(), (PATHS, 4))),
        "new_shop": near(
            centre + weight * (opening - centre), 0.14 * abs(opening - centre), mistakes
        ),
    }
    tables = {
        "currency": table("day", change=changes),
        "regions": table("week", north=north, south=south),
        "shops": table("week", **{f"shop_{i + 1}": sales[i] for i in range(12)}),
        "opening": table(pd.Index([151], name="week"), shop_13=[opening]),
    }
    truth = f"The returns are normal GARCH(1,1), with alpha {alpha:.2f}. The leader is {leader}."
    return Draw(tables, targets, truth)
