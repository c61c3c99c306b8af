"""Have PyStan compile each program once, and keep the result."""

import contextlib
import hashlib
import math
import os
import re
import shutil
import sys
import sysconfig
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from timeseries_course.stan.errors import SetupError, StanError
from timeseries_course.stan.program import Program
from timeseries_course.stan.pystan_process import in_pystan, scratch_folder
from timeseries_course.writing import write_whole

# Read by everyone who uses this environment, and written only by whoever may install into it.
SHARED = Path(sys.prefix, "share", "timeseries-course")
INSTALL_COMPILER = {
    "darwin": "Run `xcode-select --install` in a terminal.",
    "linux": "On Debian or Ubuntu run `sudo apt install g++ python3-dev`; "
    "on Fedora, `sudo dnf install gcc-c++ python3-devel`.",
}


def cache_folder() -> Path:
    chosen = os.environ.get("TIMESERIES_COURSE_CACHE")
    return Path(chosen).resolve() if chosen else user_cache_path("timeseries-course")


def compiled(program: Program, shared: bool = False) -> Path:
    """The program's compiled library. Compiles it if this is its first use."""
    # The library links to this very copy of httpstan.
    identity = [_httpstan_path(), version("httpstan"), sysconfig.get_config_var("SOABI")]
    name = hashlib.sha256(repr([*identity, program.text]).encode()).hexdigest()[:20] + ".so"
    library = SHARED / name if shared or (SHARED / name).exists() else cache_folder() / name
    if library.exists():
        return library
    require_pystan()
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        # A second kernel that wants this program waits here, then finds it ready.
        with FileLock(library.with_suffix(".lock")):
            if not library.exists():
                _compile(program, library)
    except OSError as error:
        raise SetupError(
            f"PyStan's work cannot be saved in {library.parent}: {error.strerror}. Free some "
            "space, or set TIMESERIES_COURSE_CACHE to a folder that you can write to."
        ) from None
    return library


def require_pystan() -> None:
    """Raise SetupError unless PyStan could compile a new program here."""
    _httpstan_path()
    commands = [os.environ.get(name) or sysconfig.get_config_var(name) for name in ("CC", "CXX")]
    missing = [command.split()[0] for command in commands if not shutil.which(command.split()[0])]
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing.append("Python.h")
    if missing:
        raise SetupError(
            f"PyStan needs a C++ compiler, and this machine lacks {' and '.join(missing)}. "
            + INSTALL_COMPILER.get(sys.platform, "")
        )


def _httpstan_path() -> str | None:
    found = find_spec("httpstan")  # not "stan": the course's stan/ folder would pass for it
    if not found:
        raise SetupError(
            "PyStan is not installed. It has builds only for x86-64 Linux (on Windows, under WSL) "
            "and recent Macs, where `pip install -r requirements.txt` brings it."
        )
    return found.origin


def _compile(program: Program, library: Path) -> None:
    task = f"PyStan is compiling {program.name} (once only, about half a minute)"
    # `build` would go on to run the program's transformed data. Data that it refuses prevents that.
    script = "import stan; stan.build(program, data={'not a name': 'not a number'})"
    with scratch_folder() as folder:
        with contextlib.suppress(ChildProcessError):
            in_pystan(task, folder, script, {"program": program.text}, None, math.inf)
        built = next(folder.glob("**/models/*/*.so"), None)
        if built is None:
            raise _explain(program, (folder / "log").read_text("utf-8", "replace"))
        write_whole(library, built.read_bytes(), mode=0o777)


def _explain(program: Program, log: str) -> Exception:
    if rejected := re.search(r"^Building: ((?:Syntax|Semantic) error.*)", log, re.M | re.DOTALL):
        return StanError(f"PyStan's older version of Stan rejects {program.name}. {rejected[1]}")
    errors = re.findall(r".*error.*", log, re.IGNORECASE)[:5]
    return SetupError(
        f"The C++ compiler failed on {program.name}. It needs about 1.5 GB of free memory, so "
        "shut down other kernels first. It said:\n" + "\n".join(line[:200] for line in errors)
    )
