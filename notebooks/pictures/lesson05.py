"""Pictures for lesson 05, autoregression."""

from functools import cache

import numpy as np
from scipy.signal import lfilter

from helpers import datasets, fit_ar, show
from helpers.regression import lagged
from timeseries_course.plots.diagrams import arrow, box, canvas
from timeseries_course.plots.figure import BLUE, GREEN, GREY, ORANGE
from timeseries_course.plots.moving import Slider, moving
from timeseries_course.plots.scene import Panel, Scene

SALES = datasets.surface_sales()["sales"].to_numpy()
WEEKS = np.arange(len(SALES))
SUNSPOTS = datasets.sunspots().to_numpy()
YEARS = 1700 + np.arange(len(SUNSPOTS))
HORIZON, ORIGINS = 14, range(39, 90)
METHODS = {"AR(2)": ORANGE, "naive": BLUE, "drift": GREEN}
ORDERS, TRAINING_YEARS = range(1, 21), 40


def two_earlier_values() -> None:
    ax = canvas(3.6)
    older = box(ax, 1.3, 1.7, "two years ago\n40", "observed")
    newer = box(ax, 4.4, 1.7, "last year\n32", "observed")
    now = box(ax, 8.2, 1.7, "this year\n4 + 16 + 10 + shock", "observed")
    arrow(ax, newer, now, "× 0.5", BLUE)
    arrow(ax, older, now, "× 0.25", BLUE, bend=-0.35)
    arrow(ax, box(ax, 7.1, 0.4, "constant: 4"), now)
    arrow(ax, box(ax, 9.1, 0.4, "random shock"), now)
    show(
        ax,
        alt="This year's value is a constant of 4, plus 0.5 times last year's 32, plus 0.25 times "
        "the 40 of two years ago, plus a random shock.",
    )


def _behaviour(phi_1: float, phi_2: float) -> tuple[bool, str]:
    """Whether this AR(2) is stationary, and a description of it."""
    largest_root = round(np.abs(np.roots([1, -phi_1, -phi_2])).max(), 6)
    if largest_root > 1:
        return False, "Outside the triangle: not stationary. The values grow without limit."
    if largest_root == 1:
        return False, "On the edge: not stationary. The effect of a shock never disappears."
    if phi_1**2 + 4 * phi_2 < 0:
        period = 2 * np.pi / np.arccos(phi_1 / (2 * np.sqrt(-phi_2)))
        return True, f"Stationary, with waves. The ACF's peaks are about {period:.1f} years apart."
    return True, f"Stationary. The autocorrelation at lag 1 is {phi_1 / (1 - phi_2):.2f}."


@moving(
    "An AR(2) is stationary when its two coefficients are inside a triangle. In the lower part of "
    "the triangle, the series and its ACF have waves. Outside it, the values grow without limit.",
    phi_1=Slider("phi 1", np.arange(-1.6, 1.7, 0.2), start=0.8),
    phi_2=Slider("phi 2", [-1.1, -0.9, -0.7, -0.4, 0, 0.2, 0.4, 0.8], start=0),
)
def triangle_of_coefficients(phi_1: float, phi_2: float) -> Scene:
    is_stationary, caption = _behaviour(phi_1, phi_2)
    triangle = Panel("phi 1", "phi 2", "the coefficients", xlim=(-2.1, 2.1), ylim=(-1.2, 1.1))
    across = np.linspace(-2, 2, 41)
    triangle.band(across, -(across**2) / 4, 1 - abs(across), "stationary", opacity=0.15)
    triangle.band(across, -1, -(across**2) / 4, "stationary, with waves", opacity=0.45)
    triangle.points(phi_1, phi_2, "your choice", ORANGE, size=12)

    y = lfilter([1], [1, -phi_1, -phi_2], np.random.default_rng(1).normal(size=60))
    series = Panel("year", "value", "a simulated series", xlim=(0, 59), ylim=(-9, 9))
    has_left = np.r_[False, np.maximum.accumulate(abs(y))[:-1] > 30]
    series.line(np.arange(60), np.where(has_left, np.nan, y), "the series", GREY, width=1.5)

    r = [1, phi_1 / (1 - phi_2)]
    for _ in range(14):
        r.append(phi_1 * r[-1] + phi_2 * r[-2])
    acf = Panel("lag (years)", "correlation", "the true ACF", xlim=(0, 16), ylim=(-1, 1))
    acf.bars(np.arange(1, 16), r[1:] if is_stationary else np.nan, "ACF", width=0.55)
    acf.text(8, np.nan if is_stationary else 0.25, "no fixed ACF")
    return Scene([triangle, series, acf], caption, columns=2)


@moving(
    "Each forecast of the sunspots is computed from the two values before it, which are soon "
    "forecasts themselves. The forecasts form a wave that becomes smaller, and ends near 49.",
    ahead=Slider("years ahead", range(1, 41), start=3),
)
def forecasts_from_forecasts(ahead: int) -> Scene:
    known = SUNSPOTS[:-20]
    model = fit_ar(known, 2)
    y = np.r_[known[-20:], model.forecast(ahead)]
    years = 1969 + np.arange(len(y))
    panel = Panel("year", "sunspot number")
    panel.xticks = {year: str(year) for year in range(1970, 2030, 10)}
    panel.line(years[:20], y[:20], "training data", GREY, width=1.5)
    panel.line(years[19:], y[19:], "forecasts", ORANGE)
    panel.points(years[-3:-1], y[-3:-1], "the two inputs", BLUE, size=9)
    panel.points(years[-1], y[-1], "newest forecast", ORANGE, size=12)
    phi_1, phi_2 = model.coefficients
    caption = (
        f"The forecast for {years[-1]} is {model.intercept:.0f} + {phi_1:.2f} × {y[-2]:.0f} − "
        f"{-phi_2:.2f} × {y[-3]:.0f}, which is about {y[-1]:.0f}. (All numbers are rounded.)"
    )
    return Scene([panel], caption)


@cache
def _paths(origin: int) -> np.ndarray:
    return fit_ar(SALES[: origin + 1], 2).simulate(HORIZON)


@moving(
    "Simulated paths start together at week 89 and spread apart. With many paths, the middle 90% "
    "of them form a smooth band, which is wider in later weeks.",
    count=Slider("number of paths", [1, 2, 3, 5, 10, 20, 50, 200, 4000], start=5),
    week=Slider("week", [90, 91, 93, 97, 103], start=103),
)
def paths_become_a_fan(count: int, week: int) -> Scene:
    paths, limits = _paths(89)[:count], (800, 2100)
    joined = np.c_[np.full(count, SALES[89]), paths]
    low, high = np.quantile(paths, [0.05, 0.95], axis=0) * (1 if count >= 20 else np.nan)
    first = Panel("week", "sales (units)", "the paths", xlim=(80, 104), ylim=limits)
    first.band(WEEKS[90:], low, high, "middle 90%", ORANGE)
    first.line(WEEKS[80:90], SALES[80:90], "training data", "black")
    first.line(WEEKS[89:], joined[:50], "paths", BLUE, width=1, opacity=0.5)
    first.vline(week)

    step, edges = week - 90, np.arange(limits[0], limits[1] + 1, 50)
    shares = np.histogram(paths[:, step], edges)[0] / count
    second = Panel("share of the paths", "sales (units)", f"week {week}", (0, 0.4), limits)
    second.xticks = {0: "0", 0.1: "0.1", 0.2: "0.2", 0.3: "0.3", 0.4: "≥0.4"}
    second.boxes(0, 0.4, low[step], high[step], color=ORANGE, opacity=0.25)
    second.boxes(0, shares, edges[:-1], edges[1:], "histogram", opacity=0.7)
    caption = "These paths are too few to show where the middle 90% would be."
    if count >= 20:
        caption = (
            f"In week {week}, the middle 90% of the paths are between {low[step]:.0f} and "
            f"{high[step]:.0f}.{' The first 50 paths are drawn.' if count > 50 else ''}"
        )
    return Scene([first, second], caption, columns=2)


@cache
def _forecasts(origin: int) -> dict[str, np.ndarray]:
    past = SALES[: origin + 1]
    return {
        "AR(2)": fit_ar(past, 2).forecast(HORIZON),
        "naive": np.full(HORIZON, past[-1]),
        "drift": past[-1] + np.arange(1, HORIZON + 1) * np.diff(past).mean(),
    }


@cache
def _mae(origin: int, method: str) -> float:
    return np.abs(SALES[origin + 1 :][:HORIZON] - _forecasts(origin)[method]).mean()


@moving(
    "From the last origins, the AR(2) is better than both baselines. From origins near week 60, the "
    "sales rise out of its interval, and both baselines are better.",
    origin=Slider("origin (week)", ORIGINS, start=89),
)
def moving_origin(origin: int) -> Scene:
    future = origin + np.arange(1, HORIZON + 1)
    low, high = np.quantile(_paths(origin), [0.05, 0.95], axis=0)
    top = Panel("week", "sales (units)", xlim=(28, 105))
    top.band(future, low, high, "90% interval", ORANGE, opacity=0.2)
    top.points(WEEKS, SALES, "sales", GREY, size=4)
    bottom = Panel("origin (week)", "MAE (units)", xlim=(28, 105))
    for method, color in METHODS.items():
        dashed = method == "drift"
        top.line(future, _forecasts(origin)[method], method, color, dashed=dashed)
        bottom.line(ORIGINS, [_mae(one, method) for one in ORIGINS], color=color, dashed=dashed)
    top.vline(origin)
    bottom.vline(origin)
    scores = ", ".join(f"{method} {_mae(origin, method):.0f}" for method in METHODS)
    inside = ((low <= SALES[future]) & (SALES[future] <= high)).sum()
    return Scene([top, bottom], f"MAE: {scores}. The interval contains {inside} of the 14 weeks.")


@cache
def _short_fit(order: int) -> tuple[np.ndarray, float, float]:
    """Forecasts one year ahead from 1720 on, and their RMSE in and after the training years."""
    first = max(ORDERS)
    model = fit_ar(SUNSPOTS[first - order : first + TRAINING_YEARS], order)
    forecasts = model.intercept + lagged(SUNSPOTS, first)[:, :order] @ model.coefficients
    squares = (SUNSPOTS[first:] - forecasts) ** 2
    return forecasts, *(np.sqrt(part.mean()) for part in np.split(squares, [TRAINING_YEARS]))


@moving(
    "As the order rises from 2 to 20, the RMSE in the 40 training years keeps falling, but the "
    "RMSE in later years is lowest at order 2.",
    order=Slider("order", ORDERS, start=2),
)
def too_many_lags(order: int) -> Scene:
    forecasts, in_training, later = _short_fit(order)
    top = Panel("year", "sunspot number")
    top.xticks = {year: str(year) for year in range(1720, 1801, 20)}
    top.boxes(1719.5, 1719.5 + TRAINING_YEARS, color=BLUE, opacity=0.12)
    top.points(YEARS[20:100], SUNSPOTS[20:100], "actual value", GREY, size=5)
    top.line(YEARS[20:100], forecasts[:80], "forecast", "black", width=1.2)
    bottom = Panel("order", "RMSE", ylim=(0, 27), xticks={p: str(p) for p in ORDERS[1::2]})
    bottom.line(ORDERS, [_short_fit(p)[1] for p in ORDERS], "training years")
    bottom.line(ORDERS, [_short_fit(p)[2] for p in ORDERS], "all later years", ORANGE)
    bottom.points(order, in_training, size=10)
    bottom.points(order, later, color=ORANGE, size=10)
    caption = f"The RMSE is {in_training:.1f} in the training years, and {later:.1f} after them."
    return Scene([top, bottom], caption)


@moving(
    "A sine wave plus a cosine wave is another wave of the same period. With 0 times the sine and "
    "-200 times the cosine, it matches the season of the sales.",
    sine=Slider("weight of the sine", range(-200, 201, 100), start=100),
    cosine=Slider("weight of the cosine", range(-300, 301, 100), start=100),
)
def sine_plus_cosine(sine: int, cosine: int) -> Scene:
    weeks = WEEKS[:90]
    waves = [sine * np.sin(2 * np.pi * weeks / 52), cosine * np.cos(2 * np.pi * weeks / 52)]
    detrended = (SALES - datasets.surface_truth()["trend"].to_numpy())[:90]
    top = Panel("week", "units")
    top.line(weeks, waves[0], "weight × sine")
    top.line(weeks, waves[1], "weight × cosine", GREEN, dashed=True)
    bottom = Panel("week", "units")
    bottom.points(weeks, detrended, "sales minus trend", GREY, size=4)
    bottom.line(weeks, sum(waves), "sum of the waves", ORANGE)
    rmse = np.sqrt(np.mean((detrended - sum(waves)) ** 2))
    return Scene([top, bottom], f"The RMSE between the points and the orange wave is {rmse:.0f}.")
