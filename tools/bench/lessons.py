"""How long each solved lesson runs once its programs are compiled, from starting its kernel."""

from helpers.cli import compile_programs
from tools import lessons, notebooks
from tools.bench.meter import metered
from tools.bench.report import Table


def measure() -> Table:
    compile_programs(jobs=2)
    rows = []
    for source in lessons.SOURCES:
        with metered(include_root=False) as usage:
            notebooks.execute(lessons.solved_notebook(source), lessons.solved_path(source).parent)
        seconds, gigabytes = f"{usage.seconds:.0f}", f"{usage.gigabytes:.2f}"
        rows.append({"Lesson": source.stem, "Seconds": seconds, "Peak GB": gigabytes})
    return rows
