"""Plots against time. Each shows its figure, unless it is given an `ax` to draw on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from timeseries_course.plots.figure import BLUE, GREEN, GREY, ORANGE, axes, legend_label, show
from timeseries_course.series.checking import Values, future_index, is_dated

Lines = Mapping[str, ArrayLike]


def plot_series(
    y: Values,
    lines: Lines | None = None,
    *,
    draws: np.ndarray | None = None,
    label: str = "fitted level",
    truth: ArrayLike | None = None,
    title: str = "",
    alt: str = "",
    ax: Any = None,
) -> None:
    """A series, with named `lines`, the `truth`, or the median and 90% band of `draws` over it.

    Parameters
    ----------
    y
        The series.
    lines
        Lines to add, as {name: values}. A Series is drawn at its own dates.
    draws
        Draws of a fitted line, as (draw, time).
    label
        What the legend calls their median.
    truth
        The true line, where the data were simulated. A Series is drawn at its own dates.
    title
        A heading above the panel.
    alt
        The figure's point, in a sentence, for those who can't see it.
    ax
        A panel from `axes` to draw on. The figure then waits for `show`.

    Examples
    --------
    >>> plot_series([3, 5, 4, 6], {"trend": [3, 4, 5, 6]}, alt="The data rise by 1 a step.")
    """
    y, panel = pd.Series(y), ax or axes()
    crowded = bool(lines) or draws is not None or truth is not None
    style = {"marker": ".", "markersize": 3} if len(y) <= 300 else {}
    name = "data" if crowded else None
    panel.plot(_times(y.index), y, color=GREY, linewidth=0.7, label=name, **style)
    if draws is not None:
        _band(panel, y.index, draws, BLUE, label)
    _lines(panel, y.index, lines, after_band=draws is not None)
    if truth is not None:
        times = _times_beside(y.index, truth)
        panel.plot(times, np.asarray(truth), "--", color=GREEN, linewidth=2, label="truth")
    _label(panel, y.index, y.name, title)
    if ax is None:
        show(panel, alt)


def plot_panels(
    panels: Lines,
    *,
    truth: Lines | None = None,
    ylabel: str = "",
    sharey: bool = False,
    alt: str = "",
) -> None:
    """Series one above another, with the `truth` of any that have one.

    Parameters
    ----------
    panels
        The series, as {title: values}.
    truth
        True lines, under the same titles.
    ylabel
        The units of every panel. By default each shows its series' name.
    sharey
        Whether all the panels have one vertical scale.
    alt
        The figure's point, in a sentence, for those who can't see it.

    Examples
    --------
    >>> plot_panels({"level": [1, 3, 6], "change": [1, 2, 3]}, alt="The rise speeds up.")
    """
    height = 0.8 + 1.6 * len(panels)
    stack = np.ravel(axes(rows=len(panels), height=height, sharex=True, sharey=sharey))
    for ax, (name, y) in zip(stack, panels.items()):
        plot_series(y, truth=(truth or {}).get(name), title=name, ax=ax)
        ax.lines[0].set_label("estimate" if truth else None)
        ax.set_ylabel(ylabel or ax.get_ylabel())
        ax.label_outer()
    show(stack, alt)


def plot_band(
    draws: pd.DataFrame,
    lines: Lines | None = None,
    *,
    title: str = "",
    alt: str = "",
    ax: Any = None,
) -> None:
    """The median and 90% band of a component.

    Parameters
    ----------
    draws
        A table with a row for each draw and a column for each date, as `.components()` gives.
    lines
        Lines to add, as {name: values}. A Series is drawn at its own dates.
    title
        A heading above the panel.
    alt
        The figure's point, in a sentence, for those who can't see it.
    ax
        A panel from `axes` to draw on. The figure then waits for `show`.

    Examples
    --------
    >>> plot_band(pd.DataFrame([[1, 2], [2, 4], [3, 6]]), alt="The band widens.")
    """
    panel = ax or axes()
    _band(panel, draws.columns, draws.to_numpy(), BLUE, "posterior median")
    _lines(panel, draws.columns, lines, after_band=True, style="--")
    _label(panel, draws.columns, None, title)
    if ax is None:
        show(panel, alt)


def plot_forecast(
    y: Values,
    draws: np.ndarray | None = None,
    lines: Lines | None = None,
    *,
    actual: ArrayLike | None = None,
    title: str = "",
    alt: str = "",
    ax: Any = None,
) -> None:
    """A series, then a fan of `draws`, named `lines` or the `actual` values beyond its end.

    Parameters
    ----------
    y
        The series so far.
    draws
        Possible futures, as (path, step ahead). The fan is their median, 50% and 90% intervals.
    lines
        Point forecasts, as {name: values}.
    actual
        What happened. Here and in `lines`, a Series is drawn at its own dates, and anything else
        from the first step after `y`.
    title
        A heading above the panel.
    alt
        The figure's point, in a sentence, for those who can't see it.
    ax
        A panel from `axes` to draw on. The figure then waits for `show`.

    Examples
    --------
    >>> plot_forecast([3, 5, 4], lines={"naive": [4, 4]}, actual=[5, 6], alt="Naive is low.")
    """
    y, panel = pd.Series(y), ax or axes()
    panel.plot(_times(y.index), y, color=GREY, linewidth=1, label="data")
    if draws is not None:
        future = future_index(y.index, draws.shape[1])
        _band(panel, future, draws, ORANGE, "median forecast", inner=True)
    for position, (name, line) in enumerate((lines or {}).items()):
        is_main = position == 0 and draws is None
        style = {"color": ORANGE, "lw": 2.5, "zorder": 3} if is_main else {"lw": 1.2}
        panel.plot(_times_after(y.index, line), np.asarray(line), label=legend_label(name), **style)
    if actual is not None:
        times = _times_after(y.index, actual)
        panel.plot(times, np.asarray(actual), "k.", markersize=5, label="what happened")
    _label(panel, y.index, y.name, title)
    if ax is None:
        show(panel, alt)


def _times(index: pd.Index) -> pd.Index:
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index


def _times_beside(index: pd.Index, line: ArrayLike) -> pd.Index:
    """Where to draw a line over a series: at its own times, if they are of the same kind."""
    if isinstance(line, pd.Series) and is_dated(line.index) == is_dated(index):
        return _times(line.index)
    if np.size(line) != len(index):
        raise ValueError(
            f"A line has {np.size(line)} values for {len(index)} times. Give it one for each, or "
            "make it a Series with the same kind of index as the data."
        )
    return _times(index)


def _times_after(index: pd.Index, line: ArrayLike) -> pd.Index:
    """Where to draw a forecast: at its own times if it has them, or else from the next step."""
    if isinstance(line, pd.Series) and is_dated(line.index) == is_dated(index):
        only_counts_rows = line.index.name is None and line.index.equals(pd.RangeIndex(len(line)))
        if not only_counts_rows:
            return _times(line.index)
    return _times(future_index(index, np.size(line)))


def _lines(
    ax: Any, index: pd.Index, lines: Lines | None, after_band: bool, style: str = "-"
) -> None:
    if after_band:
        ax.plot([], [])  # the band has taken the first colour
    for name, line in (lines or {}).items():
        times = _times_beside(index, line)
        ax.plot(times, np.asarray(line), style, linewidth=1.8, label=legend_label(name))


def _band(
    ax: Any, index: pd.Index, draws: np.ndarray, colour: str, label: str, inner: bool = False
) -> None:
    q5, q25, q50, q75, q95 = np.quantile(draws, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
    times = _times(index)
    marker, edge = "", 0
    if len(times) == 1:  # a single step has no length to draw, and no width to fill
        marker, edge = "o", 8
    ax.plot(times, q50, color=colour, linewidth=1.5, marker=marker, label=legend_label(label))
    if inner:
        ax.fill_between(times, q25, q75, color=colour, alpha=0.35, lw=0, label="50% interval")
    ax.fill_between(times, q5, q95, color=colour, alpha=0.2, lw=edge, label="90% interval")


def _label(ax: Any, index: pd.Index, name: object, title: str) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    ax.set_xlabel(str(index.name or "time"))
    ax.set_ylabel(str(name or ax.get_ylabel()))
    ax.set_title(title, loc="left", fontsize=10)
    if is_dated(index):
        zone = getattr(index, "tz", None)
        locator = AutoDateLocator(zone, minticks=3, maxticks=8)
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator, zone))
        ax.set_xlabel("date")
