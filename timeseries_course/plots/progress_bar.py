"""The course's one progress bar: a line of text that clears itself, in a notebook or a terminal."""

import math
import os
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from timeseries_course.plots.figure import in_notebook

QUIET_SECONDS, REFRESH_SECONDS = 0.5, 0.25
_open_bars: list[tqdm] = []


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[tqdm]:
    """A bar that counts up to `total`, or only a clock without one. TQDM_DISABLE=1 hides it."""
    hidden = _open_bars or os.environ.get("TQDM_DISABLE", "") not in ("", "0")
    meter = "{percentage:3.0f}% |{bar:25}| " if total else ""
    with _Bar(
        desc=description,
        total=total,
        bar_format="{desc}: " + meter + "{elapsed}",
        ascii=" =",
        file=_NotebookLine() if in_notebook() else sys.stdout,
        position=0,
        leave=False,
        disable=False,  # a disabled bar would not count
        delay=math.inf if hidden else QUIET_SECONDS,
        mininterval=REFRESH_SECONDS,
        miniters=0,
    ) as bar:
        _open_bars.append(bar)
        try:
            yield bar
        finally:
            _open_bars[:] = [other for other in _open_bars if other is not bar]


class _Bar(tqdm):
    monitor_interval = 0  # starts no thread
    _lock = threading.RLock()  # tqdm's own lock would start a process on a Mac

    def update(self, n: float | None = 1) -> None:
        """Only the outermost bar shows, so an inner one keeps its clock moving."""
        super().update(n)
        for outermost in _open_bars[:1]:
            tqdm.update(outermost, 0)


class _NotebookLine:
    """An output of its own, since printed text that is erased still leaves a blank line."""

    def __init__(self) -> None:
        self.identity, self.is_shown = {"display_id": uuid.uuid4().hex}, False

    def write(self, text: str) -> None:
        from IPython.display import publish_display_data

        content = {"text/plain": text.strip()} if text.strip() else {}
        if content or self.is_shown:
            publish_display_data(content, transient=self.identity, update=self.is_shown)
            self.is_shown = True
