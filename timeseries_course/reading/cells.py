"""A file as a grid of text, whose rows are numbered as in a spreadsheet."""

import csv
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pandas as pd

from timeseries_course.reading.refusal import Refusal

MAX_FILE_MB = 20
MAX_CELLS = 5_000_000
MAX_ROWS = 200_000
EXCEL_ROWS = 2**20
SEPARATORS = "\t;|,"  # a tie goes to the earlier, since commas also occur inside numbers
Rows = dict[int, list[str]]


class Grid(NamedTuple):
    cells: pd.DataFrame  # without the empty rows
    widths: pd.Series  # how many cells each line had
    separator: str  # empty for a workbook


def read_grid(path: Path, sheet: str | None) -> Grid:
    if not path.is_file():
        raise ValueError(f"There is no file {path}. A relative path starts from {Path.cwd()}.")
    _require(path.stat().st_size <= MAX_FILE_MB * 1e6, f"{MAX_FILE_MB} MB")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ValueError(f"A {path.suffix} file cannot be read. Save it as .xlsx or .csv.")
    rows, separator = (_workbook(path, sheet), "") if zipfile.is_zipfile(path) else _text(path)
    rows = {line: row for line, row in rows.items() if any(row)}
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    width = max(map(len, rows.values()))
    _require(len(rows) * width <= MAX_CELLS, f"{MAX_CELLS:,} cells")
    widths = pd.Series([len(row) for row in rows.values()], list(rows))
    for row in rows.values():
        row += [""] * (width - len(row))
    return Grid(pd.DataFrame(list(rows.values()), widths.index, dtype=object), widths, separator)


def _require(within: bool, limit: str) -> None:
    if not within:
        raise ValueError(f"The file is over the limit of {limit}. Save only the part you need.")


def _text(path: Path) -> tuple[Rows, str]:
    from bs4 import UnicodeDammit

    if not path.stat().st_size:
        return {}, ","
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if decoded is None or "\0" in decoded:
        raise ValueError(f"{path.name} cannot be read as text. Save it as CSV UTF-8 or .xlsx.")
    lines = [line.strip(" \n") + "\n" for line in io.StringIO(decoded, newline=None)]
    _require(len(lines) <= MAX_ROWS, f"{MAX_ROWS:,} rows")
    rows, line = {}, 1
    try:
        separator, width = _find_separator([line for line in lines[:500] if line.strip()])
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row in reader:
            # A quoted cell may run over several lines, but not over lines that are whole rows.
            if any(more.count(separator) >= width - 1 for more in lines[line : reader.line_num]):
                raise csv.Error("it takes in the next rows")
            rows[line] = [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f'Line {line} seems to leave a " open ({error}). Close it.') from None
    return rows, separator


def _find_separator(lines: list[str]) -> tuple[str, int]:
    """The mark that cuts most lines into the same number of cells, and that number."""

    def agreement(separator: str) -> tuple[int, int]:
        rows = (next(csv.reader([x], delimiter=separator, skipinitialspace=True)) for x in lines)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 2))

    best = max(SEPARATORS, key=lambda separator: agreement(separator)[0])
    if agreement(best)[0] < len(lines) / 4 < agreement(" ")[0]:
        best = " "
    return best, agreement(best)[1]


def _workbook(path: Path, sheet: str | None) -> Rows:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _require(unpacked <= 3 * MAX_FILE_MB * 1e6, f"{3 * MAX_FILE_MB} MB unpacked")
        # openpyxl warns of styles and page headers that it ignores, and so do we.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = _open_workbook(file)
            filled = [s.title for s in book.worksheets if list(islice(_filled_rows(s), 1, 2))]
            if sheet not in filled and (sheet is not None or len(filled) > 1):
                choices = {f"To read {name!r}": {"sheet": name} for name in filled[:5]}
                raise Refusal(f"The workbook's tables are on the sheets {filled}.", choices)
            rows = dict(_filled_rows(book[sheet or filled[0]])) if filled else {}
    except (KeyError, OSError, SyntaxError, zipfile.BadZipFile):
        raise ValueError(f"{path.name} is not a workbook. Unzip it, or save it as .xlsx.") from None
    columns = sorted(set().union(*rows.values()))
    _require(len(rows) * len(columns) <= MAX_CELLS, f"{MAX_CELLS:,} cells")
    return {line: [row.get(column, "") for column in columns] for line, row in rows.items()}


def _open_workbook(file: BinaryIO) -> Any:
    """Only the parts that cells need. `load_workbook` stops at a fault in any, such as a print title."""
    from openpyxl.reader.excel import ExcelReader, apply_stylesheet

    reader = ExcelReader(file, read_only=True, data_only=True)
    try:
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)  # a cell's style shows that it is a date
        reader.read_worksheets()
    except (TypeError, ValueError):
        raise ValueError("The workbook is damaged. Open it, and save it again as CSV.") from None
    return reader.wb


def _filled_rows(sheet: Any) -> Iterator[tuple[int, dict[int, str]]]:
    """Only the cells that hold something, so that a stray one far away costs nothing."""
    sheet.reset_dimensions()
    rows = cells = 0
    for line, row in enumerate(islice(sheet.values, EXCEL_ROWS), 1):
        filled = {column: str(cell).strip() for column, cell in enumerate(row) if cell is not None}
        rows, cells = rows + bool(filled), cells + len(row)
        _require(
            rows <= MAX_ROWS and cells <= MAX_CELLS, f"{MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
        )
        if filled:
            yield line, filled
