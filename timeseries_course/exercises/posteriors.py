"""Whether two Stan programs describe the same posterior."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from timeseries_course.exercises import wording
from timeseries_course.exercises.kinds import Mistake
from timeseries_course.stan.diagnostics import mixing
from timeseries_course.stan.errors import StanError, Unconfirmed
from timeseries_course.stan.fit import Fit
from timeseries_course.stan.program import Program
from timeseries_course.stan.sampler import log_densities, sample

POINTS = 40  # draws at which two log densities are compared
# Both are in posterior sds. Draws are allowed four times their Monte Carlo error as well.
ALLOWED_DENSITY_GAP, ALLOWED_DRAWS_GAP = 0.03, 0.05
EXACT = 1e-7  # a gap between two log densities that only rounding explains
LEAST_ESS = 50  # below it, the Monte Carlo error would excuse anything
UNDEFINED = "Some draws of {} are NaN or infinite. Does every entry get a value?"


@dataclass
class Posterior:
    """A program with its data. It is sampled only if its draws are asked for."""

    program: Program
    data: dict[str, Any]
    sampling: dict[str, Any]
    compared: Sequence[str]  # the names whose meaning the exercise fixes
    reference: Posterior | None = None  # whose draws its density is taken at; by default its own

    @cached_property
    def fit(self) -> Fit:
        return sample(self.program.text, self.data, **self.sampling)

    @property
    def parameters(self) -> set[str]:
        return set(self.program.declared["parameters"])

    @cached_property
    def counterparts(self) -> dict[str, str] | None:
        """The reference's name for each parameter. Freely chosen names are paired by their types."""
        ours, theirs = (
            one.program.declared["parameters"] for one in (self, self.reference or self)
        )
        pairs = {name: name for name in ours if name in theirs}
        for name in ours:
            free = [other for other in theirs if other not in [*pairs.values(), *self.compared]]
            alike = [other for other in free if theirs[other] == ours[name]]
            if alike and name not in [*pairs, *self.compared]:
                pairs[name] = alike[0]
        return pairs if len(pairs) == len(ours) == len(theirs) else None

    @property
    def densities(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Some of the reference's draws on this program's own scale, and its log density there."""
        return None if isinstance(self._evaluated, StanError) else self._evaluated

    @property
    def fault(self) -> StanError | None:
        """An error at values that the reference allows, which proves that the two differ."""
        is_alike = self.parameters == (self.reference or self).parameters
        return self._evaluated if is_alike and isinstance(self._evaluated, StanError) else None

    @cached_property
    def _evaluated(self) -> tuple[np.ndarray, np.ndarray] | StanError | None:
        if self.counterparts is None:
            return None
        fit = (self.reference or self).fit
        rows = np.linspace(0, len(fit["lp__"]) - 1, POINTS, dtype=int)
        draws = {ours: fit[theirs][rows] for ours, theirs in self.counterparts.items()}
        try:
            return log_densities(self.program, self.data, draws)
        except Unconfirmed as reason:
            return reason.fault
        except (RuntimeError, ValueError):
            return None  # sampling will say what is wrong, if anything is


def same_density(
    one: Posterior, other: Posterior, within: float = ALLOWED_DENSITY_GAP
) -> bool | None:
    """Whether the log densities differ only by a constant.

    This is quick and has no Monte Carlo error. None if the parameters or their bounds differ.
    """
    if one.densities is None or other.densities is None:
        return None
    (places, logs), (other_places, other_logs) = one.densities, other.densities
    # Sorted, as the parameters may be declared in any order.
    if not np.allclose(np.sort(places), np.sort(other_places)):
        return None
    return bool(np.isfinite(logs).all() and np.std(logs - other_logs) < within)


def difference_in_draws(given: Fit, wanted: Fit, names: Sequence[str]) -> str | None:
    """The first way in which the named variables differ by more than chance, if any."""
    for name in names:
        if name not in given or given[name].shape[1:] != wanted[name].shape[1:]:
            return f"{name} should hold {wanted[name][0].size} numbers on my data."
        if not np.isfinite(given[name]).all():
            return UNDEFINED.format(name)
        labels, ours = _features(given, name)
        theirs = _features(wanted, name)[1]
        ess, their_ess = (_least_ess(labels, draws) for draws in (ours, theirs))
        if ess.min() < LEAST_ESS:
            return f"The chains disagree too much to judge {name}. {' '.join(given.problems)}"
        allowed = ALLOWED_DRAWS_GAP + 4 * np.sqrt(1 / ess + 1 / their_ess)
        for label, own, right, slack in zip(labels, ours, theirs, allowed):
            (centre, spread), (right_centre, right_spread) = _shape(own), _shape(right)
            gaps = abs(centre - right_centre), abs(spread - right_spread)
            if max(gaps) <= slack * right_spread + 1e-9 * abs(right_centre):
                continue
            if gaps[0] > gaps[1]:
                how = "too high: their mean" if centre > right_centre else "too low: their mean"
                found, expected = wording.apart(centre, right_centre, 3)
            else:
                how = f"too {'spread out' if spread > right_spread else 'close together'}: their sd"
                found, expected = wording.apart(spread, right_spread, 2)
            return f"On my data, your draws of {label} are {how} is {found}, and should be about {expected}."
    return None


def features_of(fit: Fit, name: str) -> dict[str, list[float]]:
    """The mean, sd and effective sample size of each feature of a variable."""
    if not np.isfinite(fit[name]).all():
        raise Mistake(UNDEFINED.format(name))
    labels, draws = _features(fit, name)
    sizes = _least_ess(labels, draws).clip(max=draws[0].size)
    return {
        label: [*map(float, _shape(one)), float(ess)]
        for label, one, ess in zip(labels, draws, sizes)
    }


def _features(fit: Fit, name: str) -> tuple[list[str], np.ndarray]:
    """A variable as (feature, chain, draw). A path is known by its ends, middle and last step."""
    draws = fit.by_chain(name)
    if draws.ndim == 2:
        return [name], draws[None]
    entries = np.moveaxis(draws.reshape(*draws.shape[:2], -1), -1, 0)
    n = len(entries)
    chosen = range(n) if n <= 8 else [0, 1, n // 2, n - 1]
    features = {f"{name}[{i + 1}]": entries[i] for i in chosen}
    if n > 1:
        features[f"{name}[{n}] - {name}[{n - 1}]"] = entries[-1] - entries[-2]
    return list(features), np.array(list(features.values()))


def _least_ess(labels: list[str], draws: np.ndarray) -> np.ndarray:
    # A feature that never moves has no ESS, and no Monte Carlo error either.
    return mixing(labels, draws)[["ess_bulk", "ess_tail"]].min(axis=1).fillna(np.inf).to_numpy()


def _shape(draws: np.ndarray) -> tuple[float, float]:
    """The mean and sd, with the most extreme draws pulled in so that a long tail can't sway them."""
    tamed = draws.clip(*np.quantile(draws, [0.01, 0.99]))
    return tamed.mean(), tamed.std()
