"""The Kalman filter and smoother of lessons 10 and 11.

As in lesson 11, the state has mean `a` and covariance `P`, the innovation `v` has variance `F`, and
`K` is the gain. Time is the first axis of a series. Further axes run many models or series at once.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from timeseries_course.series.checking import as_rows, whole_number, with_gaps
from timeseries_course.statespace.models import StateSpace, simulate


@dataclass(frozen=True)
class Filtered:
    """The filter's record. Series that share a model and their gaps share one variance and gain."""

    means: np.ndarray  # of each state, given the data up to its time
    covs: np.ndarray
    gains: np.ndarray
    surprises: np.ndarray  # the innovations: y less its one-step forecast; NaN where y is missing
    surprise_variances: np.ndarray
    starting: np.ndarray  # True for the values, one a state, that were used up in starting

    def log_likelihood(self, skip: int = 0) -> np.ndarray:
        """The log probability of the values, but for the first `skip`, which start the filter."""
        v, F = self.surprises, self.surprise_variances
        terms = -0.5 * (np.log(2 * np.pi * F) + v**2 / F)
        # An early gap can delay a starting value, so those are counted before the others.
        place = self.starting.sum(axis=0) + np.cumsum(~np.isnan(v) & ~self.starting, axis=0)
        place = np.where(self.starting, self.starting.cumsum(axis=0), place)
        counted = ~np.isnan(v) & (place > whole_number("skip", skip, 0))
        return np.sum(terms, axis=0, where=counted)


def kalman_filter(y: ArrayLike, model: StateSpace) -> Filtered:
    """Estimate each state from the past and the present.

    Parameters
    ----------
    y
        The series, or a column for each of several. NaN and absent dates are gaps.
    model
        From `state_space`.

    Examples
    --------
    >>> from helpers import state_space
    >>> model = state_space("level", sigma_obs=1, sigma_level=1)
    >>> kalman_filter([1, 2, 3], model).means[:, 0].round(2)
    array([1.  , 1.67, 2.5 ])
    """
    values = _as_columns(y, model)
    present = _present(values)
    start_mean = model.start(values)
    a, P = start_mean, model.start_cov
    Z = model.loading
    # If the start is unknown, it stays so until the first value arrives.
    waiting = ~np.logical_or.accumulate(present) & (model.start_mean is None)
    record: list[np.ndarray] = []
    for t, value in enumerate(values):
        # Update. A gap has a gain of zero, so it changes nothing.
        v = value - a @ Z
        F = P @ Z @ Z + model.obs_sd**2
        K = P @ Z * (present[t] / F)[..., None]
        a = a + K * np.nan_to_num(v)[..., None]
        # The lesson's P - K K' F, as a sum of squares that rounding cannot spoil.
        kept = np.eye(model.size) - K[..., None] * Z
        error = K * np.asarray(model.obs_sd)[..., None]
        P = kept @ P @ kept.mT + error[..., :, None] * error[..., None, :]

        row = a, P, K, v, np.broadcast_to(F, K.shape[:-1])
        record = record or [np.empty((len(values), *entry.shape)) for entry in row]
        for column, entry in zip(record, row):
            column[t] = entry

        # Predict.
        a, P = model.predict(a, P)
        if waiting[t].any():
            a = np.where(waiting[t][..., None], start_mean, a)
            P = np.where(waiting[t][..., None, None], model.start_cov, P)

    means, covs, gains, surprises, variances = record
    vague = present & (variances > 1e-4 * model.start_cov[..., 0, 0]) & (model.start_mean is None)
    starting = vague & (vague.cumsum(axis=0) <= model.size)
    return Filtered(means, covs, gains, surprises, variances, starting)


def kalman_smoother(y: ArrayLike, model: StateSpace) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of each state given all the data (Rauch, Tung and Striebel).

    Parameters
    ----------
    y
        The series, or a column for each of several. NaN and absent dates are gaps.
    model
        From `state_space`.

    Examples
    --------
    >>> from helpers import state_space
    >>> means, covs = kalman_smoother([1, 2, 3], state_space("level", sigma_obs=1, sigma_level=1))
    >>> means[:, 0].round(2)
    array([1.5, 2. , 2.5])
    """
    filtered = kalman_filter(y, model)
    means, covs = filtered.means, filtered.covs  # each is replaced in turn, from the last but one
    for t in reversed(range(len(means) - 1)):
        predicted_mean, predicted_cov = model.predict(means[t], covs[t])
        # If the next state turned out other than predicted, this one takes its share of the blame.
        blame = _divide(covs[t] @ model.transition.T, predicted_cov)
        means[t] += (blame @ (means[t + 1] - predicted_mean)[..., None])[..., 0]
        kept = np.eye(model.size) - blame @ model.transition
        covs[t] = kept @ covs[t] @ kept.mT + blame @ (model.state_cov + covs[t + 1]) @ blame.mT
    return means, covs


def simulation_smoother(
    y: ArrayLike, model: StateSpace, shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """Draw whole paths of the state given all the data, as (time, *shape, state).

    Parameters
    ----------
    y
        The series. NaN and absent dates are gaps.
    model
        From `state_space`.
    shape
        How many paths, as in (1000,). With an array of models, its shape gives one from each.
    rng
        The source of random numbers, such as np.random.default_rng(1).

    Examples
    --------
    >>> from helpers import state_space
    >>> model = state_space("level", sigma_obs=1, sigma_level=1)
    >>> simulation_smoother([1, 2, 3], model, (1000,), np.random.default_rng(1)).shape
    (3, 1000, 1)
    """
    real = _as_columns(y, model)
    real = real.reshape(real.shape + (1,) * (1 + len(shape) - real.ndim))
    # Durbin and Koopman: the smoother's error on a made-up series is a fair draw of its real error.
    states, made_up = simulate(model, len(real), shape, rng)
    if model.start_mean is not None:
        model = replace(model, start_mean=np.zeros(model.size))  # `states` already holds it
    # smoothed(real) + states - smoothed(made_up), in one pass, since smoothing is linear.
    return states + kalman_smoother(real - made_up, model)[0]


def _as_columns(y: ArrayLike, model: StateSpace) -> np.ndarray:
    """`y` as floats on regular dates, with an axis after time for each axis of the models."""
    if isinstance(y, pd.DataFrame):
        values = np.column_stack(
            [with_gaps(as_rows(column, allow_gaps=True)) for _, column in y.items()]
        )
    elif np.ndim(y) > 1:
        values = np.asarray(y, dtype=float)
    else:
        values = with_gaps(as_rows(y, allow_gaps=True)).to_numpy()
    if values.size == 0 or np.isinf(values).any():
        raise ValueError("The series needs at least one value, and none that is infinite.")
    try:
        axes = len(np.broadcast_shapes(values.shape[1:], model.shape))
    except ValueError:
        raise ValueError(
            f"Series of shape {values.shape[1:]} cannot be paired with models of shape {model.shape}."
        ) from None
    return np.expand_dims(values, tuple(range(1, 2 + axes - values.ndim)))


def _present(values: np.ndarray) -> np.ndarray:
    """Where there is a value. Columns with the same gaps become one, to share their variances."""
    present = ~np.isnan(values)
    for axis in range(1, present.ndim):
        first = present.take([0], axis)
        if (present == first).all():
            present = first
    return present


def _divide(top: np.ndarray, cov: np.ndarray) -> np.ndarray:
    """top / cov, for matrices."""
    try:
        return np.linalg.solve(cov, top.mT).mT
    except np.linalg.LinAlgError:  # scales of zero can leave part of the state known exactly
        return top @ np.linalg.pinv(cov, hermitian=True)
