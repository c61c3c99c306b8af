"""Remember the hand-ins of every folder that has been graded, so that late work only adds."""

from dataclasses import asdict, replace
from pathlib import Path

from timeseries_course.classroom.marking.hand_ins import HandIn
from timeseries_course.classroom.marking.key import Key, read_json, write_json
from timeseries_course.classroom.marking.migrating import hand_ins_from_reports

RECEIVED = ".hand-ins.json"


def with_earlier_hand_ins(folder: Path, key: Key, source: str, fresh: list[HandIn]) -> list[HandIn]:
    """`fresh` are the ones that have just been read from `source`."""
    if (folder / RECEIVED).exists():
        earlier = [HandIn(**saved) for saved in read_json(folder / RECEIVED)["hand_ins"]]
    else:
        earlier = hand_ins_from_reports(folder, key)
    fresh = [replace(one, source=source) for one in fresh]
    kept = [old for old in earlier if not _is_replaced(old, source, fresh)]
    # A folder with no answers at all was probably named by mistake, so it leaves no trace.
    saved = [*kept, *fresh] if any(one.time for one in fresh) else kept
    write_json(folder / RECEIVED, {"hand_ins": [asdict(one) for one in saved]})
    return kept + fresh


def _is_replaced(old: HandIn, source: str, fresh: list[HandIn]) -> bool:
    """Answers give way only to the same answers, or to the student's files in the same folder."""
    if not old.time:
        is_back = any(new.ref == old.ref if old.ref else new.file == old.file for new in fresh)
        return is_back or old.source == source
    own = [new for new in fresh if new.ref == old.ref and new.time]
    if old.marks:  # rebuilt from the reports, which give a time only to the second
        return any(int(new.time) == old.time for new in own)
    is_same = any((new.time, new.answers) == (old.time, old.answers) for new in own)
    return is_same or (old.source == source and bool(own))


def latest(own: list[HandIn]) -> HandIn:
    """Of one student's files, the one with the latest answer, and then with the most answers."""
    chosen = max(own, key=lambda one: (one.time, len(one.answers)), default=HandIn("", "missing"))
    if not (others := [one for one in own if one is not chosen]):
        return chosen
    alike = all(one.answers == chosen.answers for one in others)
    files = [
        one.file if one.source == chosen.source else Path(one.source, one.file).as_posix()
        for one in others
    ]
    note = f"Marked the latest file. {'The same' if alike else 'Different'} answers are in "
    return replace(chosen, status="doubled", note=f"{note}{', '.join(files)}. {chosen.note}")
