"""Time and peak memory of a process together with everything that it starts."""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

import psutil


@dataclass
class Usage:
    seconds: float = 0
    gigabytes: float = 0


def gigabytes_in_use(root: psutil.Process, include_root: bool = True) -> float:
    """Pages that processes share are counted once, where the system can tell (Linux's PSS)."""
    total = 0
    for process in [root] * include_root + root.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 1e9


@contextlib.contextmanager
def metered(pid: int | None = None, include_root: bool = True) -> Iterator[Usage]:
    usage, finished = Usage(), threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            now = gigabytes_in_use(psutil.Process(pid), include_root)
            usage.gigabytes = max(usage.gigabytes, now)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - start
        finished.set()
