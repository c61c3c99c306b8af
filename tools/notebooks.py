"""Regenerate the notebooks whose source changed: `python -m tools.notebooks [07 08 ...]`.

Lessons named by number are executed again even if their source is as it was.
"""

import html
import os
import re
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from tools import lessons

WIDGET = "application/vnd.jupyter.widget-view+json"
FIGURE = re.compile(r'<img alt="([^"]*)" src="data:image/png;base64,([^"]+)">')


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def is_current(path: Path, wanted: NotebookNode) -> bool:
    if not path.exists():
        return False
    cells = [(cell.id, cell.source, lessons.tags(cell)) for cell in read(path).cells]
    return cells == [(cell.id, cell.source, lessons.tags(cell)) for cell in wanted.cells]


def was_worked_in(path: Path) -> bool:
    """Whether anyone has edited this notebook, or run the learner's copy and saved it."""
    if not path.exists():
        return False
    notebook = read(path)
    edited = notebook.metadata.get("course", {}).get("fingerprint") != lessons.fingerprint(notebook)
    has_outputs = any(cell.get("outputs") for cell in notebook.cells)
    return edited or (has_outputs and path.parent.name != "solutions")


def execute(notebook: NotebookNode, folder: Path) -> NotebookNode:
    metadata = dict(notebook.metadata)
    client = NotebookClient(
        notebook,
        timeout=900,
        record_timing=False,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    )
    # nbclient's imitation of widgets sometimes deadlocks. Without it, a slider leaves its figure.
    client.comm_open_handlers = {}
    client.execute(env=os.environ | {"TQDM_DISABLE": "1"})
    notebook.metadata = metadata  # without this machine's Python version or dead widgets
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
            for output in filter(figure_in, cell.outputs):
                del output.data["image/png"]  # its HTML holds the same picture, with the alt text
                output.metadata = {}
    return notebook


def figure_in(output: NotebookNode) -> tuple[str, str] | None:
    """The alt text and the base64 PNG of an output that `show` made."""
    found = FIGURE.fullmatch(output.get("data", {}).get("text/html", ""))
    return (html.unescape(found[1]), found[2]) if found else None


def with_claims(source: Path) -> NotebookNode:
    """The solved copy and its outputs with the claims put back, which is what nbval is given."""
    saved = {cell.id: cell for cell in read(lessons.solved_path(source)).cells}
    notebook = lessons.solved_notebook(source, claims=True)
    notebook.cells = [saved.get(cell.id, cell) for cell in notebook.cells]
    _renumber(notebook)
    return notebook


def _renumber(notebook: NotebookNode) -> None:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for number, cell in enumerate(code, 1):
        cell.execution_count = number
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = number


def regenerate(source: Path, force: bool = False) -> bool:
    """False if someone's work stood in the way."""
    complete = True
    for path, wanted in [
        (lessons.learner_path(source), lessons.learner_notebook(source)),
        (lessons.solved_path(source), lessons.solved_notebook(source)),
    ]:
        solved = path == lessons.solved_path(source)
        if is_current(path, wanted) and not (force and solved):
            continue
        if was_worked_in(path):
            print(f"Kept {path}: it has been worked in. Move it away to get a fresh copy.")
            complete = False
            continue
        if solved:
            start = time.perf_counter()
            wanted.cells = [
                cell
                for cell in execute(lessons.solved_notebook(source, True), path.parent).cells
                if "claim" not in lessons.tags(cell)
            ]
            _renumber(wanted)
            print(f"Executed {source.stem} in {time.perf_counter() - start:.0f} s")
        nbformat.write(nbformat.from_dict(wanted), path)
    return complete


def main(numbers: list[str]) -> None:
    chosen = [source for source in lessons.SOURCES if not numbers or source.name[:2] in numbers]
    if len(chosen) < len(set(numbers)):
        sys.exit("Name lessons by their two digits, as in: python -m tools.notebooks 07 08")
    outcomes = [regenerate(source, force=bool(numbers)) for source in chosen]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
