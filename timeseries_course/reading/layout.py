"""Where the table lies in a grid of text: its header, its rows and its dates."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from timeseries_course.reading.cells import Grid
from timeseries_course.reading.dates import is_date, spell_serials
from timeseries_course.reading.numbers import as_numbers, is_missing
from timeseries_course.reading.spellings import MONTHS, in_english

SAMPLE_ROWS = 120
DATE_HEADING = r"(?i)date|dat(?:a|um)\b|time|year|month|period|title|unix|epoch"
PART_OF_DATE = rf"({'|'.join(MONTHS)})\.?|q[1-4]|\d\d?:\d\d(:00)?"
MONTH_NAMES = {str(number): name for number, name in enumerate(MONTHS, 1)}
NUMBERED_MONTHS = re.compile(" 0?".join(MONTH_NAMES) + r"(?! 13)")


@dataclass
class Table:
    rows: pd.DataFrame  # text, under the file's headings and numbered by its lines
    date_columns: list[str]
    other_lines: list[int]  # the titles and footers
    header: pd.Series  # as it was written; empty if the file has none
    was_wide: bool = False

    def column(self, name: object) -> str:
        """The one heading that is `name`, whatever the case."""
        wanted = str(name).strip()
        found = [heading for heading in self.rows if heading.casefold() == wanted.casefold()]
        if found:
            return wanted if wanted in found else found[0]
        headings = ", ".join(map(repr, self.rows.columns[:30]))
        raise ValueError(f"The file has no column called {name!r}. Choose from {headings}.")


def find_table(grid: Grid, date_names: list[str], date_format: str | None, name: str) -> Table:
    """The rows from the first date to the last. `name` is the heading of the values, if known."""
    cells = grid.cells
    sample = cells.iloc[:SAMPLE_ROWS, :200]
    flat = pd.Series(sample.to_numpy().ravel())
    if len(date_names) > 1:
        date_format = None  # it is for the parts once they are joined
    dated = is_date(flat, date_format).to_numpy().reshape(sample.shape)
    for (line, row), dated_in_row in zip(sample.head(20).iterrows(), dated):
        if not dated_in_row.any() and NUMBERED_MONTHS.search(" ".join(row)):
            cells = cells.copy()
            cells.loc[line] = row = cells.loc[line].str.lstrip("0").replace(MONTH_NAMES)
        if _headings_across(row, dated_in_row):
            return _unpivot(cells, line, date_format)

    position = _date_position(sample, dated, date_names, name)
    heads = cells[position].head(SAMPLE_ROWS)
    if dated[:, position].sum() < 3 and (date_names or heads.str.contains(DATE_HEADING).any()):
        cells = cells.copy()
        cells[position] = spell_serials(cells[position])
    is_dated = is_date(cells[position], date_format)
    if is_dated.sum() < 3:
        raise ValueError(
            "The file has no column of dates with years. The likeliest column holds "
            f"{heads.iloc[len(heads) // 2][:40]!r}. Give at least 3 rows a date such as 2024-01-31, "
            "or use date_column= and date_format=. "
            "If the rows are only numbered, take the column with pd.read_csv(path)['name'] instead."
        )
    is_comment = cells[0].str.startswith("#") & ~is_dated
    is_data = _data_rows(cells, position, is_dated)
    rows = cells[~is_comment].loc[is_data.idxmax() : is_data[::-1].idxmax()]
    header = _find_header(cells.loc[: rows.index[0] - 1], rows, position, name)
    headings = _headings(header, cells.shape[1])
    others = list(cells.index.difference([*rows.index, header.name or 0]))
    return Table(rows.set_axis(headings, axis=1), [headings[position]], others, header)


def _date_position(sample: pd.DataFrame, dated: np.ndarray, names: list[str], values: str) -> int:
    def holding(name: str) -> np.ndarray:
        numbered = [f"column {position + 1}" == name for position in sample]
        return (sample.map(str.casefold) == name.strip().casefold()).any().to_numpy() | numbered

    down = dated.sum(axis=0)
    if names:
        named = np.any([holding(name) for name in names], axis=0)
        if named.any():
            return int(np.where(named, down, -1).argmax())
    if values:
        down = down * ~holding(values)
    # Values can pass for years, so a column that is not plain numbers comes first.
    spelled = dated & ~sample.apply(lambda cells: cells.str.fullmatch(r"\d{4,6}([.,]\d+)?"))
    likely = (down >= 0.8 * down.max()) & (down >= 3)
    surely = likely & (spelled.sum().to_numpy() > 0.9 * down)
    headed = sample.apply(lambda cells: cells.str.contains(DATE_HEADING)).any().to_numpy()
    serial = sample.apply(lambda cells: cells.str.match(r"\d{5}")).mean().to_numpy() > 0.5
    for candidates in (surely, likely & headed, serial & headed, likely):
        if candidates.any():
            return int(candidates.argmax())
    return 0


def _data_rows(cells: pd.DataFrame, position: int, is_dated: pd.Series) -> pd.Series:
    """The dated rows, and any beside them whose faulty date could pass for a title or a footer."""
    nearly_dated = ~is_dated & cells[position].str.match(r"\d...|[^\W\d]{1,9}\W*\d\d+$")
    others = cells[nearly_dated].drop(columns=position).stack().astype(object)
    with_numbers = as_numbers(others).dropna(how="all").index.get_level_values(0)
    could_be_data = is_dated | cells.index.isin(with_numbers)
    runs = (~could_be_data).cumsum()
    return could_be_data & runs.isin(runs[is_dated])


def _find_header(above: pd.DataFrame, rows: pd.DataFrame, position: int, name: str) -> pd.Series:
    """The row that names the columns. Units and other notes can stand between it and the data."""
    in_use = (rows.head(SAMPLE_ROWS) != "").any()

    def merit(row: pd.Series) -> tuple:
        has_name = bool(name) and (row.str.casefold() == name.casefold()).any()
        words = row[in_use & row.str.match(r"\W*[^\W\d]")].drop(position, errors="ignore")
        heads_dates = re.search(DATE_HEADING, row[position]) is not None
        return has_name, words.nunique(), heads_dates, row.name

    candidates = [row for _, row in above.tail(10).iterrows() if row.iloc[1:].any()]
    return max(candidates, key=merit, default=pd.Series(dtype=object))


def _headings(header: pd.Series, count: int) -> list[str]:
    """A column whose heading is empty or taken is called by its number."""
    headings: list[str] = []
    for position in range(count):
        heading = header.get(position, "")
        headings.append(
            heading if heading and heading not in headings else f"column {position + 1}"
        )
    return headings


def require_rows_to_fit(grid: Grid, table: Table) -> None:
    """A separator inside a number, as in 1,000, pushes the later cells out of their columns."""
    if not grid.separator or table.was_wide:
        return
    rows, header = table.rows, table.header
    widths = grid.widths[rows.index]
    expected = widths.mode().min() if header.empty else grid.widths[header.name]
    spilt = rows.iloc[:, expected:].map(lambda cell: cell[:1].isdigit()).any(axis=1)
    if grid.separator == " ":
        misfit = spilt | (widths < expected)
    else:
        misfit = spilt | (widths > max(expected, widths.min()))
    if grid.separator == "," and (widths != expected).any():
        joined = pd.Series(map(",".join, rows.to_numpy()), rows.index)
        is_split = joined.str.contains(r",\d{1,3},\d{3}(?:[,.]|$)")
        misfit |= is_split & (widths > (expected if is_split.all() else widths.min()))
    if misfit.any():
        line = misfit.idxmax()
        raise ValueError(
            f"Line {line} has {widths[line]} cells, unlike the header or other rows. If a cell "
            f"contains {grid.separator!r}, put it in quotes. Give every column a heading and a cell."
        )


def _headings_across(row: pd.Series, dated: np.ndarray) -> bool:
    """Whether a row heads its columns with dates, or with months, quarters or hours."""
    if not dated.any():
        return in_english(row).str.fullmatch(PART_OF_DATE).sum() >= 3
    text = row[dated]
    steps = pd.to_numeric(text, errors="coerce").diff().dropna().abs()
    if len(steps):  # values can pass for years, but they don't go up in even steps
        return len(steps) > 1 and steps.isin([1, 5, 10, 89]).all()  # 89 is from 201912 to 202001
    return text.nunique() > max(3, len(row) / 2)


def _unpivot(cells: pd.DataFrame, line: int, date_format: str | None) -> Table:
    """A table whose dates run across its top, with one row for each of its values."""
    header = cells.loc[line]
    across = is_date(header, date_format) | in_english(header).str.fullmatch(PART_OF_DATE)
    is_data = (cells.index > line) & (cells.loc[:, across] != "").any(axis=1)
    is_part = in_english(cells[0]).str.fullmatch(PART_OF_DATE)
    if is_part.sum() >= 3:  # months run down the side, and any other row is a total
        is_data &= is_part
    headings = _headings(header.mask(header.isin(["date", "value"]), ""), len(header))
    cells = cells.set_axis(headings, axis=1)
    rows = cells[is_data].melt(cells.columns[~across], None, "date", "value", ignore_index=False)
    rows = rows[~is_missing(rows["value"])].sort_index(kind="stable").astype(object)
    for heading in ["date", *rows.columns[:-2]]:
        if is_date(rows[heading].head(10 * SAMPLE_ROWS), date_format).mean() >= 0.5:
            rows = rows[rows[heading].str.contains(r"\d|^$")]  # not a row of means or totals
            others = list(cells.index.difference([line, *rows.index]))
            return Table(rows, [heading], others, header, was_wide=True)
    raise ValueError(f"The headings on line {line} need years, and rows of values below them.")
