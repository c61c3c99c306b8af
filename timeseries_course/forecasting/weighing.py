"""Weights for the members, from their errors on the series' own past at each distance ahead."""

import math
from dataclasses import dataclass

import numpy as np

MOST_ORIGINS = 36
HALF_LIFE = 30  # in origins
SHARES_EVIDENCE = (
    0.7  # how firmly the weights keep to the members' shares, in backtests' worth of evidence
)


@dataclass(frozen=True)
class Trials:
    """The backtest's forecasts. Arrays are (origin, step ahead), without the last origin."""

    origins: np.ndarray  # each is the number of values known then, and the last is all of them
    steps: np.ndarray  # the positions that were forecast
    actual: np.ndarray  # NaN past the end of the series
    recency: np.ndarray  # for each origin

    def bands(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """A few distances ahead, and for each, how much every error has to say about it."""
        horizon = self.actual.shape[1]
        centres = np.geomspace(1, horizon, math.ceil(math.log2(horizon)) + 1)
        distances = np.log2(np.arange(1, horizon + 1) / centres[:, None])
        known = self.recency[:, None] * ~np.isnan(self.actual)
        return centres, [known * np.exp(-(distance**2)) for distance in distances]

    def evidence(self, centre: float) -> float:
        """About how many independent forecasts have been tried this far ahead."""
        tried = self.origins[:-1] + centre <= self.origins[-1]
        spacing = np.diff(self.origins)
        return float((self.recency * np.minimum(spacing / centre, 1))[tried].sum())


def plan_trials(y: np.ndarray, horizon: int, period: int) -> Trials:
    """Origins that go back from the end, and move round the season."""
    spacing = horizon // 5 if horizon > 24 else 1
    spacing = max(spacing, min(period // 8, len(y) // 60))  # to cover several long seasons
    while math.gcd(spacing, period) > 1:
        spacing += 1
    seen = np.flatnonzero(~np.isnan(y))
    least = max(int(seen[:3][-1]) + 1, min(2 * period, 0.7 * len(y)), len(y) / 4)
    origins = len(y) - spacing * np.arange(MOST_ORIGINS + 1)[::-1]
    origins = origins[(origins >= least) | (origins == len(y))]
    steps = origins[:-1, None] + np.arange(horizon)
    ages = np.arange(len(steps))[::-1]
    return Trials(
        origins, steps, np.r_[y, np.full(horizon, np.nan)][steps], 0.5 ** (ages / HALF_LIFE)
    )


def weigh(forecasts: np.ndarray, shares: np.ndarray, trials: Trials) -> np.ndarray:
    """Weights as (member, step ahead), for forecasts as (member, origin, step ahead).

    They are positive, add up to one, and make the combined errors small. The less the evidence,
    the nearer they stay to the `shares`.
    """
    from scipy.optimize import nnls  # slow to import

    shares = shares / shares.sum()
    errors = np.nan_to_num(trials.actual - forecasts[:, :-1])
    sizes = np.abs(np.tensordot(shares, errors, 1))
    centres, bands = trials.bands()
    weights = np.tile(shares, (len(centres), 1))
    for row, centre, band in zip(weights, centres, bands):
        if trials.evidence(centre) == 0 or not (band * sizes).any():
            continue
        # Dividing by its size makes an error count as if absolute, so that no shock decides alone.
        typical = np.average(sizes, weights=band)
        rows = (errors * np.sqrt(band / (sizes + typical))).reshape(len(shares), -1).T
        rows /= np.linalg.norm(rows @ shares)
        pull = np.sqrt(SHARES_EVIDENCE / trials.evidence(centre) / (len(shares) * shares))
        total = np.full(len(shares), 100 * (1 + pull.max()))
        row[:] = nnls(
            np.vstack([rows, np.diag(pull), total]),
            np.r_[np.zeros(len(rows)), pull * shares, total[0]],
        )[0]
        row /= row.sum()
    return np.array([at_every_step(centres, member) for member in weights.T])


def at_every_step(centres: np.ndarray, values: np.ndarray) -> np.ndarray:
    steps = np.arange(1, round(centres[-1]) + 1)
    return np.interp(np.log(steps), np.log(centres), values)
