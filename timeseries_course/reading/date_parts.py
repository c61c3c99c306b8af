"""The text of each row's date, which may be spread over columns such as Year and Month."""

import re

import pandas as pd

from timeseries_course.reading.layout import Table
from timeseries_course.reading.spellings import MONTHS, YYYY, in_english

# The columns that can complete a date, coarsest first, by their headings.
PARTS = {
    "quarter": "quarter|qtr|quartal|trimestre",
    "month": "month|mon|mo|mm|monat|mois|m[eê]se?|maand",
    "week": "(iso|year)?.?week|woche|semaine|semana",
    "day": "day|dd|tag|jour|d[ií]a|giorno|dag",
    "hour": "hour|hr|hh|time|stunde|uhrzeit|heure|h?ora",
    "minute": "minute",
}


def complete_dates(
    table: Table, date_names: list[str], chosen: pd.Series, series: pd.Series
) -> pd.Series:
    """The text of each row's date, from the columns named or those that the chosen rows need."""
    if date_names:
        table.date_columns = [table.column(name) for name in date_names]
    first, *more = table.date_columns
    table.date_columns = [first]
    text = table.rows[first]
    if re.fullmatch(PARTS["week"], first.lower()):
        text = text.str.replace(r"^(\d{4})\W?(\d\d?)$", r"\1-W\2", regex=True)
    if text.str.fullmatch(YYYY + "[.,]1").any():
        text = _with_octobers(text)
    parts = {heading: _part(table, chosen, heading) for heading in table.rows}
    if len(date_names) < 2:
        needed = ["hour", "minute"]
        if text[chosen].str.fullmatch(YYYY).all():
            coarse = [part for part in ("month", "week", "quarter") if part in parts.values()]
            needed = coarse[:1] + (["day", *needed] if "month" in coarse else [])
        more = [heading for part in needed for heading in parts if parts[heading] == part]
    for heading in more:
        repeats = (series + "\n" + text)[chosen].duplicated().any()
        if heading != first and (len(date_names) > 1 or repeats):
            cells = table.rows[heading]
            if parts[heading] in ("quarter", "week"):
                cells = parts[heading][0] + cells.str.lstrip("QqWw")
            text = text.str.removesuffix(" 00:00:00") + " " + cells
            table.date_columns.append(heading)
    return text


def _with_octobers(text: pd.Series) -> pd.Series:
    """A spreadsheet writes 1871.10 as 1871.1. Its neighbours, or a 1871.01, show that it did."""
    autumn = text.str.contains(r"[.,](?:9|11)$")
    beside_autumn = autumn.shift(1, fill_value=False) | autumn.shift(-1, fill_value=False)
    is_october = beside_autumn | text.str.contains(r"[.,]0\d$").any()
    return text.mask(is_october & text.str.fullmatch(YYYY + "[.,]1"), text + "0")


def _part(table: Table, chosen: pd.Series, heading: str) -> str:
    """Which part of a date a column holds, by its heading or else by its cells."""
    column = table.rows[heading][chosen]
    cells = in_english(column.head(1000).drop_duplicates())
    if cells.str.rstrip(".").isin(MONTHS).all():
        return "month"
    if cells.str.fullmatch("q[1-4]").all():
        return "quarter"
    if cells.str.match(r"\d\d?:\d\d").all():
        return "hour"
    if not cells.str.fullmatch(r"[qw]?\d\d?").all():
        return ""
    if table.header.empty:
        spans = {(1, 12): "month", (1, 31): "day", (0, 23): "hour"}
        numbers = pd.to_numeric(pd.Series(column.unique()), errors="coerce")
        position = list(table.rows).index(heading)
        if position == 1 and table.rows.iloc[:, 0][chosen].nunique() == 1 and numbers.max() <= 12:
            return "month"  # a part of one year
        return spans.get((numbers.min(), numbers.max()), "") if position < 4 else ""
    return next((part for part in PARTS if re.fullmatch(PARTS[part], heading.lower())), "")
