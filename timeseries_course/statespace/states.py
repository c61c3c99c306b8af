"""Paths of the level, slope and season, built from draws of the noises that drive them."""

from collections.abc import Iterator

import numpy as np

from timeseries_course.statespace.likelihood import Likelihood, batches
from timeseries_course.statespace.observations import Observations
from timeseries_course.statespace.structure import Structure, observed_sum

Parts = dict[str, np.ndarray]  # each as (path, time)


def draw_parts(
    structure: Structure,
    data: Observations,
    likelihood: Likelihood,
    sigmas: np.ndarray,
    unknowns: np.ndarray,
    rng: np.random.Generator,
    ahead: int = 0,
) -> Iterator[tuple[slice, Parts]]:
    """Batches of paths given the data, one for each row of `sigmas` and `unknowns`.

    They go on for `ahead` steps past the end of the history, with no more noise.
    """
    n, first, end = len(data.scaled), data.span.start, data.span.stop
    seen = np.flatnonzero(~np.isnan(data.scaled))
    noiseless = structure.noiseless_paths(first, n + ahead - first)
    start_from_values = np.linalg.pinv(observed_sum(noiseless)[seen]).T
    coefficients, columns = coefficients_in(unknowns, data), data.columns[seen]
    for rows in batches(len(sigmas), sigmas.shape[1] * (n + ahead)):
        inside = likelihood.draw_noises(sigmas[rows], unknowns[rows], rng)
        # The data say nothing of the noise before the first value or after the last.
        before, after = (prior_noises(sigmas[rows], steps, rng) for steps in (first, n - end))
        silence = np.zeros((*inside.shape[:2], ahead))
        noises = np.concatenate([before, inside[..., : end - first], after, silence], axis=-1)
        parts = parts_from(structure, noises)
        # Whatever the noises and the regression leave over is the work of the first state.
        explained = (noises[:, 0] + observed_sum(parts))[:, seen] + coefficients[rows] @ columns.T
        start = (data.scaled[seen] - explained) @ start_from_values
        yield rows, {name: parts[name] + start @ noiseless[name].T for name in parts}


def coefficients_in(unknowns: np.ndarray, data: Observations) -> np.ndarray:
    return unknowns[:, unknowns.shape[1] - data.columns.shape[1] :]


def prior_noises(sigmas: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    return sigmas[..., None] * rng.standard_normal((*sigmas.shape, steps))


def parts_from(structure: Structure, noises: np.ndarray) -> Parts:
    """What `noises`, as (path, scale, time), make of a state that starts at zero."""
    noise = dict(zip(structure.scales, noises.swapaxes(0, 1)))
    level_steps = noise.get("sigma_level", np.zeros_like(noise["sigma_obs"])).copy()
    parts = {}
    for name, weights in structure.recursions().items():
        if name != "level":
            parts[name] = _undo(weights, noise[f"sigma_{name}"])
    if "slope" in parts:
        level_steps[:, 1:] += parts["slope"][:, :-1]
    return {"level": level_steps.cumsum(axis=1), **parts}


def _undo(weights: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The series whose moving average with these weights is `noise`."""
    from scipy.linalg.lapack import dtbtrs  # slow to import, and Part I never needs it

    # A triangular banded system. scipy.signal's lfilter does the same, but takes 70 MB to load.
    bands = np.tile(weights, (noise.shape[1], 1)).T
    return dtbtrs(bands, noise.T, uplo="L", diag="U")[0].T
