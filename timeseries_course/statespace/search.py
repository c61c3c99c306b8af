"""Find where the posterior's mass is before Stan starts, so that no chain settles in a false mode.

A cloud of points starts spread over every plausible size of every scale. The posterior is then
brought in by stages; at each, the points are resampled by weight and jiggled (sequential Monte
Carlo). A mode keeps points in proportion to its mass, however tempting its slopes are.
"""

import numpy as np

from timeseries_course.statespace.likelihood import Likelihood

START_MEAN, START_SD = -2.5, 2.5  # of log(scale / prior scale)
MOST_STAGES = 100  # an ordinary series takes about five
MOST_SHORTENINGS = 100  # of one stage's step


def search(likelihood: Likelihood, points: int, rng: np.random.Generator) -> np.ndarray:
    """Rough draws of the scales."""

    def log_densities(logs: np.ndarray) -> np.ndarray:
        """That of the starting cloud, and the posterior's excess over it."""
        sigmas = np.exp(logs)
        start = -0.5 * np.sum(((logs - START_MEAN) / START_SD) ** 2, axis=1)
        half_normal = np.sum(np.log(2 / np.pi) - sigmas**2, axis=1) / 2
        posterior = likelihood.log_density(sigmas) + half_normal + logs.sum(axis=1)
        posterior[~np.isfinite(posterior)] = -np.inf
        return np.column_stack([start, posterior - start])

    size = likelihood.spectra.shape[1]
    logs = rng.normal(START_MEAN, START_SD, (points, size))
    densities, share = log_densities(logs), 0.0
    if np.isinf(densities[:, 1]).all():
        raise ValueError("The likelihood of this series is lost to rounding. Try a simpler model.")
    for _ in range(MOST_STAGES):
        step, weights = _next_stage(densities[:, 1], 1 - share)
        share += step
        kept = np.searchsorted(weights.cumsum(), (np.arange(points) + rng.random()) / points)
        logs, densities = logs[kept], densities[kept]
        for stride in (1.0, 0.3, 0.6):
            # The gap between two points is a step of about the right size, or a hop between modes.
            gaps = logs[rng.permutation(points)] - logs[rng.permutation(points)]
            proposed = logs + stride * gaps
            new = log_densities(proposed)
            accept = np.log(rng.random(points)) < (new - densities) @ [1, share]
            logs[accept], densities[accept] = proposed[accept], new[accept]
        if share >= 1:
            return np.exp(logs)
    raise ValueError("The search for the scales did not settle. Try a simpler model.")


def _next_stage(log_ratios: np.ndarray, longest: float) -> tuple[float, np.ndarray]:
    """The longest step, up to `longest`, that leaves about half of the points with useful weight."""
    excess, enough = log_ratios - log_ratios.max(), 0.4 * np.isfinite(log_ratios).sum()
    for step in longest / 1.5 ** np.arange(MOST_SHORTENINGS):
        weights = np.exp(step * excess)
        if weights.sum() ** 2 > enough * (weights @ weights):
            break
    return step, weights / weights.sum()
