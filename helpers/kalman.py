"""The Kalman filter, smoother and simulation smoother: lesson 10, with a vector for a state.

Time is the first axis of every series. Any further axes run many models or series at once.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class StateSpace:
    """state[t] = transition @ state[t-1] + N(0, state_sd), y[t] = loading @ state[t] + N(0, obs_sd).

    Before any data, the first state is N(start_mean, start_cov).
    """

    transition: np.ndarray
    loading: np.ndarray
    state_sd: np.ndarray
    obs_sd: np.ndarray | float
    start_mean: np.ndarray
    start_cov: np.ndarray

    def predict(self, mean: np.ndarray, cov: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What we believe about a state, moved on by one step."""
        noise = np.eye(len(self.loading)) * self.state_sd[..., None] ** 2
        return mean @ self.transition.T, self.transition @ cov @ self.transition.T + noise


@dataclass(frozen=True)
class Filtered:
    means: np.ndarray  # of each state, given the data up to its time
    covs: np.ndarray
    gains: np.ndarray
    surprises: np.ndarray  # y less its one-step forecast; NaN where y is missing
    surprise_variances: np.ndarray

    def log_likelihood(self, skip: int = 0) -> np.ndarray:
        """`skip` leaves out the first times, when they serve only to start the filter."""
        surprises, variances = self.surprises[skip:], self.surprise_variances[skip:]
        return -0.5 * np.nansum(np.log(2 * np.pi * variances) + surprises**2 / variances, axis=0)


def kalman_filter(y: ArrayLike, model: StateSpace) -> Filtered:
    """Each state given the past and present. NaN in `y` is a missing value."""
    batch = np.broadcast_shapes(np.shape(model.obs_sd), model.state_sd.shape[:-1])
    cov = model.start_cov + np.zeros((*batch, 1, 1))
    mean = model.start_mean + np.zeros((*np.broadcast_shapes(batch, np.shape(y)[1:]), 1))
    steps = []
    for value in np.asarray(y, dtype=float):
        surprise = value - mean @ model.loading
        shared = cov @ model.loading  # the covariance of the state with y
        variance = shared @ model.loading + np.square(model.obs_sd)
        gain = shared / variance[..., None]
        if not np.isnan(value).any():
            mean = mean + gain * surprise[..., None]
            cov = cov - gain[..., :, None] * shared[..., None, :]
            cov = (cov + cov.mT) / 2  # rounding would slowly make it lopsided
        steps.append((mean, cov, gain, surprise, variance))
        mean, cov = model.predict(mean, cov)
    return Filtered(*map(np.array, zip(*steps)))


def kalman_smoother(y: ArrayLike, model: StateSpace) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of each state given all the data."""
    filtered = kalman_filter(y, model)
    covs = filtered.covs.copy()
    information = np.zeros_like(covs[0])  # what later data says about this state
    for t in reversed(range(len(covs))):
        covs[t] -= covs[t] @ information @ covs[t]
        if not np.isnan(filtered.surprises[t]).any():
            kept = np.eye(len(model.loading)) - filtered.gains[t][..., None] * model.loading
            fresh = np.outer(model.loading, model.loading)
            fresh = fresh / filtered.surprise_variances[t][..., None, None]
            information = fresh + kept.mT @ information @ kept
        information = model.transition.T @ information @ model.transition
    return _smoothed_means(filtered, model), covs


def _smoothed_means(filtered: Filtered, model: StateSpace) -> np.ndarray:
    means = filtered.means.copy()
    pull = np.zeros_like(means[0])  # the later surprises, weighted by their bearing on this state
    for t in reversed(range(len(means))):
        means[t] += (filtered.covs[t] @ pull[..., None])[..., 0]
        if not np.isnan(filtered.surprises[t]).any():
            fresh = filtered.surprises[t] / filtered.surprise_variances[t]
            pull = pull + (fresh - np.vecdot(filtered.gains[t], pull))[..., None] * model.loading
        pull = pull @ model.transition
    return means


def simulate(
    model: StateSpace, steps: int, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """States and observations from the model alone, `shape` of them at each time."""
    size = (*shape, len(model.loading))
    variances, directions = np.linalg.eigh(model.start_cov)
    # The symmetric root, unlike the directions, changes only a little when start_cov does.
    root = directions * np.sqrt(variances.clip(0))[..., None, :] @ directions.mT
    states = [model.start_mean + (root @ rng.normal(size=size)[..., None])[..., 0]]
    for _ in range(steps - 1):
        states.append(states[-1] @ model.transition.T + model.state_sd * rng.normal(size=size))
    noise = model.obs_sd * rng.normal(size=(steps, *shape))
    return np.array(states), np.array(states) @ model.loading + noise


def simulation_smoother(
    y: ArrayLike, model: StateSpace, shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """Whole paths of the state drawn given all the data, by Durbin and Koopman's method.

    The smoother's error on a made-up series is a fair draw of its error on the real one.
    """
    real = np.asarray(y, dtype=float)
    real = real.reshape(real.shape + (1,) * (1 + len(shape) - real.ndim))
    states, made_up = simulate(model, len(real), shape, rng)
    # smoothed(real) + states - smoothed(made_up), in one pass, since smoothing is linear.
    centred = replace(model, start_mean=np.zeros_like(model.start_mean))
    return states + _smoothed_means(kalman_filter(real - made_up, centred), centred)
