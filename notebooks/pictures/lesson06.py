"""Pictures for lesson 06, a first Stan model."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import halfnorm, norm

from helpers import axes, datasets, show
from timeseries_course.plots.diagrams import arrow, box, canvas
from timeseries_course.plots.figure import BLUE, GREEN, GREY, ORANGE
from timeseries_course.plots.moving import Slider, moving
from timeseries_course.plots.scene import Panel, Scene

TRUE_PHI, PRIOR_SD = 0.6, 0.5
MOVES = [*range(1, 21), 30, 50, 100, 200, 500, 1000, 2000, 5000, 20000]


@cache
def _simulated() -> np.ndarray:
    """The lesson's own AR(1) series."""
    y = np.random.default_rng(3).normal(size=500)
    for t in range(1, len(y)):
        y[t] += TRUE_PHI * y[t - 1]
    return y


def _phi_given(count: int, prior_sd: float = PRIOR_SD) -> tuple[float, float]:
    """The mean and sd of phi's posterior, which is normal, given the first `count` values."""
    y = _simulated()[:count]
    precision = prior_sd**-2 + y[:-1] @ y[:-1]
    return y[:-1] @ y[1:] / precision, precision**-0.5


def _bell(x: np.ndarray, mean: float, sd: float) -> np.ndarray:
    """A normal density, scaled to a height of 1."""
    return np.exp(-(((x - mean) / sd) ** 2) / 2)


def three_coefficients() -> None:
    y, offsets = np.array([2, 1, 1.5]), np.linspace(-2.6, 2.6, 80)
    stretch = 1.8  # units of time for each unit of density
    row = axes("time", "value", columns=3, height=3.8, sharey=True)
    for ax, phi in zip(row, [0, 0.5, 1]):
        for time, before, value in zip([2, 3], y, y[1:]):
            prediction = phi * before
            density, curve = norm.pdf(value, prediction), time + stretch * norm.pdf(offsets)
            ax.fill_betweenx(prediction + offsets, time, curve, color=BLUE, alpha=0.2, lw=0)
            ax.plot([time - 1, time], [before, prediction], ":", color=BLUE)
            ax.plot(time, prediction, "D", color=BLUE, markersize=9, mfc="w", label="prediction")
            end = time + stretch * density
            ax.plot([time, end], [value, value], color=ORANGE, linewidth=3, label="density")
            ax.text(time + 0.15, value + 0.17, f"{density:.2f}", color=ORANGE, size=11)
        ax.plot([1, 2, 3], y, "o", color="black", markersize=5, label="value")
        ax.set(title=f"φ = {phi}", xticks=[1, 2, 3], xlim=(0.8, 3.9))
    show(
        row,
        alt="For each of three coefficients, a bell curve is centred on the prediction of each "
        "value. The closer a value is to its prediction, the larger is its density.",
    )


@moving(
    "With few values the posterior of phi is wide, as the prior is. With more values it "
    "becomes narrower, and with 500 it is close to the true value of 0.6.",
    count=Slider("number of values", [2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500], start=20),
)
def posterior_as_data_arrive(count: int) -> Scene:
    y, phis = _simulated(), np.linspace(-1.5, 1.5, 301)
    top, times = Panel("time", "value"), np.arange(1, len(y) + 1)
    top.line(times, y, "not yet used", GREY, width=1, opacity=0.2)
    top.line(times[:count], y[:count], "used", ORANGE, width=1.5)
    mean, sd = _phi_given(count)
    bottom = Panel("φ", "relative height", xlim=(-1.5, 1.5))
    bottom.band(phis, 0, _bell(phis, mean, sd), "posterior", opacity=0.45)
    bottom.line(phis, _bell(phis, 0, PRIOR_SD), "prior", GREY, dashed=True)
    bottom.line(phis, _bell(phis, *_phi_given(count, np.inf)), "likelihood", GREEN)
    bottom.vline(TRUE_PHI, "true φ", "black", dashed=False)
    low, high = norm.interval(0.9, mean, sd)
    caption = (
        f"The posterior mean is {mean:.2f}. The 90% credible interval is from {low:.2f} to "
        f"{high:.2f}."
    )
    return Scene([top, bottom], caption)


@cache
def _chain() -> tuple[np.ndarray, np.ndarray]:
    """The sampler's value and its proposal at each move. Move 0 is the start."""
    rng, (mean, sd) = np.random.default_rng(1), _phi_given(20)
    values, proposals = [-0.2], [np.nan]
    for _ in range(MOVES[-1]):
        current = values[-1]
        proposal = rng.normal(current, 0.3)
        ratio = np.exp(((current - mean) ** 2 - (proposal - mean) ** 2) / (2 * sd**2))
        values.append(proposal if rng.random() < ratio else current)
        proposals.append(proposal)
    return np.array(values), np.array(proposals)


@moving(
    "A sampler moves from value to value, and stays more often where the posterior is high. "
    "After thousands of moves, the histogram of its draws has the shape of the posterior.",
    moves=Slider("number of moves", MOVES, start=12),
)
def sampler_path(moves: int) -> Scene:
    (values, proposals), posterior = _chain(), _phi_given(20)
    limits, width = (-0.6, 1.2), 0.06
    phis, edges = np.linspace(*limits, 121), np.arange(limits[0], limits[1], width)
    counts = np.histogram(values[1 : moves + 1], edges)[0]
    # The first 50 draws pile up. After that, the bars have the same total area as the curve.
    heights = counts / (width * max(moves, 50))
    pair = np.array([values[moves - 1], proposals[moves]])
    before, after = norm.pdf(pair, *posterior)
    top = Panel("φ", "weight", xlim=limits, yticks={0: "0"})
    top.bars(edges[:-1] + width / 2, heights, "draws", width=0.9 * width, opacity=0.4)
    top.line(phis, norm.pdf(phis, *posterior), "posterior", GREY)
    top.line(pair, [before, after], color=ORANGE, width=1, dashed=True)
    top.points(pair[0], before, "current value", "black", size=11)
    top.points(pair[1], after, "proposal", ORANGE, size=11)

    recent = np.arange(max(0, moves - 20), moves + 1)
    ages = {-20: "20", -10: "10", 0: "0"}
    bottom = Panel("φ", "moves ago", xlim=limits, ylim=(-21, 1), yticks=ages)
    bottom.points(proposals[recent], recent - moves, color=ORANGE, opacity=0.6)
    bottom.line(values[recent], recent - moves, "chain")
    bottom.points(values[recent], recent - moves)

    result = "goes there" if values[moves] == pair[1] else "stays"
    if after > before:
        reason = "has a larger weight, so the sampler goes there"
    else:
        share = f"{after / before:.0%}" if after > 0.01 * before else "less than 1%"
        reason = f"has {share} of the current weight. This time the sampler {result}"
    caption = f"The sampler is at {pair[0]:.2f}. The proposal, {pair[1]:.2f}, {reason}."
    return Scene([top, bottom], caption)


def half_normal_prior() -> None:
    ax = axes("sigma (units)", "density", height=2.6)
    sigmas = np.linspace(0, 700, 141)
    ax.fill_between(sigmas, halfnorm.pdf(sigmas, 0, 200), alpha=0.4, label="half-normal(0, 200)")
    both = np.linspace(-700, 700, 141)
    ax.plot(both, norm.pdf(both, 0, 200), "--", color=GREY, label="normal(0, 200)")
    ax.set(ylim=(0, None), yticks=[])
    show(
        ax,
        alt="The half-normal distribution is the positive half of a bell curve, made twice as "
        "high so that its area is 1. Most of that area is between 0 and 400.",
    )


def stan_blocks() -> None:
    ax = canvas(3.7)
    known = box(ax, 1.7, 2.9, "data\nWhat do we know?\nn and y", "observed")
    unknown = box(ax, 1.7, 0.8, "parameters\nWhat do we not know?\nsigma", "hidden")
    model = box(ax, 5.2, 1.85, "model\nWhat weight does\neach sigma get?\nprior × likelihood")
    draws = box(ax, 9, 1.85, "draws of sigma\nfrom the\nposterior", "plain")
    arrow(ax, known, model)
    arrow(ax, unknown, model)
    arrow(ax, model, draws, "sampler")
    show(
        ax,
        alt="The data block lists what we know, and the parameters block what we do not know. "
        "The model block uses both to compute a weight, from which the sampler makes draws.",
    )


def draws_and_grid(draws: np.ndarray, changes: pd.Series) -> None:
    sigmas = np.linspace(70, 160, 181)
    prior = halfnorm.pdf(sigmas, 0, 200)
    weights = prior * norm.pdf(changes, 0, sigmas[:, None]).prod(axis=1)
    ax = axes("sigma (units)", "density")
    ax.hist(draws, bins=sigmas[::4], density=True, alpha=0.5, label="Stan's draws")
    posterior = weights / np.trapezoid(weights, sigmas)
    ax.plot(sigmas, posterior, color="black", label="posterior from a grid")
    ax.plot(sigmas, prior, "--", color=GREY, label="prior")
    show(
        ax,
        alt="The histogram of Stan's draws follows the posterior from a grid, with a peak near "
        "110. In this narrow range the prior is low and almost flat.",
    )


def four_chains(chains: np.ndarray) -> None:
    wandering = np.random.default_rng(1).normal(0, 0.25, chains.shape).cumsum(axis=1)
    failed = wandering - wandering.mean(axis=1, keepdims=True) + [[98], [124], [106], [116]]
    grid = axes("draw", "sigma", rows=2, columns=4, height=4.2, sharex=True, sharey=True)
    rows = [("our chain", chains, BLUE), ("failed chain", failed, ORANGE)]
    for panels, (name, draws, color) in zip(grid.reshape(2, 4), rows):
        for number, (ax, chain) in enumerate(zip(panels, draws), 1):
            ax.plot(chain, color=color, linewidth=0.6)
            ax.set_title(f"{name} {number}", loc="left", size=11)
    show(
        grid,
        alt="Upper row: each of our four chains moves quickly up and down, in the same range. "
        "Lower row: four failed chains move slowly, each in a different range.",
    )


def paired_slices() -> None:
    ax = canvas(2.5)
    rows = {}
    for name, height, used, words in [
        ("x", 2, range(1, 5), "x[1:(n - 2)]"),
        ("y", 0.5, range(3, 7), "y[3:n]"),
    ]:
        box(ax, 1, height, words, "plain", size=13)
        rows[name] = [
            box(ax, 1.6 + 1.25 * t, height, f"{name}[{t}]", "action" if t in used else "plain")
            for t in range(1, 7)
        ]
    for start, end in zip(rows["x"], rows["y"][2:]):
        arrow(ax, start, end)
    show(
        ax,
        alt="With n = 6, x[1] predicts y[3], x[2] predicts y[4], and so on up to x[4], which "
        "predicts y[6]. The two slices have four values each.",
    )


def one_path_for_each_draw(sigmas: np.ndarray, paths: np.ndarray) -> None:
    ax = canvas(3.3)
    box(ax, 2.4, 3, "sigma", "plain")
    places = [5.1, 6.3, 7.5, 8.7]
    for h, x in enumerate(places, 1):
        box(ax, x, 3, f"h = {h}", "plain")
    for draw, height in enumerate([2.3, 1.4, 0.5]):
        box(ax, 0.9, height, f"draw {draw + 1}", "plain")
        sigma = box(ax, 2.4, height, f"{sigmas[draw]:.1f}", "hidden")
        path = [box(ax, x, height, f"{value:.0f}") for x, value in zip(places, paths[draw])]
        arrow(ax, sigma, path[0], "simulate")
        for start, end in zip(path, path[1:]):
            arrow(ax, start, end)
        box(ax, 9.5, height, "…", "plain")
    show(
        ax,
        alt="Each of three draws has its own value of sigma. That value is used to simulate one "
        "path of future sales, one week after another.",
    )


@moving(
    "With a narrow prior, most pairs of coefficients are inside the stationary triangle, and "
    "their series stay small. With a wide prior, nearly all the series grow without limit.",
    sd=Slider("sd of each coefficient's prior", [0.1, 0.2, 0.3, 0.5, 0.75, 1, 2, 10], start=0.5),
)
def sales_from_the_prior(sd: float) -> Scene:
    rng, sales = np.random.default_rng(1), datasets.surface_sales()["sales"].to_numpy()[:90]
    count, edge = 20, 4000
    phi_1, phi_2 = sd * rng.normal(size=(2, count))
    intercept, sigma = rng.normal(0, 200, count), abs(rng.normal(0, 200, count))
    series = np.tile(sales.astype(float), (count, 1))
    for t in range(2, len(sales)):
        mean = intercept + phi_1 * series[:, t - 1] + phi_2 * series[:, t - 2]
        series[:, t] = mean + sigma * rng.normal(size=count)
    # A series is drawn until it first leaves the panel, or its swings would cover the others.
    has_left = np.cumsum(abs(series) > edge, axis=1) > 0
    series[:, 1:][has_left[:, :-1]] = np.nan

    pairs = Panel("φ₁", "φ₂", xlim=(-3, 3), ylim=(-3, 3))
    pairs.line([-2, 0, 2, -2], [-1, 1, -1, -1], color=GREY, width=1)
    lines = Panel("week", "sales (units)", ylim=(-edge, edge))
    weeks, inside = np.arange(len(sales)), (abs(phi_1) < 1 - phi_2) & (phi_2 > -1)
    for chosen, label, color in [(inside, "stationary", BLUE), (~inside, "not stationary", ORANGE)]:
        pairs.points(phi_1[chosen], phi_2[chosen], label, color, size=7)
        lines.line(weeks, series[chosen], color=color, width=1, opacity=0.6)
    lines.line(weeks, sales, "our sales", "black")
    caption = f"Pairs outside the triangle: {np.sum(~inside)} of {count}."
    if unseen := np.sum(np.maximum(abs(phi_1), abs(phi_2)) > 3):
        caption += f" Pairs that are also outside the first panel: {unseen}."
    return Scene([pairs, lines], caption, columns=2)


def draws_and_forecasts(train: pd.Series, intercepts: np.ndarray, coefficients: np.ndarray) -> None:
    left, right = axes(columns=2, height=3.8)
    left.plot(*coefficients.T, ".", color=GREY, markersize=2, alpha=0.2)
    left.axline((0.5, 0.5), slope=-1, color="black", linewidth=1, label="φ₁ + φ₂ = 1")
    left.set(xlabel="φ₁", ylabel="φ₂")
    right.plot(train.iloc[65:], color=GREY, linewidth=1)
    right.set(xlabel="week", ylabel="sales (units)")
    paths = [np.full(len(intercepts), value) for value in train.iloc[-2:]]
    for _ in range(14):
        paths.append(intercepts + coefficients[:, 0] * paths[-1] + coefficients[:, 1] * paths[-2])
    weeks, ranked = train.index[-1] + np.arange(15), np.argsort(paths[-1])
    marked = [("high", 0.95, ORANGE, "^"), ("middle", 0.5, BLUE, "o"), ("low", 0.05, GREEN, "s")]
    for label, share, color, marker in marked:
        draw = ranked[int(share * len(ranked))]
        left.plot(*coefficients[draw], marker, color=color, markersize=9, mec="white", label=label)
        right.plot(weeks, np.array(paths)[1:, draw], marker=marker, markersize=4, color=color)
    show(
        left,
        alt="Left: the draws form a thin diagonal cloud, mostly just below the line where they "
        "add up to 1. Right: three of the draws give a rising, a flat and a falling forecast.",
    )


def sales_and_replicas(train: pd.Series, replicas: np.ndarray) -> None:
    week = np.arange(len(train))
    angle = 2 * np.pi * week / 52
    columns = np.column_stack([np.ones(len(week)), week, np.sin(angle), np.cos(angle)])
    panels = {"our sales": train.to_numpy()}
    panels |= {f"replica {number + 1}": replicas[1000 * number] for number in range(3)}
    grid = axes("week", "sales (units)", rows=2, columns=2, sharex=True, sharey=True)
    for ax, (name, series) in zip(grid, panels.items()):
        ax.plot(series, color=GREY, linewidth=1)
        ax.plot(columns @ np.linalg.lstsq(columns, series)[0], color=ORANGE, label="fitted curve")
        ax.set_title(name, loc="left", size=11)
    show(
        grid,
        alt="Our sales and three replicas, each with a curve that is a straight line plus a "
        "yearly wave. All four series jump up and down by similar amounts each week.",
    )
