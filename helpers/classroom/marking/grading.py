"""`grade`: from a folder of hand-ins to marks, feedback and a summary."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from helpers.classroom.marking import reports
from helpers.classroom.marking.gradebook import roster_column, update_marks
from helpers.classroom.marking.hand_ins import HandIn, read_hand_ins
from helpers.classroom.marking.key import Key, read_key
from helpers.classroom.marking.questions import Mark
from helpers.classroom.marking.sheets import Row, csv_bytes, reference
from helpers.classroom.writing import sole_writer


def grade(folder: Path, handed_in: Path) -> str:
    """Write every report into `folder`, and return the summary."""
    key = read_key(folder)
    if folder.resolve().is_relative_to(handed_in.resolve()):
        raise ValueError(f"Put the hand-ins in a folder of their own, such as {folder / 'in'}.")
    hand_ins = list(read_hand_ins(handed_in, key))
    chosen = {ref: _choose([one for one in hand_ins if one.ref == ref]) for ref in key.students}
    marks = {ref: reports.mark_answers(key, ref, one.answers) for ref, one in chosen.items()}
    fresh = [_student_row(key, ref, one, marks[ref]) for ref, one in chosen.items()]
    fresh += [_stray_row(one) for one in hand_ins if one.ref is None]
    with sole_writer(folder):
        rows = update_marks(folder, key, fresh)

    (folder / "feedback").mkdir(exist_ok=True)
    for ref, row in zip(key.students, rows):
        text = reports.feedback(key, ref, marks[ref], row)
        if not chosen[ref].answers:
            text = f"No saved answers were found under your id.\n\n{text}"
        _save(folder / "feedback" / _file_name(row["id"], ref), text)
    answers = {ref: one.answers for ref, one in chosen.items() if one.answers}
    _save(folder / "written.html", reports.written_answers(key, answers))
    if board := reports.leaderboard(key, answers):
        (folder / "leaderboard.csv").write_bytes(csv_bytes(board))
    summary = reports.summary(key, rows, {ref: marks[ref] for ref in answers})
    _save(folder / "summary.txt", summary)
    return summary


def _choose(own: list[HandIn]) -> HandIn:
    """Of one student's files, the one with the latest answer."""
    if not own:
        return HandIn("", "missing")
    latest = max(own, key=lambda one: (bool(one.answers), one.time))
    if len(own) == 1:
        return latest
    others = [one for one in own if one is not latest]
    alike = all(one.answers == latest.answers for one in others)
    note = f"Marked the latest. {'The same' if alike else 'Different'} answers are in "
    note += f"{', '.join(one.file for one in others)}. {latest.note}"
    return replace(latest, status="doubled", note=note)


def _student_row(key: Key, ref: str, hand_in: HandIn, marks: dict[str, Mark]) -> Row:
    roster = key.students[ref]["roster"]
    out_of = sum(question.points for question in key.questions)
    row = {"id": roster["id"]} | {roster_column(name): cell for name, cell in roster.items()}
    row |= {"status": hand_in.status, "total": "", "out_of": str(out_of), "to_mark": ""}
    row |= reports.points(key, marks)
    answered = f"{datetime.fromtimestamp(hand_in.time, UTC):%F %T} UTC" if hand_in.answers else ""
    row |= {"comment": "", "answered": answered, "file": hand_in.file, "note": hand_in.note}
    return row | {"ref": ref}


def _stray_row(hand_in: HandIn) -> Row:
    ref = reference("file", hand_in.file.encode(errors="replace").hex())
    return {"status": hand_in.status, "file": hand_in.file, "note": hand_in.note, "ref": ref}


def _file_name(student: str, ref: str) -> str:
    safe = re.sub(r"[^\w@-]+", "_", student)[:40]
    return f"{safe}-{ref}.txt"


def _save(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", errors="replace")
