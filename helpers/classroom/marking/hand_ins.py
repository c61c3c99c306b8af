"""Read the answers that are saved in notebooks. Nothing in a hand-in is ever run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.classroom.marking.key import FORMAT, Key
from helpers.classroom.marking.sheets import reference
from helpers.classroom.saved import GRADESCOPE_LIST, Cell, Unreadable, files_in, read_cells

OPENING = re.compile(r"""problem_set\(\s*["']?([^"'()\n]{1,200})["']?\s*\)""")
LAST_TIME = 1e10  # seconds since 1970, and well within what a date can hold


@dataclass
class HandIn:
    file: str
    status: str
    note: str = ""
    ref: str | None = None  # None if it belongs to nobody on the roster
    time: float = 0
    answers: dict[str, Any] = field(default_factory=dict)


def read_hand_ins(folder: Path, key: Key) -> Iterator[HandIn]:
    for file in files_in(folder):
        path = file.path
        if path.parent.name == "data" and path.suffix in (".csv", ".json"):
            continue  # the handout's own files, sent back with the notebook
        if path.name == GRADESCOPE_LIST:
            continue
        name = str(path)
        try:
            yield _hand_in(name, read_cells(file), key)
        except Unreadable as error:
            yield HandIn(name, error.status, str(error))


def _hand_in(file: str, cells: list[Cell], key: Key) -> HandIn:
    assignment = key.setting["assignment"]
    found = [record for cell in cells for record in map(_record, cell.outputs) if record]
    records = [record for record in found if record["assignment"] == assignment]
    records.sort(key=lambda record: record["time"])
    if found and not records:
        return HandIn(file, "other set", f"Id {found[-1]['id']:.60} answered another handout.")
    if not records:
        typed = [
            reference(assignment, id_) for cell in cells for id_ in OPENING.findall(cell.source)
        ]
        owner = next((ref for ref in typed if ref in key.students), None)
        return HandIn(file, "not run", "It has no saved answers.", owner)
    if any(record["format"] != FORMAT for record in records):
        return HandIn(file, "other version", "Upgrade the course to read its answers.")

    answered = [record for record in records if "question" in record]
    latest = (answered or records)[-1]
    ref = reference(assignment, latest["id"])
    if ref not in key.students:
        return HandIn(file, "unknown id", f"The id {latest['id']:.60} is not on the roster.")
    if not answered:
        return HandIn(file, "not run", "It has no saved answers.", ref)
    own = [record for record in answered if reference(assignment, record["id"]) == ref]
    note = "Answers recorded under another id were left out." if len(own) < len(answered) else ""
    answers = {str(record["question"]): record.get("answer") for record in own}
    return HandIn(file, "marked", note, ref, latest["time"], answers)


def _record(output: str) -> dict[str, Any] | None:
    try:
        record = json.loads(output)
    except (ValueError, RecursionError):
        return None
    match record:
        case {"assignment": str(), "format": int(), "id": str(), "time": float(time)} if (
            0 < time < LAST_TIME
        ):
            return record
    return None
