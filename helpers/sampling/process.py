"""Start a worker, follow its progress, and stop it on an interrupt."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil

from helpers.sampling import worker


class WorkerFailed(Exception):
    def __init__(self, reason: str, log: str) -> None:
        super().__init__(reason)
        self.log = log


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    # Windows will not delete a file until a killed process has let go of it.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run_worker(
    engine: ModuleType, task: str, arguments: tuple, scratch: Path, tick: Callable[[int], object]
) -> Any:
    """What `engine.<task>` returns. `tick` is told the iterations done, as they mount up."""
    (scratch / "job").write_bytes(pickle.dumps((task, arguments)))
    log, module = scratch / "log", engine.__name__.split(".")[-1]
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [sys.executable, "-W", "ignore", worker.__file__, module, str(os.getpid())],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=scratch,
            env=os.environ | {"TMPDIR": str(scratch), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # an interrupt reaches us alone, and we stop the rest
        ) as child,
    ):
        try:
            while child.poll() is None:
                tick(_iterations_done(log))
                time.sleep(0.05)
        finally:
            if child.poll() is None:
                with contextlib.suppress(psutil.NoSuchProcess):
                    parent = psutil.Process(child.pid)
                    parent.suspend()  # so that it starts nothing new meanwhile
                    worker.stop_descendants(parent)
                child.kill()
    if (scratch / "outcome").exists() and child.returncode == 0:
        return pickle.loads((scratch / "outcome").read_bytes())
    failure = scratch / "failure"
    reason = failure.read_text("utf-8") if failure.exists() else "The process was terminated."
    raise WorkerFailed(reason, log.read_text("utf-8", errors="replace"))


def _iterations_done(log: Path) -> int:
    reports = [line.split() for line in log.read_bytes().split(b"\n")[:-1]]
    latest = {words[1]: int(words[2]) for words in reports if words[:1] == [b"@progress"]}
    return sum(latest.values())


def available_cores() -> int:
    """The cores that we may use, which in a container can be far fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = [cores or 1, float(os.environ.get("CPU_LIMIT") or "inf")]  # set by JupyterHub
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        allowed.append(int(quota) / int(period))
    return max(1, round(min(allowed)))
