"""Plots against time. Each shows its figure, unless it is given an `ax` to draw on."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from numpy.typing import ArrayLike

from helpers.plots.figure import DATA, FIT, FORECAST, TRUTH, axes, show
from helpers.series import Values, future_index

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
    """A series, with named `lines`, the `truth`, or the median and 90% band of `draws` over it."""
    y, panel = pd.Series(y), ax or axes()
    crowded = bool(lines) or draws is not None or truth is not None
    style = {"marker": ".", "markersize": 3} if len(y) <= 300 else {}
    name = "data" if crowded else None
    panel.plot(_times(y.index), y, color=DATA, linewidth=0.7, label=name, **style)
    if draws is not None:
        _band(panel, y.index, draws, FIT, label)
    _lines(panel, y.index, lines, skip=draws is not None)
    if truth is not None:
        panel.plot(_times(y.index), truth, "--", color=TRUTH, linewidth=2, label="truth")
    _finish(panel, y, title, alt if ax is None else None)


def plot_panels(
    panels: Lines,
    *,
    truth: Lines | None = None,
    ylabel: str = "",
    sharey: bool = False,
    alt: str = "",
) -> None:
    """Series one above another, with the `truth` of any that have one."""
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
    """The median and 90% band of a component, whose `draws` have a column for each date."""
    panel = ax or axes()
    _band(panel, draws.columns, draws.to_numpy(), FIT, "posterior median")
    _lines(panel, draws.columns, lines, skip=True, style="--")
    _finish(panel, pd.Series(np.nan, draws.columns), title, alt if ax is None else None)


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
    """A series, then a fan of `draws`, named `lines` or the `actual` values beyond its end."""
    y, panel = pd.Series(y), ax or axes()
    panel.plot(_times(y.index), y, color=DATA, linewidth=1, label="data")
    if draws is not None:
        future = future_index(y.index, draws.shape[1])
        _band(panel, future, draws, FORECAST, "median forecast", inner=True)
    for position, (name, line) in enumerate((lines or {}).items()):
        times = _times(future_index(y.index, np.size(line)))
        is_main = position == 0 and draws is None
        style = {"color": FORECAST, "lw": 2.5, "zorder": 3} if is_main else {"lw": 1.2}
        panel.plot(times, np.asarray(line), label=name, **style)
    if actual is not None:
        times = _times(future_index(y.index, np.size(actual)))
        panel.plot(times, np.asarray(actual), "k.", markersize=5, label="what happened")
    _finish(panel, y, title, alt if ax is None else None)


def _times(index: pd.Index) -> pd.Index:
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index


def _lines(ax: Any, index: pd.Index, lines: Lines | None, skip: bool, style: str = "-") -> None:
    if skip:
        ax.plot([], [])  # the band has taken the first colour
    for name, line in (lines or {}).items():
        times = line.index if isinstance(line, pd.Series) else index
        ax.plot(_times(times), np.asarray(line), style, linewidth=1.8, label=name)


def _band(
    ax: Any, index: pd.Index, draws: np.ndarray, colour: str, label: str, inner: bool = False
) -> None:
    q5, q25, q50, q75, q95 = np.quantile(draws, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
    times = _times(index)
    ax.plot(times, q50, color=colour, linewidth=1.5, marker="o" * (len(q50) == 1), label=label)
    if inner:
        ax.fill_between(times, q25, q75, color=colour, alpha=0.35, lw=0, label="50% interval")
    edge = 8 * (len(q50) == 1)  # a single step has no width to fill
    ax.fill_between(times, q5, q95, color=colour, alpha=0.2, lw=edge, label="90% interval")


def _finish(ax: Any, y: pd.Series, title: str, alt: str | None) -> None:
    # Names can come from a learner's file, where "$" is money and not mathematics.
    ax.set_xlabel(str(y.index.name or "time"), parse_math=False)
    ax.set_ylabel(str(y.name or ax.get_ylabel()), parse_math=False)
    ax.set_title(title, loc="left", fontsize=10, parse_math=False)
    if isinstance(_times(y.index), pd.DatetimeIndex):
        locator = AutoDateLocator(minticks=3, maxticks=8)
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
        ax.set_xlabel("date")
    if alt is not None:
        show(ax, alt)
