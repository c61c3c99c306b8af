"""`gradebook`: the marks of a term in one table, which Canvas and Moodle can both import."""

from pathlib import Path

from timeseries_course.classroom.marking.entries import MARKS
from timeseries_course.classroom.marking.grading import current_marks
from timeseries_course.classroom.marking.key import read_key
from timeseries_course.classroom.marking.marks import total
from timeseries_course.classroom.marking.rosters import EMAILS, NUMBERS, as_ids, cell_under, name_of
from timeseries_course.classroom.marking.sheets import Row, as_number, csv_bytes, reference
from timeseries_course.writing import back_up, write_whole

TOTAL = "Final Points"  # Canvas makes an assignment of any heading but a few, such as this one


def gradebook(folders: list[Path], output: Path) -> str:
    """Write the table, and say what is in it."""
    keys = [read_key(folder) for folder in folders]
    names = _headings(folders, output)
    students: dict[str, Row] = {}
    marks: dict[str, Row] = {}
    dropped: dict[str, str] = {}
    said = []
    for name, folder, key in zip(names, folders, keys):
        rows = current_marks(folder, key)
        codes = {ref: reference("", one["roster"]["id"]) for ref, one in key.students.items()}
        if students and not students.keys() & codes.values():
            raise ValueError(
                f"No id in {folder} is in the folders before it. Are they from one class, and "
                "did assign use the same column of ids for each?"
            )
        waiting = 0
        for ref, code in codes.items():
            roster, row = key.students[ref]["roster"], rows[ref]
            students[code] = _identity(roster)
            dropped[code] = roster["id"] if ref in key.dropped else ""
            is_waiting = row["to_mark"] != "0" and row["total"] == total(key, row)
            marks.setdefault(code, {})[name] = "" if is_waiting else row["total"]
            waiting += is_waiting
        said.append(f"{name} is out of {key.out_of}.")
        if waiting:
            said[-1] += (
                f" It is empty for {waiting} of the students, who have answers to be marked."
            )

    table = []
    for code, identity in students.items():
        if not dropped[code]:
            own = {name: marks[code].get(name, "") for name in names}
            earned = sum(as_number(cell) or 0 for cell in own.values())
            table.append(identity | own | {TOTAL: f"{earned:g}"})
    if left_out := ", ".join(filter(None, dropped.values())):
        said.append(f"Left out, because they were dropped from the class: {left_out}.")
    _save(output, table)
    return "\n".join([*said, f"Wrote {output}, with {len(table)} students."])


def _headings(folders: list[Path], output: Path) -> list[str]:
    names = [folder.resolve().name for folder in folders]
    for name, folder in zip(names, folders):
        if names.count(name) > 1 or name in [*_identity({"id": ""}), TOTAL]:
            raise ValueError(f"Two columns would have the heading {name}. Rename a folder.")
        if not (folder / MARKS).exists():
            raise ValueError(f"{folder} has no {MARKS}. Run grade on it first.")
        if output.resolve().is_relative_to(folder.resolve()):
            raise ValueError(f"Name an output file that is outside {folder}.")
    return names


def _identity(roster: Row) -> Row:
    """The five columns that Canvas requires, in its order. Moodle can use the third or fourth."""
    headings = {heading.casefold() for heading in roster}
    login = cell_under(roster, EMAILS)
    number = cell_under(roster, NUMBERS) or ("" if roster["id"] == login else roster["id"])
    # Canvas trusts its own number most, so that column must never hold another system's.
    in_canvas = roster.get("other id", roster["id"]) if "sis login id" in headings else ""
    return {
        "Student": name_of(roster),
        "ID": as_ids([in_canvas])[0],
        "SIS User ID": as_ids([number])[0],
        "SIS Login ID": login,
        "Section": cell_under(roster, ["section"]),
    }


def _save(output: Path, table: list[Row]) -> None:
    # As in Canvas's own export: a quote straight after the file's UTF-8 mark can confuse a reader.
    content = csv_bytes(table).replace(b'"Student"', b"Student", 1)
    if output.exists() and output.read_bytes() != content:
        print(f"The earlier file is now {back_up(output, output.parent, output.name)}.")
    write_whole(output, content)
