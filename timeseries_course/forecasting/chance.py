"""The random numbers of a forecast's paths."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from timeseries_course.forecasting.members import ErrorModel
from timeseries_course.forecasting.spread import MODEL_EVIDENCE
from timeseries_course.forecasting.weighing import MOST_ORIGINS, Trials

LATEST = 100  # one-step errors that are drawn again
JITTER = 0.2  # standard deviations, so that a draw can fall between two of them
TAILS = 0.04  # gives tails about as heavy as those of Student's t with 8 degrees of freedom


@dataclass(frozen=True)
class Chance:
    paths: int
    shared: int  # the seed of all the series in a table, which makes them reuse the same past dates
    own: int

    def scores(self, errors: np.ndarray, model: ErrorModel, trials: Trials) -> np.ndarray:
        """Standard normal paths, whose steps are high or low together as the past `errors` were.

        Random blends of the backtest's errors have their correlations. The `model`'s paths fill in
        for what so few errors cannot show.
        """
        shared, half = np.random.default_rng(self.shared), self.paths // 2
        errors = np.nan_to_num(errors)[::-1]
        errors = errors / np.maximum(np.abs(errors).mean(axis=1, keepdims=True), 1e-100)
        signs = 2.0 * shared.integers(2, size=(MOST_ORIGINS, half), dtype=np.int8) - 1
        blends = signs[: len(errors)].T @ errors

        latest = np.append(model.surprises[::-1], np.full(LATEST, np.nan))[:LATEST]
        seen = np.isfinite(latest)
        latest[seen] = ndtri((latest[seen].argsort().argsort() + 0.5) / seen.sum())
        again = latest[shared.integers(LATEST, size=(trials.horizon, half)).T]
        fresh = np.random.default_rng([self.own, 1]).standard_normal(again.shape)
        simulated = lfilter(
            *model.filter, np.where(np.isfinite(again), again + JITTER * fresh, fresh)
        )

        odds = np.sqrt(trials.evidence[-1] / MODEL_EVIDENCE)
        return mirrored(_standardised(odds * _standardised(blends) + _standardised(simulated)))


def mirrored(errors: np.ndarray) -> np.ndarray:
    """Each path and its opposite, so that chance does not move the median."""
    return np.vstack([errors, -errors])


def with_heavy_tails(scores: np.ndarray) -> np.ndarray:
    """The 80% interval stays where it is."""
    return scores * (1 + TAILS * scores**2) / (1 + TAILS * ndtri(0.9) ** 2)


def _standardised(paths: np.ndarray) -> np.ndarray:
    return paths / np.maximum(np.sqrt(np.mean(paths**2, axis=0)), 1e-100)
