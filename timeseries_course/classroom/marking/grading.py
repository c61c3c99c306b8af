"""`grade`: from a folder of hand-ins to marks, feedback and a summary."""

from datetime import UTC, datetime
from pathlib import Path

from timeseries_course.classroom.marking import reports
from timeseries_course.classroom.marking.entries import roster_column, update_marks
from timeseries_course.classroom.marking.feedback import OWN_JUPYTERLAB, feedback, feedback_path
from timeseries_course.classroom.marking.hand_ins import HandIn, read_hand_ins
from timeseries_course.classroom.marking.key import Key, read_json, read_key, write_json
from timeseries_course.classroom.marking.leaderboard import LEADERBOARD, leaderboard
from timeseries_course.classroom.marking.marks import mark_answers, points
from timeseries_course.classroom.marking.questions import Mark
from timeseries_course.classroom.marking.received import latest, with_earlier_hand_ins
from timeseries_course.classroom.marking.sheets import Row, csv_bytes, reference
from timeseries_course.classroom.pages import page
from timeseries_course.writing import back_up, sole_writer, write_whole

ADDRESS_RECORD = ".lessons.json"


def grade(folder: Path, handed_in: Path, lessons: str | None = None) -> str:
    """Add these hand-ins to any earlier ones, write every report, and say what was found.

    `lessons` is the address of the students' notebooks folder, for the feedback's links.
    """
    key = read_key(folder)
    if folder.resolve().is_relative_to(handed_in.resolve()):
        raise ValueError(f"Put the hand-ins in a folder of their own, such as {folder / 'in'}.")
    fresh = list(read_hand_ins(handed_in, key))
    with sole_writer(folder):
        hand_ins = with_earlier_hand_ins(folder, key, str(handed_in.resolve()), fresh)
        rows, summary = _write_reports(folder, key, hand_ins, _remembered(folder, lessons))
    said = f"{summary}\nWrote {folder / 'marks.csv'}, and the reports beside it."
    if any(row.get("to_mark", "0") != "0" for row in rows):
        said += (
            f"\nRead {folder / 'written.html'}, enter its marks in marks.csv, and run this again."
        )
    return said


def current_marks(folder: Path, key: Key) -> dict[str, Row]:
    """Each student's row by reference, with any entries made in marks.csv since it was graded.

    The feedback is written again too, so that it shows the same marks.
    """
    with sole_writer(folder):
        hand_ins = with_earlier_hand_ins(folder, key, "", [])
        rows, _ = _write_reports(folder, key, hand_ins, _remembered(folder))
    return {row["ref"]: row for row in rows}


def _remembered(folder: Path, lessons: str | None = None) -> str:
    """The address of the lessons, which need be given only once for a folder."""
    path = folder / ADDRESS_RECORD
    if lessons:
        if not lessons.startswith(("http://", "https://")):
            raise ValueError("The address of the lessons must start with http:// or https://.")
        write_json(path, {"lessons": lessons})
    return read_json(path)["lessons"] if path.exists() else OWN_JUPYTERLAB


def _write_reports(
    folder: Path, key: Key, hand_ins: list[HandIn], lessons: str
) -> tuple[list[Row], str]:
    chosen = {ref: latest([one for one in hand_ins if one.ref == ref]) for ref in key.students}
    marks = {
        ref: {name: Mark(*saved) for name, saved in one.marks.items()}
        or mark_answers(key, ref, one.answers)
        for ref, one in chosen.items()
    }
    fresh = [_student_row(key, ref, one, marks[ref]) for ref, one in chosen.items()]
    fresh += [_stray_row(one) for one in hand_ins if one.ref is None]
    rows = update_marks(folder, key, fresh)

    answered = {ref: one for ref, one in chosen.items() if one.time}
    for ref, row in zip(key.students, rows):
        path = feedback_path(folder, row["id"], ref)
        content = feedback(key, ref, chosen[ref].answers, marks[ref], row, lessons)
        _save(path, page("feedback.html", **content))
        if (as_text := path.with_suffix(".txt")).exists():  # from release 0.2, and now out of date
            back_up(as_text, folder, f"feedback/{as_text.name}")
            as_text.unlink()
    _save(folder / "written.html", reports.written_answers(key, answered, marks))
    if board := leaderboard(key, answered):
        write_whole(folder / LEADERBOARD, csv_bytes(board))
    summary = reports.summary(key, rows, {ref: marks[ref] for ref in answered})
    _save(folder / "summary.txt", summary)
    return rows, summary


def _student_row(key: Key, ref: str, hand_in: HandIn, marks: dict[str, Mark]) -> Row:
    roster = key.students[ref]["roster"]
    status = "dropped" if ref in key.dropped else hand_in.status
    row = {"id": roster["id"]} | {roster_column(name): cell for name, cell in roster.items()}
    row |= {"status": status, "total": "", "out_of": str(key.out_of), "to_mark": ""}
    row |= points(key, marks)
    answered = f"{datetime.fromtimestamp(hand_in.time, UTC):%F %T} UTC" if hand_in.time else ""
    row |= {"comment": "", "answered": answered, "file": hand_in.file, "note": hand_in.note}
    return row | {"ref": ref}


def _stray_row(hand_in: HandIn) -> Row:
    ref = reference("file", hand_in.file.encode(errors="replace").hex())
    return {"status": hand_in.status, "file": hand_in.file, "note": hand_in.note, "ref": ref}


def _save(path: Path, text: str) -> None:
    write_whole(path, text.encode(errors="replace"))
