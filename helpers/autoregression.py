"""AR(p) by least squares, from lesson 05."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.regression import lagged, least_squares
from timeseries_course.series.checking import (
    MAX_HORIZON,
    Values,
    as_values,
    future_index,
    generator_for,
    like,
    standardise,
    whole_number,
)

MAX_SIMULATED_VALUES = 4000 * MAX_HORIZON


@dataclass(frozen=True)
class Autoregression:
    """y[t] = intercept + coefficients[0] y[t-1] + coefficients[1] y[t-2] + ... + N(0, sigma)."""

    intercept: float
    coefficients: np.ndarray
    sigma: float
    residuals: Values = field(repr=False)
    y: Values = field(repr=False)

    def forecast(self, steps: int) -> Values:
        """Point forecasts: the path that the series would take with no more noise.

        Parameters
        ----------
        steps
            How far ahead to go.
        """
        steps = whole_number("steps", steps, 1, MAX_HORIZON)
        path = self._continue(np.zeros((1, steps)))[0]
        if isinstance(self.y, pd.Series):
            return pd.Series(path, future_index(self.y.index, steps), name=self.y.name)
        return path

    def simulate(self, steps: int, paths: int = 4000, seed: int = 1) -> np.ndarray:
        """Possible futures, one a row, taking the fitted coefficients as the true ones.

        Parameters
        ----------
        steps, paths
            How far ahead to go, and how many times.
        seed
            The same seed and series give the same paths.
        """
        steps = whole_number("steps", steps, 1, MAX_HORIZON)
        paths = whole_number("paths", paths, 1, MAX_SIMULATED_VALUES // steps, " at this horizon")
        noise = generator_for(self.y, seed).normal(0, self.sigma, (paths, steps))
        return self._continue(noise)

    def _continue(self, noise: np.ndarray) -> np.ndarray:
        """Run the equation forward from the end of the series, once for each row of noise."""
        p = len(self.coefficients)
        path = list(np.asarray(self.y)[-p:])
        for shock in noise.T:
            expected = sum(phi * path[-k] for k, phi in enumerate(self.coefficients, 1))
            path.append(self.intercept + expected + shock)
        return np.column_stack(path[p:])


def fit_ar(y: ArrayLike, p: int) -> Autoregression:
    """Fit an autoregression: regress each value on the `p` before it.

    Parameters
    ----------
    y
        The series, oldest first, with no gaps.
    p
        The order: how many earlier values each one depends on.

    Examples
    --------
    >>> model = fit_ar([32, 16, 8, 4, 2], p=1)
    >>> model.coefficients.round(2), model.forecast(2).round(2)
    (array([0.5]), array([1. , 0.5]))
    """
    values = as_values(y, allow_holidays=True)
    p = whole_number("p", p, 1, len(values) // 2 - 1, " (AR(p) takes at least 2p + 2 values)")
    scaled, centre, scale = standardise(values)
    columns = np.column_stack([np.ones(len(values) - p), lagged(scaled, p)])
    solution, residuals = least_squares(columns, scaled[p:])
    coefficients = solution[1:]
    return Autoregression(
        intercept=float(scale * solution[0] + centre * (1 - coefficients.sum())),
        coefficients=coefficients,
        sigma=scale * float(np.sqrt(residuals @ residuals / (len(residuals) - p - 1))),
        residuals=like(y, scale * residuals),
        y=like(y, values),
    )
