"""From a likelihood to checked draws of the scales: search first, then Stan."""

from typing import Any

import numpy as np

from timeseries_course.locations import STAN
from timeseries_course.stan.fit import Fit
from timeseries_course.stan.sampler import sample
from timeseries_course.statespace.likelihood import Likelihood
from timeseries_course.statespace.search import search

CHAINS = 4
SEARCH_POINTS = 600
SMALLEST_MODE = 20  # points
MODE_COST = 0.15  # in log density a point: a second mode doubles Stan's work
# Tried in turn, until the diagnostics pass. The search leaves the warmup little to do.
EFFORTS: list[dict[str, Any]] = [
    {"warmup": 100, "draws": 1000, "adapt_delta": 0.85},
    {"warmup": 600, "draws": 2000, "adapt_delta": 0.98},
    {"warmup": 1000, "draws": 4000, "adapt_delta": 0.998},
]


def sample_scales(likelihood: Likelihood, names: list[str], rng: np.random.Generator) -> Fit:
    data = stan_data(likelihood, rng)
    init = [{"position": start} for start in rng.uniform(-1.5, 1.5, (CHAINS, len(names)))]
    seed = int(rng.integers(2**31))
    labels = {}
    for number, name in enumerate(names, 1):
        labels[f"sigma[{number}]"] = labels[f"position[{number}]"] = name
    for effort in EFFORTS:
        fit = sample(STAN / "structural.stan", data, seed, CHAINS, init=init, **effort)
        fit.watched, fit.labels = ["position", "sigma"], labels
        if not fit.problems:
            break
    return fit


def stan_data(likelihood: Likelihood, rng: np.random.Generator) -> dict[str, Any]:
    """The data block of stan/structural.stan."""
    sigmas = search(likelihood, SEARCH_POINTS, rng)
    unit = sigmas.std(axis=0)
    straightened = sigmas / unit + np.log(-np.expm1(-sigmas / unit))  # undoes Stan's log1p_exp
    modes = _split_modes(straightened)
    return {
        "n_scales": len(unit),
        "n_frequencies": len(likelihood.frequencies),
        "n_shapes": len(likelihood.shapes),
        "n_products": len(likelihood.pairs),
        "n_columns": len(likelihood.place),
        "n_modes": len(modes),
        "frequencies": likelihood.frequencies,
        "spectra": likelihood.spectra,
        "amplitude": np.abs(likelihood.shapes),
        "phase": np.angle(likelihood.shapes),
        "first": likelihood.pairs[:, 0] + 1,
        "second": likelihood.pairs[:, 1] + 1,
        "shift": likelihood.pairs[:, 2],
        "place": likelihood.place.ravel() + 1,
        "prior_precision": likelihood.prior_precision,
        "unit": unit,
        "centre": [mode.mean(axis=0) for mode in modes],
        "spread": [np.linalg.cholesky(np.cov(mode.T)) for mode in modes],
        "share": [len(mode) / len(sigmas) for mode in modes],
    }


def _split_modes(points: np.ndarray) -> list[np.ndarray]:
    """The points as one cloud, or as two if a pair of normals describes them much better."""
    cuts = np.arange(SMALLEST_MODE, len(points) - SMALLEST_MODE + 1, 5)
    best, best_score = [points], _scores(points, np.array([len(points)]))[0] + MODE_COST
    for column in points.T:
        ordered = points[np.argsort(column)]
        scores = _scores(ordered, cuts) + _scores(ordered[::-1], len(points) - cuts)
        if scores.max() > best_score:
            best, best_score = np.split(ordered, [cuts[scores.argmax()]]), scores.max()
    return best


def _scores(points: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each count, what a normal fitted to that many first points adds to the log density."""
    points = points - points.mean(axis=0)
    sums = points.cumsum(axis=0)[counts - 1]
    squares = (points[:, :, None] * points[:, None, :]).cumsum(axis=0)[counts - 1]
    sizes = counts[:, None, None]
    covs = (squares - sums[:, :, None] * sums[:, None, :] / sizes) / (sizes - 1)
    shares = counts / len(points)
    return shares * (np.log(shares) - np.linalg.slogdet(covs)[1] / 2)
