"""Which parts a structural model has. No data and no scales are here."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from timeseries_course.statespace.models import StateSpace, scale_names, state_space


@dataclass(frozen=True)
class Waves:
    """A fixed season: a cosine and a sine for each of the first `count` harmonics."""

    period: float
    count: int

    @property
    def orders(self) -> np.ndarray:
        cosines = np.arange(1, self.count + 1)
        return np.r_[cosines, cosines[2 * cosines != self.period]]  # that sine is always zero

    def columns(self, times: np.ndarray) -> np.ndarray:
        angles = 2 * np.pi * np.outer(times, self.orders) / self.period
        return np.column_stack([np.cos(angles[:, : self.count]), np.sin(angles[:, self.count :])])


@dataclass(frozen=True)
class Structure:
    trend: str
    period: int | None = None  # of a dummy season, which is free to change
    damping: float = 0.9  # the share of its slope that a damped trend keeps at each step
    waves: tuple[Waves, ...] = ()
    log: bool = False

    @property
    def scales(self) -> list[str]:
        return scale_names(self.trend, seasonal=bool(self.period))

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.filters()[0]) - 1

    def state_space(self, sigmas: np.ndarray) -> StateSpace:
        """The matrices, for one value of each of `scales`."""
        scales = dict(zip(self.scales, sigmas))
        return state_space(self.trend, self.period, self.damping, **scales)

    def recursions(self) -> dict[str, np.ndarray]:
        """For each part, the weights on its latest values that leave only what drives it."""
        weights = {"level": np.array([1.0, -1.0])}
        if self.trend != "level":
            weights["slope"] = np.array([1, -self.damping if self.trend == "damped" else -1])
        if self.period:
            weights["seasonal"] = np.ones(self.period)
        return weights

    def filters(self) -> list[np.ndarray]:
        """The moving average through which each scale's noise reaches the differenced series.

        The first, that of the observation error, is the differencing itself: all the recursions in
        turn. Any other noise has been through some of them backwards, and those cancel.
        """
        recursions, filters = self.recursions(), []
        for scale in self.scales:
            weights, cancelled = np.ones(1), [scale.removeprefix("sigma_")]
            if scale == "sigma_slope":  # it acts through the level, a step later
                weights, cancelled = np.array([0.0, 1.0]), ["slope", "level"]
            for part, recursion in recursions.items():
                if part not in cancelled:
                    weights = np.convolve(weights, recursion)
            filters.append(weights)
        return filters

    def noiseless_paths(self, before: int, after: int) -> dict[str, np.ndarray]:
        """What each entry of the state at time 0 makes of each part, from -before to after - 1."""
        transition = self.state_space(np.ones(len(self.scales))).transition
        parts = list(self.recursions())
        now = np.eye(len(parts), self.size)  # the state begins with the latest value of each
        later = _times_powers(now, transition, after)
        earlier = _times_powers(now, np.linalg.inv(transition), before + 1)[:0:-1]
        return dict(zip(parts, np.concatenate([earlier, later]).swapaxes(0, 1)))


def observed_sum(parts: dict[str, np.ndarray]) -> np.ndarray:
    """The series that the parts make. The slope is not seen, since it acts through the level."""
    return np.sum([values for name, values in parts.items() if name != "slope"], axis=0)


def _times_powers(rows: np.ndarray, matrix: np.ndarray, count: int) -> np.ndarray:
    """`rows` times the first `count` powers of `matrix`."""
    return np.array(list(accumulate([matrix] * (count - 1), np.matmul, initial=rows)))
