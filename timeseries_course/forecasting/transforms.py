"""The ways in which a series' parts may add up: in its own units, in its logs, or in its log odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

CUSHION = 0.05  # of a typical value, added to a series that comes near zero, so that it has logs
HEADROOM = 4  # times the largest value so far. Above it a path grows in a straight line
MARGIN = 0.002  # of the range, left beyond each limit, so that a value at a limit has log odds


@dataclass(frozen=True)
class OwnUnits:
    unit: float
    name = "the series' own units"
    share = 1.0  # of the weight, before the backtest

    def forward(self, y: np.ndarray) -> np.ndarray:
        return y / self.unit

    def back(self, z: np.ndarray) -> np.ndarray:
        return z * self.unit


@dataclass(frozen=True)
class Logs:
    unit: float
    cushion: float
    ceiling: float
    name = "logs"
    share = 2.5  # most series vary more as they grow

    def forward(self, y: np.ndarray) -> np.ndarray:
        return np.log((y + self.cushion) / self.unit)

    def back(self, z: np.ndarray) -> np.ndarray:
        below = np.minimum(z, self.ceiling)
        return self.unit * np.exp(below) * (1 + z - below) - self.cushion


@dataclass(frozen=True)
class LogOdds:
    low: float
    width: float
    name = "log odds"
    share = Logs.share

    def forward(self, y: np.ndarray) -> np.ndarray:
        return logit((y - self.low) / self.width)

    def back(self, z: np.ndarray) -> np.ndarray:
        return self.low + self.width * expit(z)


Transform = OwnUnits | Logs | LogOdds


def transforms_for(y: np.ndarray, low: float, high: float) -> list[Transform]:
    """Those worth trying on a series that lies between these limits."""
    sizes = np.abs(y[~np.isnan(y) & (y != 0)])
    unit = float(np.median(sizes)) if len(sizes) else 1.0
    if np.isfinite(high - low):
        return [
            OwnUnits(unit),
            LogOdds(low - MARGIN * (high - low), (1 + 2 * MARGIN) * (high - low)),
        ]
    if np.nanmin(y) < 0 or not len(sizes):
        return [OwnUnits(unit)]
    cushion = max(CUSHION * unit - 5 * np.nanmin(y), 0)
    return [OwnUnits(unit), Logs(unit, cushion, np.log(HEADROOM * np.nanmax(y) / unit))]
