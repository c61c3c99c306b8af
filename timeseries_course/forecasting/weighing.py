"""The backtest, and the weights that it gives the members at each distance ahead."""

import math

import numpy as np

MOST_ORIGINS = 100
HALF_LIFE = 25  # in origins: recent errors say most about now
SPAN = 20  # horizons or seasons, beyond which older origins would add little
HOPELESS = 4  # times the best error. Even a small weight on such a member would move the forecast
LEAST_PAST = 0.2  # of the series, that the earliest origin knows


class Trials:
    """Origins that go back from the end, and move round the season. An origin is a count of values.

    The last origin is the real forecast's. Other arrays are (origin, step ahead), without that one.
    """

    def __init__(self, y: np.ndarray, horizon: int, period: int, rows: int) -> None:
        """The spacing depends on the `rows` of a table, so that all of its series share origins."""
        span = min((1 - LEAST_PAST) * rows, SPAN * max(horizon, period))
        spacing = max(1, int(span / MOST_ORIGINS))
        while math.gcd(spacing, period) > 1:
            spacing += 1
        three_values = np.flatnonzero(~np.isnan(y))[:3][-1] + 1
        least = max(three_values, min(period, len(y) / 3), LEAST_PAST * len(y))
        origins = len(y) - spacing * np.arange(MOST_ORIGINS + 1)[::-1]
        self.origins, self.horizon = origins[origins >= least], horizon
        self.steps = self.origins[:-1, None] + np.arange(horizon)
        self.recency = 0.5 ** (np.arange(len(self.steps))[::-1] / HALF_LIFE)
        # A few distances ahead. What is found at these is interpolated to the others.
        self.distances = np.geomspace(1, horizon, math.ceil(math.log(horizon, 3)) + 1)
        apart = np.log2(np.arange(1, horizon + 1) / self.distances[:, None, None])
        # How much each error says about each distance, and about how many independent ones there are.
        self.bands = self.recency[:, None] * (self.steps < len(y)) * np.exp(-(apart**2) / 2)
        tried = self.origins[:-1] + self.distances[:, None] <= len(y)
        self.evidence = tried @ self.recency * np.minimum(spacing / self.distances, 1)

    def actual(self, y: np.ndarray) -> np.ndarray:
        return np.append(y, np.full(self.horizon, np.nan))[self.steps]

    def at_every_step(self, values: np.ndarray) -> np.ndarray:
        return np.interp(np.log(np.arange(1, self.horizon + 1)), np.log(self.distances), values)


def weigh(
    errors: np.ndarray, shares: np.ndarray, trials: Trials, sharpness: float = 1.7
) -> np.ndarray:
    """Weights as (member, step ahead), for errors as (member, origin, step ahead).

    Each share is divided by a power of its member's mean error, and the power grows with the evidence.
    So members that are about as good are averaged, and a clear winner gets nearly everything.
    """
    losses = np.tensordot(np.abs(np.nan_to_num(errors)), trials.bands, ([1, 2], [1, 2])) + 1e-100
    power = sharpness * np.sqrt(1 + trials.evidence)
    ratios = losses / losses.min(axis=0)
    weights = shares[:, None] * ratios**-power * np.exp(-((ratios / HOPELESS).clip(max=9) ** 2))
    return np.array([trials.at_every_step(member) for member in weights / weights.sum(axis=0)])
