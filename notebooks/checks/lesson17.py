"""Checks for lesson 17, your own data."""

import numpy as np

from timeseries_course.exercises.kinds import Exercise, Function, Value, example
from timeseries_course.exercises.random_cases import quantile_limits

DEMAND = np.random.default_rng(0).permutation(np.arange(4000.0))


def _beyond(distance: np.ndarray, limit: float) -> np.ndarray:
    return distance > limit * np.median(np.abs(distance))


def _mean_and_error(gains: np.ndarray, ddof: int = 1) -> tuple[float, float]:
    return gains.mean(), gains.std(ddof=ddof) / np.sqrt(len(gains))


EXERCISES: dict[str, Exercise] = {
    "suspects": Function(
        cases=[
            (np.array([9.0, 10, 11, 50, -30, 12, 8]), 5),
            (np.diff(example(60)) + 2, 2),
            (np.array([4.0, -2, 0, 1, -1]), 2),
        ],
        random_case=lambda chance: (chance.series(5).round(), chance.pick(1, 1.5, 2, 3, 6)),
        mistakes={
            "You flag only the rises. A distance is an absolute value.": (
                lambda changes, limit: _beyond(changes - np.median(changes), limit)
            ),
            "`limit` multiplies the median distance. It is not a distance itself.": (
                lambda changes, limit: np.abs(changes - np.median(changes)) > limit
            ),
            "Measure from the median change, since a growing series has changes above zero.": (
                lambda changes, limit: _beyond(np.abs(changes), limit)
            ),
        },
        hints=["There are two medians: one of the changes, and one of the distances from that."],
        takeaway="A limit of 6 is about four sds. Look each suspect up before you remove it.",
    ),
    "lead": Function(
        cases=[(np.array([1.0, 5, 9]), np.array([2.0, 8, 11])), (example(6), example(6, 1))],
        random_case=lambda chance: (1 + abs(chance.series()), 1 + abs(chance.series())),
        mistakes={
            "Subtract ours from the baseline's, so that a lead is positive.": (
                lambda ours, baseline: _mean_and_error(ours - baseline)
            ),
            "Pass ddof=1 to std: with so few origins it matters.": (
                lambda ours, baseline: _mean_and_error(baseline - ours, 0)
            ),
            "That is the sd of one difference. Divide by the root of their number.": (
                lambda ours, baseline: ((baseline - ours).mean(), (baseline - ours).std(ddof=1))
            ),
        },
        # A CRPS is never negative.
        harmless=[
            "baseline = np.abs(baseline)",
            "ours = np.abs(ours)",
            "ours = np.abs(ours); baseline = np.abs(baseline)",
        ],
        hints=["Subtract origin by origin first. A hard year is hard for both, and cancels."],
        takeaway="Luck can give a lead of 2.5 standard errors with six origins, or 4 with three.",
    ),
    "best_stock": Function(
        cases=[(DEMAND, 9, 1), (DEMAND**2, 1, 3), (DEMAND - 3000, 2, 2), (DEMAND // 500, 7, 3)],
        random_case=lambda chance: (
            abs(chance.array(6 + 4 * chance.size)).round(),
            chance.whole(1, 9),
            chance.whole(1, 9),
        ),
        limits=lambda draws, short, over: quantile_limits(draws, short / (short + over)),
        also_right=[lambda draws, a, b: np.sort(draws)[int(len(draws) * a / (a + b))]],
        mistakes={
            "The costs are the wrong way round: when running short is dear, stock more.": (
                lambda draws, short, over: np.quantile(draws, over / (short + over))
            ),
            "That is the right share. Return the draws' quantile at it.": lambda draws, short, over: (
                short / (short + over)
            ),
            "The draws come in no order. Sort them before you pick one.": (
                lambda draws, short, over: draws[int(len(draws) * short / (short + over))]
            ),
            "The 90% point suits costs of 9 and 1 alone. Find the share from the two costs.": (
                lambda draws, short, over: np.quantile(draws, 0.9)
            ),
            "The median is right only when the two costs are equal.": (
                lambda draws, short, over: np.median(draws)
            ),
        },
        # The order makes no difference.
        harmless=["draws = np.sort(draws)"],
        hints=["Costs of 9 and 1 give the 90% point. Which formula makes 0.9 from 9 and 1?"],
        takeaway="The decision needs a tail of the forecast, which is why we kept the whole fan.",
    ),
    "false_alarm": Value(
        tolerance=0.01,
        mistakes={
            "That is the chance that all 12 fall inside.": 0.9**12,
            "That is the expected number of misses. A probability cannot pass 1.": 1.2,
            "That is the chance for one value, and there are 12.": 0.1,
            "Right, as a percentage. Give it as a probability.": 72,
        },
        hints=["Find the chance of no miss at all."],
        takeaway="About 0.72. Real misses come in runs, which lowers it, but one miss is no scandal.",
    ),
}
