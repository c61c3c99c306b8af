"""A forecast: many possible futures, with their dates."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from timeseries_course.series.checking import Values, future_index, whole_number
from timeseries_course.series.dates import spell
from timeseries_course.series.set_aside import Reasons

MOST_DATES_SHOWN = 24  # for each reason


@dataclass(frozen=True, repr=False)
class Forecast:
    """Many possible futures of a series. See them with `.summary()` and `.plot()`.

    Parameters
    ----------
    history
        The series so far.
    draws
        Future observations in the data's units, as (path, step ahead).
    problems
        A sentence for each diagnostic that failed. Leave it out if none were run.
    choices
        What was chosen for you, by topic.
    residuals
        The model's standardised one-step errors, if it has them.
    diagnosed
        Whether diagnostics were run.
    set_aside
        Each date whose value was not taken as it stood, with the reason.

    Examples
    --------
    >>> Forecast(pd.Series([5, 6]), np.array([[6, 5], [7, 8], [8, 11]])).summary().q50.to_dict()
    {2: 7.0, 3: 8.0}
    """

    history: pd.Series
    draws: np.ndarray
    problems: list[str] = None  # type: ignore[assignment]  # a list once it is built
    choices: dict[str, str] = field(default_factory=dict)
    residuals: pd.Series | None = None
    diagnosed: bool = True
    set_aside: Reasons = field(default_factory=dict)
    # `plots` is built on this folder, so it supplies the function that draws.
    draw: ClassVar[Callable[..., None]]

    def __post_init__(self) -> None:
        if self.problems is None:
            object.__setattr__(self, "problems", [])
            object.__setattr__(self, "diagnosed", False)

    @property
    def index(self) -> pd.Index:
        return future_index(self.history.index, self.draws.shape[1])

    def summary(self) -> pd.DataFrame:
        """The mean and the 5%, 50% and 95% points at each future date."""
        return describe(self.draws).drop(columns="sd").set_axis(self.index)

    def plot(self, actual: Values = None, last: int | None = None, **options: Any) -> None:
        """Draw the history, then the median and the 50% and 90% prediction intervals.

        Parameters
        ----------
        actual
            What happened. A Series is drawn at its own dates, anything else from the first step.
        last
            How many values of the history to show.
        **options
            Passed to `plot_forecast`: `lines`, `title`, `alt` or `ax`.
        """
        end = self.summary().iloc[-1]
        alt = (
            f"The forecast ends at {end.q50:.4g}, with 90% between {end.q5:.4g} and {end.q95:.4g}."
        )
        if last is None:
            last = max(200, 5 * self.draws.shape[1])
        history = self.history.iloc[-whole_number("last", last, 1) :]
        options.setdefault("alt", alt)
        Forecast.draw(history, self.draws, actual=actual, **options)

    def __repr__(self) -> str:
        paths, horizon = self.draws.shape
        lines = [f"A forecast of {horizon} steps, as {paths} paths."]
        lines += [f"  {topic + ':':<9} {choice}" for topic, choice in self.choices.items()]
        lines += set_aside_lines(self.set_aside)
        lines += [f"  PROBLEM  {problem}" for problem in self.problems]
        if self.diagnosed and not self.problems:
            lines.append("The diagnostics pass.")
        return "\n".join(lines)


def set_aside_lines(set_aside: Reasons) -> list[str]:
    dates_by_reason: dict[str, list[str]] = {}
    for date, reason in set_aside.items():
        dates_by_reason.setdefault(reason, []).append(spell(date))
    lines = []
    for reason, dates in dates_by_reason.items():
        named = ", ".join(dates[-MOST_DATES_SHOWN:])
        if len(dates) > MOST_DATES_SHOWN:
            named += f", and {len(dates) - MOST_DATES_SHOWN} earlier (see .set_aside)"
        line = f"  set aside, {reason}: {named}"
        lines += textwrap.wrap(line, 100, subsequent_indent="    ", break_on_hyphens=False)
    return lines


def describe(draws: np.ndarray) -> pd.DataFrame:
    """The mean, sd and 5%, 50% and 95% points of each column of draws."""
    q5, q50, q95 = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
    spread = draws.std(axis=0, ddof=1)
    return pd.DataFrame(
        {"mean": draws.mean(axis=0), "sd": spread, "q5": q5, "q50": q50, "q95": q95}
    )
