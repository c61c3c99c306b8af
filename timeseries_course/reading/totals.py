"""From rows at any times to a total for each period."""

import contextlib
import re

import pandas as pd
from pandas.tseries.frequencies import to_offset

from timeseries_course.series.dates import DAY, on_regular_dates, spell

MAX_PERIODS = 1_000_000


def add_up(rows: pd.Series, total: str) -> tuple[pd.Series, dict[pd.Timestamp, str], list[str]]:
    """The totals, each at its period's start, then the periods that were set aside, and notes."""
    period = _period(total, pd.DatetimeIndex(rows.index))
    unread = _unread_slots(rows)
    if unread is not None:
        rows = pd.concat([rows, unread]).sort_index()
    table = pd.DataFrame({"value": rows, "time": rows.index})
    periods = table.resample(period, closed="left", label="left")
    totals, known, expected = periods.value.sum(), periods.value.count(), periods.size()
    if len(totals) < 3:
        raise ValueError(f"total={total!r} makes fewer than 3 periods. Use a shorter one.")
    starts = totals.index.to_series()
    length = starts + period - starts

    incomplete = dict.fromkeys(
        totals.index[known < 0.9 * expected], "over a tenth of it is missing"
    )
    totals[list(incomplete)] = float("nan")
    # The file may begin late in its first period, or end early in its last.
    lead, trail = periods.time.min() - starts, starts + length - periods.time.max()
    for edge, uncovered in [(starts.iloc[0], lead), (starts.iloc[-1], trail)]:
        usual = uncovered.drop(edge).quantile(0.9, interpolation="higher")
        if uncovered[edge] > usual + min(length[edge] / 10, DAY):
            incomplete[edge] = "the file covers only part of it"
            totals = totals.drop(edge)

    notes = []
    if unread is not None:
        totals = totals[expected > 0]
    elif (expected == 0).any():
        empty = expected.index[expected == 0]
        notes.append(f"Took {len(empty)} periods with no row as 0, the first {spell(empty[0])}.")
    short = ((known < expected) & totals.notna()).sum()
    if short:
        notes.append(f"{short} totals lack up to a tenth of their values.")
    return totals.rename(rows.name), incomplete, notes


def _period(total: str, times: pd.DatetimeIndex) -> pd.offsets.BaseOffset:
    code = re.sub(r"^(\d*[MQY])E?$", r"\1S", str(total))
    try:
        period = to_offset(re.sub(r"W$", "W-MON", code))
    except ValueError:
        raise ValueError(f"total must be 'h', 'D', 'W', 'M', 'Q' or 'Y', not {total!r}.") from None
    step = times[0] + 2 * period - (times[0] + period)
    if step <= pd.Timedelta(0) or (times[-1] - times[0]) / step > MAX_PERIODS:
        raise ValueError(f"total={total!r} makes over {MAX_PERIODS:,} periods. Use a longer one.")
    return period


def _unread_slots(rows: pd.Series) -> pd.Series | None:
    """For regular readings, NaN in each slot with no row. A log of events has no slots."""
    times = rows.index.unique()
    if len(times) > 0.9 * len(rows) and rows.nunique() > 1:
        with contextlib.suppress(ValueError):
            slots = on_regular_dates(pd.Series(0.0, times))
            if slots.notna().mean() > 0.8:
                return slots[slots.isna()].rename(rows.name)
    return None
