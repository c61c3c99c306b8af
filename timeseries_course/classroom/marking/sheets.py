"""Read and write tables that pass through a spreadsheet, and match the ids in them."""

import csv
import hashlib
import io
import re
import unicodedata
from pathlib import Path

from timeseries_course.reading.cells import read_grid
from timeseries_course.reading.refusal import Refusal

Row = dict[str, str]


def reference(assignment: str, student: str) -> str:
    """A code for an id that is safe in a file's name, and that no spreadsheet will alter.

    Spreadsheets drop leading zeros and people vary capitals, so neither counts.
    """
    plain = " ".join(unicodedata.normalize("NFKC", student).casefold().split())
    if plain.isdecimal():
        plain = plain.lstrip("0") or "0"
    digest = hashlib.sha256(f"{assignment} {plain}".encode(errors="replace"))
    return f"r{digest.hexdigest()[:12]}"


def read_rows(path: Path, headings: list[str], advice: str = "") -> list[Row]:
    """The rows under the first line that has one of these headings, which may be in capitals."""
    try:
        grid = read_grid(path, None)
    except Refusal:
        raise ValueError(f"{path.name} has several sheets. Save the right one alone.") from None
    lines = grid.cells.loc[:, grid.cells.ne("").any()].to_numpy().tolist()
    if grid.separator == " ":  # one column, with spaces in its cells
        lines = [[" ".join(line).strip()] for line in lines]
    for number, line in enumerate(lines):
        if set(headings) & set(map(str.casefold, line)):
            names: list[str] = []
            for place, name in enumerate(line, 1):
                if not name or name in names:
                    name = f"{name} (column {place})".strip()
                names.append(name)
            return [dict(zip(names, cells)) for cells in lines[number + 1 :]]
    raise ValueError(
        f"{path.name} has no column headed {headings[0]}. It begins with {lines[0]}. {advice}"
    )


def as_number(cell: str) -> float | None:
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", cell):
        return float(cell.replace(",", "."))
    return None


def as_text(cell: str) -> str:
    """On one line, and with an apostrophe before whatever a spreadsheet would take as a formula."""
    cell = " ".join(cell.split())
    if cell.startswith(("=", "+", "-", "@")) and as_number(cell) is None:
        return f"'{cell}"
    return cell


def csv_bytes(rows: list[Row]) -> bytes:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(map(as_text, columns))
    writer.writerows([as_text(row.get(name, "")) for name in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark to see UTF-8
