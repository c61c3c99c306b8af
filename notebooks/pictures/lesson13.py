"""Pictures for lesson 13, exponential smoothing and ARIMA."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.patches import FancyBboxPatch

from helpers import acf, axes, datasets, ema, plot_forecast, show
from timeseries_course.plots.diagrams import arrow, box, canvas
from timeseries_course.plots.figure import BLUE, GREEN, GREY, ORANGE
from timeseries_course.plots.moving import Slider, moving
from timeseries_course.plots.scene import Panel, Scene

FIRST_SEASON, LATER_SEASON = np.array([-6.0, 2, 8, -4]), np.array([-6.0, 10, 0, -4])
EVENTS = {"level": 8, "slope": 28, "season": 48}  # the quarter in which each one changes


def _smooth(
    y: np.ndarray, level: float, slope: float, season: Sequence[float], gains: Sequence[float]
) -> np.ndarray:
    """Holt-Winters' one-step forecast, and then its level and slope, as three rows."""
    alpha, beta, gamma = gains
    season, record = list(season), []
    for t, value in enumerate(y):
        forecast = level + slope + season[t % len(season)]
        innovation = value - forecast
        level, slope = level + slope + alpha * innovation, slope + beta * innovation
        season[t % len(season)] += gamma * innovation
        record.append((forecast, level, slope))
    return np.transpose(record)


def holt_corrections() -> None:
    values = np.array([120, 147, 143])
    forecasts, levels, slopes = _smooth(values, 100, 10, [0], (0.5, 0.2, 0))
    levels, slopes = np.r_[100, levels], np.r_[10, slopes]
    ax = axes("month", "value", height=4)
    for t, (value, forecast) in enumerate(zip(values, forecasts), start=1):
        ax.plot([t - 1, t], [levels[t - 1], forecast], color=BLUE, label="follow the slope")
        ax.plot([t, t], [forecast, value], ":", color=ORANGE, label="innovation")
        ax.plot([t, t], [forecast, levels[t]], color=ORANGE, linewidth=5, label="half of it")
    ax.plot([3, 4], [levels[3], levels[3] + slopes[3]], "--", color=BLUE)
    for t, (level, slope) in enumerate(zip(levels, slopes)):
        ax.text(t + 0.5, level + slope / 2 - 6, f"slope {slope:.0f}", color=BLUE, size=11)
    ax.plot([1, 2, 3], values, "s", color=GREY, label="new value")
    ax.plot(levels, "o", color=BLUE, markersize=8, label="level")
    ax.set_xticks(range(5))
    show(
        ax,
        alt="Each month the level follows its slope, and then moves half of the way to the new "
        "value. The slope rises from 10 to 12 and 16 after two high values, and falls to 14 after "
        "a low one.",
    )


@moving(
    "Holt's method follows a series that rises and then falls. With a beta of zero it never learns "
    "a slope. With a large beta its slope, and so its forecast, follows the noise.",
    alpha=Slider("alpha", [0.2, 0.4, 0.6, 0.8, 1], start=0.4),
    beta=Slider("beta", [0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8], start=0.1),
)
def holt_gains(alpha: float, beta: float) -> Scene:
    months, ahead = np.arange(1, 61), np.arange(13)
    true_slope = np.where(months <= 30, 3, -1.5)
    y = 50 + true_slope.cumsum() + np.random.default_rng(0).normal(0, 4, len(months))
    forecasts, levels, slopes = _smooth(y, 50, 0, [0], (alpha, beta, 0))
    top = Panel("month", "value", xlim=(0, 73))
    top.points(months, y, "data", GREY, size=4, opacity=0.7)
    top.line(months, forecasts, "one-step forecasts", BLUE)
    top.line(60 + ahead, levels[-1] + slopes[-1] * ahead, "next 12 months", ORANGE, width=3)
    bottom = Panel("month", "slope", xlim=(0, 73), ylim=(-16, 11))
    bottom.line(months, true_slope, "true slope", GREEN, dashed=True)
    bottom.line(months, slopes, "estimated slope", "black")
    caption = (
        f"The MAE of the one-step forecasts is {np.abs(y - forecasts).mean():.1f}. The last slope "
        f"is {slopes[-1]:.1f}, and the true slope is -1.5."
    )
    return Scene([top, bottom], caption)


def sharing_the_innovation() -> None:
    ax = canvas(3.9)
    innovation = box(ax, 5, 3.3, "value 120, minus forecast 112:\nthe innovation is 8")
    for x, words, gain in [
        (1.6, "level\n100 + 2 + 4 = 106", "× 0.5"),
        (5, "slope\n2 + 1 = 3", "× 0.125"),
        (8.3, "July's seasonal value\n10 + 2 = 12", "× 0.25"),
    ]:
        arrow(ax, innovation, box(ax, x, 0.7, words, "hidden"))
        ax.text(5.15 + 0.62 * (x - 5), 1.9, gain, size=11, ha="right" if x < 5 else "left")
    show(
        ax,
        alt="An innovation of 8 is multiplied by three gains. The results add 4 to the level, 1 to "
        "the slope and 2 to July's seasonal value.",
    )


@moving(
    "A quarterly series changes its level, then its slope, then its season. Alpha removes the "
    "errors after the first change, beta those after the second, and gamma those after the third.",
    alpha=Slider("alpha", [0.1, 0.2, 0.3, 0.5], start=0.3),
    beta=Slider("beta", [0, 0.03, 0.08], start=0),
    gamma=Slider("gamma", [0, 0.2, 0.5], start=0),
)
def three_gains(alpha: float, beta: float, gamma: float) -> Scene:
    quarters = np.arange(72)
    level = 50 + 15 * (quarters >= EVENTS["level"]) + np.cumsum(quarters >= EVENTS["slope"])
    seasons = [FIRST_SEASON[quarters % 4], LATER_SEASON[quarters % 4]]
    y = level + np.where(quarters < EVENTS["season"], *seasons)
    forecasts = _smooth(y, 50, 0, FIRST_SEASON.tolist(), (alpha, beta, gamma))[0]
    top = Panel("quarter", "value", ylim=(35, 130))
    top.line(quarters, forecasts, "one-step forecasts", BLUE, width=1.5)
    top.points(quarters, y, "data", GREY, size=4)
    bottom = Panel("quarter", "innovation", ylim=(-17, 20))
    bottom.bars(quarters, y - forecasts, "innovations", ORANGE)
    for name, quarter in EVENTS.items():
        top.vline(quarter - 0.5)
        bottom.vline(quarter - 0.5)
        top.text(quarter + 0.5, 124, f"new {name}", align="left")
    errors = [np.abs(y - forecasts)[first + 16 : first + 20].mean() for first in EVENTS.values()]
    caption = (
        f"In the fifth year after each change, the MAE is {errors[0]:.1f} (new level), "
        f"{errors[1]:.1f} (new slope) and {errors[2]:.1f} (new season)."
    )
    return Scene([top, bottom], caption)


def forecast_from_logs(model: str, middle: pd.Series, low: pd.Series, high: pd.Series) -> None:
    ax = axes()
    plot_forecast(datasets.air_passengers().iloc[-36:], lines={"forecast": np.exp(middle)}, ax=ax)
    ends = np.exp(low), np.exp(high)
    ax.fill_between(middle.index, *ends, color=ORANGE, alpha=0.2, lw=0, label="90% interval")
    show(
        ax,
        alt=f"The forecast of {model} continues the passengers' growth and their summer peaks for "
        "two years. Its 90% interval becomes wider with time.",
    )


@cache
def _innovations() -> np.ndarray:
    return np.random.default_rng(0).normal(size=20_001)


@moving(
    "Each innovation affects its own change and the next one. A negative theta gives changes that "
    "zigzag, and a positive one gives smoother changes. The ACF always has just one bar, at "
    "lag 1.",
    theta=Slider("theta", np.arange(-1, 1.1, 0.25), start=-0.5),
)
def ma_term(theta: float) -> Scene:
    values = _innovations()[1:] + theta * _innovations()[:-1]
    correlations = acf(values, 6)[1:]
    effect = Panel("years after the innovation", "effect", "The effect of an innovation of 1")
    effect.bars(range(7), [1, theta, 0, 0, 0, 0, 0], "effect on the changes", ORANGE, width=0.5)
    series = Panel("year", "change", "The first 50 changes")
    series.line(range(1, 51), values[:50], "simulated changes", GREY, width=1.5)
    bars = Panel("lag (years)", "correlation", "The ACF of 20,000 changes", ylim=(-0.6, 0.6))
    bars.bars(range(1, 7), correlations, "ACF", BLUE, width=0.5)
    for panel in (effect, bars):
        panel.xlim, panel.xticks = (-0.5, 6.5), {lag: str(lag) for lag in range(7)}
        panel.hline(0, dashed=False)
    caption = f"The correlation at lag 1 is about {round(correlations[0], 1) + 0:.1f}."
    return Scene([effect, series, bars], caption)


def arima_stages() -> None:
    ax = canvas(3.7)
    series = box(ax, 1, 1.8, "the series\ny", "observed")
    differences = box(ax, 4.5, 1.8, "a stationary series\nw", "observed")
    arrow(ax, series, differences)
    ax.text(2.55, 1.95, "I: take d\ndifferences", ha="center", size=11)
    for height, words, kind in [
        (3.1, "AR: the last\np values of w", "observed"),
        (1.8, "MA: the last\nq innovations", "action"),
        (0.5, "a new innovation", "action"),
    ]:
        arrow(ax, box(ax, 8.6, height, words, kind), differences)
    ax.text(6.1, 2.9, "explain w with", ha="center", size=11)
    show(
        ax,
        alt="ARIMA takes d differences of the series y, to get a stationary series w. It explains "
        "w with its last p values, the last q innovations and a new innovation.",
    )


def one_noise_or_two() -> None:
    ax = canvas(4.5)
    for left, title in [(0, "The local level"), (5.3, "Simple exponential smoothing")]:
        box(ax, left + 2.3, 4.25, title, "plain", size=12)
        old, new = (
            box(ax, left + x, 2.1, f"{age} level", "hidden")
            for x, age in [(0.8, "old"), (3.6, "new")]
        )
        arrow(ax, old, new)
        if left == 0:
            value = box(ax, 3.6, 0.5, "value", "observed")
            arrow(ax, new, value)
            arrow(ax, box(ax, 3.6, 3.4, "level noise"), new, color=ORANGE)
            arrow(ax, box(ax, 1.2, 0.5, "observation\nerror"), value, color=ORANGE)
        else:
            value = box(ax, left + 0.8, 0.5, "value", "observed")
            innovation = box(ax, left + 3.6, 0.5, "innovation")
            arrow(ax, old, value)
            arrow(ax, innovation, value, color=ORANGE)
            arrow(ax, innovation, new, "× α", color=ORANGE)
    ax.axvline(4.95, color=GREY, linewidth=0.7)
    show(
        ax,
        alt="The local level has one noise for the level and another for the value. In simple "
        "exponential smoothing, a single innovation moves both the value and the level.",
    )


@moving(
    "ARIMA(0,1,1) and an EMA whose alpha is 1 plus theta make the same forecasts of the Nile. A "
    "share 1 plus theta of each innovation stays in all the later values.",
    theta=Slider("theta", np.arange(-0.9, 0.01, 0.1), start=-0.5),
)
def same_forecasts(theta: float) -> Scene:
    nile = datasets.nile()
    years, flow = nile.index.year.to_numpy(), nile.to_numpy(float)
    forecasts = [flow[0]]
    for value in flow[1:-1]:
        forecasts.append(value + theta * (value - forecasts[-1]))
    lasting = Panel("years after the innovation", "effect", "The effect of an innovation of 1")
    lasting.bars(range(9), np.cumsum([1, theta, *np.zeros(7)]), "effect on the flow", ORANGE, 0.5)
    lasting.xticks = {year: str(year) for year in range(0, 9, 2)}
    both = Panel("year", "flow", "One-step forecasts of the Nile")
    both.line(years, flow, "data", GREY, width=1, opacity=0.4)
    both.line(years[1:], forecasts, "ARIMA(0,1,1)", BLUE)
    both.points(years[1:], ema(flow, 1 + theta)[:-1], "EMA", "black", size=4)
    rmse = np.sqrt(np.mean((flow[1:] - forecasts) ** 2))
    caption = f"The EMA's alpha is {1 + theta:.1f}. Both methods have an RMSE of {rmse:.1f}."
    return Scene([lasting, both], caption)


def noises_after_differencing() -> None:
    times = np.arange(7)
    noises = {"Level noise at time 2": times >= 2, "Observation error at time 2": times == 2}
    grid = axes("time", rows=2, columns=2, height=4, sharex=True, sharey=True).reshape(2, 2)
    for (top, bottom), (title, effect) in zip(grid.T, noises.items()):
        top.plot(times, effect.astype(int), "o-", color=GREY)
        bottom.bar(times[1:], np.diff(effect.astype(int)), 0.5, color=ORANGE)
        bottom.axhline(0, color=GREY, linewidth=0.7)
        top.set(title=title, yticks=[-1, 0, 1], ylim=(-1.3, 1.3))
    grid[0, 0].set_ylabel("effect on the values")
    grid[1, 0].set_ylabel("effect on the changes")
    show(
        grid,
        alt="Noise in the level raises all later values, and so only one change. Observation error "
        "raises one value, so it raises one change and lowers the next.",
    )


def three_families() -> None:
    ax = canvas(5.6)
    for name, (left, bottom, width, height), colour, label_at in [
        ("ARIMA", (0.2, 0.2, 7.5, 5.2), GREY, (0.4, 5.0)),
        ("our structural models", (0.5, 1.3, 4.9, 3.3), BLUE, (0.7, 4.2)),
        ("ETS", (2.6, 1.6, 7.2, 2.2), ORANGE, (9.1, 3.4)),
    ]:
        look: dict = {"facecolor": (colour, 0.08), "edgecolor": colour, "linewidth": 2}
        ax.add_patch(FancyBboxPatch((left, bottom), width, height, "round,pad=0.08", **look))
        ax.text(*label_at, name, color=colour, size=13, weight="bold")
    for x, y, words in [
        (1.5, 2.7, "basic\nstructural\nmodel"),
        (4, 3.2, "local level, or simple\nexponential smoothing"),
        (4, 2.2, "local linear trend,\nor Holt's method"),
        (6.6, 2.7, "additive\nHolt-Winters"),
        (8.8, 2.6, "ETS with a\nmultiplicative\nseason"),
        (2.3, 0.65, "stationary AR(2)"),
        (5.6, 0.65, "airline model"),
    ]:
        box(ax, x, y, words, "plain")
    show(
        ax,
        alt="Our structural models all lie inside the ARIMA family. ETS overlaps both: it "
        "shares the local level and the local linear trend with the structural models, and "
        "additive Holt-Winters with ARIMA. ETS with a multiplicative season is outside ARIMA.",
    )


def three_forecasts(paths: np.ndarray, ets: pd.Series, arima: pd.Series) -> None:
    ax = axes(height=4)
    plot_forecast(datasets.air_passengers().iloc[-24:], np.exp(paths), ax=ax)
    ax.plot(np.exp(ets), color=BLUE, label="ETS")
    ax.plot(np.exp(arima), "k--", linewidth=1, label="airline model")
    show(
        ax,
        alt="The ETS and ARIMA forecasts are close to the structural model's median, and well "
        "inside its fan.",
    )
