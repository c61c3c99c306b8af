"""Moving averages, decomposition and autocorrelation."""

import numpy as np

from helpers import (
    ema,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Text
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    log_uniform,
    near,
    one_of,
    table,
)

TITLE = "Set 1 · The bottling plant"
INTRO = """**What repeats, what echoes, and what is only noise?** For after lessons 01 to 03. About
two hours.

A plant has grown for 600 shifts. Its crews follow a rota that nobody wrote down, and `plant` has
two columns: the `bottles` filled in each shift, and the kilograms of glass that went to `scrap`."""
QUESTIONS = [
    Number("period", "The rota repeats every so many shifts, at most 14. How many?", whole=True),
    Choice(
        "season",
        "Does the rota add a fixed number of bottles to the trend, or multiply it?",
        options=["additive", "multiplicative"],
    ),
    Number(
        "peak",
        """The warehouse must cope with the rota's busiest shift. Leaving noise aside, by how many
        bottles does that shift exceed the trend, at the level that the trend has at shift 590?""",
    ),
    Number(
        "echo",
        """Some of any surplus comes back to be filled again, a fixed number of shifts later, from
        2 to 30. How many? Take out what you already understand before you look.""",
        whole=True,
    ),
    Number(
        "next_scrap",
        """The scrap has no season. Choose the exponential moving average that has best predicted
        it one shift ahead. What does that average predict for shift 601?""",
    ),
    Text(
        "advice",
        """The manager sees a large autocorrelation of `bottles` at lag 1, and concludes that a lucky
        shift makes the next one lucky. Is she right? Give your evidence.""",
        guide="""One point for saying that the trend alone makes the raw autocorrelation large. One
        for the evidence: with trend and season removed, lag 1 is near zero.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, period, echo = 600, int(rng.integers(5, 15)), int(rng.integers(2, 31))
    season = rng.choice(["additive", "multiplicative"])
    start, shift = log_uniform(rng, 500, 20_000), np.arange(n)
    trend = start * (1 + rng.uniform(2, 4) * (shift / n) ** rng.uniform(1, 1.4))
    pattern = rng.normal(size=period)
    pattern = 0.12 * (pattern - pattern.mean()) / pattern.std()
    noise = arma(rng.normal(0, 0.02, n), ma=[0] * (echo - 1) + [0.6])
    size = trend if season == "multiplicative" else np.full(n, trend.mean())
    bottles = trend + size * (pattern[shift % period] + noise)
    peak = size[589] * pattern.max()

    steps = rng.normal(0, log_uniform(rng, 0.15, 0.8), n)
    scrap = log_uniform(rng, 0.3, 10) * (80 + steps.cumsum() + rng.normal(size=n))
    averages = np.array([ema(scrap, alpha) for alpha in np.arange(0.04, 1, 0.02)])
    errors = np.sqrt(np.mean((scrap[1:] - averages[:, :-1]) ** 2, axis=1))
    best = averages[errors.argmin(), -1]
    as_good = averages[errors < 1.01 * errors.min(), -1]
    tolerance = np.abs(as_good - best).max() + 0.05 * errors.min()
    if echo % period == 0 or pattern.max() < 0.15 or abs(scrap[-1] - best) < 2 * tolerance:
        return None

    other_size = trend.mean() + trend[589] - size[589]
    targets = {
        "period": near(period, 0, {"That is twice the period.": 2 * period}),
        "season": one_of(season, "See whether the rota's highs and lows grow with the trend."),
        "peak": near(
            peak,
            0.12 * peak,
            {
                "That treats an additive season as multiplicative, or the reverse.": other_size
                * pattern.max()
            },
        ),
        "echo": near(echo, 0, {"That is the rota's period. Remove the season first.": period}),
        "next_scrap": near(best, tolerance, {"That is the last value, unsmoothed.": scrap[-1]}),
    }
    truth = f"The season is {season}, of period {period}. The only echo is at lag {echo}."
    return Draw({"plant": table("shift", bottles=bottles.round(), scrap=scrap)}, targets, truth)
