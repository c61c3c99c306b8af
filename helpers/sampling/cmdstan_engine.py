"""Everything that is particular to CmdStanPy, which serves where PyStan has no build.

`build` and `run` execute in the worker process, in a scratch folder, and import no `helpers`.
"""

import contextlib
import io
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

NAME = "CmdStan"
EXTENSION = ".exe" if os.name == "nt" else ""
EXECUTABLE = f"program{EXTENSION}"


def stanc() -> Path:
    # Importing CmdStanPy to ask would make a temporary folder, which a killed kernel leaves behind.
    return Path(os.environ.get("CMDSTAN", ""), "bin", f"stanc{EXTENSION}")


def identity() -> str:
    """What a compiled program depends on. It links to libraries beside this copy of CmdStan."""
    return f"{stanc().resolve()} {stanc().stat().st_size}"


def missing_tools() -> list[str]:
    choices = [
        [os.environ.get("MAKE") or "make", "mingw32-make"],
        os.environ.get("CXX", "").split()[:1] or ["g++", "clang++"],
    ]
    return [names[0] for names in choices if not any(map(shutil.which, names))]


def build(source: Path, folder: Path) -> None:
    """Compile `source` and leave the result in `folder`."""
    import cmdstanpy

    # A precompiled header would be written into CmdStan's own folder, by every kernel at once.
    options = {"PRECOMPILED_HEADERS": "false", "O": 2}
    model = cmdstanpy.CmdStanModel(stan_file=source, cpp_options=options)
    shutil.move(model.exe_file, folder / EXECUTABLE)


class _Console(io.StringIO):
    """Keeps what the chains print, and passes on their progress."""

    def __init__(self, report: Callable[[int, int], None]) -> None:
        super().__init__()
        self.report = report

    def write(self, text: str) -> int:
        if progress := re.search(r"(?:Chain \[(\d+)\] )?Iteration:\s+(\d+) /", text):
            self.report(int(progress[1] or 1), int(progress[2]))
            return len(text)
        return super().write(text)


def run(
    folder: Path, data: dict[str, Any], settings: dict[str, Any], report: Callable[[int, int], None]
) -> tuple[list[str], np.ndarray]:
    """Stan's column names, and its draws as (chain, draw, column)."""
    import cmdstanpy

    model, console = cmdstanpy.CmdStanModel(exe_file=folder / EXECUTABLE), _Console(report)
    try:
        with contextlib.redirect_stdout(console):
            fit = model.sample(
                data,
                chains=settings["chains"],
                parallel_chains=settings["workers"],
                seed=settings["seed"],
                inits=settings["init"] if settings["chains"] > 1 else settings["init"][0],
                iter_warmup=settings["warmup"],
                iter_sampling=settings["draws"],
                adapt_delta=settings["adapt_delta"],
                max_treedepth=settings["max_depth"],
                sig_figs=17,  # the default rounds every draw
                refresh=50,
                show_console=True,
            )
    except RuntimeError:
        # CmdStanPy's own message is pages long, and every chain repeats Stan's.
        said = re.findall(r"Exception: .*|Initialization failed.*", console.getvalue())
        reason = " ".join(dict.fromkeys(said[-2:])) or "The process was terminated."
        raise RuntimeError(reason) from None
    columns = [re.sub(r"[\[,]", ".", name).rstrip("]") for name in fit.column_names]
    return columns, fit.draws().swapaxes(0, 1)
