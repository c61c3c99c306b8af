"""A series and a model, checked against each other and put on a scale of about one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.series import standardise
from helpers.structural.regressors import Regressors
from helpers.structural.structure import Structure

MAX_LENGTH = 20_000
MAX_GAPS = 400  # the cost of the likelihood grows as the cube of their number


@dataclass(frozen=True)
class Problem:
    history: pd.Series  # as given
    log: bool
    structure: Structure
    regressors: Regressors
    scaled: np.ndarray  # (y or its log, less origin) / unit
    origin: float
    unit: float

    @property
    def span(self) -> slice:
        """From the first value that is present to the last."""
        present = np.flatnonzero(~np.isnan(self.scaled))
        return slice(present[0], present[-1] + 1)


def pose(
    history: pd.Series, log: bool, structure: Structure, regressors: Regressors, unit: float | None
) -> Problem:
    values = history.to_numpy()
    times = np.flatnonzero(~np.isnan(values))
    needed = max(structure.size + regressors.columns.shape[1] + 4, 2 * (structure.period or 0))
    if len(times) < needed:
        raise ValueError(
            f"The series is too short: it has {len(times)} values, and this model needs {needed}. "
            "Use more data, or a model with fewer parts."
        )
    if len(values) > MAX_LENGTH:
        raise ValueError(
            f"The series has {len(values):,} values, and the limit is {MAX_LENGTH:,}. "
            "Keep the latest, or total it over longer periods with y.resample."
        )
    if (gaps := times[-1] - times[0] + 1 - len(times)) > MAX_GAPS:
        raise ValueError(
            f"The series has {gaps:,} missing values, and the limit is {MAX_GAPS}. "
            "Use a stretch with fewer, or average it over longer periods with y.resample."
        )
    if log and history.min() <= 0:
        raise ValueError(
            f"Logs need values above zero, but the series is {history.min():g} at "
            f"{history.idxmin()}. Use log=False."
        )
    standardise(values)  # refuses a constant series, in the learner's own units
    shrunk, origin, size = standardise(np.log(values) if log else values)
    first = times - times[0]
    _require_something_to_learn(
        shrunk[times], first, structure, regressors.columns[times], len(regressors.sizes)
    )

    typical_step = size * float(np.std(np.diff(shrunk[times]) / np.sqrt(np.diff(times)), ddof=1))
    unit = unit or typical_step
    return Problem(history, log, structure, regressors, shrunk * (size / unit), origin, unit)


def _require_something_to_learn(
    values: np.ndarray, times: np.ndarray, structure: Structure, regressors: np.ndarray, given: int
) -> None:
    shapes = structure.noiseless_shapes(times[-1] + 1)[times]
    if np.linalg.matrix_rank(shapes) < structure.size:
        raise ValueError(
            "Some part of the season is missing in every period, so it cannot be estimated. "
            "Leave those times out of the series, and shorten the period to match."
        )
    columns = np.column_stack([shapes, regressors])
    coefficients, _, rank, _ = np.linalg.lstsq(columns, values)
    if rank < given + np.linalg.matrix_rank(np.column_stack([shapes, regressors[:, given:]])):
        raise ValueError(
            "A regressor repeats what the trend, the season or the other regressors already say, "
            "so its effect cannot be told from theirs. Leave it out."
        )
    if np.abs(values - columns @ coefficients).max() < 1e-7 or np.ptp(np.diff(values)) < 1e-12:
        raise ValueError(
            "The series follows an exact pattern, such as a straight line, with no noise to model."
        )
