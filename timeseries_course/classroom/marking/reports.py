"""Put marks into words, for the students and for the marker."""

import html
import re
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np

from timeseries_course.classroom.marking.hand_ins import HandIn
from timeseries_course.classroom.marking.key import Key
from timeseries_course.classroom.marking.marks import column, points, total
from timeseries_course.classroom.marking.questions import Mark, Text
from timeseries_course.classroom.marking.sheets import Row, as_number

NO_ANSWERS = "No saved answers were found under your id."


def feedback_path(folder: Path, student: str, ref: str) -> Path:
    safe = re.sub(r"[^\w@-]+", "_", student)[:40]
    return folder / "feedback" / f"{safe}-{ref}.txt"


def feedback(key: Key, ref: str, marks: dict[str, Mark], row: Row | None = None) -> str:
    """`row` is the student's row of marks.csv, with whatever a person has entered."""
    student, automatic = key.students[ref], points(key, marks)
    row = row or automatic
    lines = [key.setting["title"], f"Id: {student['roster']['id']}"]
    lines.append(f"Total: {row.get('total') or total(key, row)} of {key.out_of}")
    if not all(row[name] for name in automatic):
        lines.append("That leaves out the questions with a ?, which a person must mark.")
    for number, question in enumerate(key.questions, 1):
        mark, given = marks[question.name], row[column(question.name)]
        finding = mark.finding
        if given != automatic[column(question.name)]:
            finding = "Marked by hand."
        lines += ["", f"{number}. {question.name}: {given or '?'} of {question.points}. {finding}"]
        lines += _indented(mark.detail)
    if row.get("comment"):
        lines += ["", "Comment:", *_indented(row["comment"])]
    if any(mark.share != 0 or mark.detail for mark in marks.values()):  # else they may yet hand in
        lines += ["", "How your data was made:", *_indented(student["truth"])]
    return "\n".join(lines) + "\n"


def _indented(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), 88, initial_indent="   ", subsequent_indent="   ")


def summary(key: Key, rows: list[Row], marks: dict[str, dict[str, Mark]]) -> str:
    statuses = Counter(row["status"] for row in rows)
    lines = [key.setting["title"], ", ".join(f"{n} {status}" for status, n in statuses.items())]
    if not marks:
        return "\n".join([*lines, "No answers were found.\n"])
    for number, question in enumerate(key.questions, 1):
        cells = [row[column(question.name)] for row in rows if row["ref"] in marks]
        given = [value for value in map(as_number, cells) if value is not None]
        standing = f"{len(cells) - len(given)} still to mark"
        if given and len(given) == len(cells):
            standing = f"mean {np.mean(given):.1f} of {question.points}"
        lines += ["", f"{number}. {question.name}: {standing}"]
        own = [each[question.name] for each in marks.values()]
        findings = Counter(mark.finding for mark in own if mark.share is not None)
        lines += [f"{count:>6}  {finding}" for finding, count in findings.most_common()]
    return "\n".join(lines) + "\n"


def written_answers(key: Key, hand_ins: dict[str, HandIn]) -> str:
    """One page, by question, in which whatever a student wrote is only text."""
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        "<style>body {font-family: sans-serif; max-width: 50em; margin: auto; padding: 1em}",
        "pre {white-space: pre-wrap; overflow-wrap: anywhere; background: #eee; padding: 1em}",
        "</style>",
        _element("title", key.setting["title"]),
        _element("h1", key.setting["title"]),
    ]
    for question in key.questions:
        if not isinstance(question, Text):
            continue
        heading = f"{column(question.name)} in marks.csv, out of {question.points}"
        parts += [_element("h2", heading), _element("p", question.prompt)]
        parts.append(_element("p", f"Guide: {question.guide}"))
        for ref, hand_in in hand_ins.items():
            if text := hand_in.answers.get(question.name):
                student = key.students[ref]
                parts += [_element("h3", student["roster"]["id"]), _element("pre", text)]
                if error := hand_in.stan_errors.get(question.name):
                    parts += [_element("b", "Stan does not accept this:"), _element("pre", error)]
                parts.append(_element("p", f"Truth: {student['truth']}"))
    return "\n".join(parts) + "\n"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"
