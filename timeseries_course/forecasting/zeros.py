"""Zeros that are no measurement: those before a launch, and those of times that are always shut."""

import numpy as np


def launch(y: np.ndarray) -> int:
    """Where the series really starts. A sparse series may open with zeros by chance."""
    first = int(np.argmax(np.nan_to_num(y) != 0))
    since = y[first:][~np.isnan(y[first:])]
    longest_since = np.diff(np.flatnonzero(np.r_[since, 1])).max(initial=1) - 1
    if len(since) < 3 or np.count_nonzero(y[:first] == 0) < 2 * longest_since + 3:
        return 0
    return first


def shut_steps(y: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """For the past and the future, whether a step's place in the season has long been zero."""
    seen = np.flatnonzero(~np.isnan(y))
    last_open = np.full(slots.max() + 1, -1)
    np.maximum.at(last_open, slots[seen[y[seen] != 0]], seen[y[seen] != 0])
    runs = np.bincount(slots[seen], seen > last_open[slots[seen]], len(last_open))
    # The other places must be open lately, and zero too seldom for the run to be chance.
    lately = seen[-3 * len(last_open) :]
    others = y[lately][runs[slots[lately]] < 3]
    if len(others) == 0:
        return np.zeros(len(slots), bool)
    chance = (np.count_nonzero(others == 0) + 0.5) / (len(others) + 1)
    return ((runs >= 3) & (chance**runs < 0.001))[slots]
