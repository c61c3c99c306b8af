"""In a real kernel, a handout's last cell lists just what `grade` finds in the saved notebook."""

import contextlib
import re

import nbformat
import pytest
from nbclient import NotebookClient

from timeseries_course.classroom.marking.assigning import assign
from timeseries_course.classroom.marking.hand_ins import read_hand_ins
from timeseries_course.classroom.marking.key import read_key
from timeseries_course.locations import COURSE

SET = """
from timeseries_course.classroom.marking.questions import Number
from timeseries_course.classroom.marking.recipes import Draw, near, table

TITLE, INTRO = "Quiz", "Two numbers."
QUESTIONS = [Number("one", "One?"), Number("two", "Two?")]

def draw(rng):
    return Draw({"series": table("t", y=[1])}, {"one": near(1), "two": near(2)}, "")
"""
FIRST, ONE, TWO, LAST = 1, 4, 7, 9
BOTH = {"one": 1, "two": 2}


class Student:
    def __init__(self, root, stack, alone):
        (root / "quiz.py").write_text(SET)
        self.week, self.stack = root / "week", stack
        self.path, _ = assign(str(root / "quiz.py"), [{"id": "me"}, {"id": "bo"}], self.week, alone)
        self.notebook = nbformat.read(self.path, 4)
        self.cells = self.notebook.cells
        self.cells[FIRST].source = self.cells[FIRST].source.replace('""', '"me"')
        self.restart()

    def restart(self):
        self.stack.close()
        resources = {"metadata": {"path": self.path.parent}}
        self.client = NotebookClient(self.notebook, resources=resources, allow_errors=True)
        self.stack.enter_context(self.client.setup_kernel())
        self.run(FIRST)

    def run(self, index, source=None):
        cell = self.cells[index]
        cell.source = source or cell.source
        self.client.execute_cell(cell, index)
        return "\n".join(
            out.get("text") or out.get("data", {}).get("text/html", "") for out in cell.outputs
        )

    def answer_both(self):
        self.run(ONE, 'work.answer("one", 1)')
        self.run(TWO, 'work.answer("two", 2)')

    def clear(self):
        for cell in self.cells:
            cell.get("outputs", []).clear()

    def save(self):
        nbformat.write(self.notebook, self.path)

    def hand_in(self):
        self.save()
        (hand_in,) = read_hand_ins(self.path.parent, read_key(self.week))
        return hand_in

    def finish(self, expected):
        said = self.run(LAST)
        listed = {name: float(value) for name, value in re.findall(r"✔ (\w+): (\d+)", said)}
        assert listed == self.hand_in().answers == expected
        assert ("Every answer is recorded" in said) == (len(expected) == 2)
        return said


@pytest.fixture
def student(request, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(COURSE))
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    with contextlib.ExitStack() as stack:
        yield Student(tmp_path, stack, getattr(request, "param", False))


def test_slips_within_one_session(student):
    student.finish({})
    student.answer_both()
    student.run(ONE, 'work.answer("one", tpyo)')
    assert student.finish(BOTH).count("has changed since") == 1
    assert "The code for one was changed" in student.hand_in().note

    student.answer_both()
    student.clear()
    student.run(FIRST)
    assert "changed" not in student.finish(BOTH) + student.hand_in().note

    student.cells[TWO].source = 'work.answer("two", 3)'  # and not run
    assert "The code for two was changed" in student.hand_in().note
    assert student.finish(BOTH).count("has changed since") == 1
    student.run(TWO)
    assert (student.hand_in().answers["two"], student.hand_in().note) == (3, "")

    student.run(TWO - 1, "mine = 3")
    student.run(TWO, 'work.answer("two", mine)')
    assert not student.hand_in().note
    student.run(TWO - 1, "mine = 4")
    assert "The code for two was changed" in student.hand_in().note

    student.run(FIRST, student.cells[FIRST].source.replace('"me"', '"bo"'))
    student.finish({})
    student.run(FIRST, student.cells[FIRST].source.replace('"bo"', '"me"'))
    student.finish({"one": 1, "two": 3})


def test_restarts(student):
    student.answer_both()
    student.save()
    student.clear()
    student.restart()
    student.finish(BOTH)  # from the file as it was last saved

    student.clear()
    student.save()
    student.restart()
    assert student.finish({}).count("no answer found") == 2


@pytest.mark.parametrize("student", [True], indirect=True)
def test_marks_for_a_set_taken_alone_outlast_the_first_cell_and_a_restart(student):
    student.answer_both()
    student.run(FIRST)
    assert "Total: 4 of 4" in student.run(LAST, "work.mark()")
    student.save()
    student.restart()
    assert "Total: 4 of 4" in student.run(LAST)
