"""The months of a retail year, whose quarters are 4, 4 and 5 whole weeks long, in any order."""

from itertools import product

import numpy as np
import pandas as pd

PATTERNS = [(4, 4, 5), (4, 5, 4), (5, 4, 4)]
# A year ends on the last Saturday, say, of some month, or on the one nearest to that month's end,
# up to 3 days after it. If months are dated by their first day, that is 1 day later still.
DAYS_AFTER_MONTH_END = [0, 3, 1, 4]


def retail_months(dates: pd.DatetimeIndex, ahead: int) -> pd.DatetimeIndex | None:
    """The retail months that hold all these dates, and `ahead` more, if there are any such."""
    clock = dates.tz_localize(None)
    weeks = ((clock - clock[0]) / pd.Timedelta(weeks=1)).to_numpy()
    steps = np.diff(weeks)
    if len(dates) < 9 or (weeks % 1).any() or steps.min() != 4 or 5 not in steps:
        return None
    years = np.arange(clock[0].year - 2, clock[-1].year + ahead // 12 + 4)
    # Years of 52 weeks come first, since only a 53rd week can show when a year ends.
    year_ends = [52 * (years - clock[0].year)]
    for month, days in product(range(1, 13), DAYS_AFTER_MONTH_END):
        ends = pd.PeriodIndex.from_ordinals(12 * (years - 1970) + month - 1, freq="M").end_time
        year_ends.append((((ends.normalize() - clock[0].normalize()).days + days) // 7).to_numpy())
    for ends, pattern in product(year_ends, PATTERNS):
        slots = np.add.outer(ends, np.cumsum([0, *pattern * 4])[:12]).ravel()
        if np.isin(weeks, slots).all():
            months = clock[0] + pd.to_timedelta(7 * slots[slots >= 0], "D")
            return months.tz_localize(dates.tz).rename(dates.name).as_unit(dates.unit)
    return None
