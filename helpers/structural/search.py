"""Find where the posterior's mass is before Stan starts, so that no chain settles in a false mode.

A cloud of points starts spread over every plausible size of every scale. The posterior is then
brought in by stages; at each, the points are resampled by weight and jiggled (sequential Monte
Carlo). A mode keeps points in proportion to its mass, however tempting its slopes are.
"""

from collections.abc import Callable

import numpy as np

START_MEAN, START_SD = -2.5, 2.5  # of log(scale / prior scale)


def search(
    log_posterior: Callable[[np.ndarray], np.ndarray],
    size: int,
    points: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Rough draws of `size` positive scales, one in each row, and the log of the posterior's sum."""

    def log_densities(logs: np.ndarray) -> np.ndarray:
        start = -0.5 * np.sum(((logs - START_MEAN) / START_SD) ** 2, axis=1)
        posterior = log_posterior(np.exp(logs)) + logs.sum(axis=1)
        return np.column_stack([start, posterior - start])

    logs = rng.normal(START_MEAN, START_SD, (points, size))
    densities, share = log_densities(logs), 0.0
    log_total = size * np.log(START_SD * np.sqrt(2 * np.pi))
    while share < 1:
        step, weights = _next_stage(densities[:, 1], 1 - share)
        log_total += np.logaddexp.reduce(step * densities[:, 1]) - np.log(points)
        share = min(1, share + step)
        kept = np.searchsorted(weights.cumsum(), (np.arange(points) + rng.random()) / points)
        logs, densities = logs[kept], densities[kept]
        for stride in (1.0, 0.3, 0.6):
            # The gap between two points is a step of about the right size, or a hop between modes.
            proposed = logs + stride * (rng.permutation(logs) - rng.permutation(logs))
            new = log_densities(proposed)
            accept = np.log(rng.random(points)) < (new - densities) @ [1, share]
            logs[accept], densities[accept] = proposed[accept], new[accept]
    return np.exp(logs), log_total


def _next_stage(log_ratios: np.ndarray, step: float) -> tuple[float, np.ndarray]:
    """The longest step, up to `step`, that leaves about half of the points with useful weight."""
    while True:
        weights = np.exp(step * (log_ratios - log_ratios.max()))
        weights /= weights.sum()
        if 1 / np.sum(weights**2) > 0.4 * np.isfinite(log_ratios).sum():
            return step, weights
        step /= 1.5
