"""One regression for every effect of the calendar, and for the learner's regressors.

The series is a straight line, plus the effects, plus a level that wanders, plus noise. Each effect
is shrunk towards zero by as much as the data suggests (empirical Bayes, by MacKay's updates).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpttrf, dpttrs
from scipy.sparse import csc_array, hstack

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.cleaning import trust_in
from timeseries_course.forecasting.robust import typical_size

# One pass each to find the season, the rare effects and the odd values, and one to fit them all.
PASSES = 4
UPDATES = 4  # of the shrinkage in each pass
# The level's models: the share of it that lasts a step, and the noise's variance over its own.
LEVEL_MODELS = [(lasts, ratio) for lasts in (0.7, 0.93, 0.999) for ratio in (0.05, 1, 8, 100, 3000)]
# The standard errors by which an effect must stand out to be kept. There are hundreds of rare ones.
RARE_PROOF, COMMON_PROOF = 2.4, 1.25
HINT = 2  # the same, for a rare effect to be tried at all
VAGUE = 1e4  # a prior variance, over the series' own, that shrinks nothing
LINE = 2  # the first columns


@dataclass(frozen=True)
class Regression:
    effect: np.ndarray  # the sum of all effects, for each step of the past and the future
    doubt: np.ndarray  # the future effect's error is this, (step, column), times standard normals
    used_up: float  # the share of the data that went into fitting, and so was fitted too well
    coefficients: np.ndarray  # of the learner's regressors
    names: list[str]  # of the calendar's effects that were found


class Level:
    """A wandering level under the noise. Its precision matrix has three diagonals, so it is quick."""

    def __init__(self, trust: np.ndarray, present: np.ndarray, lasts: float, ratio: float) -> None:
        self.weights, moves = trust * present, trust * ratio
        moves[0] *= 1 - lasts**2
        diagonal = self.weights + moves
        diagonal[:-1] += lasts**2 * moves[1:]
        *self.factors, _ = dpttrf(diagonal, -lasts * moves[1:])
        self.moves, self.count = moves, present.sum()
        # The share of a lone spike that the level does not follow.
        self.left = 1 - ((1 + ratio * (1 + lasts**2)) ** 2 - (2 * ratio * lasts) ** 2) ** -0.5

    def removed_from(self, columns: np.ndarray) -> np.ndarray:
        """The weighted residuals of each column, once its own level is taken out."""
        weights = self.weights[:, None]
        return weights * (columns - dpttrs(*self.factors, weights * columns)[0])

    def misfit(self, y: np.ndarray) -> float:
        """Minus twice the log likelihood, apart from a constant."""
        squares = max(y @ self.removed_from(y[:, None])[:, 0], 1e-30)
        return self.count * np.log(squares) + np.log(self.factors[0] / self.moves).sum()


def regress(
    y: np.ndarray, calendar: Calendar, known: np.ndarray, passes: int = PASSES
) -> Regression:
    """The `known` regressors have a row for each step of the past and the future."""
    n, present, units = len(y), ~np.isnan(y), known[: len(y)].std(axis=0)
    given = np.hstack(
        [np.vander(np.arange(len(known)) / n - 1, LINE), (known - known[n - 1]) / units]
    )
    design = hstack([csc_array(given), calendar.columns], "csc")
    kinds = np.r_[np.zeros(given.shape[1], int), 1 + calendar.kinds]
    rare, past = np.array([False, *(one.rare for one in calendar.effects)])[kinds], design[:n].T
    # A rare effect must have come twice, or it could not be told from an outlier.
    came_twice, squared = past.sign().power(2) @ present > max(calendar.day, 1), past.power(2)

    recency = np.maximum(0.5 ** (np.arange(n)[::-1] / calendar.half_life(n)), 1e-3)
    values, noise = np.nan_to_num(y - np.nanmean(y)), max(float(np.nanvar(y)), 1e-18)
    variances = noise * np.where(kinds == 0, VAGUE, ~rare)
    # At first the level is too stiff to follow the season, or a quiet week.
    trust, model = np.ones(n), (0.999, max(calendar.period, 28 if calendar.day else 4) ** 2 / 4)
    passes = min(passes, PASSES - (not rare.any()))
    for number in range(passes):
        level, active = Level(trust * recency, present, *model), np.flatnonzero(variances)
        columns = design[:, active].toarray()
        residuals = level.removed_from(np.column_stack([columns[:n], values]))
        products = columns[:n].T @ residuals
        for _ in range(UPDATES):
            coefficients, covariance, used = _posterior(products, variances[active], noise)
            left = residuals[:, -1] - residuals[:, :-1] @ coefficients
            used_up = used.sum() / (used.sum() + 1.5 * recency[present].sum())
            noise = (
                typical_size((left / trust / recency)[present]) ** 2 / level.left / (1 - used_up)
            )
            found = _prior_variances(coefficients, used, kinds[active], rare[active])
            variances[active] = np.where(kinds[active] == 0, variances[active], found)
        effect = columns[:, LINE:] @ coefficients[LINE:]
        if number == passes - 1:
            break
        if number > 0 or not rare.any():
            trust = trust_in(y - effect[:n], calendar)
        if number < 2:
            rest = values - columns[:n] @ coefficients
            model = min(LEVEL_MODELS, key=lambda one: Level(trust, present, *one).misfit(rest))
        information = np.maximum(level.left * (squared @ level.weights), 1e-30)
        hints = (past @ left) / information  # each column's effect, if it alone were added
        joins = came_twice & (variances == 0) & (hints**2 * information > HINT**2 * noise)
        variances[joins] = hints[joins] ** 2
        variances[~rare] = np.maximum(variances[~rare], noise / n)  # so that they can grow again

    # The members find the level afresh, so only an effect's change from its recent values counts.
    recent = columns[:n][-max(calendar.period, 6) :].mean(axis=0)
    spread = np.linalg.cholesky(covariance[LINE:, LINE:] * (1 + 1e-6 * np.eye(len(active) - LINE)))
    is_found = np.bincount(kinds[active], used, 1 + len(calendar.effects))[1:] > 0.5
    return Regression(
        effect,
        (columns[n:] - recent)[:, LINE:] @ spread,
        used_up * used[LINE:].sum() / used.sum(),
        coefficients[LINE : given.shape[1]] / units,
        list(dict.fromkeys(one.name for one, kept in zip(calendar.effects, is_found) if kept)),
    )


def _posterior(products: np.ndarray, variances: np.ndarray, noise: float) -> tuple[np.ndarray, ...]:
    """The coefficients, their covariance, and the share of each that comes from the data."""
    sds = np.sqrt(variances) + 1e-30
    precision = products[:, :-1] * np.outer(sds, sds) / noise
    # The diagonal is raised a little, since columns can repeat one another and noise can be zero.
    shrunk = np.linalg.inv(precision + np.diag(1 + 1e-8 * np.diag(precision)))
    covariance = shrunk * np.outer(sds, sds)
    return covariance @ products[:, -1] / noise, covariance, (1 - np.diag(shrunk)).clip(1e-12)


def _prior_variances(
    coefficients: np.ndarray, used: np.ndarray, kinds: np.ndarray, rare: np.ndarray
) -> np.ndarray:
    """A rare effect has its own, or is dropped. The others share one with the rest of their kind."""
    own = np.where(used > 0.02, coefficients**2 / used, 0) / RARE_PROOF**2
    shared = np.bincount(kinds, coefficients**2)[kinds] / np.bincount(kinds, used)[kinds]
    return np.where(rare, own, shared / COMMON_PROOF**2)
