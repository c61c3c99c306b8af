"""A fitted structural model. Stan draws its scales, and the rest is drawn given those."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from timeseries_course.series.checking import Values, future_index, generator_for, whole_number
from timeseries_course.series.result import Forecast, describe, set_aside_lines
from timeseries_course.series.set_aside import set_aside_in
from timeseries_course.stan.diagnostics import mixing
from timeseries_course.statespace import states
from timeseries_course.statespace.checks import model_problems
from timeseries_course.statespace.kalman import kalman_filter
from timeseries_course.statespace.likelihood import Likelihood, batches
from timeseries_course.statespace.observations import Observations
from timeseries_course.statespace.posterior import sample_scales
from timeseries_course.statespace.regressors import as_table
from timeseries_course.statespace.structure import Structure, observed_sum

FORECAST_PATHS, COMPONENT_PATHS = 4000, 1000
LONG_SERIES = 500  # beyond this, drawing the past is the cost, so four futures share each one
MAX_MODEL_HORIZON = 5000
CHECKED_VALUES = 1000  # a forecast examines only the latest residuals


class StructuralFit:
    """Scales, coefficients and components are on the log scale if the fit is. Forecasts are not."""

    def __init__(
        self, structure: Structure, data: Observations, seed: int, by_label: bool = True
    ) -> None:
        self._structure, self._data, self._by_label = structure, data, by_label
        rng = generator_for(data.history, whole_number("seed", seed, 0, 2**31 - 1))
        # A stream for each use, so that no result depends on what was asked for before it.
        self._seeds = dict(zip(["unknowns", "components", "forecast"], rng.integers(2**63, size=3)))
        self._likelihood = Likelihood(
            data.scaled[data.span], structure, data.columns[data.span], data.coefficient_sd
        )
        self._fit = sample_scales(self._likelihood, structure.scales, rng)
        self._sigmas = self._fit["sigma"]

    def __getitem__(self, name: str) -> np.ndarray:
        """The draws of a scale, or of a regressor's coefficient."""
        if name not in self._parameters:
            raise ValueError(f"The model has no {name!r}. It has {', '.join(self._parameters)}.")
        return self._parameters[name].copy()

    def summary(self) -> pd.DataFrame:
        """A row for each scale and regressor: its mean, sd, quantiles, ESS and R-hat."""
        names, draws = list(self._parameters), np.array(list(self._parameters.values()))
        by_chain = draws.reshape(len(names), *self._fit.by_chain("lp__").shape)
        return describe(draws.T).set_axis(names).join(mixing(names, by_chain))

    @property
    def problems(self) -> list[str]:
        """A sentence for each diagnostic of the sampler that failed. A forecast adds the model's."""
        return self._fit.problems

    def __repr__(self) -> str:
        return "\n".join([repr(self._fit), *set_aside_lines(set_aside_in(self._data.history))])

    def components(self) -> dict[str, pd.DataFrame]:
        """Draws of "level" and of any "slope", "seasonal" and "regression", given all the data.

        Each is a table with a row for each draw and a column for each date.
        """
        data, chosen = self._data, self._spread_out(COMPONENT_PATHS)
        shape = len(chosen), len(data.scaled)
        parts = {name: np.empty(shape) for name in self._structure.recursions()}
        for rows, batch in self._draw_parts(chosen, self._rng("components")):
            for name in parts:
                parts[name][rows] = data.unit * batch[name]
        parts["level"] += data.origin

        coefficients, given = data.unit * self._coefficients[chosen], data.regressors.shape[1]
        if self._structure.waves:
            waves = coefficients[:, given:] @ data.columns[:, given:].T
            parts["seasonal"] = parts.get("seasonal", 0) + waves
        if given:
            effects = coefficients[:, :given] / data.regressor_sizes
            parts["regression"] = effects @ data.regressors.to_numpy().T
            parts["level"] -= effects @ data.regressor_means[:, None]
        dates = data.history.index
        return {name: pd.DataFrame(parts[name], columns=dates, copy=False) for name in parts}

    def residuals(self) -> pd.Series:
        """Each one-step surprise over its own sd, with the parameters at their medians.

        If the model is right, these are standard normal white noise. Missing values have none, and
        nor have the first few, which only start the filter.
        """
        return self._residuals(slice(None))

    def forecast(self, horizon: int, regressors: Values = None) -> Forecast:
        """Draw 4,000 paths of future observations, in the data's own units.

        The result's `problems` also report an absurd interval, a wild residual, and recent one-step
        errors that are one-sided or growing.

        Parameters
        ----------
        horizon
            How many steps to go past the end of the series.
        regressors
            Their future values, if the model has any. Rows are matched by label, or by position if
            they are an array or are merely numbered from 0.
        """
        data, rng = self._data, self._rng("forecast")
        horizon = whole_number("horizon", horizon, 1, MAX_MODEL_HORIZON)
        columns = self._future_columns(regressors, horizon)
        sharing = 4 if len(data.scaled) > LONG_SERIES else 1
        chosen = self._spread_out(FORECAST_PATHS // sharing)
        # Where each past leads with no more noise, and then what new noise adds to that.
        expected = self._coefficients[chosen] @ columns.T
        for rows, parts in self._draw_parts(chosen, rng, horizon):
            expected[rows] += observed_sum(parts)[:, -horizon:]
        draws, sigmas = expected.repeat(sharing, axis=0), self._sigmas[chosen.repeat(sharing)]
        for rows in batches(len(draws), sigmas.shape[1] * horizon):
            noises = states.prior_noises(sigmas[rows], horizon, rng)
            draws[rows] += noises[:, 0] + observed_sum(states.parts_from(self._structure, noises))
        draws *= data.unit
        draws += data.origin
        if self._structure.log:
            draws = np.exp(draws)
        latest = self._residuals(slice(max(0, data.span.stop - CHECKED_VALUES), None))
        problems = self.problems + model_problems(data.history, draws, latest)
        return Forecast(data.history, draws, problems, set_aside=set_aside_in(data.history))

    def _residuals(self, rows: slice) -> pd.Series:
        data = self._data
        model = self._structure.state_space(np.median(self._sigmas, axis=0))
        regression = data.columns @ np.median(self._coefficients, axis=0)
        filtered = kalman_filter((data.scaled - regression)[rows], model)
        residuals = filtered.surprises / np.sqrt(filtered.surprise_variances)
        residuals[filtered.starting] = np.nan
        return pd.Series(residuals, data.history.index[rows], name="residual").dropna()

    @cached_property
    def _unknowns(self) -> np.ndarray:
        return self._likelihood.draw_unknowns(self._sigmas, self._rng("unknowns"))

    @property
    def _coefficients(self) -> np.ndarray:
        return states.coefficients_in(self._unknowns, self._data)

    @cached_property
    def _parameters(self) -> dict[str, np.ndarray]:
        data = self._data
        draws = dict(zip(self._structure.scales, data.unit * self._sigmas.T))
        for i, name in enumerate(data.regressors):
            draws[name] = data.unit * self._coefficients[:, i] / data.regressor_sizes[i]
        return draws

    def _rng(self, use: str) -> np.random.Generator:
        return np.random.default_rng(self._seeds[use])

    def _spread_out(self, count: int) -> np.ndarray:
        """The numbers of `count` of Stan's draws, evenly spaced."""
        return np.arange(count) * len(self._sigmas) // count

    def _draw_parts(
        self, chosen: np.ndarray, rng: np.random.Generator, ahead: int = 0
    ) -> Iterator[tuple[slice, states.Parts]]:
        draws = self._sigmas[chosen], self._unknowns[chosen]
        return states.draw_parts(self._structure, self._data, self._likelihood, *draws, rng, ahead)

    def _future_columns(self, regressors: Values, horizon: int) -> np.ndarray:
        data = self._data
        table = as_table(regressors, future_index(data.history.index, horizon), self._by_label)
        if set(table) != set(data.regressors):
            raise ValueError(
                f"The forecast needs the future values of the regressors {list(data.regressors)}, "
                f"and got {list(table)}. Pass them as forecast(horizon, regressors)."
            )
        return data.columns_for(table[list(data.regressors)], start=len(data.history))
