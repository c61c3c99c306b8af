"""AR(p) by least squares, from lesson 05."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.regression import lagged, least_squares
from helpers.series import Values, as_values, future_index, like, standardise, whole_number


@dataclass(frozen=True)
class Autoregression:
    """y[t] = intercept + coefficients[0] y[t-1] + coefficients[1] y[t-2] + ... + N(0, sigma)."""

    intercept: float
    coefficients: np.ndarray
    sigma: float
    residuals: Values = field(repr=False)
    y: Values = field(repr=False)

    def forecast(self, steps: int) -> Values:
        """Point forecasts: the path that the series would take with no more noise."""
        steps = whole_number("steps", steps, 1)
        path = self._continue(np.zeros((1, steps)))[0]
        if isinstance(self.y, pd.Series):
            return pd.Series(path, future_index(self.y.index, steps), name=self.y.name)
        return path

    def simulate(self, steps: int, paths: int = 4000, seed: int = 1) -> np.ndarray:
        """Possible futures, one a row, taking the fitted coefficients as the true ones."""
        shape = whole_number("paths", paths, 1), whole_number("steps", steps, 1)
        return self._continue(np.random.default_rng(seed).normal(0, self.sigma, shape))

    def _continue(self, noise: np.ndarray) -> np.ndarray:
        p = len(self.coefficients)
        paths = np.hstack([np.tile(np.asarray(self.y)[-p:], (len(noise), 1)), noise])
        for t in range(p, paths.shape[1]):
            paths[:, t] += self.intercept + paths[:, t - p : t] @ self.coefficients[::-1]
        return paths[:, p:]


def fit_ar(y: ArrayLike, p: int) -> Autoregression:
    """Regress each value on the `p` before it."""
    values = as_values(y)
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
