"""From rows to a table that has a column for each series, all on one calendar."""

import pandas as pd

from timeseries_course.reading.choosing import ways_to_combine
from timeseries_course.reading.refusal import Refusal
from timeseries_course.reading.report import Report
from timeseries_course.series.dates import on_regular_dates, spell
from timeseries_course.series.set_aside import set_aside_in

MAX_VALUES = 20_000_000


def on_one_calendar(rows: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The calendar is that of most of the series. A series that does not fit it is left out."""
    sharing = rows.groupby("date").date.transform("size")
    usual_rows = rows[sharing > sharing.groupby(rows.series).median().median() / 2]
    usual_rows = usual_rows.drop_duplicates("date")
    calendar = _calendar(usual_rows)
    require_room(len(calendar), rows)

    def require_to_fit(own: pd.DataFrame) -> None:
        more = own[calendar.index.get_indexer(own.date) < 0]
        if len(more):
            wider = _calendar(pd.concat([usual_rows, more]).drop_duplicates("date"))
            # Seven days a week may join five, but days may not join months.
            if len(wider[calendar.index[0] : calendar.index[-1]]) > 1.5 * len(calendar):
                raise ValueError("Its dates follow a different calendar from the other series.")

    rows = report.sound(rows, require_to_fit)
    if len(usual_rows) < len(rows):
        calendar = _calendar(rows.drop_duplicates("date"))
        require_room(len(calendar), rows)
    values = rows.pivot(index="date", columns="series", values="value")[rows.series.unique()]
    values = values.reindex(calendar).set_axis(calendar.index)
    values.attrs = calendar.attrs
    return values


def require_room(periods: int, rows: pd.DataFrame) -> None:
    """A small file could ask for a huge table, if each of its series has only a row or two."""
    if periods * rows.series.nunique() > MAX_VALUES:
        raise ValueError(
            f"{rows.series.nunique():,} series of {periods:,} periods are over the limit of "
            f"{MAX_VALUES:,} values. Choose fewer series with where=, or longer periods with total=."
        )


def _calendar(rows: pd.DataFrame) -> pd.Series:
    """For each slot, the date in the file that fills it. Only a few rows may fill no slot."""
    dates = pd.DatetimeIndex(rows.date).sort_values()
    try:
        calendar = on_regular_dates(dates.to_series())
    except ValueError as error:
        raise Refusal(str(error), ways_to_combine(rows.date) if len(rows) > 2 else {}) from None
    strays = rows[rows.date.isin(list(set_aside_in(calendar))) & ~rows.date.isin(calendar)]
    if strays.value.count() > max(1, 0.02 * len(rows)):
        raise Refusal(
            f"{len(strays)} rows, from {spell(strays.date.min())} on, are on days or at times when "
            "the series usually has no row.",
            {"To leave them out": {"missing": strays.written.tolist()}},
        )
    return calendar
