"""`fit_structural`, which lessons 11 and 12 introduce."""

from numbers import Real

import numpy as np

from helpers.series import Values, as_history, whole_number
from helpers.structural.posterior import sample_scales
from helpers.structural.problem import Problem, pose
from helpers.structural.regressors import Regressors, Waves, as_table
from helpers.structural.result import StructuralFit
from helpers.structural.spectral import Spectral, transform
from helpers.structural.structure import Structure

LONGEST_DUMMY_SEASON = 60
DEFAULT_HARMONICS = 4
COEFFICIENT_PRIOR = 10  # sds of y, for a regressor's move from its mean to its furthest value


def fit_structural(
    y: Values,
    trend: str = "linear",
    period: float | None = None,
    log: bool = False,
    regressors: Values = None,
    seed: int = 1,
    *,
    harmonics: int | None = None,
    damping: float = 0.9,
    prior_scale: float | None = None,
) -> StructuralFit:
    """Fit a trend ("level", "smooth", "linear" or "damped"), a season and regressors to `y`.

    NaN in `y` is a missing value. A whole `period` up to 60 gets a seasonal value for each step,
    free to drift. Any other, or one with `harmonics`, gets that many fixed sine and cosine pairs.
    Every scale has a half-normal prior with sd `prior_scale`, by default that of y's steps.
    """
    history = as_history(y)
    if prior_scale is not None and not 0 < prior_scale < np.inf:
        raise ValueError(f"prior_scale must be above zero, not {prior_scale!r}.")
    dummies, waves = _season(period, harmonics, len(history))
    known = Regressors(as_table(regressors, history.index), waves)
    return solve(pose(history, log, Structure(trend, dummies, damping), known, prior_scale), seed)


def solve(problem: Problem, seed: int) -> StructuralFit:
    seed = whole_number("seed", seed, 0, 2**31 - 1)
    return StructuralFit(problem, sample_scales(likelihood(problem, problem.span), seed), seed)


def likelihood(problem: Problem, span: slice) -> Spectral:
    columns = problem.regressors.columns[span]
    prior_sd = problem.regressors.prior_sd(weak=COEFFICIENT_PRIOR * np.nanstd(problem.scaled))
    return transform(problem.scaled[span], problem.structure, columns, prior_sd)


def _season(period: float | None, harmonics: int | None, n: int) -> tuple[int | None, list[Waves]]:
    """The period of the dummy season, if there is one, and any harmonics."""
    if period is None:
        if harmonics is not None:
            raise ValueError("harmonics needs a period.")
        return None, []
    if not (isinstance(period, Real) and period >= 2):
        raise ValueError(f"period must be at least 2, or None for no season, not {period!r}.")
    if n < 2 * np.floor(period):
        raise ValueError(f"The series is too short: {n} values are not two periods of {period:g}.")
    if harmonics is None and period % 1 == 0 and period <= LONGEST_DUMMY_SEASON:
        return int(period), []
    most = min(int(period // 2), 30)
    harmonics = min(DEFAULT_HARMONICS, most) if harmonics is None else harmonics
    return None, [Waves(period, whole_number("harmonics", harmonics, 1, most))]
