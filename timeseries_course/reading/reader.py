"""`read_series`, which lesson 17 introduces. docs/files.md lists what it reads."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from timeseries_course.reading import choosing, layout, numbers
from timeseries_course.reading.cells import read_grid
from timeseries_course.reading.dates import settle_dates
from timeseries_course.reading.refusal import Arguments, Refusal
from timeseries_course.reading.totals import add_up
from timeseries_course.series.dates import on_regular_dates, spell
from timeseries_course.series.set_aside import Reasons, set_aside, set_aside_in


def read_series(
    path: str | Path,
    column: str | None = None,
    date_column: str | Sequence[str] | None = None,
    date_format: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    where: Arguments | None = None,
    total: str | None = None,
    missing: Sequence[float | str] | None = None,
) -> pd.Series:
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
    where
        The rows to keep, as {"Store": 1}, if the file holds many series.
    total
        A period, "h", "D", "W", "M", "Q" or "Y", by which to add up the values or count the rows.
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
        raise ValueError(f"where pairs headings with cells, as {{'Store': 1}}, not {where!r}.")
    missing = None if missing is None else _as_list(missing)
    call = SimpleNamespace(**locals())
    try:
        return _read(call)
    except Refusal as refusal:
        raise ValueError(refusal.explain(**vars(call))) from None


def _read(call: SimpleNamespace) -> pd.Series:
    date_format, where, total, missing = call.date_format, call.where, call.total, call.missing
    name = "" if call.column is None else str(call.column).strip()
    date_names = [str(part) for part in _as_list(call.date_column or [])]
    codes = [code for code in missing or [] if isinstance(code, str)]
    grid = read_grid(Path(call.path).expanduser(), call.sheet)
    table = layout.find_table(grid, date_names, date_format, name)
    table.rows = choosing.pick_rows(table, where or {})

    text = layout.complete_dates(table, date_names)
    unwanted = text.isin(codes)
    if not total and 0 < text.duplicated().mean() < 0.1:
        unwanted |= table.rows.duplicated()  # the odd row pasted twice
    left_out = sorted({*table.other_lines, *text.index[unwanted]})
    table.rows, text = table.rows[~unwanted], text[~unwanted]
    if len(text) < 3:
        raise ValueError(f"A series needs at least 3 rows, and this has {len(text)}.")
    choosing.require_one_kind_of_date(table, text)
    dates, how, in_utc = settle_dates(text, date_format, local=bool(total))
    if not (total or dates.is_unique):
        raise choosing.repeated_dates(table, dates)
    clearest = len(dates) - 1 - dates.dt.day.iloc[::-1].argmax()  # a 31 shows which is the day
    notes = [f"Read the date {text.iloc[clearest]!r} as {spell(dates.iloc[clearest])}{how}."]
    if not dates.is_monotonic_increasing:
        notes.append("Sorted the rows, oldest first.")

    heading = choosing.pick_column(table, name, where or {}, can_count=bool(total))
    if heading is None:
        values = pd.Series(1.0, text.index)
    else:
        presumed = _presumed_mark(table, text, grid.separator)
        values, more = numbers.settle_numbers(table.rows[heading], call.decimal, presumed, missing)
        notes += more
    rows = pd.Series(
        values.to_numpy(), pd.DatetimeIndex(dates), name=heading or "rows"
    ).sort_index()

    incomplete: Reasons = {}
    if total:
        verb = "Counted the" if heading is None else f"Added up {heading!r} over"
        notes.append(f"{verb} {len(rows):,} rows, by the period {total!r}.")
        rows, incomplete, more = add_up(rows, total)
        notes += more
    y = _on_calendar(rows, text.set_axis(dates), total).rename_axis("date")
    set_aside(y, incomplete)
    y.attrs["in UTC"] = in_utc
    y.attrs["reading"] = _report(y, notes, grid.cells.loc[left_out])
    return y


def _as_list(items: object) -> list:
    return pd.Series(items, dtype=object).tolist()


def _presumed_mark(table: layout.Table, dates: pd.Series, separator: str) -> str | None:
    """The decimal mark for a column such as 1.234, which fits both."""
    shown = numbers.marks_shown(table.rows.drop(columns=table.date_columns))
    if len(shown) == 1 and separator:
        return shown.pop()
    is_continental = separator not in ("", ",", " ") or dates.iloc[0].count(".") == 2
    return None if is_continental else "."


def _on_calendar(rows: pd.Series, text: pd.Series, total: str | None) -> pd.Series:
    """The rows on regular dates. Only the odd stray is left out without asking."""
    try:
        y = on_regular_dates(rows)
    except ValueError as error:
        if total:
            raise
        period = choosing.period_for(rows.index.to_series())
        raise Refusal(
            str(error), {"If the rows are events, to add up": {"total": period}}
        ) from None
    strays = list(set_aside_in(y))
    if not total and rows.count() - y.count() > max(1, 0.02 * len(rows)):
        raise Refusal(
            f"{len(strays)} rows, from {spell(strays[0])} on, fall where the series usually has none.",
            {"To leave them out": {"missing": text[strays].tolist()}},
        )
    return y


def _report(y: pd.Series, notes: list[str], left_out: pd.DataFrame) -> str:
    span = f"from {spell(y.index[0])} to {spell(y.index[-1])}"
    frequency = f"at frequency {y.index.freqstr}" if y.index.freq else "at the usual times only"
    lines = [f"Read {y.count():,} values of {y.name!r}, {span}, {frequency}.", *notes]
    lines.append(f"Periods with no value: {y.isna().sum():,}.")
    if pd.isna(y.iloc[-1]):
        lines.append("The last rows have no value, and a forecast will start after them.")
    lines += [f"Set aside {spell(date)}: {why}." for date, why in set_aside_in(y).items()]
    for line, row in left_out.head(20).iterrows():
        lines.append(f"Left out line {line}: {' '.join(row).strip()[:70]}")
    if len(left_out) > 20:
        lines.append(f"Left out {len(left_out) - 20:,} more lines.")
    return "\n".join(lines)
