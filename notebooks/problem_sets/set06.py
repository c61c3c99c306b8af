"""Exponential smoothing, ARIMA, and judging forecasts."""

import numpy as np

from helpers import (
    adf,
)
from timeseries_course.classroom.marking.questions import (
    Choice,
    Number,
    Quantiles,
    Text,
    relative_loss,
)
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    continued,
    log_uniform,
    near,
    one_of,
    spread_like,
    table,
)

TITLE = "Set 6 · Buy a forecast, or make one?"
INTRO = """**Whose forecast is better, and is that more than luck?** For after lessons 13 and 14. About
two hours.

`flour` has a mill's weekly `demand` for 300 weeks. Two firms, Acme and Bolt, forecast each week a
week ahead, in the columns `acme` and `bolt`. Acme also gave a 90% interval: `acme_low` to
`acme_high`."""
WIDTHS = {"too narrow": 0.6, "honest": 1, "too wide": 1.6}
QUESTIONS = [
    Number(
        "scaled_error",
        """What is Acme's MASE? As the yardstick, take the mean absolute weekly change of the demand
        over the whole record.""",
    ),
    Choice(
        "better",
        "Which firm has the smaller absolute errors? Say `neither` if the lead could well be luck.",
        options=["acme", "bolt", "neither"],
    ),
    Choice("intervals", "What do you make of Acme's intervals?", options=list(WIDTHS)),
    Choice(
        "family",
        """Now make your own. Which suits the demand: simple exponential `smoothing`, which is
        ARIMA(0,1,1); `holt`, which is ARIMA(0,2,2); or a stationary `autoregression`?""",
        options=["smoothing", "holt", "autoregression"],
    ),
    Quantiles("demand", "Forecast the next 10 weeks.", points=4, steps=10),
    Text(
        "advice",
        """Backtest your method one week ahead, and set it beside the firms on the same weeks. Should
        the mill go on paying either of them? Give your numbers.""",
        guide="""One point for a backtest on shared weeks that never sees the future. One for advice
        that allows for luck. A sound method of their own should match or beat both firms.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, unit = 300, log_uniform(rng, 1, 50)
    alpha, beta = rng.uniform(0.25, 0.6), rng.uniform(0.08, 0.15)
    families: dict[str, dict[str, list[float]]] = {
        "smoothing": {"ar": [1], "ma": [alpha - 1]},
        "holt": {"ar": [2, -1], "ma": [alpha + beta - 2, 1 - alpha]},
        "autoregression": {"ar": [rng.uniform(0.5, 0.7)]},
    }
    family = rng.choice(list(families), p=[0.55, 0.15, 0.3])  # "holt" is the least often redrawn
    innovations = rng.normal(0, unit, n)
    demand = arma(innovations, **families[family])
    base = unit * rng.uniform(20, 50) - demand.min()
    demand += base
    if family == "smoothing" and adf(demand).pvalue < 0.15:
        return None

    # Each firm knows the best forecast, and spoils it with noise of its own.
    spoilt = rng.permutation([0.4, rng.choice([0.4, 1.1, 1.1])]) * unit
    acme, bolt = (demand - innovations + rng.normal(0, sd, n) for sd in spoilt)
    lead = np.abs(demand - bolt) - np.abs(demand - acme)
    z = lead.mean() / lead.std() * np.sqrt(n)
    better = {1: "acme", -1: "bolt", 0: "neither"}[int(np.sign(spoilt[1] - spoilt[0]))]
    if (better == "neither" and abs(z) > 1.3) or (better != "neither" and abs(z) < 3):
        return None
    intervals = rng.choice(list(WIDTHS))
    reach = WIDTHS[intervals] * 1.645 * np.std(demand - acme)
    held = np.mean(np.abs(demand - acme) < reach)
    if intervals == "honest" and abs(held - 0.9) > 0.02:
        return None

    change = np.abs(np.diff(demand)).mean()
    mase = np.abs(demand - acme).mean() / change
    paths = base + continued(rng, innovations, 10, **families[family])
    unchanging = demand[-1] + np.diff(demand).std() * np.tile([-1.645, 0, 1.645], (10, 1))
    if relative_loss(unchanging, paths) < 1.2:  # the last value, in a fixed band, must not do
        return None
    targets = {
        "scaled_error": near(
            mase,
            0.01,
            {
                "That divides the RMSE, and not the mean absolute error.": np.std(demand - acme)
                / change
            },
        ),
        "better": one_of(better, f"Acme's lead is {z:.1f} standard errors."),
        "intervals": one_of(intervals, f"They held {held:.0%} of the weeks."),
        "family": one_of(family, "Compare the ACFs of the differences, and then backtests."),
        "demand": spread_like(paths, 0.1),
    }
    flour = table(
        "week", demand=demand, acme=acme, acme_low=acme - reach, acme_high=acme + reach, bolt=bolt
    )
    return Draw({"flour": flour}, targets, f"The family is {family}. The better firm is {better}.")
