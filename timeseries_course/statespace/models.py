"""A model as the matrices that the Kalman filter takes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from timeseries_course.series.checking import whole_number

TRENDS = {
    "level": ["sigma_level"],
    "smooth": ["sigma_slope"],
    "linear": ["sigma_level", "sigma_slope"],
    "damped": ["sigma_level", "sigma_slope"],
}
VAGUE = 1e7  # an unknown first state's variance, as a multiple of all the noise together


@dataclass(frozen=True)
class StateSpace:
    """state[t] = transition @ state[t-1] + N(0, state_sd), y[t] = loading @ state[t] + N(0, obs_sd).

    The first state is N(start_mean, start_cov). A start_mean of None says that it is unknown.
    """

    transition: np.ndarray
    loading: np.ndarray
    state_sd: np.ndarray
    obs_sd: np.ndarray | float
    start_mean: np.ndarray | None
    start_cov: np.ndarray

    @property
    def size(self) -> int:
        return len(self.loading)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the array of models, or () for one."""
        return np.broadcast_shapes(np.shape(self.obs_sd), self.state_sd.shape[:-1])

    @property
    def state_cov(self) -> np.ndarray:
        return np.eye(self.size) * self.state_sd[..., None] ** 2

    def start(self, y: np.ndarray) -> np.ndarray:
        """The first state's mean. An unknown level starts at the first value, however large."""
        if self.start_mean is not None:
            return self.start_mean
        mean = np.zeros((*np.broadcast_shapes(y.shape[1:], self.shape), self.size))
        first = np.take_along_axis(y, np.isnan(y).argmin(axis=0, keepdims=True), axis=0)[0]
        mean[..., 0] = np.nan_to_num(first)
        return mean

    def predict(self, mean: np.ndarray, cov: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What we believe about a state, moved on by one step."""
        return mean @ self.transition.T, self.transition @ cov @ self.transition.T + self.state_cov


def state_space(
    trend: str, period: int | None = None, damping: float = 0.9, **scales: ArrayLike
) -> StateSpace:
    """A model with known scales. Its state is the level, any slope, then any seasonal values.

    Parameters
    ----------
    trend
        "level", "smooth", "linear" or "damped".
    period
        The whole number of steps in a season. None or 1 is no season.
    damping
        The share of its slope that a damped trend keeps at each step.
    **scales
        The sd of each noise: sigma_obs, and those of sigma_level, sigma_slope and sigma_seasonal
        that the model has. Arrays of them make an array of models.

    Examples
    --------
    >>> state_space("smooth", sigma_obs=2, sigma_slope=0.1).transition
    array([[1., 1.],
           [0., 1.]])
    """
    period = 1 if period is None else whole_number("period", period, 1, 400)
    names = scale_names(trend, period > 1)
    if not 0 < damping < 1:
        raise ValueError(f"damping must lie between 0 and 1, not {damping!r}.")
    if set(scales) != set(names):
        raise ValueError(f"This model's scales are {', '.join(names)}. Give each one.")
    sigmas = np.array(np.broadcast_arrays(*(scales[name] for name in names)), dtype=float)
    total = np.sum(sigmas**2, axis=0)
    if not ((sigmas >= 0).all() and np.isfinite(total).all() and (total > 0).all()):
        raise ValueError("No scale may be negative, infinite or NaN, and one must be above zero.")

    season = 1 if trend == "level" else 2  # where the last period - 1 seasonal values begin
    size = season + period - 1
    transition, loading = np.zeros((size, size)), np.zeros(size)
    transition[0, 0] = loading[0] = 1
    if trend != "level":
        transition[0, 1] = 1
        transition[1, 1] = damping if trend == "damped" else 1
    if period > 1:
        transition[season:, season:] = np.eye(period - 1, k=-1)  # each value grows a step older
        transition[season, season:] = -1  # and the new one makes a whole period sum to zero
        loading[season] = 1
    state_sd = np.zeros((*total.shape, size))
    places = {"sigma_level": 0, "sigma_slope": 1, "sigma_seasonal": season}
    for name, sigma in zip(names[1:], sigmas[1:]):
        state_sd[..., places[name]] = sigma
    start_cov = VAGUE * total[..., None, None] * np.eye(size)
    return StateSpace(transition, loading, state_sd, sigmas[0], None, start_cov)


def scale_names(trend: str, seasonal: bool) -> list[str]:
    if trend not in TRENDS:
        raise ValueError(f"trend must be one of {', '.join(TRENDS)}, not {trend!r}.")
    names = ["sigma_obs", *TRENDS[trend]]
    return [*names, "sigma_seasonal"] if seasonal else names


def simulate(
    model: StateSpace, steps: int, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """States and observations from the model alone, `shape` of them. An unknown start is zero."""
    states = np.zeros((steps, *shape, model.size))
    if model.start_mean is not None:
        states[0] = rng.multivariate_normal(model.start_mean, model.start_cov, shape)
    for t in range(1, steps):
        noise = model.state_sd * rng.normal(size=states[t].shape)
        states[t] = states[t - 1] @ model.transition.T + noise
    return states, states @ model.loading + model.obs_sd * rng.normal(size=(steps, *shape))
