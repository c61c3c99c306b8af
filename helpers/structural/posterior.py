"""From a likelihood to checked draws of the scales: search first, then Stan."""

from typing import Any

import numpy as np

from helpers.locations import STAN
from helpers.sampling.fit import Fit
from helpers.sampling.sampler import sample
from helpers.structural.search import search
from helpers.structural.spectral import Spectral

CHAINS = 4
SEARCH_POINTS = 600
# Tried in turn, until the diagnostics pass.
EFFORTS: list[dict[str, Any]] = [
    {"warmup": 300, "draws": 1000, "adapt_delta": 0.9},
    {"warmup": 600, "draws": 2000, "adapt_delta": 0.98},
    {"warmup": 1000, "draws": 4000, "adapt_delta": 0.998},
]


def rough_posterior(spectral: Spectral, points: int, seed: int) -> tuple[np.ndarray, float]:
    """Draws of the scales, and the log of the likelihood averaged over their priors."""

    def log_posterior(sigmas: np.ndarray) -> np.ndarray:
        half_normal = np.sum(np.log(2 / np.pi) - sigmas**2, axis=1) / 2
        return spectral.log_likelihood(sigmas) + half_normal

    return search(log_posterior, spectral.spectra.shape[1], points, np.random.default_rng(seed))


def sample_scales(spectral: Spectral, seed: int) -> Fit:
    sigmas, _ = rough_posterior(spectral, SEARCH_POINTS, seed)
    unit = sigmas.std(axis=0)
    straightened = sigmas / unit + np.log(-np.expm1(-sigmas / unit))  # undoes Stan's log1p_exp
    modes = _split_modes(straightened)
    data = vars(spectral) | {
        "place": spectral.place.ravel() + 1,
        "n_scales": len(unit),
        "n_frequencies": len(spectral.spectra),
        "n_products": len(spectral.products),
        "n_columns": len(spectral.place),
        "n_regressors": np.count_nonzero(spectral.prior_precision),
        "unit": unit,
        "n_modes": len(modes),
        "centre": [mode.mean(axis=0) for mode in modes],
        "spread": [np.linalg.cholesky(np.cov(mode.T)) for mode in modes],
        "share": [len(mode) / len(sigmas) for mode in modes],
    }
    starts = np.random.default_rng(seed).uniform(-1.5, 1.5, (CHAINS, len(unit)))
    init = [{"position": start} for start in starts]
    for effort in EFFORTS:
        fit = sample(STAN / "structural.stan", data, seed, CHAINS, init=init, **effort)
        fit.watched = ["position", "sigma", "coefficients"]
        if not fit.problems:
            break
    return fit


def _split_modes(points: np.ndarray) -> list[np.ndarray]:
    """The points as one cloud, or as two if a pair of normals describes them much better."""

    def score(clouds: list[np.ndarray]) -> float:
        shares = np.array([len(cloud) / len(points) for cloud in clouds])
        volumes = np.array([np.linalg.slogdet(np.cov(cloud.T))[1] / 2 for cloud in clouds])
        return shares @ (np.log(shares) - volumes) - 0.15 * len(clouds)

    options = [[points]]
    for column in points.T:
        ordered = points[np.argsort(column)]
        options += [np.split(ordered, [cut]) for cut in range(20, len(points) - 19, 5)]
    return max(options, key=score)
