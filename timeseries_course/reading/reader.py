"""`read_series`, which lesson 17 introduces. docs/files.md lists what it reads."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from timeseries_course.reading import choosing, layout, numbers
from timeseries_course.reading.aligning import on_one_calendar
from timeseries_course.reading.cells import read_grid
from timeseries_course.reading.date_parts import complete_dates
from timeseries_course.reading.dates import is_date, require_dates, settle_dates
from timeseries_course.reading.refusal import Arguments, Refusal
from timeseries_course.reading.report import Report
from timeseries_course.reading.spellings import MONTH_13
from timeseries_course.reading.stacks import one_of_the_tables
from timeseries_course.reading.totals import by_period
from timeseries_course.series.dates import spell


def read_series(
    path: str | Path,
    column: str | None = None,
    date_column: str | Sequence[str] | None = None,
    date_format: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    table: int | None = None,
    where: Arguments | None = None,
    by: str | Sequence[str] | None = None,
    total: str | None = None,
    how: str | None = None,
    missing: Sequence[float | str] | None = None,
) -> pd.Series | pd.DataFrame:
    """One column of a CSV, TSV or xlsx file, oldest first, with NaN for any period that is absent.

    The result's `attrs["reading"]` says what was read, decided and left out.

    Parameters
    ----------
    path
        The file.
    column
        The heading of the values, if several columns hold numbers.
    date_column
        The heading of the dates, or a list such as ["Year", "Month"]. By default it is found.
    date_format
        How the dates are written, as "%d/%m/%Y", if they could be read in two ways.
    decimal
        The decimal mark, "." or ",", if the numbers could be read in two ways.
    sheet
        The name of the sheet, if a workbook has several.
    table
        The number of the table, counting from 1, if the file has several, one under another.
    where
        The rows to keep, as {"Store": 1}, if the file holds many series.
    by
        The heading that tells many series apart, as "Store", or a list of such headings. The
        result is then a DataFrame with a column for each series.
    total
        A period, "h", "D", "W", "M", "Q" or "Y", by which to add up the values or count the rows.
    how
        What `total` takes from the rows of a period: their "sum" (the default), "mean" or "last".
    missing
        The codes that stand for no value, as [-200]. A date listed here has its row left out.

    Examples
    --------
    >>> from timeseries_course.locations import DATA
    >>> y = read_series(DATA / "AirPassengers.csv")
    >>> len(y), y.index.freqstr
    (144, 'MS')
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(where, dict | None):
        raise ValueError(f"where must be a dictionary, such as {{'Store': 1}}, not {where!r}.")
    if how not in (None, "sum", "mean", "last"):
        raise ValueError(f"how must be 'sum', 'mean' or 'last', not {how!r}.")
    if how and not total:
        raise ValueError(f"how={how!r} needs a period as well, such as total='D' for each day.")
    missing = None if missing is None else _as_list(missing)
    call = SimpleNamespace(**locals())
    try:
        return _read(call)
    except Refusal as refusal:
        raise ValueError(refusal.explain(**vars(call))) from None


def _read(call: SimpleNamespace) -> pd.Series | pd.DataFrame:
    """`call` holds the arguments of `read_series`."""
    grid = read_grid(Path(call.path).expanduser(), call.sheet)
    name = "" if call.column is None else str(call.column).strip()
    date_names = [str(part) for part in _as_list(call.date_column or [])]
    table = layout.find_table(grid, date_names, call.date_format, name)
    part = one_of_the_tables(grid, table, call.table, name, call.missing or [])
    if part is not grid:
        table = layout.find_table(part, date_names, call.date_format, name)
    layout.require_rows_to_fit(part, table)
    report = Report(table.other_lines)
    rows, covered = _dated_rows(table, date_names, call, report)

    labels = [*(call.where or {}), *_as_list(call.by or [])]
    can_count = bool(call.total) and call.how in (None, "sum")
    cells = table.rows.iloc[rows.place]
    heading = choosing.pick_column(table, cells, name, labels, can_count)
    text = cells[heading] if heading else pd.Series("1", cells.index, object)
    beside = cells.drop(columns=table.date_columns)
    presumed = numbers.presumed_mark(beside, rows.written.iloc[0], grid.separator)
    rows = rows.assign(**numbers.settle_numbers(text, call.decimal, presumed, call.missing, report))
    rows = report.sound(rows, lambda own: numbers.require_numbers(own, call.missing))

    if call.total:
        taken = f"Took the {call.how or 'sum'} of {heading!r} from" if heading else "Counted the"
        report.notes.append(f"{taken} {len(rows):,} rows, by the period {call.total!r}.")
        values = by_period(rows, covered, call.total, call.how or "sum", report)
    else:
        values = on_one_calendar(rows, report)
    name = heading or "rows"
    if "%" not in name and rows.cell.str.contains("%").any():
        name += " (%)"
    result = values.rename_axis(index="date", columns=None)
    if call.by:
        result.attrs["name"] = name
    else:
        result = result.iloc[:, 0].rename(name)
    result.attrs["separator"] = grid.separator or ","
    result.attrs["decimal"] = report.decimal or ("," if grid.separator == ";" else ".")
    result.attrs["in UTC"] = report.in_utc
    result.attrs["reading"] = report.describe(result, name, grid.cells)
    return result


def _dated_rows(
    table: layout.Table, date_names: list[str], call: SimpleNamespace, report: Report
) -> tuple[pd.DataFrame, pd.Series]:
    """The chosen rows, and the dates that the file covers.

    A row has its `place` in the table, the name of its `series`, its date as `written`, and `date`.
    """
    matches = choosing.match_rows(table, call.where or {})
    chosen = matches.all(axis=1)
    series = choosing.series_names(table, _as_list(call.by or []))
    written = complete_dates(table, date_names, chosen, series)
    rows = pd.DataFrame({"series": series, "written": written}).assign(place=range(len(written)))

    unwanted = written.isin(call.missing or [])
    if not call.date_format and (whole_years := written.str.fullmatch(MONTH_13))[chosen].any():
        report.notes.append("Left out month 13, which stands for the whole year.")
        unwanted |= whole_years
    if not call.total and 0 < rows[chosen].duplicated(["series", "written"]).mean() < 0.1:
        unwanted |= table.rows.duplicated()  # the odd row pasted twice
    report.left_out += list(rows.index[chosen & unwanted])
    chosen &= ~unwanted
    if chosen.sum() < (1 if call.total else 3):
        raise ValueError(f"A series needs at least 3 rows, and this has {chosen.sum()}.")
    choosing.require_one_kind_of_date(table, written[chosen])

    # A total also needs the other series' dates, since they show where the file starts and ends.
    needed = chosen
    if call.total and call.where:
        needed = chosen | (is_date(written, call.date_format) & ~unwanted)
    dates, manner, report.in_utc = settle_dates(written[needed], call.date_format, bool(call.total))
    rows = rows[needed].assign(date=dates)[chosen[needed]]

    def require_sound_dates(own: pd.DataFrame) -> None:
        require_dates(own)
        if not (call.total or own.date.is_unique):
            raise choosing.repeated_dates(table, own, _as_list(call.by or []))

    rows = report.sound(rows, require_sound_dates)
    clearest = rows.iloc[-1 - rows.date.dt.day.iloc[::-1].argmax()]  # a 31 shows which is the day
    report.notes.append(f"Read the date {clearest.written!r} as {spell(clearest.date)}{manner}.")
    if not (call.by or rows.date.is_monotonic_increasing):
        report.notes.append("Sorted the rows, oldest first.")
    return rows, choosing.dates_covered(dates, matches[needed])


def _as_list(items: object) -> list:
    return pd.Series(items, dtype=object).tolist()
