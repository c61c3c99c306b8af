import csv
import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython import display
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook, new_output
from openpyxl import Workbook
from scipy.stats import norm

from helpers import problem_set
from timeseries_course.classroom import cli
from timeseries_course.classroom.marking import assigning, questions
from timeseries_course.classroom.marking.key import KINDS, from_json, read_key
from timeseries_course.classroom.marking.recipes import near, spread_like
from timeseries_course.exercises import saved
from timeseries_course.exercises.kinds import Mistake
from timeseries_course.locations import COURSE
from timeseries_course.stan.errors import SetupError

PRIVATE_SET = """
from timeseries_course.classroom.marking.questions import Choice, Number, Stan, Text
from timeseries_course.classroom.marking.recipes import Draw, near, one_of, table

TITLE, INTRO = "Quiz", "A series."
QUESTIONS = [
    Number("mean", "Its mean?"),
    Choice("sign", "Its sign?", options=["plus", "minus"]),
    Text("why", "Why?", guide="For the marker's eyes."),
    Stan("program", "Write it."),
]

def draw(rng):
    y = rng.normal(rng.uniform(10, 1e4), 1, 20)
    targets = {"mean": near(y.mean(), 0.1, {"That is the sum.": y.sum()})}
    targets["sign"] = one_of("plus", "It is above zero.")
    return Draw({"series": table("t", y=y)}, targets, "The hidden truth.")
"""


def run(*arguments):
    cli.main([str(argument) for argument in arguments])


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Course:
    def __init__(self, root, monkeypatch):
        self.root, self.week, self.inbox = root, root / "week", root / "in"
        self.set, self.marks, self.shown = root / "quiz.py", root / "week" / "marks.csv", []
        self.set.write_text(PRIVATE_SET)
        self.inbox.mkdir()
        monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
        monkeypatch.setattr(display, "display", lambda data, raw: self.shown.append(data))

    def assign(self, roster="id,name\n007,Ann\nbo,Bo\ncy,Cy\n", name=None, options=()):
        (self.root / "roster.csv").write_bytes(roster.encode())
        run("assign", name or self.set, self.root / "roster.csv", self.week, *options)

    def open(self, student):
        return problem_set(student, self.week / "handout")

    def hand_in(self, student, file=None, **answers):
        self.shown.clear()
        work = self.open(student)
        if "mean" in work.questions:
            answers = {"mean": work.table("series").y.mean(), "sign": "plus"} | answers
        for name, answer in answers.items():
            work.answer(name, answer)
        cells = [new_code_cell(outputs=[new_output("display_data", data)]) for data in self.shown]
        path = self.inbox / (file or f"{student}.ipynb")
        path.parent.mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=cells), path)
        return path

    def grade(self, place=None):
        run("grade", self.week, place or self.inbox)
        return {row["id"] or row["file"]: row for row in read_csv(self.marks)}

    def resave(self, rows, edits):
        """As a German Excel would: semicolons, cp1252, no leading zeros, and sorted anew."""
        rows = [row | edits.get(name, {}) for name, row in reversed(rows.items())]
        with open(self.marks, "w", encoding="cp1252", newline="") as file:
            columns = list(dict.fromkeys(name for row in rows for name in row))
            writer = csv.DictWriter(file, columns, delimiter=";")
            writer.writeheader()
            writer.writerows(row | {"id": row["id"].lstrip("0")} for row in rows)


@pytest.fixture
def course(tmp_path, monkeypatch):
    return Course(tmp_path, monkeypatch)


def test_the_handout_gives_nothing_away_and_the_key_is_private(course):
    course.assign()
    public = b"".join(contents(course.week / "handout").values()).decode()
    secret = read_key(course.week).setting["secret"]
    for hidden in (secret, "hidden truth", "marker's eyes", "tolerance", "Ann", "rng"):
        assert hidden not in public
    assert not course.open("bo").table("series").equals(course.open("cy").table("series"))
    if os.name == "posix":
        for path in [course.week / "key", *(course.week / "key").iterdir()]:
            assert path.stat().st_mode & 0o077 == 0


def test_a_late_joiner_changes_nothing_even_if_the_set_has(course):
    course.assign()
    before = contents(course.week)
    del before[course.week / "key/class.json"]
    course.set.write_text(PRIVATE_SET.replace("20", "5"))
    course.assign("id\nlate\n7\n")
    assert before.items() <= contents(course.week).items()
    assert len(read_key(course.week).students) == 4
    assert len(course.open("late").table("series")) == 20


def test_a_key_is_never_replaced(course):
    course.assign()
    before = contents(course.week)
    with pytest.raises(SystemExit, match="holds the key of quiz"):
        course.assign(name="1")
    assert contents(course.week) == before
    shutil.rmtree(course.week / "key")
    with pytest.raises(SystemExit, match="Restore the key"):
        course.assign()


@pytest.mark.parametrize(
    ("roster", "ids"),
    [
        ("\ufeffName;ID;\r\nLee, Ann;007;\r\n;;\r\n\r\nZoë;012;\r\n", ["007", "012"]),
        ("id\nAnn Lee\nBo de Wit\n", ["Ann Lee", "Bo de Wit"]),
        ("Spring class\nid,total,ref\n1,5,x\n2,6,y\n", ["1", "2"]),
        ("id\n../../up\n/etc/x\n=1+1\nCON\n", ["../../up", "/etc/x", "'=1+1", "CON"]),
    ],
)
def test_rosters_as_spreadsheets_save_them(course, roster, ids):
    course.assign(roster)
    course.hand_in(ids[-1], "any.ipynb")
    rows = course.grade()
    assert list(rows) == ids and rows[ids[-1]]["total"] == "4"
    assert len(list((course.week / "feedback").iterdir())) == len(ids)
    assert {path.name for path in course.root.iterdir()} == {"in", "week", "quiz.py", "roster.csv"}


CANVAS = f"""Student,ID,SIS User ID,SIS Login ID,Section,Essay (88),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lee, Ann",4411,1001,alee,A,9.00,90.00
"Wit, Bo",4412,1002,bwit,A,,
"Student, Test",4499,,{"5f" * 20},A,,
"""
NUMBERS, EMAILS = ["1001", "1002"], ["a@example.invalid", "b@example.invalid"]
EXPORTS = {
    "Canvas": (CANVAS, NUMBERS),
    "Canvas, semicolons": ("\ufeff" + CANVAS.replace(",", ";"), NUMBERS),
    "Canvas, in capitals": (
        CANVAS.replace("SIS User ID,SIS Login", "SIS USER ID,SIS LOGIN"),
        NUMBERS,
    ),
    "Canvas, reordered": ("SIS Login ID,Section,ID,SIS User ID\na,A,7,1001\nb,A,8,1002\n", NUMBERS),
    "Canvas, no SIS ids": (CANVAS.replace("1001", "").replace("1002", ""), ["alee", "bwit"]),
    "Moodle, grades": (
        '"First name","Last name","ID number",Institution,Department,"Email address"\n'
        "Ann,Lee,1001,,,{}\nBo,Wit,1002,,,{}\n",
        NUMBERS,
    ),
    "Moodle, no ID numbers": ('Name,"ID number","Email address"\nAnn,,{}\nBo,,{}\n', EMAILS),
    "Moodle, participants": (
        '\ufeff"First name","Last name","Email address",Groups\nAnn,Lee,{},\nBo,Wit,{},\n',
        EMAILS,
    ),
    "Moodle, users": ("id,username,email,idnumber\n3,al,{},1001\n4,bw,{},1002\n", NUMBERS),
    "Gradescope": (
        "First Name,Last Name,SID,Email,Role\nDi,Fox,,d@example.invalid,Instructor\n"
        "Ann,Lee,1001,{},Student\nBo,Wit,1002,{},Student\nEd,Orr,7,e@example.invalid,TA\n",
        NUMBERS,
    ),
    "numbers": ("id,name\n1001.0,Ann\n1002.0,Bo\n", NUMBERS),
    "numbers with a comma": ("id;name\n1001,00;Ann\n1002,00;Bo\n", NUMBERS),
    "thousands and a total": ('name,id\nAnn,"1,001"\nBo,"1,002"\nTotal,"2,003"\n', NUMBERS),
    "not numbers": ("id,name\n1.0,Ann\n1.1,Bo\n", ["1.0", "1.1"]),
}


@pytest.mark.parametrize(("roster", "ids"), EXPORTS.values(), ids=EXPORTS)
def test_class_lists_as_they_are_exported(course, capsys, roster, ids):
    course.assign(roster.format(*EMAILS))
    assert f"such as {ids[0]}." in capsys.readouterr().out
    course.hand_in(ids[1])
    rows = course.grade()
    assert {id_: row["total"] for id_, row in rows.items()} == dict(zip(ids, "04"))
    assert "Current Score" not in rows[ids[0]]


@pytest.mark.parametrize(("heading", "id_"), [("sis login id", "alee"), ("ID", "4411")])
def test_a_class_keeps_the_column_of_ids_that_it_began_with(course, heading, id_):
    course.assign(CANVAS, options=["--id", heading])
    course.assign(CANVAS + "Cy,4413,1003,cy,A,,\n")
    rows = course.grade()
    assert len(rows) == 3 and rows[id_]["SIS User ID"] == "1001"


def test_ids_that_an_earlier_release_took_with_their_point_stay_so(course):
    assigning.assign(str(course.set), [{"id": "1001.0"}], course.week)
    course.assign("id,name\n1001.0,Ann\n1002.0,Bo\n")
    assert course.grade()["1001.0"]["name"] == "Ann"


def test_a_corrected_name_and_a_dropped_student_are_followed(course, capsys):
    course.assign()
    course.hand_in("bo", why="Because.")
    course.resave(course.grade(), {"bo": {"q_why": "2"}, "cy": {"group": "mine"}})
    course.assign("id,name,group\n7,Anne,A\ncy,Cy,B\n")
    assert "dropped, with their marks kept: bo." in capsys.readouterr().out
    for _ in range(2):
        rows = course.grade()
        assert (rows["007"]["name"], rows["cy"]["group"]) == ("Anne", "mine")
        assert [rows["bo"][name] for name in ("name", "status", "total")] == ["Bo", "dropped", "6"]
    course.assign()
    assert course.grade()["bo"]["status"] == "marked"


def test_a_workbook_that_has_dropped_the_zeros(course):
    book = Workbook()
    for row in (["ID", "Name"], [7, "Ann"], [], [12, "Bo"]):
        book.active.append(row)
    book.save(course.root / "roster.xlsx")
    run("assign", course.set, course.root / "roster.xlsx", course.week)
    course.hand_in("007")
    assert course.grade()["7"]["total"] == "4"


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        ("name\nAnn\n", "no column headed id"),
        ("id\n", "no students"),
        ("id\n7\n007\n", "twice"),
        ("id,name\n1,Ann\n,Bo\n", "no id"),
        ("id,name\n1,Ann\n#N/A,Bo\n", "no id"),
        ("id,name\n1.23457E+11,Ann\n", "rounded"),
        ("Student,ID,SIS User ID,SIS Login ID\nAnn,4411,,\n", "no id under SIS User ID"),
        ("Name,ID number,Email address\nAnn,1,a@x\nBo,,b@x\n", "no id under ID number.*--id"),
    ],
)
def test_a_bad_roster_is_refused_before_anything_is_made(course, roster, said):
    with pytest.raises(SystemExit, match=said):
        course.assign(roster)
    assert not course.week.exists()


def test_slips_are_named_at_once(course, capsys):
    course.assign()
    with pytest.raises(ValueError, match="no data for the id 'bob'"):
        course.open("bob")
    work = course.open(" BO ")
    course.shown.clear()
    for name, answer in [("mean", "3"), ("mean", np.nan), ("sign", "up"), ("program", "ar")]:
        work.answer(name, answer)
        assert "Not recorded" in capsys.readouterr().out
    assert not course.shown
    work.answer("program", "parameters { real x } model { }")
    assert "cannot be run" in course.shown[0]["text/html"]


def test_every_kind_of_hand_in_gets_a_row(course, monkeypatch):
    course.assign("id\nrenamed\ndoubled\nunrun\nmissing\n")
    course.hand_in("renamed", "missing.ipynb.txt")
    course.hand_in("doubled", "z.ipynb", mean=0)
    whole = course.hand_in("doubled", "a.ipynb").read_text()
    unrun = (course.week / "handout/quiz.ipynb").read_text()
    assignment = course.open("unrun").assignment
    files = {
        "unrun.ipynb": unrun.replace('(\\"\\")', '(\\"unrun\\")'),
        "blank.ipynb": unrun,
        "cut.ipynb": whole[:200],
        "deep.ipynb": "[" * 9000,
        "odd.ipynb": '{"cells": [3]}',
        "huge.ipynb": whole + " " * 20_000,
        "essay.pdf": "%PDF",
        "stranger.ipynb": whole.replace("doubled", "nobody"),
        "last week.ipynb": whole.replace(assignment, "0" * 16),
    }
    for name, text in files.items():
        (course.inbox / name).write_text(text)
    monkeypatch.setattr(saved, "MEGABYTES_A_FILE", 0.02)
    course.set.unlink()  # the key is enough
    rows = course.grade()
    assert {name: (row["status"], row["total"]) for name, row in rows.items()} == {
        "renamed": ("marked", "4"),
        "doubled": ("doubled", "4"),
        "unrun": ("not run", "0"),
        "missing": ("missing", "0"),
        "blank.ipynb": ("not run", ""),
        "cut.ipynb": ("damaged", ""),
        "deep.ipynb": ("damaged", ""),
        "odd.ipynb": ("damaged", ""),
        "huge.ipynb": ("too large", ""),
        "essay.pdf": ("not a notebook", ""),
        "stranger.ipynb": ("unknown id", ""),
        "last week.ipynb": ("other set", ""),
    }
    assert "Different answers are in z.ipynb" in rows["doubled"]["note"]
    assert "hidden truth" not in next(course.week.glob("feedback/missing*")).read_text()


def test_nothing_is_run_and_text_stays_text(course, monkeypatch):
    course.assign('id,name\nbo,"=SUM(1,2)"\n')
    text = "</pre><script>alert(1)</script> $x$ é"
    program = f"#include {course.week / 'key/set.json'}\nmodel {{ while (1) {{ }} }}"
    monkeypatch.setattr(
        "timeseries_course.classroom.marking.answering.load_program", lambda _: None
    )
    path = course.hand_in("bo", "=cmd.ipynb", why=text, program=program)
    notebook = nbformat.read(path, 4)
    notebook.cells[0].source = f"open({str(course.root / 'ran')!r}, 'w')"
    nbformat.write(notebook, path)
    monkeypatch.setattr("stanli.stan_to_mir", None)
    row = course.grade()["bo"]
    assert (row["name"], row["file"], row["to_mark"]) == ("'=SUM(1,2)", "'=cmd.ipynb", "2")
    for path in (course.week / "written.html", *course.week.glob("feedback/*")):
        page = BeautifulSoup(path.read_bytes(), "html.parser")
        assert [pre.text for pre in page("pre")] == [text, program] and not page("script")
    assert not (course.root / "ran").exists()


def test_marking_again_keeps_what_a_person_entered(course):
    course.assign()
    course.hand_in("007", why="Because.")
    course.hand_in("bo", mean=course.open("bo").table("series").y.sum())
    rows = course.grade()
    assert (
        f"1  Too high. {questions.GUESS} That is the sum."
        in (course.week / "summary.txt").read_text()
    )
    edits = {"007": {"q_why": "1,5", "comment": "Schön; gut"}, "bo": {"q_mean": "1", "late": "yes"}}
    course.resave(rows, edits)
    for _ in range(2):
        rows = course.grade()
        assert (rows["007"]["total"], rows["007"]["comment"]) == ("5.5", "Schön; gut")
        assert (rows["bo"]["total"], rows["bo"]["late"]) == ("3", "yes")
    assert "Total: 5.5 of 8" in next(course.week.glob("feedback/007*")).read_text("utf-8")

    course.resave({"bo": rows["bo"]}, {"bo": {"q_mean": ""}})  # and Ann's row is deleted
    course.hand_in("007", why="On second thoughts.")
    record = json.loads((course.week / ".marks.json").read_text())
    record["entered"][course.open("007").ref]["answered"] = "a while ago"
    (course.week / ".marks.json").write_text(json.dumps(record))
    rows = course.grade()
    assert (rows["007"]["total"], rows["bo"]["total"]) == ("5.5", "2")
    assert "has changed" in rows["007"]["note"]


def test_a_spreadsheet_left_open_does_not_undo_a_late_hand_in(course):
    course.assign()
    course.hand_in("bo", why="Because.")
    left_open = course.grade()
    course.hand_in("cy")
    course.grade()
    course.resave(left_open, {"bo": {"q_why": "2"}, "007": {"total": "3"}})
    assert [row["total"] for row in course.grade().values()] == ["3", "6", "4"]


@pytest.mark.parametrize(
    ("column", "cell"),
    [*(("q_why", cell) for cell in ["35", "3/4", "01. Mai", "-1", "2.5", "ok"]), ("total", "45")],
)
def test_an_impossible_mark_is_named_and_nothing_is_changed(course, column, cell):
    course.assign()
    course.hand_in("bo", why="Because.")
    rows = course.grade()
    course.resave(rows, {"bo": {column: cell}, "cy": {"q_mean": "1"}})
    before = contents(course.week)
    with pytest.raises(
        SystemExit, match=f'id bo, column {column}: "{cell}" is not a number from 0'
    ):
        course.grade()
    assert contents(course.week) == before
    course.resave(rows, {"bo": {"q_why": "2"}, "cy": {"q_mean": "1"}})
    assert [row["total"] for row in course.grade().values()] == ["0", "6", "1"]


def test_late_work_is_added_wherever_it_is_put(course):
    course.assign()
    course.hand_in("007", why="On time.")
    course.hand_in("bo", mean=0)
    (course.inbox / "cut.ipynb").write_text("{")
    course.resave(course.grade(), {"007": {"q_why": "2"}})
    course.grade()
    feedback = next(course.week.glob("feedback/007*"))
    before = feedback.read_text()

    late = course.hand_in("bo", "../late/bo.ipynb").parent
    for place in (late, course.inbox, late):
        rows = course.grade(place)
        assert [row["total"] for row in rows.values()] == ["6", "4", "0", ""]
        assert (rows["007"]["status"], rows["bo"]["status"]) == ("marked", "doubled")
    shutil.rmtree(course.inbox)
    course.hand_in("cy")
    assert [row["total"] for row in course.grade().values()] == ["6", "4", "4"]
    assert feedback.read_text() == before
    assert "On time." in (course.week / "written.html").read_text()


def test_a_file_that_is_taken_out_or_a_folder_named_by_mistake_leaves_no_trace(course):
    course.assign()
    course.hand_in("bo")
    wrong = course.hand_in("bo", "by another.ipynb", mean=0)
    assert course.grade()["bo"]["total"] == "2"
    wrong.unlink()
    (course.root / "essays").mkdir()
    (course.root / "essays/essay.pdf").write_text("%PDF")
    assert "essay.pdf" in course.grade(course.root / "essays")
    rows = course.grade()
    assert (len(rows), rows["bo"]["status"], rows["bo"]["total"]) == (3, "marked", "4")
    assert course.grade(course.inbox.rename(course.root / "moved")) == rows


@pytest.mark.parametrize(
    "place",
    [
        "witbo_LATE_4412_901_quiz-1.ipynb",
        "Bo Wit_72_assignsubmission_file/quiz.ipynb",
        "assignment_5_export/submission_12/quiz.ipynb",
    ],
)
def test_downloads_are_marked_without_being_unpacked(course, place):
    course.assign()
    own = course.inbox / "own.zip"
    with zipfile.ZipFile(own, "w") as archive:
        archive.write(course.hand_in("cy"), "handout/quiz.ipynb")
        archive.writestr("handout/data/questions.json", "{}")
    with zipfile.ZipFile(course.root / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(course.hand_in("bo"), place)
        archive.write(own, "cy_4413_902_own.zip")
        archive.writestr("assignment_5_export/submission_metadata.yml", "---")
        archive.writestr("__MACOSX/._quiz.ipynb", "")
    rows = course.grade(course.root / "all.zip")
    assert [row["total"] for row in rows.values()] == ["0", "4", "4"] and rows["bo"][
        "file"
    ] == place


def test_the_marker_is_told_of_a_program_that_stan_rejects(course):
    course.assign()
    course.hand_in("bo", program="parameters { real x } model { }")
    course.hand_in("cy", program="parameters { real x; } model { }")
    rows = course.grade()
    assert "could not be run" in rows["bo"]["note"] and not rows["cy"]["note"]
    assert (course.week / "written.html").read_text().count("cannot be run") == 1


def test_a_class_that_release_0_2_assigned_and_marked(course):
    zipfile.ZipFile(Path(__file__).parent / "releases/0.2.0-class.zip").extractall(course.root)
    old_rows = {row["id"]: row for row in read_csv(course.marks)}
    feedback = {path: path.read_text("utf-8") for path in course.week.glob("feedback/[0b]*")}
    written = BeautifulSoup((course.week / "written.html").read_bytes(), "html.parser")("pre")

    course.assign("id,name\n007,Ann\nbo,Bo\ncy,Cy\ndi,Di\n", name="3")
    gauges = course.open("di").table("gauges")
    course.hand_in("di", "../late/di.ipynb", bias=(gauges.b - gauges.a).mean())
    for place in ("late", "late", "in"):
        rows = course.grade(course.root / place)
        for id_ in ("007", "bo"):  # only the stamp at the end of `ref` may differ
            assert rows[id_] | {"ref": ""} == old_rows[id_] | {"ref": ""}
        assert (rows["cy"]["status"], rows["cy"]["q_bias"], rows["di"]["total"]) == (
            "marked",
            "2",
            "2",
        )
        page = BeautifulSoup((course.week / "written.html").read_bytes(), "html.parser")
        assert page("pre")[:2] == written and len(page("pre")) == 3
        if place == "late":
            assert len(feedback) == 2
            for path, text in feedback.items():
                assert (course.week / "before-update/feedback" / path.name).read_text(
                    "utf-8"
                ) == text
                now = BeautifulSoup(path.with_suffix(".html").read_bytes(), "html.parser").text
                said = re.findall(r"Total: .*|You gave [\d.-]+", text)
                assert not path.exists() and len(said) > 1 and all(one in now for one in said)


def test_marks_that_cannot_be_read_are_left_alone(course):
    course.assign()
    course.marks.write_text("id,mark\nbo,2\n")
    with pytest.raises(SystemExit, match="I have not changed it"):
        course.grade()
    assert course.marks.read_text() == "id,mark\nbo,2\n"


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers(-(10**400), 10**400)
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(JSON)
def test_any_answer_is_refused_or_becomes_plain_json(answer):
    for kind in KINDS.values():
        try:
            plain = kind("name", "").tidy(answer)
        except Mistake:
            continue
        assert kind("name", "").tidy(json.loads(json.dumps(plain, allow_nan=False))) == plain


def test_paths_are_read_either_way_round_and_as_statsmodels_gives_them():
    question = questions.Quantiles("name", "", steps=4)
    paths = np.random.default_rng(0).normal([0, 10, 20, 30], 1, (300, 4))
    expected = np.quantile(paths, [0.05, 0.5, 0.95], axis=0).T
    for answer in (paths, paths.T, paths[:, None], paths.T[:, None]):
        np.testing.assert_allclose(question.tidy(answer), expected)
    with pytest.raises(Mistake, match="200 or more paths"):
        question.tidy(paths[:100])


@pytest.mark.parametrize(
    ("answer", "share", "finding"),
    [
        (11, 1, "Right."),
        (21, 1, "Right."),
        (8.5, 0.5, "A little too low."),
        (22.5, 0.5, "A little too high."),
        (7.9, 0, "Too low."),
        (11.9, 0.5, f"A little too high. {questions.GUESS} Twelve."),
        (12.8, 0, f"Too high. {questions.GUESS} Thirteen."),
    ],
)
def test_a_near_miss_earns_half_and_a_cause_is_only_suggested(answer, share, finding):
    question = questions.Number("name", "")
    target = near(10, 1, {"Twelve.": 12, "Thirteen.": 13}, also=[(20, 22)])
    assert question.mark(answer, target)[:2] == (share, finding)
    as_released = {"kind": "Number", "name": "name", "prompt": ""}
    assert from_json(as_released).mark(answer, target).share == int(share)


def test_feedback_writes_large_numbers_out():
    target = {"value": 7_030_941.2, "tolerance": 218_000, "mistakes": {}}
    assert questions.Number("name", "").mark(0.25, target).detail == (
        "You gave 0.25, and your data supports 7,030,940, with a tolerance of 220,000. "
        "Your answer is 7,030,000 below that."
    )


@pytest.mark.parametrize(("centre", "width"), [(0, 1), (0, 0.5), (0, 2), (1, 1)])
def test_the_loss_is_the_normal_distribution_s(centre, width):
    def loss(q):
        return norm.pdf(q) + q * (norm.cdf(q) - questions.LEVELS)

    best = norm.ppf(questions.LEVELS)
    futures = spread_like(norm.ppf(np.linspace(0, 1, 9999)[1:-1, None]))["futures"]
    found = questions.relative_loss(centre + width * best[None], np.array(futures))
    assert found == pytest.approx(np.mean(loss(centre + width * best) / loss(best)), rel=0.02)


def test_the_contest(course):
    course.assign(name="contest")
    course.assign("id\nbo\ncy\nlate\n", name="contest")
    assert course.open("late").table("daily").equals(course.open("bo").table("daily"))
    targets = read_key(course.week).setting["shared"]["targets"]
    course.hand_in("bo", **{name: np.tile(t["actual"], (3, 1)) for name, t in targets.items()})
    course.hand_in("cy", **{name: t["rivals"]["forecast"] for name, t in targets.items()})
    course.hand_in("late", daily=targets["daily"]["rivals"]["naive"])
    rows = course.grade()
    board = {row["entry"]: row["score"] for row in read_csv(course.week / "leaderboard.csv")}
    assert set(board) == {"bo", "cy", "(forecast)", "(naive)", "(seasonal naive)"}
    assert next(iter(board.items())) == ("bo", "0.000") and board["(seasonal naive)"] == "1.000"
    assert board["cy"] == board["(forecast)"]
    assert rows["bo"]["status"] == "marked"

    before = read_csv(course.week / "leaderboard.csv")
    (course.week / ".hand-ins.json").unlink()  # as release 0.2 would have left the folder
    course.grade(course.hand_in("late", "../late/late.ipynb").parent)
    assert read_csv(course.week / "leaderboard.csv") == before


def test_a_set_taken_alone(course, capsys):
    run("practise", course.set, course.week)
    work = course.open("me")
    work.answer("mean", work.table("series").y.mean())
    work.mark()
    assert "Total: 2 of 8" in capsys.readouterr().out
    notebook = course.week / "handout/quiz.ipynb"
    notebook.write_text("my work")
    run("practise", course.set, course.week)
    assert notebook.read_text() == "my work"


SET_3 = '''
from helpers import sample
program = """
data { int n; vector[n] a; vector[n] b; }
transformed data { real unit = sd(a[2:n] - a[1:(n - 1)]); }
parameters { vector[n] z; real bias; real<lower=0> sigma_a, sigma_b, sigma_level; }
transformed parameters { vector[n] level = mean(a) + unit * z; }
model {
  [sigma_a, sigma_b, sigma_level] ~ normal(0, 2 * unit);
  level[2:n] ~ normal(level[1:(n - 1)], sigma_level);
  a ~ normal(level, sigma_a);
  b ~ normal(level + bias, sigma_b);
}
generated quantities {
  vector[14] future, depth;
  real now = level[n];
  for (h in 1:14) {
    now = normal_rng(now, sigma_level);
    depth[h] = now;
    future[h] = normal_rng(now, sigma_a);
  }
}
"""
fit = sample(program, work.stan_data("program"), warmup=400, draws=500)
bias, sigma_level, readings = fit["bias"].mean(), fit["sigma_level"].mean(), fit["future"]
steadier = "a" if fit["sigma_a"].mean() < fit["sigma_b"].mean() else "b"
risk = np.mean(fit["depth"].min(axis=1) < gauges.limit[1])
'''


def test_a_stan_set_from_the_handout_to_the_marks(course, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "00" * size)
    monkeypatch.setenv("PYTHONPATH", str(COURSE))
    course.assign("id\n007\n", name="3")
    home = Path(shutil.copytree(course.week / "handout", course.root / "a laptop" / "set"))
    notebook = nbformat.read(home / "set03.ipynb", 4)
    notebook.cells[1].source = notebook.cells[1].source.replace('""', '"007"') + SET_3
    for cell in notebook.cells:
        if cell.source.startswith("work.answer"):
            cell.source = cell.source.replace("...", cell.source.split('"')[1])
    NotebookClient(notebook, resources={"metadata": {"path": home}}).execute()
    assert "Every answer is recorded" in notebook.cells[-1].outputs[-1].data["text/html"]
    nbformat.write(notebook, course.inbox / "Untitled.ipynb")
    monkeypatch.setattr("timeseries_course.classroom.marking.models.sample", None)
    row = course.grade()["007"]
    assert (row["total"], row["out_of"], row["to_mark"]) == ("16", "16", "0")


def test_two_markers_with_a_copy_each_lose_no_mark(course, capsys):
    course.assign()
    course.hand_in("bo", why="Because.")
    course.hand_in("cy", why="Since.")
    copy = course.grade()
    course.resave(copy, {"bo": {"q_why": "0", "q_mean": "1", "comment": "- see me"}})
    course.grade()
    course.resave(copy, {"cy": {"q_why": "2"}})
    capsys.readouterr()
    copy = course.grade()
    assert [copy["bo"][name] for name in ("q_why", "q_mean", "total")] == ["0", "1", "3"]
    assert copy["cy"]["total"] == "6"
    assert "id bo, column q_mean" in capsys.readouterr().out

    course.resave(copy, {"cy": {"q_why": "1"}})
    course.grade()
    course.resave(copy, {"bo": {"q_why": "", "q_mean": "2"}})
    rows = course.grade()
    assert (rows["cy"]["q_why"], rows["bo"]["q_why"], rows["bo"]["q_mean"]) == ("1", "", "2")
    assert "</b> - see me" in next(course.week.glob("feedback/bo*")).read_text()


def test_what_is_typed_into_an_empty_column_of_the_roster_is_kept(course):
    course.assign("id,room,oral\nbo,007,\n")
    course.resave(course.grade(), {"bo": {"room": "7", "oral": "9"}})
    for _ in range(2):
        row = course.grade()["bo"]
        assert (row["room"], row["oral"]) == ("007", "9")


@pytest.mark.parametrize("place", ["in", "late"])
def test_a_copy_that_has_lost_an_output_costs_no_mark(course, place):
    course.assign()
    notebook = nbformat.read(course.hand_in("bo"), 4)
    course.grade()
    del notebook.cells[1]
    (course.root / place).mkdir(exist_ok=True)
    nbformat.write(notebook, course.root / place / "a.ipynb")
    row = course.grade(course.root / place)["bo"]
    assert (row["status"], row["total"]) == ("doubled", "4")


def test_a_program_is_recorded_where_stan_is_not_installed(course, monkeypatch):
    def no_stan(_):
        raise SetupError("Stan is not installed.")

    course.assign()
    monkeypatch.setattr("timeseries_course.classroom.marking.answering.load_program", no_stan)
    course.hand_in("bo", program="model { }")
    assert not course.grade()["bo"]["note"]
    assert "model { }" in (course.week / "written.html").read_text()
