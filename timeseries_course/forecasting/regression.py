"""The effects of the learner's regressors."""

import numpy as np
import pandas as pd

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.cleaning import ODD
from timeseries_course.forecasting.profile import local_mean


def effects_of(regressors: pd.DataFrame, y: np.ndarray, calendar: Calendar) -> np.ndarray:
    """Least squares, on what the season and the level leave of the series and of each regressor."""
    if regressors.shape[1] == 0:
        return np.zeros(0)
    seen, slots = ~np.isnan(y), calendar.slots(len(y))[: len(y)]
    past = regressors.iloc[: len(y)]
    for name in past:
        if past[name][seen].nunique() == 1:
            raise ValueError(
                f"The regressor {name!r} is constant in the past, so its effect is unknown."
            )
    columns = np.column_stack([past, y])
    for column in columns.T:
        for _ in range(3):
            column -= local_mean(column, seen, max(2 * calendar.period, 12))
            column -= pd.Series(column).where(seen).groupby(slots).transform("mean").to_numpy()
    sizes = past.std().to_numpy()
    left, target = columns[seen, :-1] / sizes, columns[seen, -1]
    left[:, left.std(axis=0) < 0.05] = 0  # it only repeats the season or the trend
    weights = np.ones(len(target))
    for _ in range(3):  # each pass gives less weight to the values that the last one missed
        effects = np.linalg.lstsq(left * weights[:, None], target * weights)[0]
        misses = np.abs(target - left @ effects)
        weights = 1 / np.maximum(misses / (ODD * np.median(misses) + 1e-12), 1)
    return effects / sizes
