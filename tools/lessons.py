"""From one source file to the cells of a lesson's two notebooks."""

import hashlib
import json
import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from timeseries_course.classroom.updating import checksum
from timeseries_course.exercises.lessons import CHECK_CALL
from timeseries_course.exercises.lessons import SOURCES as SOURCES

CONTENTS = "00_start_here.ipynb#Contents"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}

# In an exercise: a "# solution" line, the solution, then "# starter: ..." lines. Stan uses "//".
SOLUTION = re.compile(
    r"^ *(?:#|//) solution\n(?P<solved>(?:.*\n)+?)(?P<starter>(?: *(?:#|//) starter:.*(?:\n|$))+)",
    re.MULTILINE,
)


def learner_path(source: Path) -> Path:
    return source.parent.parent / f"{source.stem}.ipynb"


def solved_path(source: Path) -> Path:
    return source.parent.parent / "solutions" / f"{source.stem}.ipynb"


def title(source: Path) -> str:
    return re.findall(r"^# # (.*)", source.read_text("utf-8"), re.MULTILINE)[0]


def learner_notebook(source: Path) -> NotebookNode:
    cells = [cell for cell in read_cells(source) if not {"claim", "worked"} & set(tags(cell))]
    for cell in cells:
        if "exercise" in tags(cell):
            cell.source = SOLUTION.sub(_starter, cell.source).rstrip()
    links = _links(source)
    return _notebook([_signpost("top", links), *cells, _signpost("bottom", links)])


def solved_notebook(source: Path, claims: bool = False) -> NotebookNode:
    """Not yet executed. The copy that is published has no claims."""
    cells = [cell for cell in read_cells(source) if claims or "claim" not in tags(cell)]
    for cell in cells:
        if cell.cell_type == "markdown":
            # From one folder further down, and on to the learner's lessons and not their answers.
            cell.source = re.sub(r"\]\((?=\.\./|\d\d_)", "](../", cell.source)
        elif "exercise" in tags(cell):
            cell.source = SOLUTION.sub(r"\g<solved>", cell.source).rstrip()
        elif "claim" in tags(cell):
            # The claims share a namespace of their own, so that no other cell can lean on them.
            shared = '_claims := globals().get("_claims", {}) | globals()'
            cell.source = f"exec({cell.source!r}, {shared})"
    cells[0].source = cells[0].source.replace("\n", " (solved)\n", 1)
    back = (
        "**This is the solved copy, with every answer in it.** "
        f"[Back to your own copy](../{source.stem}.ipynb) · [Contents](../{CONTENTS})"
    )
    return _notebook([_signpost("top", back), *cells, _signpost("bottom", back)])


def _links(source: Path) -> str:
    course = sorted(source.parent.glob("[0-9][0-9]_*.py"))
    position = course.index(source)
    links = [f"[Contents]({CONTENTS})", f"[Solved copy](solutions/{source.stem}.ipynb)"]
    if position > 0:
        before = course[position - 1]
        links.insert(0, f"[← {title(before)}]({before.stem}.ipynb)")
    for after in course[position + 1 : position + 2]:
        links.append(f"[{title(after)} →]({after.stem}.ipynb)")
    return " | ".join(links)


def _signpost(place: str, text: str) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(text, id=f"lesson-{place}", metadata={"tags": ["links"]})


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def fingerprint(notebook: NotebookNode) -> str:
    content = [(cell.cell_type, cell.source, tags(cell)) for cell in notebook.cells]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _starter(match: re.Match[str]) -> str:
    return re.sub(r"(?:#|//) starter: ?", "", match["starter"])


def read_cells(source: Path) -> list[NotebookNode]:
    cells = jupytext.read(source, fmt="py:percent").cells
    for number, cell in enumerate(cells):
        cell.id = _identify(cell, {earlier.id for earlier in cells[:number]})
        cell.metadata = {"tags": tags(cell)} if tags(cell) else {}
        if ("exercise" in tags(cell)) != bool(SOLUTION.search(cell.source)):
            raise ValueError(
                f"{source.name}, cell {number}: an exercise needs its tag, a '# solution' line "
                "and a '# starter:' line."
            )
    return cells


def _identify(cell: NotebookNode, taken: set[str]) -> str:
    """An id that no change to another cell can alter. An exercise keeps its id through any edit."""
    if "exercise" in tags(cell) and (names := CHECK_CALL.findall(cell.source)):
        return f"exercise-{names[-1]}"
    wanted = f"lesson-{checksum(cell.source)}"
    while wanted in taken:
        wanted += "x"
    return wanted


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    for cell in cells:
        cell.metadata["issued"] = checksum(cell.source)  # so that an update can tell an edit
    notebook = nbformat.v4.new_notebook(cells=cells)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook.metadata["course"] = {"fingerprint": fingerprint(notebook)}
    return notebook
