"""Rolling-origin tests of any forecasting method, from lesson 14."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from timeseries_course.plots.progress_bar import progress_bar
from timeseries_course.series.checking import (
    MAX_HORIZON,
    Values,
    as_history,
    generator_for,
    whole_number,
)
from timeseries_course.series.dates import periods_of, spell
from timeseries_course.series.result import Forecast
from timeseries_course.series.set_aside import set_aside_in

Method = Callable[[pd.Series, int], Any]


@dataclass(frozen=True)
class Backtest:
    """`table` has a row for each origin and step. `problems` are those that the method reported."""

    table: pd.DataFrame
    problems: list[str]

    def scores(self) -> pd.Series:
        """MASE of the median, CRPS in the data's units, and coverage of the 90% interval."""
        return self.table[["MASE", "CRPS", "coverage"]].mean()


def backtest(
    y: Values,
    method: Method,
    horizon: int,
    origins: int = 4,
    step: int | None = None,
    period: int | None = None,
) -> Backtest:
    """Forecast from several points in the past, and score each against what came next.

    Parameters
    ----------
    y
        The series. Missing values are not scored.
    method
        Called as `method(past, horizon)`. It returns a Forecast, paths as (path, step), or one
        value for each step.
    horizon
        How many steps each forecast covers. The last forecast ends where `y` does.
    origins
        How many forecasts to make.
    step
        The distance between origins. By default it is the longest, up to `horizon`, that shares no
        factor with the period, so that the origins move round the season.
    period
        MASE's yardstick is the past's mean absolute change over this many steps. By default it is
        the dates' shortest season, or 1.

    Examples
    --------
    >>> backtest([1, 2, 3, 4, 5, 6], lambda past, horizon: [past.iloc[-1]], 1, origins=2).scores()
    MASE        1.0
    CRPS        1.0
    coverage    NaN
    dtype: float64
    """
    history = as_history(y)
    horizon = whole_number("horizon", horizon, 1)
    origins = whole_number("origins", origins, 1)
    period = _period(history, period)
    if step is None:
        step = _step_round_the_season(horizon, [period, *periods_of(history.index)])
    step = whole_number("step", step, 1)
    first = len(history) - horizon - step * (origins - 1)
    if first < period + 2:
        raise ValueError(
            f"The series is too short: {origins} origins leave {max(first, 0)} values to learn from, "
            f"and {period + 2} is the least. Use fewer origins or a shorter horizon."
        )
    tables = {}
    strays = set_aside_in(history)
    problems = [f"Set aside {spell(date)}: {why}." for date, why in strays.items()]
    with progress_bar("Backtest", origins) as bar:
        for end in range(first, len(history) - horizon + 1, step):
            past, origin = history.iloc[:end], history.index[end - 1]
            yardstick = past.diff(period).abs().mean()
            if not yardstick > 0:
                yardstick = np.nan
                problems.append(
                    f"From {spell(origin)}: there is no MASE, as no value so far differs from the "
                    f"one {period} before."
                )
            # A fresh copy, because a slice would carry the whole series along with it.
            given = pd.Series(past.to_numpy(copy=True), past.index.copy(deep=True), name=past.name)
            try:
                result = method(given, horizon)
            except ValueError as error:
                error.add_note(f"The backtest gave the method only the data up to {spell(origin)}.")
                raise
            if isinstance(result, Forecast):
                problems += [f"From {spell(origin)}: {problem}" for problem in result.problems]
            actual = history.iloc[end : end + horizon].to_numpy()
            tables[origin] = score_paths(_paths(result, horizon), actual, yardstick)
            bar.update()
    return Backtest(pd.concat(tables, names=["origin"]), problems)


def score_paths(paths: np.ndarray, actual: np.ndarray, yardstick: float) -> pd.DataFrame:
    """A row for each step that has an actual value. A single path has no coverage or PIT."""
    low, median, high = np.quantile(paths, [0.05, 0.5, 0.95], axis=0)
    count = len(paths)
    # Half the mean distance between two draws, without forming all the pairs.
    half_spread = (2 * np.arange(count) + 1 - count) @ np.sort(paths, axis=0) / count**2
    columns = {"actual": actual, "median": median, "low": low, "high": high}
    columns["MASE"] = np.abs(median - actual) / yardstick
    columns["CRPS"] = np.abs(paths - actual).mean(axis=0) - half_spread
    if count > 1:
        columns["coverage"] = ((low <= actual) & (actual <= high)).astype(float)
        columns["PIT"] = (paths < actual).mean(axis=0) + (paths == actual).mean(axis=0) / 2
    else:
        columns["coverage"] = columns["PIT"] = np.full(len(actual), np.nan)
    steps = pd.RangeIndex(1, len(actual) + 1, name="step")
    return pd.DataFrame(columns, steps).dropna(subset="actual")


def seasonal_naive(y: Values, horizon: int, period: int | None = None, seed: int = 1) -> Forecast:
    """The baseline to beat: repeat the last period, with normal errors that build up.

    Parameters
    ----------
    y
        The series. NaN and absent dates are gaps.
    horizon
        How many steps to forecast.
    period
        The steps in one season, by default the dates' shortest. 1 gives the naive forecast.
    seed
        The same seed and series give the same paths.

    Examples
    --------
    >>> seasonal_naive([10, 20, 11, 22], horizon=3, period=2).summary().q50.round(1).tolist()
    [11.0, 22.0, 11.0]
    """
    history = as_history(y)
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    period = _period(history, period)
    sd = np.sqrt((history.diff(period) ** 2).mean())
    if np.isnan(sd):
        raise ValueError(f"The series is too short: it has no two values {period} steps apart.")
    half = generator_for(history, seed).normal(0, sd, (2000, horizon))
    paths = np.vstack([half, -half])  # errors in mirrored pairs, so that the median is exact
    for step in range(horizon):
        if step < period:
            value, periods_ago = _last_seen(history, len(history) + step - period, period)
            paths[:, step] = value + np.sqrt(periods_ago) * paths[:, step]
        else:
            paths[:, step] += paths[:, step - period]
    return Forecast(history, paths, set_aside=set_aside_in(history))


def _last_seen(history: pd.Series, position: int, period: int) -> tuple[float, int]:
    """The latest value at this point of the season, and how many periods old it will be."""
    for periods_ago, value in enumerate(history.iloc[position::-period], 1):
        if not np.isnan(value):
            return value, periods_ago
    return history.ffill().bfill().iloc[position], 1  # never seen, so its neighbour stands in


def _period(history: pd.Series, period: int | None) -> int:
    if period is not None:
        return whole_number("period", period, 1)
    seasons = periods_of(history.index)
    return round(seasons[0]) if seasons else 1


def _step_round_the_season(horizon: int, periods: list[float]) -> int:
    step = horizon
    while any(math.gcd(step, round(period)) > 1 for period in periods):
        step -= 1
    return step


def _paths(result: Any, horizon: int) -> np.ndarray:
    draws = result.draws if isinstance(result, Forecast) else result
    paths = np.atleast_2d(np.asarray(draws, float))
    if paths.ndim != 2 or paths.shape[1] != horizon:
        raise ValueError(
            f"The method returned shape {np.shape(draws)}. It must return a Forecast, {horizon} "
            f"values, or paths shaped (draws, {horizon})."
        )
    if not np.isfinite(paths).all():
        raise ValueError("The method's forecast has NaN or infinite values, so it has no score.")
    return paths
