"""Find a Stan program and have Stan's own parser check it, which takes no compiler."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.locations import STAN, stan_folders
from helpers.sampling.engine import find_engine
from helpers.sampling.errors import StanError

INCLUDE = re.compile(r"""^[ \t]*#include\s+["<]?([^\s">]+).*$""", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    name: str
    text: str  # with its include files written out
    declared: dict[str, Any]  # stanc's list of the variables in each block


def program_names() -> list[str]:
    return sorted(path.stem for path in STAN.glob("*.stan"))


def show_program(program: str | Path) -> None:
    """Print a Stan program."""
    print(_locate(program).read_text("utf-8-sig").rstrip())


def load_program(program: str | Path) -> Program:
    """`program` is a name in stan/, a path, or the text of a program."""
    if isinstance(program, str) and "{" in program:
        name, text, folder = "your program", program, Path.cwd()
    else:
        path = _locate(program)
        name, text, folder = path.name, path.read_text("utf-8-sig"), path.resolve().parent
    folders = [folder, *stan_folders()]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "program.stan").write_text(text, "utf-8")
        includes = "--include-paths=" + ",".join(map(str, folders))
        parsed = subprocess.run(
            [find_engine().stanc(), "--info", includes, "program.stan"],
            cwd=scratch,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if parsed.returncode:
        raise StanError(parsed.stderr.strip().replace("program.stan", name))
    declared = json.loads(parsed.stdout)
    if not declared["parameters"]:
        raise StanError(f"There is nothing to sample: {name} declares no parameters.")
    return Program(name, _expand_includes(text, folders), declared)


def _locate(program: str | Path) -> Path:
    named = (
        [folder / f"{program}{ending}" for folder in stan_folders() for ending in (".stan", "")]
        if isinstance(program, str)
        else []
    )
    for path in [*named, Path(program)]:
        if path.is_file():
            return path
    raise StanError(
        f"There is no Stan program '{program}'. Give a file's path, or one of these names: "
        f"{', '.join(program_names())}."
    )


def _expand_includes(text: str, folders: list[Path]) -> str:
    def included(line: re.Match[str]) -> str:
        for folder in folders:
            if (folder / line[1]).is_file():
                return _expand_includes((folder / line[1]).read_text("utf-8"), folders)
        return line[0]  # inside a comment, or stanc would have objected

    return INCLUDE.sub(included, text)
