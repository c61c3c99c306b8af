"""`forecast`: simple members, combined by how they did on the series' past. See docs/forecast.md."""

from __future__ import annotations

from numbers import Real

import numpy as np
import pandas as pd

from timeseries_course.forecasting.calendars import Calendar, calendar_of
from timeseries_course.forecasting.ordinary import smooth_outlook
from timeseries_course.forecasting.outlook import Outlook
from timeseries_course.forecasting.sparse import is_erratic, sparse_outlook
from timeseries_course.forecasting.zeros import launch, shut_steps
from timeseries_course.series.checking import (
    Values,
    as_history,
    future_index,
    generator_for,
    whole_number,
)
from timeseries_course.series.dates import spell
from timeseries_course.series.result import Forecast
from timeseries_course.series.set_aside import set_aside_in
from timeseries_course.statespace.regressors import as_table
from timeseries_course.statespace.result import MAX_MODEL_HORIZON

SHORTEST = 6
MOST_VALUES = 20_000  # older ones add to the time, and hardly to the forecast
FAR_WORSE = 1.25  # times the baseline's error


def forecast(
    y: Values,
    horizon: int,
    period: float | None = None,
    seed: int = 1,
    *,
    regressors: Values = None,
    holidays: str | None = None,
) -> Forecast:
    """Forecast a series, with every choice made for you. Displaying the result shows them.

    Parameters
    ----------
    y
        The series, of at least 6 values. NaN and absent dates are gaps.
    horizon
        How many steps to go past its end.
    period
        The steps in a season, or 1 for none. By default the seasons are read from the dates.
    seed
        The same seed and series give the same paths.
    regressors
        A column for each known influence, with rows for the past and for the horizon. A table's
        rows are matched to a Series by their labels, and an array's by position.
    holidays
        A country's code, as "US", or a region's, as "DE-BY", for a series of days or hours.

    Examples
    --------
    >>> from helpers import datasets
    >>> result = forecast(datasets.nile(), 3)
    >>> list(result.summary())
    ['mean', 'q5', 'q50', 'q95']
    """
    history = as_history(y)
    horizon = whole_number("horizon", horizon, 1, MAX_MODEL_HORIZON)
    rng = generator_for(history, whole_number("seed", seed, 0, 2**31 - 1))
    _require_enough(history, period)
    index = history.index.append(future_index(history.index, horizon))
    known = as_table(regressors, index, by_label=isinstance(y, pd.Series))

    # Gaps at the end become the first steps to forecast.
    present = np.flatnonzero(history.notna())[-MOST_VALUES:]
    start, end = present[0], present[-1] + 1
    set_aside = set_aside_in(history)
    if opening := launch(history.to_numpy()[start:end]):
        set_aside |= dict.fromkeys(index[start : start + opening], "a zero before the launch")
        start += opening
    values, index, known = history.to_numpy()[start:end], index[start:], known.iloc[start:]

    calendar = calendar_of(index, len(values), period, holidays)
    shut = shut_steps(values, calendar.slots(len(index)))
    values = np.where(shut[: len(values)], np.nan, values)
    if regressors is None and is_erratic(values, calendar.period):
        outlook = sparse_outlook(values, calendar, len(index) - len(values), rng)
    else:
        outlook = smooth_outlook(values, calendar, known, rng)
    set_aside |= {index[at]: reason for at, reason in sorted(outlook.set_aside.items())}

    choices = {
        "data": f"{np.isfinite(values).sum():,} values, {spell(index[0])} to "
        f"{spell(history.index[end - 1])}",
        "season": _seasons(calendar, holidays),
        **outlook.choices,
        "members": ", ".join(f"{name} {weight:.0%}" for name, weight in outlook.weights.items()),
    }
    draws = np.where(shut[-horizon:], 0, outlook.draws[:, -horizon:])
    if shut.any():
        choices["shut"] = f"{shut[-horizon:].sum()} steps are zero, as such times have long been"
    if history.min() >= 0:
        draws = draws.clip(min=0)
        choices["floor"] = "assumed never to go below zero, as it never has"
    if (history.dropna() % 1 == 0).all():
        draws = draws.round()
        choices["values"] = "whole numbers, as they have always been"
    choices["backtest"], problems = _verdict(outlook)
    residuals = pd.Series(outlook.residuals, index[: len(values)], name="residual").dropna()
    return Forecast(
        history, draws, outlook.problems + problems, choices, residuals, set_aside=set_aside
    )


def _require_enough(history: pd.Series, period: float | None) -> None:
    if period is not None and not (
        isinstance(period, Real) and (period == 1 or 2 <= period < np.inf)
    ):
        raise ValueError(f"period must be at least 2, or 1 for no season, not {period!r}.")
    if history.count() < SHORTEST:
        raise ValueError(
            f"The series is too short: {history.count()} values, of {SHORTEST} needed."
        )


def _seasons(calendar: Calendar, holidays: str | None) -> str:
    names = list(dict.fromkeys(grouping.name for grouping in calendar.groupings))
    text = ", ".join(names) or "none, which takes dates or period=, and over a season of data"
    if holidays is not None and "holidays" not in names:
        text += "; holidays are not used, as they need a series of days or hours that has some"
    return text


def _verdict(outlook: Outlook) -> tuple[str, list[str]]:
    """A sentence on the backtest, and any problems that it shows."""
    known = ~np.isnan(outlook.actual)
    if not known.any():
        return "none", ["The series is too short to test the forecast on its own past."]
    ours = np.abs(outlook.actual - outlook.tried)[known].mean()
    errors = {
        name: np.abs(outlook.actual - each)[known].mean()
        for name, each in outlook.baselines.items()
    }
    theirs, name = min(zip(errors.values(), errors))
    sentence = (
        f"mean error {_rounded(ours)} from {known.any(axis=1).sum()} origins, against {_rounded(theirs)} "
        f"for the baseline ({name})"
    )
    if ours > FAR_WORSE * theirs + 1e-6 * np.abs(outlook.actual[known]).mean():
        return sentence, ["On the series' own past, the baseline did clearly better."]
    return sentence, []


def _rounded(error: float) -> str:
    return f"{error:,.0f}" if 100 <= error < 1e15 else f"{error:.3g}"
