"""`fit_structural`, which lessons 11 and 12 introduce."""

from __future__ import annotations

from numbers import Real

import numpy as np
import pandas as pd

from timeseries_course.series.checking import Values, as_history, whole_number
from timeseries_course.statespace.observations import Observations
from timeseries_course.statespace.regressors import as_table
from timeseries_course.statespace.result import StructuralFit
from timeseries_course.statespace.structure import Structure, Waves

LONGEST_DUMMY_SEASON = 60
DEFAULT_HARMONICS, MOST_HARMONICS = 4, 30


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
    """Fit a trend, a season and regressors to a series, in Stan.

    Parameters
    ----------
    y
        The series. NaN and absent dates are gaps.
    trend
        "level" wanders. "smooth" has a slope that wanders. "linear" has both kinds of noise.
        "damped" is like "linear", but its slope fades.
    period
        The steps in a season, or None. A whole period up to 60 gets a value for each step, free to
        change. Any other gets fixed harmonics.
    log
        Whether to model the logs, so that the parts multiply. Forecasts are in y's own units.
    regressors
        A column for each known influence. A table's rows are matched to a Series by their labels,
        and an array's by position.
    seed
        The same seed and series give the same draws.
    harmonics
        Make the season this many fixed pairs of a sine and a cosine.
    damping
        The share of its slope that a damped trend keeps at each step.
    prior_scale
        The sd of every scale's half-normal prior. By default, that of y's steps.

    Examples
    --------
    >>> from helpers import datasets
    >>> model = fit_structural(datasets.nile(), "level")
    >>> print(model["sigma_obs"].mean().round(-1))
    120.0
    >>> model.forecast(10).draws.shape
    (4000, 10)
    """
    history = as_history(y)
    if prior_scale is not None and not 0 < prior_scale < np.inf:
        raise ValueError(f"prior_scale must be above zero, not {prior_scale!r}.")
    dummies, waves = _season(period, harmonics, len(history))
    structure = Structure(trend, dummies, damping, waves=waves, log=log)
    by_label = isinstance(y, pd.Series)
    table = as_table(regressors, history.index, by_label)
    data = Observations(history, table, structure, prior_scale)
    return StructuralFit(structure, data, seed, by_label)


def _season(
    period: float | None, harmonics: int | None, n: int
) -> tuple[int | None, tuple[Waves, ...]]:
    """The period of the dummy season, if there is one, and any harmonics."""
    if period is None:
        if harmonics is not None:
            raise ValueError("harmonics needs a period.")
        return None, ()
    if not (isinstance(period, Real) and period >= 2):
        raise ValueError(f"period must be at least 2, or None for no season, not {period!r}.")
    if n < 2 * np.floor(period):
        raise ValueError(f"The series is too short: {n} values are not two periods of {period:g}.")
    if harmonics is None and period % 1 == 0 and period <= LONGEST_DUMMY_SEASON:
        return int(period), ()
    most = min(int(period // 2), MOST_HARMONICS)
    if harmonics is None:
        harmonics = min(DEFAULT_HARMONICS, most)
    return None, (Waves(period, whole_number("harmonics", harmonics, 1, most)),)
