"""Lay the course out in a learner's folder, or update it there, without ever losing their work."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import nbformat

from timeseries_course.classroom import updating
from timeseries_course.classroom.renames import OLD_PATH, with_todays_imports
from timeseries_course.locations import COURSE, FOLDER_RECORD
from timeseries_course.writing import back_up, write_whole

LESSONS = "notebooks/[0-9][0-9]_*.ipynb"
PRIMERS = "notebooks/primers/P[0-9]_*.ipynb"
SOLUTIONS = "notebooks/solutions/[0-9P][0-9]_*.ipynb"
FILES = [LESSONS, PRIMERS, "stan/*.stan", "data/**/*.*", "docs/*.*", "LICENSE"]
NOTEBOOKS = ["*.ipynb", "notebooks/**/*.ipynb", "*/handout/*.ipynb"]  # where a learner works


def lay_out(
    folder: Path, solutions: bool | None = None, source: Path = COURSE
) -> dict[str, list[str]]:
    """Add and update the course's files. Returns their names by outcome.

    Without `solutions`, the solved lessons are included unless they were left out last time.
    """
    record = folder / FOLDER_RECORD
    written = _read_record(record)
    if solutions is None:
        solutions = not written or any(Path(name).match(SOLUTIONS) for name in written)
    if not solutions:
        written = {name: written[name] for name in written if not Path(name).match(SOLUTIONS)}
    outcomes: dict[str, list[str]] = {"added": [], "updated": [], "merged": [], "kept": []}
    moved: dict[str, nbformat.NotebookNode] = {}
    for pattern in [*FILES, SOLUTIONS] if solutions else FILES:
        for original in sorted(source.glob(pattern)):
            name, content = original.relative_to(source).as_posix(), original.read_bytes()
            outcome = _place(folder, name, content, written.get(name), moved)
            if outcome:
                outcomes[outcome].append(name)
            if outcome != "kept":
                written[name] = _digest(content)
    for name in [*_deliver(folder, moved), *_renew_imports(folder)]:
        if name not in outcomes["merged"]:
            outcomes["merged"].append(name)
    write_whole(record, json.dumps({"format": 1, "files": written}, indent=1).encode())
    return outcomes


def is_for_work(path: Path) -> bool:
    return path.match(LESSONS) or path.match(PRIMERS)


def _place(
    folder: Path, name: str, content: bytes, last_written: str | None, moved: dict
) -> str | None:
    """Adds to `moved` any answers whose exercises are no longer in this lesson."""
    target = folder / name
    if target.is_symlink():
        return "kept"
    if not target.exists():
        write_whole(target, content)
        return "added"
    present = target.read_bytes()
    if present == content:
        return None
    old, new = updating.read_notebook(present), updating.read_notebook(content)
    # A lesson can hold work even as we wrote it, if it came from a folder that was worked in.
    holds_work = old is not None and is_for_work(target) and updating.has_own_cells(old)
    if _digest(present) == last_written and not holds_work:
        write_whole(target, content)
        return "updated"
    if old is None or new is None:
        return None if _digest(content) == last_written else "kept"
    if updating.edition(old) == updating.edition(new):
        return None
    if is_for_work(target):
        moved |= updating.answers_left_behind(old, new)
    _rewrite(folder, name, updating.updated(old, new))
    return "merged"


def _deliver(folder: Path, moved: dict[str, nbformat.NotebookNode]) -> Iterator[str]:
    """Copy each answer to the lesson that now has its exercise. It also stays where it was."""
    for path in sorted(folder.glob(LESSONS)) if moved else []:
        notebook = None if path.is_symlink() else updating.read_notebook(path.read_bytes())
        if notebook and updating.take_in(notebook, moved):
            _rewrite(folder, name := path.relative_to(folder).as_posix(), notebook)
            yield name


def _renew_imports(folder: Path) -> Iterator[str]:
    """In every notebook, since a learner may have copied a lesson or written one of their own."""
    for path in sorted(path for pattern in NOTEBOOKS for path in folder.glob(pattern)):
        name = path.relative_to(folder).as_posix()
        if ".ipynb_checkpoints" in path.parts or path.is_symlink():
            continue
        content = path.read_bytes()
        notebook = b"helpers." in content and updating.read_notebook(content)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"] if notebook else []
        if any(OLD_PATH.search(cell.source) for cell in code):
            for cell in code:
                cell.source = with_todays_imports(cell.source)
            _rewrite(folder, name, notebook)
            yield name


def _rewrite(folder: Path, name: str, notebook: nbformat.NotebookNode) -> None:
    content = nbformat.writes(nbformat.from_dict(notebook)) + "\n"
    back_up(folder / name, folder, name)
    write_whole(folder / name, content.encode())


def _read_record(record: Path) -> dict[str, str]:
    try:
        return dict(json.loads(record.read_text("utf-8"))["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # then every file that differs from ours counts as the learner's


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
