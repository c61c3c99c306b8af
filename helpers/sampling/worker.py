"""The child process that compiles or samples, so that the kernel never does.

`process.py` starts it as a script in a scratch folder, which holds the job and gets the outcome.
It imports no `helpers`, since that would add a second to every fit.
"""

import contextlib
import importlib
import os
import pickle
import shutil
import sys
import threading
import time
from pathlib import Path

import psutil

# Whichever thread ends the process takes this for good, so the other cannot get in its way.
ENDING = threading.Lock()


def stop_descendants(process: psutil.Process) -> None:
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()


def stop_with_kernel(pid: int, scratch: Path) -> None:
    """A kernel that is killed cannot tell us, so keep an eye on it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        kernel = psutil.Process(pid)
        while kernel.is_running() and kernel.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    ENDING.acquire()
    stop_descendants(psutil.Process())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def report(chain: int, iteration: int) -> None:
    os.write(1, f"\n@progress {chain} {iteration}\n".encode())  # an engine may redirect print


def main() -> None:
    scratch = Path.cwd()  # now, since CmdStanPy moves into its own folder to compile
    threading.Thread(target=stop_with_kernel, args=[int(sys.argv[2]), scratch], daemon=True).start()
    engine = importlib.import_module(sys.argv[1])
    task, arguments = pickle.loads((scratch / "job").read_bytes())
    try:
        outcome = engine.run(*arguments, report) if task == "run" else engine.build(*arguments)
        name, content = "outcome", pickle.dumps(outcome)
    except Exception as error:
        name, content = "failure", str(error).encode()
    ENDING.acquire()
    (scratch / name).write_bytes(content)
    stop_descendants(psutil.Process())
    sys.stdout.flush()
    os._exit(0)  # an orderly exit would wait for the chains that were just stopped


if __name__ == "__main__":
    main()
