"""Which parts a structural model has, and the state-space system that they make."""

from dataclasses import dataclass

import numpy as np

from helpers.kalman import StateSpace

TRENDS = {
    "level": ["sigma_level"],
    "smooth": ["sigma_slope"],
    "linear": ["sigma_level", "sigma_slope"],
    "damped": ["sigma_level", "sigma_slope"],
}
VAGUE = 1e7  # the first state's variance, as a multiple of all the noise together


@dataclass(frozen=True)
class Structure:
    """The state is the level, then any slope and swing, then the last period - 1 seasonal values."""

    trend: str
    period: int | None = None
    damping: float = 0.9  # the share of its slope that a damped trend keeps at each step
    memory: float = 0  # above zero, adds a passing swing: an AR(1) with this coefficient

    def __post_init__(self) -> None:
        if self.trend not in TRENDS:
            raise ValueError(f"trend must be one of {', '.join(TRENDS)}, not {self.trend!r}.")
        if not 0 < self.damping < 1:
            raise ValueError(f"damping must lie between 0 and 1, not {self.damping!r}.")

    @property
    def scales(self) -> list[str]:
        return ["sigma_obs", *TRENDS[self.trend], *[f"sigma_{name}" for name in self._extras]]

    @property
    def _extras(self) -> list[str]:
        return ["swing"] * bool(self.memory) + ["seasonal"] * bool(self.period)

    @property
    def states(self) -> list[str]:
        """The states that have names. Older seasonal values follow them."""
        return ["level", *["slope"] * (self.trend != "level"), *self._extras]

    @property
    def size(self) -> int:
        return len(self.states) + (self.period - 2 if self.period else 0)

    @property
    def slope_kept(self) -> float:
        return self.damping if self.trend == "damped" else 1.0

    def state_space(self, sigmas: np.ndarray) -> StateSpace:
        """The system for `sigmas`, whose last axis follows `scales`."""
        transition, loading = np.eye(self.size, k=-1), np.zeros(self.size)
        transition[: len(self.states)] = 0
        transition[0, 0] = loading[0] = 1
        if "slope" in self.states:
            transition[:2, 1] = 1, self.slope_kept
        if self.memory:
            swing = self.states.index("swing")
            transition[swing, swing], loading[swing] = self.memory, 1
        if self.period:
            season = self.states.index("seasonal")
            transition[season, season:], loading[season] = -1, 1
        state_sd = np.zeros((*sigmas.shape[:-1], self.size))
        for position, name in enumerate(self.scales[1:], 1):
            state_sd[..., self.states.index(name.removeprefix("sigma_"))] = sigmas[..., position]
        start_cov = VAGUE * np.sum(sigmas**2, axis=-1)[..., None, None] * np.eye(self.size)
        return StateSpace(
            transition, loading, state_sd, sigmas[..., 0], np.zeros(self.size), start_cov
        )

    def filters(self) -> list[np.ndarray]:
        """The moving average through which each scale's noise reaches the differenced series.

        The first, that of the observation error, is the differencing itself.
        """
        season_sum = np.ones(self.period or 1)
        slope_change = np.array([1, -self.slope_kept] if "slope" in self.states else [1])
        trend_change = np.convolve([1, -1], slope_change)
        by_scale = {
            "sigma_obs": np.convolve(trend_change, season_sum),
            "sigma_level": np.convolve(slope_change, season_sum),
            "sigma_slope": season_sum,
            "sigma_seasonal": trend_change,
        }
        if self.memory:
            with_swing = {name: np.convolve(by_scale[name], [1, -self.memory]) for name in by_scale}
            by_scale = with_swing | {"sigma_swing": by_scale["sigma_obs"]}
        return [by_scale[name] for name in self.scales]

    def noiseless_shapes(self, n: int) -> np.ndarray:
        """What each entry of the first state would make of the series, with no noise at all."""
        system = self.state_space(np.zeros(len(self.scales)))
        rows = [system.loading]
        for _ in range(n - 1):
            rows.append(rows[-1] @ system.transition)
        return np.array(rows)


def state_space(
    trend: str, period: int | None = None, damping: float = 0.9, **scales: np.ndarray | float
) -> StateSpace:
    """A structural model with known scales, as in state_space("level", sigma_obs=2, sigma_level=1).

    Arrays of scales make a grid of models.
    """
    structure = Structure(trend, period, damping)
    if set(scales) != set(structure.scales):
        raise ValueError(f"This model's scales are {', '.join(structure.scales)}. Give each one.")
    sigmas = np.stack(np.broadcast_arrays(*(scales[name] for name in structure.scales)), axis=-1)
    if not ((sigmas >= 0).all() and (sigmas.sum(axis=-1) > 0).all()):
        raise ValueError("No scale may be negative, and at least one must be above zero.")
    return structure.state_space(sigmas.astype(float))
