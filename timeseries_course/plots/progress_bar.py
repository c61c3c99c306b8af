"""The course's one progress bar: a line of text that clears itself, in a notebook or a terminal."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from tqdm import tqdm

from timeseries_course.plots.figure import in_notebook

QUIET_SECONDS, REFRESH_SECONDS = 0.5, 0.25
_open_bars: list[Bar] = []


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Bar]:
    """A bar that counts up to `total`, or only a clock without one. TQDM_DISABLE=1 hides it."""
    bar = Bar(description, total)
    _open_bars.append(bar)
    try:
        yield bar
    finally:
        _open_bars.remove(bar)
        bar.line.clear()


class Bar:
    def __init__(self, description: str, total: int | None) -> None:
        self.description, self.total, self.n = description, total, 0
        self.line = NotebookLine() if in_notebook() else TerminalLine()
        self.started = monotonic()
        self.next_drawing = self.started + QUIET_SECONDS

    def update(self, n: int = 1) -> None:
        """Count `n` more steps. Only the outermost bar shows, so it is the one to refresh."""
        self.n += n
        if _open_bars and os.environ.get("TQDM_DISABLE", "") in ("", "0"):
            _open_bars[0].refresh()

    def refresh(self) -> None:
        now = monotonic()
        if now < self.next_drawing:
            return
        self.next_drawing = now + REFRESH_SECONDS
        layout = "{desc}: {elapsed}"
        if self.total:
            layout = "{desc}: {percentage:3.0f}% |{bar:25}| {elapsed}"
        text = tqdm.format_meter(
            self.n,
            self.total,
            now - self.started,
            prefix=self.description,
            ascii=" =",
            bar_format=layout,
        )
        self.line.write(text)


class TerminalLine:
    """A line that is rewritten by going back to its start."""

    def __init__(self) -> None:
        self.stream = sys.stdout  # as it is now, since a sampler may capture it later
        self.width = 0

    def write(self, text: str) -> None:
        text = text[: shutil.get_terminal_size().columns - 1]  # a wrapped line cannot be erased
        print("\r" + text.ljust(self.width), end="\r", file=self.stream, flush=True)
        self.width = len(text)

    def clear(self) -> None:
        if self.width:
            self.write("")


class NotebookLine:
    """An output of its own, since printed text that is erased still leaves a blank line."""

    output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        if self.output is None:
            self.output = display({"text/plain": text}, raw=True, display_id=True)
        else:
            self.output.update({"text/plain": text}, raw=True)

    def clear(self) -> None:
        from IPython.display import publish_display_data

        if self.output is not None:
            # Not `update`, which sends nothing when it has nothing to show.
            publish_display_data({}, transient={"display_id": self.output.display_id}, update=True)
