"""Gaps, interventions, outliers and counts."""

import numpy as np

from helpers import (
    kalman_filter,
    state_space,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Stan, Text
from timeseries_course.classroom.marking.recipes import (
    PATHS,
    Draw,
    dates,
    log_uniform,
    near,
    one_of,
    regress,
    table,
)
from timeseries_course.statespace.models import simulate

TITLE = "Set 7 · The repair shop"
INTRO = """**Did the new sign pay, and how many tyres should be in stock?** For after lessons 15 to
17. About two hours.

`till` is a shop's own log of its daily `takings`, as it came: look before you fit. Its column `sign`
is 1 from the day that a new sign went up. `tyres` has the number `sold` on each day."""
QUESTIONS = [
    Number(
        "gaps",
        """Between the log's first day and its last, on how many days were no takings recorded? The
        shop never shuts. A value that was only mistyped is not a gap.""",
        whole=True,
    ),
    Number(
        "effect",
        """The takings have a level that wanders, and no season. By how much did the sign change a
        day's takings? Deal first with anything in the log that can't be right.""",
        points=4,
    ),
    Choice(
        "counts",
        "The tyres sell at a steady rate. Which distribution describes a day's sales?",
        options=["poisson", "negative binomial"],
    ),
    Stan(
        "program",
        """Write that model of the tyres in Stan. In `generated quantities`, draw the total that will
        be sold over the next 7 days.""",
        guide="""One point for the likelihood that they chose, with integer data and sensible priors.
        One for a total of seven separate draws, and not seven times one draw.""",
    ),
    Number(
        "stock",
        """Tyres are delivered every 7 days. What is the smallest stock with a 95% chance of lasting
        until the next delivery?""",
        whole=True,
    ),
    Text(
        "advice",
        """Tell the owner what the sign did, with an interval. Why is the mean after less the mean
        before a poor answer, and what else could explain your own?""",
        guide="""One point for an interval, and for saying that the level would have wandered anyway.
        One for noting that any other change on the same day is counted as the sign's.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, unit, day = 240, log_uniform(rng, 5, 100), rng.integers(90, 170)
    sign = (np.arange(n) >= day).astype(float)
    model = state_space("level", sigma_obs=unit, sigma_level=0.35 * unit)
    effect = unit * rng.choice([0, rng.uniform(2, 6), rng.uniform(2, 6)])
    takings = unit * rng.uniform(30, 60) + simulate(model, n, (), rng)[1] + effect * sign
    spoilt = rng.choice(np.arange(1, n - 1), rng.integers(12, 40), replace=False)
    typo, coded, absent = spoilt[0], spoilt[1:6], spoilt[6:]
    clean = takings.copy()
    clean[spoilt] = np.nan

    # Filtering the takings and the step alike turns the regression into least squares.
    filtered = kalman_filter(np.column_stack([clean, sign + 0 * clean]), model)
    white = (filtered.surprises / np.sqrt(filtered.surprise_variances))[1:]
    (estimate,), (error,), _ = regress(*white[~np.isnan(white[:, 0])].T)
    before_after = np.nanmean(clean[day:]) - np.nanmean(clean[:day])
    if abs(before_after - estimate) < 1.5 * error or day in spoilt:
        return None
    takings[typo] *= 10
    takings[coded] = rng.choice([-1, -999])
    till = table(dates(n, "D"), takings=takings.round(2), sign=sign)

    counts, rate = rng.choice(["poisson", "negative binomial"]), log_uniform(rng, 3, 25)
    rates = rate if counts == "poisson" else rng.gamma(2.5, rate / 2.5, n)
    sold = rng.poisson(rates, n)
    mean, variance = sold.mean(), sold.var()
    totals = as_poisson = rng.poisson(7 * mean, PATHS)
    if counts == "negative binomial":
        totals = rng.negative_binomial(7 * mean**2 / (variance - mean), mean / variance, PATHS)
    elif abs(variance / mean - 1) > 0.1:
        return None

    seen = np.quantile(np.convolve(sold, np.ones(7), "valid"), 0.95)  # of the past weeks' totals
    mistakes = {
        "That is seven times one day's 95% point.": 7 * np.quantile(sold, 0.95),
        "That takes the sales as Poisson.": np.quantile(as_poisson, 0.95),
        "That is the mean, so the tyres would run out in about half of all weeks.": 7 * mean,
    }
    targets = {
        "gaps": near(
            len(spoilt) - 1,
            0,
            {"That counts only the missing rows. Some gaps are written as a code.": len(absent)},
        ),
        "effect": near(
            estimate,
            0.75 * error,
            {"That is the mean after the sign minus the mean before it.": before_after},
        ),
        "counts": one_of(counts, f"The variance is {variance / mean:.1f} times the mean."),
        "stock": near(
            np.quantile(totals, 0.95), 1 + 0.3 * totals.std(), mistakes, [(seen - 1, seen + 1)]
        ),
    }
    tables = {"till": till.drop(till.index[absent]), "tyres": table(dates(n, "D"), sold=sold)}
    truth = (
        f"The sign added {effect:.3g}, and the data supports {estimate:.3g} with a standard error "
        f"of {error:.2g}. One value is ten times too large. The tyres are {counts}."
    )
    return Draw(tables, targets, truth)
