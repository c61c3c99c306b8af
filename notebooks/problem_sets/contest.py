"""A forecasting contest, on series that the whole class shares."""

import numpy as np

from helpers import (
    forecast,
    seasonal_naive,
)
from timeseries_course.classroom.marking.questions import Quantiles, Text, relative_loss
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    continued,
    dates,
    log_uniform,
    spread_like,
    table,
)

TITLE = "The forecasting contest"
INTRO = """**Can you beat `forecast`?** For after lesson 26, or any time after 17. About two hours.

Everyone has the same four series, whose last values are held back. Use any method. The leaderboard
scores your three quantiles by their pinball loss on those values, as a share of seasonal naive's,
averaged over the series. The naive forecast and `forecast` have entered too, and you need all four
forecasts to join them. For the quantile with a chance $p$, the pinball loss charges $p$ for each unit
by which the value is above it, and $1 - p$ for each unit below.

One future is partly luck, so your marks don't depend on your rank. They are for coming near the
best of those three entries, over all the futures that the process could have had."""
SHARED = True
# The values given, the steps held back, the dates' step, and the season's period.
SERIES = {
    "monthly": (144, 12, "MS", 12),
    "daily": (365, 14, "D", 7),
    "quarterly": (80, 8, "QS", 4),
    "weekly": (100, 10, "W", 1),
}
QUESTIONS = [
    *(
        Quantiles(name, f"Forecast the column `y` of `{name}`.", points=3, steps=steps)
        for name, (_, steps, _, _) in SERIES.items()
    ),
    Text(
        "method",
        "How did you choose your methods? Give the backtest scores that decided it.",
        points=4,
        guide="""A point each for: looking at the scale and season of each series; several origins;
        a baseline; a check of the intervals' coverage.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw:
    tables, targets, truths = {}, {}, []
    for name, (n, steps, frequency, period) in SERIES.items():
        alpha, echo, noise = rng.uniform(0.1, 0.4), rng.uniform(0, 0.6), rng.uniform(0.02, 0.04)
        terms = {"ar": [1 + echo, -echo], "ma": [alpha - 1]}  # ARIMA(1,1,1)
        t, innovations = np.arange(n + steps), rng.normal(0, noise, n)
        pattern = rng.normal(0, 0.12, period)[t % period] + rng.uniform(0, 1) * t / n
        past = pattern[:n] + arma(innovations, **terms)
        paths = pattern[n:] + continued(rng, innovations, steps, **terms)
        scale = rng.choice(["plain", "log"])
        if scale == "log":
            past, paths = np.exp(past), np.exp(paths)
        else:
            past, paths = 3 + past, 3 + paths
        size = log_uniform(rng, 100, 10_000)
        tables[name] = table(dates(n, frequency), y=size * past)
        y = tables[name].y
        entries = {
            "seasonal naive": seasonal_naive(y, steps, period),
            "naive": seasonal_naive(y, steps, 1),
            "forecast": forecast(y, steps),
        }
        rivals = {rival: Quantiles(name, "", steps=steps).tidy(entries[rival]) for rival in entries}
        best = min(relative_loss(np.array(entry), size * paths) for entry in rivals.values())
        targets[name] = spread_like(size * paths, 1.2 * best - 1)
        targets[name] |= {"actual": (size * paths[0]).tolist(), "rivals": rivals}
        truths.append(f"{name} on the {scale} scale")
    truth = f"Each is a line, any fixed season and ARIMA(1,1,1) errors: {', '.join(truths)}."
    return Draw(tables, targets, truth)
