"""From one source file to the cells of a lesson's two notebooks."""

import hashlib
import json
import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"
SOURCES = sorted((NOTEBOOKS / "source").glob("[0-9][0-9]_*.py"))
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


def learner_notebook(source: Path) -> NotebookNode:
    cells = [cell for cell in _read_cells(source) if "claim" not in tags(cell)]
    for cell in cells:
        if "exercise" in tags(cell):
            cell.source = SOLUTION.sub(_starter, cell.source).rstrip()
    return _notebook(cells)


def solved_notebook(source: Path) -> NotebookNode:
    """Not yet executed."""
    cells = _read_cells(source)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](../../")
        elif "exercise" in tags(cell):
            cell.source = SOLUTION.sub(r"\g<solved>", cell.source).rstrip()
        elif "claim" in tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return _notebook(cells)


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def fingerprint(notebook: NotebookNode) -> str:
    content = [(cell.cell_type, cell.source, tags(cell)) for cell in notebook.cells]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _starter(match: re.Match[str]) -> str:
    return re.sub(r"(?:#|//) starter: ?", "", match["starter"])


def _read_cells(source: Path) -> list[NotebookNode]:
    cells = jupytext.read(source, fmt="py:percent").cells
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": tags(cell)} if tags(cell) else {}
        if ("exercise" in tags(cell)) != bool(SOLUTION.search(cell.source)):
            raise ValueError(
                f"{source.name}, cell {number}: an exercise needs its tag, a '# solution' line "
                "and a '# starter:' line."
            )
    return cells


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    notebook = nbformat.v4.new_notebook(cells=cells)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook.metadata["course"] = {"fingerprint": fingerprint(notebook)}
    return notebook
