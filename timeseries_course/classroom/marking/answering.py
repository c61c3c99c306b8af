"""`problem_set`, which a student calls to get their data and record their answers."""

import html
import json
import os
import re
import textwrap
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from timeseries_course.classroom.marking.feedback import feedback
from timeseries_course.classroom.marking.hand_ins import (
    HandIn,
    Record,
    latest_answers,
    records_in,
    was_edited,
)
from timeseries_course.classroom.marking.key import FORMAT, from_json, read_json, read_key
from timeseries_course.classroom.marking.leaderboard import leaderboard
from timeseries_course.classroom.marking.marks import mark_answers
from timeseries_course.classroom.marking.models import Model
from timeseries_course.classroom.marking.questions import Stan
from timeseries_course.classroom.marking.sheets import reference
from timeseries_course.exercises.kinds import Mistake
from timeseries_course.exercises.saved import Cell, Unreadable, checksum, on_disk, read_cells
from timeseries_course.locations import work_folder
from timeseries_course.plots.figure import in_notebook
from timeseries_course.stan.errors import SetupError, StanError
from timeseries_course.stan.program import load_program

_recorded: list[Record] = []  # kept here, so that it outlasts a rerun of the first cell


class Work:
    """One student's problem set. Displaying it lists the answers that will be marked."""

    def __init__(self, student: str, folder: Path) -> None:
        if not (folder / "data" / "questions.json").is_file():
            raise ValueError(f"The handout's data folder must be beside the notebook, in {folder}.")
        public = read_json(folder / "data" / "questions.json")
        self.student, self.folder, self.assignment = student, folder, public["assignment"]
        self.ref = reference(self.assignment, student)
        self.questions = {saved["name"]: from_json(saved) for saved in public["questions"]}
        if not student:
            raise ValueError("Put your id between the quotes, and run the cell again.")
        if not any(folder.glob(f"data/{self.ref}-*.csv")):
            raise ValueError(
                f"This handout has no data for the id {student!r}. Type it as the class list has "
                "it. If you joined late, ask your instructor for a new handout."
            )
        said = f"Your answers will go under the id {student!r}. Check that it is yours."
        _show(said, self._record())

    def table(self, name: str) -> pd.DataFrame:
        """A fresh copy of one of your tables."""
        frame = pd.read_csv(self.folder / "data" / f"{self.ref}-{name}.csv", index_col=0)
        if frame.index.name == "date":
            frame.index = pd.DatetimeIndex(frame.index, freq="infer")
        return frame

    def stan_data(self, name: str) -> dict[str, Any]:
        """The data for the Stan program that a question asks for, to give to `sample`."""
        if not isinstance(self.questions.get(name), Model):
            raise ValueError(f"There is no Stan data for a question called {name!r}.")
        return self._data_sets(name)[0]

    def _data_sets(self, name: str) -> list[dict[str, Any]]:
        return json.loads((self.folder / "data" / f"{self.ref}-{name}.json").read_bytes())

    def answer(self, name: str, answer: Any) -> None:
        """Record an answer under this cell, or say what is wrong with its form."""
        if name not in self.questions:
            raise ValueError(f"There is no question {name!r}, only {', '.join(self.questions)}.")
        question = self.questions[name]
        if answer is ... or (isinstance(answer, str) and answer.strip() == "..."):
            print(f"○ Not answered yet. Replace the ... with {question.form()}.")
            return
        try:
            plain = question.tidy(answer)
        except Mistake as mistake:
            print(f"✘ Not recorded. {mistake}")
            return
        said = f"✔ Recorded your answer to {name}."
        record = self._record(question=name, answer=plain, code=_code_behind(name))
        if isinstance(question, Stan):
            if "{" not in (program := question.text_of(plain)):
                print("✘ Not recorded. Give the program's text, and not its name.")
                return
            try:
                load_program(program)
                if isinstance(question, Model):
                    plain["summaries"] = question.summaries(program, self._data_sets(name))
            except (StanError, Mistake) as error:  # recorded all the same, for a person to see
                said = f"✘ Recorded, but the program cannot be run. Fix it, and record it again.\n{error}"
                record["stan_error"] = str(error)
            except SetupError as error:
                said += f" Stan could not run it here, so a person will mark it.\n{error}"
                if isinstance(question, Model):
                    plain["summaries"] = None
        _recorded.append(record)
        _show(said, record)

    def mark(self) -> None:
        """Mark a set that you take alone."""
        # Only this method needs them, and they would slow the first cell of every lesson.
        from bs4 import BeautifulSoup
        from IPython.display import display

        from timeseries_course.classroom.pages import page

        if not (self.folder.parent / "key").is_dir():
            raise ValueError("Your instructor has the key, and will mark this set.")
        key = read_key(self.folder.parent)
        answers = {name: record["answer"] for name, record in self._list_answers().items()}
        marks = mark_answers(key, self.ref, answers)
        lessons = Path(os.path.relpath(work_folder() / "notebooks", self.folder)).as_posix()
        shown = page("marks.html", **feedback(key, self.ref, answers, marks, None, quote(lessons)))
        plain = BeautifulSoup(shown, "html.parser").get_text()
        if in_notebook():
            display({"text/html": shown, "text/plain": plain}, raw=True)
        else:
            print(plain)
        for row in leaderboard(key, {self.ref: HandIn("", "marked", answers=answers)}):
            print(f"{row['rank']:>3}  {row['score']}  {row['entry']}")

    def _ipython_display_(self) -> None:
        is_whole = len(self._list_answers()) == len(self.questions)
        said = f"{'Every' if is_whole else 'Not every'} answer is recorded for {self.student}."
        _show(f"{said} Now save the notebook, with this output.", self._record(last_cell=True))

    def _list_answers(self) -> dict[str, Record]:
        """Each line that lists an answer also holds it, so none can be listed and yet be lost."""
        cells, saved_at = self._saved_notebook()
        latest = latest_answers(records_in(cells) + _recorded, self.ref)
        for name in self.questions:
            if not (record := latest.get(name)):
                print(
                    f"○ {name}: no answer found. Run its cell or, if that already shows a ✔, save "
                    "the notebook. Then run this cell again."
                )
                continue
            said = f"✔ {name}: {_brief(record['answer'])}"
            if "stan_error" in record:
                said += "\n  This program cannot be run."
            runs = [code for code in _inputs() if re.search(rf"answer\(\s*.{name}\b", code)]
            was_run_in_vain = runs and "code" in record and checksum(runs[-1]) not in record["code"]
            if was_run_in_vain or (saved_at > record["time"] and was_edited(record, cells)):
                said += "\n  Its code has changed since. For a new answer, run its cells again."
            _show(said, record)
        return {name: latest[name] for name in self.questions if name in latest}

    def _saved_notebook(self) -> tuple[list[Cell], float]:
        """The cells of the notebook that is running, as last saved, and the time of that."""
        paths = [Path(os.environ.get("JPY_SESSION_NAME", ""))]
        if not paths[0].is_file():  # it has been renamed, or this is not JupyterLab
            paths = [path for path in self.folder.glob("*.ipynb") if path.is_file()]
        for path in sorted(paths, key=os.path.getmtime, reverse=True):
            with suppress(Unreadable):
                if latest_answers(records_in(cells := read_cells(on_disk(path))), self.ref):
                    return cells, os.path.getmtime(path)
        return [], 0

    def _record(self, **content: Any) -> Record:
        record = {"assignment": self.assignment, "format": FORMAT, "id": self.student}
        return record | {"time": time.time(), **content}


def _show(said: str, record: Record) -> None:
    from IPython.display import display

    # The student sees the HTML. The record is plain text, which every notebook editor keeps.
    shown = f'<pre class="tex2jax_ignore">{html.escape(said)}</pre>'
    display({"text/html": shown, "text/plain": json.dumps(record)}, raw=True)


def _inputs() -> list[str]:
    """The code of each cell that this kernel has run, ending with the one that is running."""
    from IPython import get_ipython

    return shell.history_manager.input_hist_raw[1:] if (shell := get_ipython()) else []


def _code_behind(name: str) -> str:
    """Checksums of the running cell and, if its answer is a variable, of the cell that set that."""
    inputs = _inputs()
    cells = inputs[-1:]
    for variable in re.findall(rf"answer\(\s*.{name}.,\s*(\w+)\s*\)", "".join(cells)):
        cells += [code for code in inputs if re.search(rf"^{variable} *=", code, re.MULTILINE)][-1:]
    return " ".join(map(checksum, cells))


def _brief(answer: Any) -> str:
    if isinstance(answer, dict):
        return _brief(answer["program"])
    if isinstance(answer, list):
        return f"a forecast whose median ends at {answer[-1][1]:.6g}"
    return f"{answer:.10g}" if isinstance(answer, float) else textwrap.shorten(answer, 70)


def problem_set(student: str | int, folder: str | Path = ".") -> Work:
    """Open a problem set: `.table(name)` gives your data, and `.answer(name, value)` records.

    Parameters
    ----------
    student
        Your id, as the class list has it.
    folder
        The handout's folder. By default, the one that the notebook is in.
    """
    return Work(str(student).strip(), Path(folder).expanduser().resolve())
