"""Random arguments for trying a learner's function, and the leeway that a quantile is given."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Chance:
    """Makes the arguments of one case. Numbers are rounded, as the learner may be shown them."""

    rng: np.random.Generator
    size: int  # how many values a series has beyond its least length

    def pick(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def whole(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def number(self, low: float, high: float) -> float:
        return round(self.rng.uniform(low, high), 2)

    def series(self, least: int = 3, ties: bool = True) -> np.ndarray:
        """Within one case, series with the same least length are equally long."""
        return self.array(least + self.size, ties=ties)

    def array(self, *shape: int, ties: bool = True) -> np.ndarray:
        """Noisy, wandering, skewed or sorted values, often with an extreme one at either end."""
        noise = self.rng.normal(size=shape)
        values = 3 * self.pick(noise, noise, noise.cumsum(-1), np.exp(noise), np.sort(noise))
        values.flat[self.pick(0, -1)] += self.pick(0, 0, -25, 25)
        values = self.pick(-1, 1) * values + self.pick(0, 0, -20, 20)
        values = values.round(self.pick(0, 0, 1) if ties else 2) + 0.0  # which turns -0 into 0
        constant = values.size > 1 and np.ptp(values) == 0
        return self.array(*shape, ties=ties) if constant else values


def quantile_limits(values: np.ndarray, shares: Any) -> np.ndarray:
    """The least and the greatest value that any usual definition gives, down the first axis."""
    rank = len(values) * np.asarray(shares)
    ends = np.array([np.floor(rank - 1 - 1e-9), np.ceil(rank)], dtype=int)
    return np.sort(values, axis=0)[ends.clip(0, len(values) - 1)]
