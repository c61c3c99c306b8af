"""The series without its calendar profile, as that could have been known at each origin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from timeseries_course.forecasting.calendars import Grouping
from timeseries_course.forecasting.profile import profile


@dataclass(frozen=True)
class Adjusted:
    pasts: list[np.ndarray]  # for each origin, what was known then, less the profile
    ahead: np.ndarray  # the profile, as (origin, step ahead)
    worth: np.ndarray  # what each past value says of the level, where 1 is a whole step's worth

    def less_profile(self, trust: np.ndarray, groupings: list[Grouping], memory: float) -> Adjusted:
        """Learn a profile afresh at each origin, so that no backtest sees its own future."""
        if not groupings:
            return self
        pasts, ahead = [], self.ahead.copy()
        for past, row in zip(self.pasts, ahead):
            season = profile(past, trust, groupings, memory)
            pasts.append(past - season[: len(past)])
            row += season[len(past) : len(past) + len(row)]
        return Adjusted(pasts, ahead, self.worth)

    def level(self, alpha: float, drifts: np.ndarray | float = 0) -> np.ndarray:
        """Forecast by exponential smoothing, around a line that rises by `drifts` a step."""
        forecasts, steps = self.ahead.copy(), np.arange(1, self.ahead.shape[1] + 1)
        for row, past, drift in zip(forecasts, self.pasts, np.broadcast_to(drifts, len(forecasts))):
            ages = np.flatnonzero(~np.isnan(past[::-1]))
            worth = self.worth[len(past) - 1 - ages]
            weights = (1 - alpha) ** np.r_[0, worth[:-1].cumsum()] * (1 - (1 - alpha) ** worth)
            row += np.average(past[::-1][ages] + drift * ages, weights=weights) + drift * steps
        return forecasts
