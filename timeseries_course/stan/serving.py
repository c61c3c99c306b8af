"""The worker's side of `worker.py`: take jobs from standard input, and send back what happens."""

import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from typing import IO, Any

import psutil

from timeseries_course.stan.errors import SetupError

_replies: list[IO[bytes]] = []
_one_at_a_time = threading.Lock()  # the chains run in threads, and any of them may print


def tell(kind: str, content: Any) -> None:
    """Send the kernel one of the messages that `Worker` knows."""
    with _one_at_a_time:
        for pipe in _replies:
            pickle.dump((kind, content), pipe, pickle.HIGHEST_PROTOCOL)
            pipe.flush()


def ask_for_memory(size: float) -> None:
    """Raise this job's allowance by the bytes that its draws will take."""
    if size > (free := psutil.virtual_memory().available):
        raise SetupError(
            f"These draws need about {size / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is "
            "free. Ask for fewer draws, or keep fewer variables."
        )
    tell("need", size)


def serve() -> None:
    # Moved off the standard streams, which libraries and their child processes also use.
    requests = os.fdopen(os.dup(0), "rb")
    _replies.append(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_take_jobs, args=[requests, jobs], daemon=True).start()
    while True:
        job, arguments = jobs.get()
        try:
            tell("result", job(*arguments))
        except Exception as error:
            sys.stdout.flush()
            tell("error", error)


def _take_jobs(requests: IO[bytes], jobs: queue.SimpleQueue) -> None:
    """A kernel that is killed cannot stop us, but its end of our input closes."""
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        for folder in sys.argv[1:]:
            shutil.rmtree(folder, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)
