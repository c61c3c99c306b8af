"""Checks for lesson 02, decomposition."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from helpers.decomposition import decompose
from timeseries_course.exercises.kinds import (
    Case,
    Exercise,
    Function,
    Mistake,
    OneWord,
    as_shape,
    example,
)
from timeseries_course.exercises.random_cases import Chance

MONTHS = pd.date_range("2010-01-01", periods=108, freq="MS", name="date")
SEASON = np.array([0.55, 0.6, 0.85, 1.25, 1.6, 1.5, 1.25, 1.1, 0.95, 0.8, 0.65, 0.9])
OPENING, LOSS, NOISE = pd.Timestamp("2015-04-01"), 15, 0.01


def garden_centre(seed: int = 0) -> pd.Series:
    noise = np.random.default_rng(seed).normal(0, NOISE, len(MONTHS))
    takings = 80 * np.exp(0.011 * np.arange(len(MONTHS)) + noise) * np.resize(SEASON, len(MONTHS))
    takings[MONTHS >= OPENING] *= 1 - LOSS / 100
    return pd.Series(takings.round(1), MONTHS, name="takings (£ thousand)")


def rival_outcome(answer: Any) -> str:
    try:
        date, loss = answer
        month = pd.Timestamp(str(date)).to_period("M").to_timestamp()
    except (TypeError, ValueError, AttributeError):
        raise Mistake('I expected a month and a percentage, such as ("2012-09", 30).') from None
    loss = float(as_shape(loss, (), "one number for the percentage"))
    if month not in MONTHS:
        raise Mistake("That month is outside the records, which run from 2010 to 2018.")
    if month != OPENING:
        usual = SEASON[month.month - 1] / SEASON[month.month - 2] - 1
        raise Mistake(
            f"From the month before, takings change by about {usual:+.0%} every "
            f"{month:%B}. Beside that, nothing unusual happens in {month:%B %Y}."
        )
    if loss < 1:
        raise Mistake(
            "The month is right. Give the loss as a positive percentage: 30 for 30%. If you found a "
            "rise, check that you took the season out first."
        )
    # The plainest sound estimate, one month's adjusted fall, has a standard error of 1.2 points.
    # It also runs about 2.5 low, from a month's growth and the step's mark on the season.
    slack = 5
    if loss < LOSS - slack:
        raise Mistake(
            "The month is right, but the loss is too small. Is the shop's growth, or the season, "
            "hiding part of it?"
        )
    if loss > LOSS + slack:
        raise Mistake(
            "The month is right, but the loss is too large. Give it as a percentage of what the "
            "takings would have been, in the same season."
        )
    return f"The rival opened in {OPENING:%B %Y}, and took {LOSS}%."


def sharpest_fall(y: pd.Series) -> tuple[Any, float]:
    changes = y.pct_change()
    return changes.idxmin(), -100 * changes.min()


def year_on_year_loss(y: pd.Series) -> float:
    before, after = y[MONTHS < OPENING].iloc[-12:], y[MONTHS >= OPENING].iloc[:12]
    return 100 * (1 - after.sum() / before.sum())


def weights(m: int) -> np.ndarray:
    return np.ones(m) / m if m % 2 else np.convolve(np.ones(m) / m, [0.5, 0.5])


def means(y: np.ndarray, m: int, mean: Callable = np.nanmean, centre: bool = True) -> np.ndarray:
    by_position = np.array([mean(y[start::m]) for start in range(m)])
    return by_position - centre * by_position.mean()


def _with_empty_ends(chance: Chance) -> tuple:
    period = chance.whole(2, 7)
    end = np.full(period // 2, np.nan)
    return np.r_[end, chance.series(period + 1), end], period


EXERCISES: dict[str, Exercise] = {
    "centred_weights": Function(
        cases=[(4,), (3,), (12,), (7,)],
        random_case=lambda chance: (chance.whole(2, 4 + 2 * chance.size),),
        mistakes={
            "For an even period the two windows span period + 1 values, and the two at the ends "
            "are in only one window each.": lambda m: np.ones(m) / m,
            "Even periods are right. An odd period needs only `period` equal weights.": (
                lambda m: np.convolve(np.ones(m) / m, [0.5, 0.5])
            ),
            "The weights of an average must sum to 1.": lambda m: m * weights(m),
        },
        hints=[
            "In the formula, count how many of the two windows each value appears in.",
            "A value in both windows gets 1 / period. Test for an odd period with period % 2.",
        ],
        # The weights are all positive.
        harmless=[
            "return abs(np.ones(period) / period)",
            "return abs(np.array([0.5] + [1] * (period - 1) + [0.5]) / period)",
        ],
        takeaway="The two ends are the same week of the year, so each week still counts once.",
    ),
    "seasonal_means": Function(
        cases=[
            (np.array([np.nan, 4, -1, 0, 6, 1, 2, np.nan]), 3),
            (np.r_[np.nan, np.nan, example(19), np.nan, np.nan], 4),
        ],
        random_case=_with_empty_ends,
        mistakes={
            "All your means are NaN. The NaNs at the ends may have spread into them: skip those.": (
                lambda y, m: means(y, m, np.mean)
            ),
            "Your means don't sum to zero yet. Subtract their own mean.": (
                lambda y, m: means(y, m, centre=False)
            ),
            "You removed the NaNs before grouping, which moves every value to another week of "
            "the year.": lambda y, m: means(y[~np.isnan(y)], m),
            "The NaNs at the ends have spoilt some means. Use np.nanmean.": lambda y, m: [
                y[i::m].mean() for i in range(m)
            ],
            "Subtract the mean of the seasonal means. That of all the values differs, "
            "as some positions have more of them.": lambda y, m: (
                means(y, m, centre=False) - np.nanmean(y)
            ),
            "You counted each NaN as a zero, which drags the means towards zero.": (
                lambda y, m: means(np.nan_to_num(y), m)
            ),
        },
        # The last value is always NaN.
        harmless=["detrended = detrended[:-1]"],
        hints=[
            "detrended[start::period] holds every value at one position in the period.",
            "Take np.nanmean of each such slice, then subtract the mean of the results.",
        ],
        takeaway="Over a whole period the season now adds nothing, so the trend keeps the level.",
    ),
    "residual_size": OneWord(
        mistakes={
            "It would be with many years. How many weeks have a trend, and so how many values "
            "does each of the 52 means get?": "similar",
            "Yes, but how much smaller? Choose one of the three words.": "smaller",
            "The season is fitted to this very noise, so it takes some away. How much, if each "
            "mean has only one value?": "larger",
        },
        hints=["104 weeks, less 26 at each end, are shared among 52 weeks of the year."],
        takeaway="A value minus the mean of itself is nothing.",
    ),
    "seasonally_adjusted": Function(
        cases=[(np.array([10.0, 20, 12, 26, 15, 28]), 2), (example(36), 12)],
        random_case=lambda chance: (
            1 + abs(chance.series(2 * (period := chance.whole(2, 7)) + 1)),
            period,
        ),
        mistakes={
            "That removes an additive season. This one multiplies.": (
                lambda y, m: y - decompose(y, m).seasonal
            ),
            "You divided by an additive season. Ask decompose for the multiplicative model.": (
                lambda y, m: y / decompose(y, m).seasonal
            ),
            "The season is a factor, so divide by it.": lambda y, m: (
                y - decompose(y, m, "multiplicative").seasonal
            ),
            "Logs work too, but scale the season a little differently. Here, ask decompose for the "
            "multiplicative model.": lambda y, m: y / np.exp(decompose(np.log(y), m).seasonal),
            "That is the trend. An adjusted series keeps the residual too, and both ends.": (
                lambda y, m: decompose(y, m, "multiplicative").trend
            ),
            "The middle is right, but the trend's NaNs have cost you both ends. Start from y.": (
                lambda y, m: (parts := decompose(y, m, "multiplicative")).trend * parts.residual
            ),
        },
        # A multiplicative season needs positive values.
        harmless=["y = np.abs(y)"],
        hints=["The season is a factor, and is known for every month. Undo a multiplication."],
        takeaway="Adjusted, July 1960 is 507 and November 487: nearly all the fall was seasonal.",
    ),
    "left_in_residual": OneWord(
        mistakes={
            "A season of the wrong size would leave a pattern that repeats every year, over "
            "several years. This mark comes once.": "season",
            "One odd month would leave one spike. Here the residual is high for months, then low "
            "for months.": "outlier",
            "Noise does not stay on one side of zero for months at a time.": "nothing",
        },
        hints=["Sketch each change, and a 12-month centred average through it. Subtract."],
        takeaway="The average turns a step into a year-long ramp, and the residual gets the rest.",
    ),
    "rival_opening": Case(
        data=garden_centre,
        outcome=rival_outcome,
        also_right=[
            lambda y: sharpest_fall(y / decompose(y, 12, "multiplicative").seasonal),
            lambda y: sharpest_fall((y / y.shift(12)).dropna()),
        ],
        mistakes={
            "nothing unusual happens": sharpest_fall,
            "every": lambda y: ((y - decompose(y, 12).seasonal).diff().idxmin(), LOSS),
            "too small": lambda y: (OPENING, year_on_year_loss(y)),
            "too large": lambda y: (OPENING, 100 - LOSS),
            "positive percentage": lambda y: (OPENING, LOSS / 100),
        },
        hints=[
            "Takings fall in half the months of every year. Take the season out before you look.",
            "Does the season add or multiply? Plot your adjusted series: no yearly shape should "
            "be left in it.",
            "The shop was growing, so compare months close to the step, or allow for the growth.",
        ],
        takeaway="Takings rose that month. Only against the season did they fall.",
    ),
}
