"""Rank a contest's entries."""

import numpy as np

from timeseries_course.classroom.marking.hand_ins import HandIn
from timeseries_course.classroom.marking.key import Key
from timeseries_course.classroom.marking.questions import pinball
from timeseries_course.classroom.marking.sheets import Row

LEADERBOARD = "leaderboard.csv"


def leaderboard(key: Key, hand_ins: dict[str, HandIn]) -> list[Row]:
    """Each full entry's loss on the held-back values, as a share of the first rival's."""
    targets = (key.setting["shared"] or {}).get("targets", {})
    contested = {name: target for name, target in targets.items() if "actual" in target}
    if not contested:
        return []

    def losses(forecasts: list[list]) -> np.ndarray:
        actuals = [np.array([target["actual"]]) for target in contested.values()]
        return np.array([pinball(np.array(f), y).sum() for f, y in zip(forecasts, actuals)])

    entries = [
        (f"({rival})", [target["rivals"][rival] for target in contested.values()])
        for rival in next(iter(contested.values()))["rivals"]
    ]
    scores = []
    for ref, hand_in in hand_ins.items():
        student = key.students[ref]["roster"]["id"]
        if hand_in.score is not None:
            scores.append((hand_in.score, student))
        elif all(forecasts := [hand_in.answers.get(name, []) for name in contested]):
            entries.append((student, forecasts))
    yardstick = losses(entries[0][1])
    scores += [(round(np.mean(losses(own) / yardstick), 3), name) for name, own in entries]
    return [
        {"rank": str(1 + sum(s < score for s, _ in scores)), "entry": name, "score": f"{score:.3f}"}
        for score, name in sorted(scores)
    ]
