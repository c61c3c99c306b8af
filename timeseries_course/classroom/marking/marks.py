"""Mark one student's answers, and add up their points."""

from typing import Any

from timeseries_course.classroom.marking.key import Key
from timeseries_course.classroom.marking.questions import Mark, Question
from timeseries_course.classroom.marking.sheets import Row, as_number
from timeseries_course.exercises.kinds import Mistake

Answers = dict[str, Any]  # by question


def column(name: str) -> str:
    """A question's heading in marks.csv, which no other heading there can have."""
    return f"q_{name}"


def mark_answers(key: Key, ref: str, answers: Answers) -> dict[str, Mark]:
    marks = {}
    for question in key.questions:
        name = question.name
        if name not in answers:
            marks[name] = Mark(0, "Not answered.")
        elif (answer := tidied(question, answers[name])) is None:
            marks[name] = Mark(0, "The answer has the wrong form.", str(question.wrong_form()))
        else:
            marks[name] = question.mark(answer, key.students[ref]["targets"].get(name, {}))
    return marks


def points(key: Key, marks: dict[str, Mark]) -> Row:
    """A cell for each question, left empty where a person must mark."""
    cells = {}
    for question in key.questions:
        share = marks[question.name].share
        cells[column(question.name)] = "" if share is None else f"{share * question.points:g}"
    return cells


def total(key: Key, row: Row) -> str:
    cells = [row.get(column(question.name), "") for question in key.questions]
    return f"{sum(as_number(cell) or 0 for cell in cells):g}"


def tidied(question: Question, answer: Any) -> Any:
    """The answer as plain JSON, or None if it has the wrong form."""
    try:
        return question.tidy(answer)
    except Mistake:
        return None
