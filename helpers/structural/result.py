"""A fitted structural model. Stan drew its scales; the Kalman filter supplies the states."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from helpers.forecasts import Forecast
from helpers.kalman import StateSpace, kalman_filter, simulate, simulation_smoother
from helpers.sampling.diagnostics import mixing
from helpers.sampling.fit import Fit, describe
from helpers.series import Values, future_index, whole_number
from helpers.structural.problem import Problem

# Filtering is the cost, and paths that share their parameters share one filter.
PARAMETER_DRAWS = 500
FORECAST_PATHS, COMPONENT_PATHS = 8, 2  # for each of those draws
MAX_HORIZON = 5000
FILTER_STRETCH = 50


class StructuralFit:
    """Scales, coefficients and components are on the log scale if the fit is. Forecasts are not."""

    def __init__(self, problem: Problem, fit: Fit, seed: int) -> None:
        self._problem, self._fit, self._seed = problem, fit, seed
        self._sigmas = fit["sigma"]
        self._coefficients = np.empty((len(self._sigmas), 0))
        if "coefficients" in fit:
            self._coefficients = fit["coefficients"]

        regressors = problem.regressors
        effects = self._coefficients[:, : len(regressors.sizes)] / regressors.sizes
        self._parameters = pd.DataFrame(
            problem.unit * np.column_stack([self._sigmas, effects]),
            columns=[*problem.structure.scales, *regressors.given],
        )

    def __getitem__(self, name: str) -> np.ndarray:
        """The draws of a scale, or of a regressor's coefficient."""
        if name not in self._parameters:
            raise ValueError(f"The model has no {name!r}. It has {', '.join(self._parameters)}.")
        return self._parameters[name].to_numpy(copy=True)

    def summary(self) -> pd.DataFrame:
        names, draws = list(self._parameters), self._parameters.to_numpy()
        by_chain = draws.T.reshape(len(names), *self._fit.by_chain("lp__").shape)
        return describe(draws).set_axis(names).join(mixing(names, by_chain))

    @property
    def problems(self) -> list[str]:
        return [self._with_names(problem) for problem in self._fit.problems]

    def __repr__(self) -> str:
        return self._with_names(repr(self._fit))

    def components(self) -> dict[str, pd.DataFrame]:
        """Draws of the level and of any slope, season and regression: a column for each date."""
        problem, rng = self._problem, np.random.default_rng([self._seed, 1])
        names, regressors = problem.structure.states, problem.regressors
        batches = []
        n = len(problem.scaled)
        for system, coefficients in self._batches(n, 3 * COMPONENT_PATHS * n):
            shape = (len(coefficients), COMPONENT_PATHS)
            states = simulation_smoother(self._less_regression(coefficients), system, shape, rng)
            batches.append(states[..., : len(names)].reshape(len(states), -1, len(names)).copy())
        parts = dict(zip(names, problem.unit * np.concatenate(batches, axis=1).T))

        coefficients = problem.unit * self._coefficients[self._chosen].repeat(COMPONENT_PATHS, 0)
        given = len(regressors.sizes)
        parts["level"] += problem.origin
        if regressors.waves:
            waves = coefficients[:, given:] @ regressors.columns[:, given:].T
            parts["seasonal"] = parts.get("seasonal", 0) + waves
        if given:
            effects = coefficients[:, :given] / regressors.sizes
            parts["regression"] = effects @ regressors.given.to_numpy().T
            parts["level"] -= effects @ regressors.given.mean().to_numpy()[:, None]
        dates = problem.history.index
        return {name: pd.DataFrame(draws, columns=dates) for name, draws in parts.items()}

    def residuals(self) -> pd.Series:
        """Each one-step surprise over its own sd, with the parameters at their medians.

        If the model is right, these are standard normal white noise. Missing values have none, and
        nor have the first few, which only start the filter.
        """
        system = self._problem.structure.state_space(np.median(self._sigmas, axis=0))
        y = self._less_regression(np.median(self._coefficients, axis=0)[None])[:, 0, 0]
        filtered = kalman_filter(y, system)
        starting = filtered.surprise_variances > 1e-3 * system.start_cov[0, 0] / len(system.loading)
        residuals = filtered.surprises / np.sqrt(filtered.surprise_variances)
        return pd.Series(residuals, self._problem.history.index, name="residual")[
            ~starting
        ].dropna()

    def forecast(self, horizon: int, regressors: Values = None) -> Forecast:
        """Paths of future observations. A model with regressors needs their future values."""
        problem, rng = self._problem, np.random.default_rng([self._seed, 2])
        horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
        dates = future_index(problem.history.index, horizon)
        columns = problem.regressors.future_columns(regressors, dates)
        batches = []
        for system, coefficients in self._batches(FILTER_STRETCH, FORECAST_PATHS * horizon):
            y = self._less_regression(coefficients)
            # Only the last state matters, so filter a stretch at a time and forget the rest.
            for start in range(0, len(y), FILTER_STRETCH):
                filtered = kalman_filter(y[start : start + FILTER_STRETCH], system)
                mean, cov = system.predict(filtered.means[-1], filtered.covs[-1])
                system = replace(system, start_mean=mean, start_cov=cov)
            _, paths = simulate(system, horizon, (len(coefficients), FORECAST_PATHS), rng)
            batches.append((paths + (columns @ coefficients.T)[..., None]).reshape(horizon, -1))
        draws = problem.origin + problem.unit * np.concatenate(batches, axis=1).T
        return Forecast(problem.history, np.exp(draws) if problem.log else draws, self.problems)

    @property
    def _chosen(self) -> np.ndarray:
        return np.arange(PARAMETER_DRAWS) * len(self._sigmas) // PARAMETER_DRAWS

    def _batches(self, steps: int, extra: int) -> Iterator[tuple[StateSpace, np.ndarray]]:
        """The chosen draws' systems and coefficients, few enough at a time to keep memory low.

        For each draw, the caller will hold `steps` steps of the filter and `extra` more states.
        """
        size = self._problem.structure.size
        numbers = size * (steps * (size + 3) + extra)
        count = min(PARAMETER_DRAWS, 1 + PARAMETER_DRAWS * numbers // 10_000_000)
        for rows in np.array_split(self._chosen, count):
            system = self._problem.structure.state_space(self._sigmas[rows, None])
            yield system, self._coefficients[rows]

    def _less_regression(self, coefficients: np.ndarray) -> np.ndarray:
        regression = self._problem.regressors.columns @ coefficients.T
        return (self._problem.scaled[:, None] - regression)[..., None]

    def _with_names(self, text: str) -> str:
        for number, name in enumerate(self._problem.structure.scales, 1):
            text = text.replace(f"sigma[{number}]", name).replace(f"position[{number}]", name)
        return text
