"""The key: the questions as they were set, and all that was drawn for each student.

It is a folder of JSON files that are only ever added to, and that only their owner can read.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.classroom.marking.questions import Question, from_json
from helpers.classroom.writing import write_whole

FORMAT = 1


@dataclass(frozen=True)
class Key:
    setting: dict[str, Any]  # what is the same for the whole class
    students: dict[str, dict[str, Any]]  # by reference, in the order of the roster

    @property
    def questions(self) -> list[Question]:
        return [from_json(saved) for saved in self.setting["questions"]]


def read_key(folder: Path) -> Key:
    if not (folder / "key" / "set.json").is_file():
        raise ValueError(f"There is no key in {folder}. Name the folder that you gave to assign.")
    students = [(path.stem, read_json(path)) for path in (folder / "key").glob("r*.json")]
    students.sort(key=lambda pair: pair[1]["position"])
    return Key(read_json(folder / "key" / "set.json"), dict(students))


def add_to_key(folder: Path, name: str, content: dict[str, Any]) -> None:
    place = folder / "key"
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = place / f"{name}.json"
    if path.exists():
        raise FileExistsError(f"{path} exists, and a key is never overwritten.")
    text = json.dumps({"format": FORMAT, **content}, allow_nan=False)
    write_whole(path, text.encode(), mode=0o600)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        is_newer = content["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is damaged. Restore it from a copy.") from None
    if is_newer:
        raise ValueError(f"{path} was made by a later version of the course. Upgrade to read it.")
    return content
