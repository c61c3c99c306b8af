"""The `timeseries-course` command.

nbformat takes a second to import, so only the commands that write a notebook import their modules.
"""

import argparse
import os
import sys
import sysconfig
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timeseries_course.classroom.class_progress import class_progress
from timeseries_course.classroom.exams.papers import exam
from timeseries_course.classroom.marking.gradebook import gradebook
from timeseries_course.classroom.marking.grading import grade
from timeseries_course.classroom.marking.key import read_key
from timeseries_course.classroom.marking.practising import practise
from timeseries_course.classroom.marking.rosters import read_roster
from timeseries_course.exercises.setup_check import setup_report
from timeseries_course.locations import COURSE, work_folder
from timeseries_course.stan.errors import SetupError
from timeseries_course.stan.program import load_program, program_names
from timeseries_course.stan.pystan_cache import compiled
from timeseries_course.writing import BACKUPS, sole_writer


def init(folder: Path, solutions: bool | None) -> None:
    _lay_out(folder.expanduser(), solutions)
    print(f"To begin, run: timeseries-course lab {folder}")


def lab(folder: Path, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    folder = folder.expanduser()
    _lay_out(folder, None, from_checkout=folder.resolve().parent == COURSE)
    # So that JupyterLab's cells and terminals find this command. A login shell would reset PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    settings = ["--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"]
    if os.name == "posix":
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        settings.append(f"--ServerApp.terminado_settings={shell}")
    LabApp.launch_instance([*settings, f"--ServerApp.root_dir={folder.resolve()}", *options])


def _lay_out(folder: Path, solutions: bool | None, from_checkout: bool = False) -> None:
    from timeseries_course.classroom.checkout import bring_along
    from timeseries_course.classroom.layout import lay_out

    if folder.resolve() == COURSE:
        raise ValueError("That is the course's own folder. Name another for your work.")
    with sole_writer(folder):
        for line in bring_along(COURSE, folder) if from_checkout else []:
            print(line)
        outcomes = lay_out(folder, solutions)
    for name in outcomes["merged"]:
        print(f"Updated {name}, and kept your work. The old file is in {folder / BACKUPS}.")
    for name in outcomes["kept"]:
        print(f"Kept your {name}. For a fresh copy, rename it and run this again.")
    print(f"Added {len(outcomes['added'])} files and updated {len(outcomes['updated'])}.")


def assign_to_class(name: str, roster: Path, folder: Path, id_column: str | None) -> None:
    from timeseries_course.classroom.marking.assigning import assign

    before = read_key(folder).students if (folder / "key" / "set.json").exists() else {}
    ids = {ref: student["roster"]["id"] for ref, student in before.items()}
    students, heading = read_roster(roster, id_column, ids.values())
    notebook, joined = assign(name, students, folder)
    print(
        f"Students must type the id that is in the column {heading}, such as {students[0]['id']}."
    )
    if dropped := ", ".join(ids[ref] for ref in read_key(folder).dropped):
        print(f"Not on this roster, so shown as dropped, with their marks kept: {dropped}.")
    print(f"Added {joined} students. Give the class all of {notebook.parent}, and nothing else.")
    print(f"Keep a copy of {folder / 'key'}: nothing can be marked without it.")


def doctor() -> None:
    ready, findings = setup_report()
    print(findings)
    sys.exit(0 if ready else 1)


def compile_programs(names: list[str], jobs: int, shared: bool) -> None:
    programs = [load_program(name) for name in names or program_names()]
    with ThreadPoolExecutor(max(1, jobs)) as pool:
        for program, _ in zip(programs, pool.map(lambda one: compiled(one, shared), programs)):
            print(f"ready  {program.name}", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("timeseries-course")
    commands = parser.add_subparsers(required=True, metavar="command")

    def add(name: str, run: Callable[..., str | None], purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose)
        command.set_defaults(run=run)
        return command

    command = add("lab", lab, "lay out or update your copy, and open lesson 00")
    command.add_argument("folder", type=Path, nargs="?", default=work_folder())
    command.add_argument("options", nargs=argparse.REMAINDER, help="passed on to JupyterLab")

    command = add("init", init, "lay out the course in a folder, or update it there")
    command.add_argument("folder", type=Path)
    command.add_argument("--solutions", action=argparse.BooleanOptionalAction, help="remembered")

    which_set = "1 to 10, contest, or the path of your own set"
    command = add("assign", assign_to_class, "make a problem set's handout and key for a class")
    command.add_argument("name", metavar="set", help=which_set)
    command.add_argument("roster", type=Path, help="a class list, as a CSV or xlsx file")
    command.add_argument("--id", dest="id_column", metavar="HEADING", help="of its column of ids")
    command.add_argument("folder", type=Path, help="for the handout, the key and the marks")

    command = add("grade", grade, "mark the notebooks that a class has handed in")
    command.add_argument("folder", type=Path, help="the one that you gave to assign")
    command.add_argument("handed_in", type=Path, help="a folder or zip file of notebooks")
    command.add_argument(
        "--lessons", metavar="ADDRESS", help="of the notebooks folder, in the book or on a hub"
    )

    command = add("gradebook", gradebook, "join a term's marks in one table, for Canvas or Moodle")
    command.add_argument("folders", type=Path, nargs="+", help="those that you gave to grade")
    command.add_argument("--output", type=Path, default=Path("gradebook.csv"))

    command = add("exam", exam, "draw an exam paper with fresh numbers, and its mark scheme")
    command.add_argument("folder", type=Path, help="a new one, for the paper and the scheme")
    command.add_argument("--weeks", required=True, help="such as 1-11, 3 or 1-4,7")
    command.add_argument("--minutes", type=int, default=120, help="its length; by default, 120")

    command = add("practise", practise, "take a problem set alone")
    command.add_argument("name", metavar="set", help=which_set)
    command.add_argument("folder", type=Path, nargs="?", help="by default, inside your work folder")

    command = add("progress", class_progress, "show a class's progress through the lessons")
    command.add_argument("folder", type=Path, help="a folder or zip file of notebooks")

    add("doctor", doctor, "check that this machine can run the course")

    command = add("compile", compile_programs, "build Stan programs for PyStan ahead of time")
    command.add_argument("names", nargs="*", help="such as ar; by default, all of the course's")
    command.add_argument("--jobs", type=int, default=1, help="at once, each using up to 1.6 GB")
    command.add_argument("--shared", action="store_true", help="for all users of this environment")

    options = vars(parser.parse_args(arguments))
    try:
        if report := options.pop("run")(**options):
            print(report)
    except (SetupError, ValueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
