"""From rows at any times to one value for each period."""

import contextlib
import re

import pandas as pd
from pandas.tseries.frequencies import to_offset

from timeseries_course.reading.aligning import require_room
from timeseries_course.reading.report import Report
from timeseries_course.series.dates import DAY, on_regular_dates, spell
from timeseries_course.series.set_aside import set_aside, set_aside_in

MAX_PERIODS = 1_000_000


def by_period(
    rows: pd.DataFrame, covered: pd.Series, total: str, how: str, report: Report
) -> pd.DataFrame:
    """A column for each series, with the sum, mean or last value of each period at its start."""
    if rows.date.iloc[0] > rows.date.iloc[-1]:
        rows = rows[::-1]  # in a file with the newest first, a day's last row is its top one
    rows = rows.sort_values("date", kind="stable")
    slots = _slots_of_readings(rows, covered)
    times = pd.DatetimeIndex(covered.unique()).sort_values() if slots is None else slots
    period = _period(total, times)
    periods = times.to_series().resample(period, closed="left", label="left")
    starts = periods.size().index
    if len(starts) < 3:
        raise ValueError(f"total={total!r} makes fewer than 3 periods. Use a shorter one.")
    require_room(len(starts), rows)
    groups = rows.value.groupby([starts[starts.searchsorted(rows.date, "right") - 1], rows.series])
    names = rows.sort_values("place").series.unique()
    values = groups.agg(how).unstack().reindex(starts)[names]
    known, expected = (
        count.unstack().reindex(starts)[names].fillna(0)
        for count in (groups.count(), groups.size())
    )

    if slots is not None:
        expected = expected.clip(lower=periods.size(), axis=0)
    incomplete = (known < 0.9 * expected) & ((how != "last") | (known == 0))
    values = values.mask(incomplete)
    if slots is None and how != "mean" and (empty := expected == 0).any(axis=None):
        values = values.mask(empty, 0 if how == "sum" else values.ffill())
        report.notes.append(
            f"Took {empty.sum().sum():,} periods with no row as {0 if how == 'sum' else 'unchanged'}, "
            f"the first {spell(empty.any(axis=1).idxmax())}."
        )
    if how != "last" and (short := ((known < expected) & ~incomplete).sum().sum()):
        report.notes.append(f"{short:,} periods lack up to a tenth of their values.")
    reasons = dict.fromkeys(starts[incomplete.all(axis=1)], "over a tenth of it is missing")

    # The file may begin late in its first period, which cannot change a last value, or end early.
    ends = starts.to_series() + period
    edges = {starts[-1]: ends - periods.max()}
    if how != "last":
        edges[starts[0]] = periods.min() - starts
    for edge, uncovered in edges.items():
        usual = uncovered.drop(edge).quantile(0.9, interpolation="higher")
        if uncovered[edge] > usual + min((ends[edge] - edge) / 10, DAY):
            reasons[edge] = "the file covers only part of it"
            values = values.drop(edge)

    if slots is not None:
        values = values[periods.size()[values.index] > 0]  # such as weekends, for working days
    calendar = on_regular_dates(values.index.to_series())
    values = values.reindex(calendar).set_axis(calendar.index)
    set_aside(values, reasons | set_aside_in(calendar))
    return values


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


def _slots_of_readings(rows: pd.DataFrame, covered: pd.Series) -> pd.DatetimeIndex | None:
    """The times at which regular readings were due, or None if the rows are a log of events."""
    if rows.duplicated(["series", "date"]).mean() >= 0.1 or rows.value.nunique() <= 1:
        return None
    spans = rows.groupby("series").date.agg(["min", "max"])
    # Daily counts that stop, with no 0 ever written, are sales: a day with no sale has no row.
    are_counts = ((rows.value > 0) & (rows.value % 1 == 0)).all()
    if are_counts and rows.date.dt.time.nunique() == 1 and spans["max"].min() < covered.max():
        return None
    for dates in (covered, rows.date):  # the file's other series may have another frequency
        with contextlib.suppress(ValueError):
            times = pd.DatetimeIndex(dates.unique()).sort_values()
            regular = on_regular_dates(times.to_series())
            slots = times.union(regular.index[regular.isna()])
            due = slots.searchsorted(spans["max"], "right") - slots.searchsorted(spans["min"])
            if len(rows) > 0.8 * due.sum():
                return slots
    return None
