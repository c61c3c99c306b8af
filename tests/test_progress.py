"""`progress` for one learner, and for a class as each system downloads it."""

import contextlib
import io
import zipfile

import nbformat
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, new_output

from helpers import progress
from timeseries_course.classroom import cli
from timeseries_course.exercises import saved
from timeseries_course.exercises.lessons import SOURCES, lesson_of
from tools import lessons

FIRST, SECOND = (f"{source.stem}.ipynb" for source in SOURCES[:2])
EXERCISE = {f"{source.stem}.ipynb": name for name, source in lesson_of().items()}


def notebook(lesson, verdict="Correct."):
    outputs = [new_output("stream", text=verdict)] if verdict else []
    cell = new_code_cell(f'check("{EXERCISE[lesson]}", 1)', outputs=outputs)
    return nbformat.writes(new_notebook(cells=[cell])).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip", "zip in a folder"])
def report(request, tmp_path, capsys):
    def lines(files):
        if request.param != "folder":
            files = {"download.zip": zipped(files)}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        cli.main(["progress", str(tmp_path / ("download.zip" if request.param == "zip" else ""))])
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return lines


GRADESCOPE = b"""---
submission_11:
  :submitters:
  - :name: Ann Lee
    :sid: '1001'
    :email: ann@example.invalid
submission_12:
  :submitters:
  - :name: Bo Wit
    :sid:
    :email: bo@example.invalid
"""
MOODLE = "Ann Lee_71_assignsubmission_file", "Bo Wit_72_assignsubmission_file"


@pytest.mark.parametrize(
    ("places", "students"),
    [
        (["leeann_4411_901_{}", "leeann_4411_902_{}", "bo_LATE_45_903_{}"], "leeann_4411,bo_45"),
        (["anon_x7Q_901_{}", "anon_x7Q_902_{}", "LATE_anon_b2_903_{}"], "anon_x7Q,anon_b2"),
        ([f"{MOODLE[i]}/{{}}" for i in (0, 0, 1)], "Ann Lee_71,Bo Wit_72"),
        ([f"{MOODLE[i]}_{{}}" for i in (0, 0, 1)], "Ann Lee_71,Bo Wit_72"),
        (
            [f"assignment_5_export/submission_{number}/{{}}" for number in (11, 11, 12)],
            "ann@example.invalid,bo@example.invalid",
        ),
        (["submissions/ann/{}", "submissions/ann/{}", "submissions/bo/{}"], "ann,bo"),
        (["term/1/ann/notebooks/{}", "term/1/ann/{}", "term/1/bo/work/notebooks/{}"], "ann,bo"),
        (["all/ann_{}", "all/ann-{}", "all/bo_123_{}"], "ann,bo_123"),
    ],
)
def test_each_student_gets_one_row(report, places, students):
    files = {
        place.format(name): notebook(name) for place, name in zip(places, [FIRST, SECOND, FIRST])
    }
    lines = report(files | {"assignment_5_export/submission_metadata.yml": GRADESCOPE})
    ann, bo = students.split(",")
    assert sorted(lines[3:]) == sorted([f"{ann} 1 1", f"{bo} 1 0"])


def test_who_is_stuck_and_what_was_not_counted(report):
    lines = report(
        {
            "ann.zip": zipped({f"work/notebooks/{FIRST}": notebook(FIRST)}),
            f"bo_123_{FIRST}": notebook(FIRST, "Not yet."),
            f"bo_123/notebooks/solutions/{FIRST}": notebook(FIRST),
            f"cy/{FIRST}": notebook(FIRST, None),
            "cut.ipynb": b"{",
        }
    )
    stuck = f"1 {EXERCISE[FIRST]}, in lesson 00: bo_123"
    assert {"ann 1", "bo_123 0", "cy 0", stuck} <= set(lines)
    assert "Not counted for cy: 1 answered but not run." in lines
    assert any(line.endswith("cut.ipynb': damaged.") for line in lines)


def test_a_zip_file_has_the_limits_of_a_loose_one(report, monkeypatch):
    monkeypatch.setattr(saved, "MEGABYTES_A_FILE", 0.01)
    large = notebook(FIRST) + b" " * 20_000
    files = {"ann.ipynb": notebook(FIRST), "large.ipynb": large, "cut.zip": b"PK"}
    files["inner.zip"] = zipped({"large.ipynb": large})
    files["odd.zip"] = zipped({FIRST: large}, zipfile.ZIP_BZIP2)
    skipped = [line.rpartition(": ")[2] for line in report(files) if line.startswith("Skipped")]
    assert sorted(skipped) == ["damaged.", "too large.", "too large.", "unreadable."]


def test_a_download_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "ZIP_LIMITS", [(0.01, 10)])
    (tmp_path / "all.zip").write_bytes(zipped({f"{n}.ipynb": " " * 4000 for n in range(3)}))
    with pytest.raises(SystemExit, match="all.zip was not read. It holds over"):
        cli.main(["progress", str(tmp_path / "all.zip")])


def test_answers_whose_outputs_were_cleared_are_reported(tmp_path):
    for source in SOURCES:
        nbformat.write(lessons.learner_notebook(source), tmp_path / f"{source.stem}.ipynb")
    assert "not run" not in repr(progress(tmp_path))

    cleared = lessons.learner_notebook(SOURCES[1])
    for cell in [cell for cell in cleared.cells if "exercise" in lessons.tags(cell)][:4]:
        cell.source = cell.source.replace("...", "1")
    nbformat.write(cleared, tmp_path / SECOND)
    said = progress(tmp_path)
    assert "(4 answered but not run)" in str(said.lessons[1]) and "Run All Cells" in repr(said)


@settings(max_examples=300)
@example([(-4, 1)], True)  # its list of files then seems to start before the zip file does
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=4), st.booleans())
def test_a_damaged_zip_file_never_stops_the_others_being_read(tmp_path_factory, changes, is_inner):
    content = bytearray(zipped({"é.ipynb": '{"cells": []}'}))
    for at, byte in changes:
        content[at % len(content)] = byte
    folder = tmp_path_factory.mktemp("in")
    (folder / "a.zip").write_bytes(zipped({"b.zip": content}) if is_inner else content)
    (folder / "z.ipynb").write_text('{"cells": []}')
    read = []
    for file in saved.files_in(folder):
        with contextlib.suppress(saved.Unreadable):
            read.append((file.path.name, saved.read_cells(file)))
    assert read[-1] == ("z.ipynb", [])


def test_a_student_who_solved_it_in_another_copy_is_not_stuck(report):
    files = {f"ann/{FIRST}": notebook(FIRST), "ann/copy.ipynb": notebook(FIRST, "Not yet.")}
    assert "Tried and not yet solved:" not in report(files | {f"bo/{FIRST}": notebook(FIRST)})


def test_a_download_with_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "ZIP_LIMITS", [(1, 2)])
    (tmp_path / "all.zip").write_bytes(zipped({f"{n}.ipynb": "" for n in range(3)}))
    with pytest.raises(SystemExit, match="or 2 files"):
        cli.main(["progress", str(tmp_path / "all.zip")])
